"""The list of built-in models. To add one, write its file in `models/` and give it a line here."""

from typing import NamedTuple

from eegleak.config.models import Cost, ModelInput


class BuiltIn(NamedTuple):
    maker: str  # in models/: a class, or a function that returns an unfitted estimator
    cost: Cost
    description: str  # for the report's methods
    input: ModelInput = "features"
    package: str | None = None  # one that only this model needs, whose version is reported


BUILT_IN_MODELS = {
    "logistic": BuiltIn(
        "classic.logistic", "cheap", "class-weighted logistic regression on standardised features"
    ),
    "svm": BuiltIn(
        "classic.svm",
        "cheap",
        "a class-weighted RBF support vector machine on standardised features",
    ),
    "forest": BuiltIn(
        "fast_forest.BalancedForest", "dear", "a class-weighted random forest of 300 trees"
    ),
    "boosting": BuiltIn(
        "boosting.boosting",
        "dear",
        "class-weighted histogram gradient boosting, with 100 rounds of trees",
    ),
    "riemann": BuiltIn(
        "riemann.riemann",
        "dear",
        "logistic regression in the tangent space of shrunk covariances",
        input="covariances",
        package="pyriemann",
    ),
    "cnn": BuiltIn(
        "cnn.ConvNet",
        "prohibitive",
        "a compact convolutional network after EEGNet, stopped early within the training rows",
        input="raw",
        package="torch",
    ),
}
BUILT_IN_REGRESSORS = {
    "ridge": BuiltIn(
        "ridge.ridge",
        "cheap",
        "ridge regression on standardised features, whose penalty was chosen by up to five-fold "
        "cross-validation within the training rows, split in the same way as the test",
    ),
    "svm": BuiltIn(
        "regressors.svm",
        "cheap",
        "RBF support vector regression on standardised features and labels",
    ),
    "forest": BuiltIn("regressors.forest", "dear", "a random forest of 300 regression trees"),
    "boosting": BuiltIn(
        "regressors.boosting", "dear", "histogram gradient boosting of 100 regression trees"
    ),
}
# The models of each `dataset.label_type`. The first three are the default.
BUILT_IN_FOR = {"class": BUILT_IN_MODELS, "number": BUILT_IN_REGRESSORS}
