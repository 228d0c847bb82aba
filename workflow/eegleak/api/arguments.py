"""From a caller's arrays and arguments to the window table and checked settings."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from eegleak.claims import CLAIMS
from eegleak.cohort.covariates import as_columns
from eegleak.config.loading import check_settings
from eegleak.core.errors import InputError, NotApplicable
from eegleak.core.window_table import WINDOW_COLUMNS, as_text, in_order, numbered, typed

WITHIN_A_PERSON = [name for name, claim in CLAIMS.items() if claim.is_within_person]


def check(**given: Any) -> None:
    check_settings({"name": "api", "dataset": {"kind": "simulated"}, **given}, "eegleak")


def window_table(rows: int, columns: Mapping[str, ArrayLike | None]) -> pd.DataFrame:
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
        windows[name] = cells.astype(float) if name == "onset" else as_text(cells)
    return in_order(typed(numbered("times", windows)).assign(row=range(rows)))


def covariate_table(rows: int, covariates: Any) -> pd.DataFrame:
    """As text, which is how the workflow gets them. A value may be missing."""
    table = pd.DataFrame(index=range(rows))
    if covariates is None:
        return table
    if not isinstance(covariates, Mapping | pd.DataFrame):
        raise InputError('covariates: give a DataFrame, or a mapping such as {"age": ages}.')
    for name, values in covariates.items():
        if np.shape(values) != (rows,):
            raise InputError(f"covariates: give '{name}' one value for each of the {rows} rows.")
        cells = pd.Series(list(values), dtype=object)
        table[str(name)] = cells.astype("str").str.strip().mask(cells.isna())
    try:
        as_columns(table)
    except NotApplicable as reason:
        raise InputError(f"covariates: {reason}.") from None
    return table
