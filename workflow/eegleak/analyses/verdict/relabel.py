"""The job that tests one model's score on new people against chance."""

from contextlib import suppress

from eegleak.cohort.loading import Cohort
from eegleak.core.design import Design
from eegleak.core.errors import NotApplicable
from eegleak.core.record import Record
from eegleak.fitting.budget import Budget, raised_cost
from eegleak.fitting.learner import Learner
from eegleak.models.building import Classifier
from eegleak.relabelling import chance


class ChanceTests(Record):
    """What this job saves, by classifier."""

    tests: dict[str, chance.ChanceTest] = {}


def run(cohort: Cohort, classifier: Classifier, budget: Budget, folds: int) -> ChanceTests:
    with suppress(NotApplicable):  # the draws' jobs report the reason
        learner, is_dear = budget.learner(classifier, cohort)
        is_cheap = not is_dear and (budget.is_fixed or chance.is_one_plain_fit(learner))
        test = chance.tested(cohort.design, learner, folds, is_cheap)
        return ChanceTests(tests={classifier.name: test})
    return ChanceTests()


def on_arrays(design: Design, learner: Learner, folds: int) -> chance.ChanceTest:
    """The same for an estimator whose cost no setting tells."""
    is_cheap = learner.X.ndim == 2 and raised_cost("cheap", learner) == "cheap"
    return chance.tested(design, learner, folds, is_cheap and chance.is_one_plain_fit(learner))
