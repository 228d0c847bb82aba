"""What the settings tell of any model, built in or the user's. Nothing here imports a model."""

from dataclasses import replace

from eegleak.config.built_in_models import BUILT_IN_MODELS, UNKNOWN, BuiltIn
from eegleak.config.models import Cost, Model
from eegleak.config.schema import Settings
from eegleak.models.costs import DEAR_FAMILIES

NETWORK = f"eegleak.models.{BUILT_IN_MODELS['cnn'].maker}"


def entry_of(settings: Settings, name: str) -> BuiltIn:
    """A built-in model's entry, or as much of one as a user's model declares."""
    if name in settings.built_in:
        return settings.built_in[name]
    model = settings.models[name]
    known = BUILT_IN_MODELS["cnn"] if model.estimator == NETWORK else None
    entry = known or replace(UNKNOWN, input=model.input)
    return replace(entry, cost=_declared_cost(model, entry))


def cost_of(settings: Settings, name: str) -> Cost:
    """The cost as far as the settings tell. A kernel SVM's also depends on the windows."""
    return entry_of(settings, name).cost


def model_of(settings: Settings, name: str) -> Model:
    entry = entry_of(settings, name)
    model = settings.models.get(name) or as_model(entry)
    device = {"device": settings.device} if entry.uses_gpu else {}
    return model.model_copy(update={"params": device | model.params, "input": entry.input})


def as_model(built_in: BuiltIn) -> Model:
    return Model(estimator=f"eegleak.models.{built_in.maker}", input=built_in.input)


def _declared_cost(model: Model, entry: BuiltIn) -> Cost:
    if model.predictions:
        return "none"
    if model.refits:
        return model.refits
    if entry.input == "raw":
        return "prohibitive"
    if entry.input == "covariances" or (model.estimator or "").startswith(DEAR_FAMILIES):
        return "dear"
    return "cheap"
