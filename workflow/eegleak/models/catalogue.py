"""The built-in classifiers, and what it costs to refit a model. Nothing here imports a model."""

from typing import TYPE_CHECKING

from eegleak.config.built_in_models import BUILT_IN_MODELS, BuiltIn
from eegleak.config.models import Cost, Model
from eegleak.models.costs import DEAR_FAMILIES

if TYPE_CHECKING:
    from eegleak.config.schema import Settings

NETWORK = f"eegleak.models.{BUILT_IN_MODELS['cnn'].maker}"


def as_model(built_in: BuiltIn) -> Model:
    return Model(estimator=f"eegleak.models.{built_in.maker}", input=built_in.input)


def model_of(settings: "Settings", name: str) -> Model:
    model = settings.models.get(name) or as_model(settings.built_in[name])
    if model.estimator == NETWORK:
        params = {"device": settings.device, **model.params}
        return model.model_copy(update={"params": params, "input": "raw"})
    return model


def cost_of(settings: "Settings", name: str) -> Cost:
    """The cost as far as the settings tell. A kernel SVM's also depends on the windows."""
    model = model_of(settings, name)
    if model.predictions:
        return "none"
    if name in settings.built_in:
        return settings.built_in[name].cost
    if model.refits:
        return model.refits
    if model.input == "raw":
        return "prohibitive"
    if model.input == "covariances" or (model.estimator or "").startswith(DEAR_FAMILIES):
        return "dear"
    return "cheap"
