"""All that eegleak knows of each built-in model without importing it.

To add one, write its function in `models/` and give it an entry here.
"""

from dataclasses import dataclass, field

from eegleak.config.models import Cost, ModelInput
from eegleak.core.limits import (
    FOREST_LEVELS,
    MOST_DEFAULT_FOREST_WINDOWS,
    MOST_KERNEL_WINDOWS,
    MOST_UNROUNDED_WINDOWS,
)


@dataclass(frozen=True)
class BuiltIn:
    """One model's entry. The defaults are what eegleak assumes of a model that it does not know."""

    # In models/: a class, or a function that returns an unfitted estimator.
    maker: str
    cost: Cost
    # For the Methods. Each phrase in `citations` is followed by the reference with that key.
    description: str
    citations: dict[str, str] = field(default_factory=dict)
    input: ModelInput = "features"
    # A package that only this model needs. Its version is reported.
    package: str | None = None
    # It takes the setting `device`.
    uses_gpu: bool = False
    # For a model whose memory does not grow with its input.
    memory_mb: int | None = None
    # Its time grows with the square of the windows, so it is refused on a large cohort.
    is_kernel: bool = False
    # Many windows do not make it prohibitive, unless they also have many features.
    suits_many_windows: bool = False
    # Past this many windows, it is left out unless the user names it.
    most_default_windows: int | None = None
    # It fits hundreds of permutations in seconds, so tests and jobs take more of them.
    permutes_quickly: bool = False
    # What the description gains past MOST_UNROUNDED_WINDOWS.
    on_many_windows: str = ""

    def described(self, windows: int) -> str:
        return self.description + (self.on_many_windows if windows > MOST_UNROUNDED_WINDOWS else "")


UNKNOWN = BuiltIn("", "cheap", "")
BUILT_IN_MODELS = {
    "logistic": BuiltIn(
        "classic.logistic",
        "cheap",
        "class-weighted logistic regression on standardised features",
        permutes_quickly=True,
    ),
    "svm": BuiltIn(
        "classic.svm",
        "cheap",
        "a class-weighted RBF support vector machine on standardised features",
        is_kernel=True,
        most_default_windows=MOST_KERNEL_WINDOWS,
    ),
    "forest": BuiltIn(
        "classic.forest",
        "dear",
        "a class-weighted random forest of 300 trees",
        {"random forest": "breiman2001"},
        most_default_windows=MOST_DEFAULT_FOREST_WINDOWS,
        on_many_windows=(
            f" (in fits to more than {MOST_UNROUNDED_WINDOWS:,} windows, each feature was first "
            f"rounded to {FOREST_LEVELS} quantiles of its training values)"
        ),
    ),
    "boosting": BuiltIn(
        "classic.boosting",
        "dear",
        "class-weighted histogram gradient boosting, with 100 rounds of trees",
        {"gradient boosting": "friedman2001"},
        suits_many_windows=True,
    ),
    "riemann": BuiltIn(
        "riemann.riemann",
        "dear",
        "logistic regression in the tangent space of shrunk covariances",
        {"tangent space": "barachant2012", "shrunk covariances": "chen2010"},
        input="covariances",
        package="pyriemann",
    ),
    "cnn": BuiltIn(
        "cnn.ConvNet",
        "prohibitive",
        "a compact convolutional network after EEGNet, stopped early within the training rows",
        {"EEGNet": "lawhern2018"},
        input="raw",
        package="torch",
        uses_gpu=True,
        memory_mb=2500,
    ),
}
BUILT_IN_REGRESSORS = {
    "ridge": BuiltIn(
        "ridge.ridge",
        "cheap",
        "ridge regression on standardised features, whose penalty was chosen by up to five-fold "
        "cross-validation within the training rows, split in the same way as the test",
        permutes_quickly=True,
    ),
    "svm": BuiltIn(
        "regressors.svm",
        "cheap",
        "RBF support vector regression on standardised features and labels",
        is_kernel=True,
        most_default_windows=MOST_KERNEL_WINDOWS,
    ),
    "forest": BuiltIn(
        "regressors.forest",
        "dear",
        "a random forest of 300 regression trees",
        {"random forest": "breiman2001"},
        most_default_windows=MOST_DEFAULT_FOREST_WINDOWS,
    ),
    "boosting": BuiltIn(
        "regressors.boosting",
        "dear",
        "histogram gradient boosting of 100 regression trees",
        {"gradient boosting": "friedman2001"},
        suits_many_windows=True,
    ),
}
# The models of each `dataset.label_type`. The first three are the default.
BUILT_IN_FOR = {"class": BUILT_IN_MODELS, "number": BUILT_IN_REGRESSORS}


def entry_named(name: str, label_type: str) -> BuiltIn:
    """`UNKNOWN` for a user's model, which may not take the name of a built-in one."""
    return BUILT_IN_FOR[label_type].get(name, UNKNOWN)
