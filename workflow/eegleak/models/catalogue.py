"""The built-in classifiers, and what it costs to refit a model. Nothing here imports a model."""

from typing import TYPE_CHECKING

from eegleak.config.built_in_models import BUILT_IN_MODELS
from eegleak.config.models import Cost, Model
from eegleak.models.costs import DEAR_FAMILIES

if TYPE_CHECKING:
    from eegleak.config.schema import Settings

BUILT_IN: dict[str, tuple[Model, Cost]] = {
    name: (Model(estimator=f"eegleak.models.{model.maker}", input=model.input), model.cost)
    for name, model in BUILT_IN_MODELS.items()
}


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
