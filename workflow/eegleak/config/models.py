"""The settings under `models`."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from eegleak.config.protocols import ProtocolName
from eegleak.config.section import Names, Section, Text
from eegleak.files.user_code import FUNCTION_PATTERN

ModelInput = Literal["features", "covariances", "raw"]
# cheap: hundreds of refits. dear: dozens. prohibitive: the protocols alone. none: made elsewhere.
Cost = Literal["cheap", "dear", "prohibitive", "none"]
# The keywords of an estimator, which only it can check.
Params = dict[str, Any]
MOST_TUNED_SETTINGS = 1000


class Model(Section):
    estimator: Text | None = None
    """The import path of a class with scikit-learn's methods."""
    factory: Annotated[str, Field(pattern=FUNCTION_PATTERN)] | None = None
    """`file.py:function`, which returns such a model."""
    predictions: Annotated[dict[ProtocolName, Text], Field(min_length=1)] | None = None
    """A map from protocol to a file of [predictions made
    elsewhere](../docs/models.md#a-model-trained-elsewhere)."""
    params: Params = {}
    """The keywords of the class or function."""
    tune: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}
    """A map from a parameter to the values to try, within each training fold."""
    files: Names = []
    """Files that the model opens unseen, so that a change in them reruns it."""
    input: ModelInput = "features"
    """Or `covariances`, or `raw`."""
    refits: Literal["cheap", "dear", "prohibitive"] | None = None
    """[What a fit costs](../docs/models.md#slow-models): `cheap`, `dear` or `prohibitive`. By
    default eegleak judges that."""

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if sum(x is not None for x in (self.estimator, self.factory, self.predictions)) != 1:
            raise ValueError("give exactly one of estimator, factory and predictions")
        if self.predictions and (self.params or self.tune):
            raise ValueError("predictions made elsewhere take no params or tune")
        if (settings := math.prod(map(len, self.tune.values()))) > MOST_TUNED_SETTINGS:
            raise ValueError(
                f"tune has {settings:,} combinations, and the limit is {MOST_TUNED_SETTINGS:,}. "
                "Try fewer values"
            )
        return self
