"""The built-in features. Their columns come in this order."""

import re
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, WithJsonSchema

from eegleak.core.errors import suggestion
from eegleak.files.user_code import FUNCTION_PATTERN


class Feature(NamedTuple):
    """`module` lies in `features`, and has a function `compute`. The report fills in settings."""

    module: str
    description: str
    uses_bands: bool = False


FEATURES = {
    "relative_power": Feature("power", "relative band power", uses_bands=True),
    "log_power": Feature("power", "log absolute band power", uses_bands=True),
    "covariance": Feature("covariances", "the matrix logarithm of the shrunk channel covariance"),
    "connectivity": Feature(
        "coherence", "magnitude-squared coherence between channels", uses_bands=True
    ),
    "erp": Feature("erp", "mean amplitudes in time bins of {erp_bin:g} s"),
}


def _is_known(name: str) -> str:
    if name not in FEATURES and not re.match(FUNCTION_PATTERN, name):
        raise ValueError(
            f"'{name}' is unknown. {suggestion(name, FEATURES)} Name your own as file.py:function"
        )
    return name


FeatureName = Annotated[
    str,
    AfterValidator(_is_known),
    WithJsonSchema(
        {"anyOf": [{"enum": list(FEATURES)}, {"type": "string", "pattern": FUNCTION_PATTERN}]}
    ),
]
