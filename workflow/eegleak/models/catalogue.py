"""The built-in classifiers, and what it costs to refit a model. Nothing here imports a model."""

from typing import TYPE_CHECKING, Literal

from eegleak.config.models import Model

if TYPE_CHECKING:
    from eegleak.config.schema import Settings

# cheap: hundreds of refits. dear: dozens. prohibitive: the protocols alone. none: made elsewhere.
Cost = Literal["cheap", "dear", "prohibitive", "none"]

BUILT_IN: dict[str, tuple[Model, Cost]] = {
    "logistic": (Model(estimator="eegleak.models.classic.logistic"), "cheap"),
    "svm": (Model(estimator="eegleak.models.classic.svm"), "cheap"),
    "forest": (Model(estimator="eegleak.models.fast_forest.BalancedForest"), "dear"),
    "riemann": (Model(estimator="eegleak.models.riemann.riemann", input="covariances"), "dear"),
    "cnn": (Model(estimator="eegleak.models.cnn.ConvNet", input="raw"), "prohibitive"),
}
DRAWS: dict[Cost, int] = {"cheap": 10, "dear": 2, "prohibitive": 1, "none": 1}
DEAR_FAMILIES = (
    "sklearn.ensemble",
    "sklearn.gaussian_process",
    "sklearn.neural_network",
    "xgboost",
    "lightgbm",
    "catboost",
)


def model_of(settings: "Settings", name: str) -> Model:
    model = settings.models.get(name) or BUILT_IN[name][0]
    if model.estimator == BUILT_IN["cnn"][0].estimator:
        params = {"device": settings.device, **model.params}
        return model.model_copy(update={"params": params, "input": "raw"})
    return model


def cost_of(settings: "Settings", name: str) -> Cost:
    """The cost as far as the settings tell. A kernel SVM's also depends on the windows."""
    model = model_of(settings, name)
    if model.predictions:
        return "none"
    if name in BUILT_IN:
        return BUILT_IN[name][1]
    if model.refits:
        return model.refits
    if model.input == "raw":
        return "prohibitive"
    if model.input == "covariances" or (model.estimator or "").startswith(DEAR_FAMILIES):
        return "dear"
    return "cheap"
