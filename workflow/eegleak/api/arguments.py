"""From a caller's arrays and arguments to the window table and checked settings."""

from typing import Any

import numpy as np
import pandas as pd

from eegleak.config.loading import check_settings
from eegleak.core.errors import InputError
from eegleak.core.window_table import WINDOW_COLUMNS, in_order, numbered, typed


def check(**given: Any) -> None:
    check_settings({"name": "api", "dataset": {"kind": "simulated"}, **given}, "eegleak")


def window_table(rows: int, columns: dict[str, Any]) -> pd.DataFrame:
    """The window table in the workflow's order, with each window's `row` in the caller's."""
    windows = pd.DataFrame(index=range(rows), columns=WINDOW_COLUMNS)
    for name, values in columns.items():
        if values is None:
            continue
        cells = pd.Series(np.asarray(values) if np.shape(values) == (rows,) else [])
        may_be_empty = name == "family"
        if len(cells) != rows or (cells.isna().any() and not may_be_empty):
            raise InputError(
                f"{name}: give one value for each of the {rows} rows"
                + (", with None for no family." if may_be_empty else ", and none missing.")
            )
        windows[name] = cells.astype(float) if name == "onset" else cells.astype("str")
    return in_order(typed(numbered("times", windows)).assign(row=range(rows)))
