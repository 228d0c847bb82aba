"""How many refits a model is worth, so that default settings never start hours of work."""

from pydantic import BaseModel
from sklearn.model_selection import ParameterGrid

from eegleak.cohort.loading import Cohort
from eegleak.config.built_in_models import BUILT_IN_MODELS, UNKNOWN
from eegleak.config.models import Cost
from eegleak.core.errors import NotApplicable
from eegleak.fitting.learner import Learner
from eegleak.models.building import Classifier, is_kernel_machine, parts_of
from eegleak.models.costs import DEAR_FAMILIES

DEAR_KERNEL_WINDOWS = 4_000
PROHIBITIVE_KERNEL_WINDOWS = 20_000
DEAR_VALUES = 5_000_000
PROHIBITIVE_DEAR_WINDOWS = 50_000
DEAR_CANDIDATES = 5


class Budget(BaseModel):
    """`cost` is what the settings tell. Where `is_fixed`, the user has stated it."""

    cost: Cost
    is_fixed: bool = False
    refit_anyway: bool = False

    def learner(
        self, classifier: Classifier, cohort: Cohort, hundreds: bool = False
    ) -> tuple[Learner, bool]:
        """The learner for an analysis of dozens or `hundreds` of refits, and whether it is dear."""
        self._check(self.cost, classifier.name, hundreds)
        learner = Learner.of(classifier, cohort)
        cost = self.cost if self.is_fixed else raised_cost(self.cost, learner)
        self._check(cost, classifier.name, hundreds)
        return learner, cost != "cheap"

    def _check(self, cost: Cost, name: str, hundreds: bool) -> None:
        if cost == "none":
            raise NotApplicable("it needs refits, and the predictions were made elsewhere")
        if not self.refit_anyway and (cost == "prohibitive" or (cost == "dear" and hundreds)):
            raise NotApplicable(
                f"it needs {'thousands' if hundreds else 'dozens to hundreds'} of refits, which "
                f"are slow for this model on this data. To run it, set refit_anyway: [{name}]"
            )


def raised_cost(cost: Cost, learner: Learner) -> Cost:
    """The cost once the estimator's parts and the size of the data are known."""
    parts = parts_of(learner.estimator)
    windows, entry = len(learner.y), BUILT_IN_MODELS.get(learner.name, UNKNOWN)
    is_kernel = is_kernel_machine(learner.estimator)
    is_dear = cost == "dear" or any(type(p).__module__.startswith(DEAR_FAMILIES) for p in parts)
    is_large = windows * learner.X.shape[1] > DEAR_VALUES
    grows_slowly = entry.suits_many_windows and not is_large
    if cost == "prohibitive" or (
        (is_kernel and windows > PROHIBITIVE_KERNEL_WINDOWS)
        or (is_dear and windows > PROHIBITIVE_DEAR_WINDOWS and not grows_slowly)
    ):
        return "prohibitive"
    candidates = len(ParameterGrid(learner.grid))
    # Only the built-in SVM has a fast path, which tuning does not take.
    if is_kernel and (windows > DEAR_KERNEL_WINDOWS or candidates > 1):
        return "dear"
    return "dear" if is_dear or is_large or candidates >= DEAR_CANDIDATES else "cheap"
