"""What follows from the cost of refitting a model."""

from eegleak.config.models import Cost

DRAWS: dict[Cost, int] = {"cheap": 10, "dear": 2, "prohibitive": 1, "none": 1}
DEAR_FAMILIES = (
    "eegleak.models.forest",
    "sklearn.ensemble",
    "sklearn.gaussian_process",
    "sklearn.neural_network",
    "xgboost",
    "lightgbm",
    "catboost",
)
NETWORK_FAMILIES = ("skorch", "braindecode", "scikeras", "keras", "torch")
