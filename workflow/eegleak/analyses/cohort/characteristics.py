"""Each covariate and the site as numbers or as names, for the participants and the subgroups."""

import pandas as pd

from eegleak.cohort.covariates import apart_from_site, as_columns, typed_covariates
from eegleak.cohort.loading import Cohort
from eegleak.core.errors import NotApplicable

MOST_CATEGORIES = 20
MOST_CODES = 4


def characteristics(cohort: Cohort) -> tuple[dict[str, pd.Series], list[str]]:
    """A value for each window, missing where it is unknown, and why any column is left out."""
    typed = apart_from_site(cohort.design, typed_covariates(cohort.table))
    columns, reasons = {}, []
    for name, cells in typed.items():
        try:
            columns[str(name)] = as_values(cells)
        except NotApplicable as reason:
            reasons.append(str(reason))
    if (sites := cohort.windows["site"]).notna().any():
        columns["dataset.site" if "site" in columns else "site"] = sites
    return columns, reasons


def as_values(cells: pd.Series) -> pd.Series:
    """Floats or names, read as the other analyses read them. A few whole numbers are codes."""
    columns, kinds = as_columns(cells.to_frame())
    if "number" in kinds.values():
        numbers = columns[0].astype(float)
        distinct = numbers.dropna().unique()
        if not 0 < len(distinct) <= MOST_CODES or (distinct % 1).any() or distinct.max() > 9:
            return numbers
        return numbers.map({code: f"{code:g}" for code in distinct})
    if columns.shape[1] > MOST_CATEGORIES:  # likely ids or free text, which no paper may show
        raise NotApplicable(f"'{cells.name}' has {columns.shape[1]} categories, which is too many")
    level = columns.dropna().idxmax(axis=1)
    return cells[level.index].groupby(level).transform("first").reindex(cells.index)
