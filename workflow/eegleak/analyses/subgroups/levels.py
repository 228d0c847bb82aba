"""The levels of a column, which never depend on the label or on a prediction."""

import numpy as np
import pandas as pd

MISSING = "missing"
PEOPLE_FOR_THIRDS = 36


def levels_of(values: pd.Series, subject: np.ndarray) -> dict[str, np.ndarray]:
    """Each level's windows as a mask, in their natural order."""
    if pd.api.types.is_float_dtype(values):
        levels = _ranges(values, subject)
    else:
        levels = {name: values.isin([name]).to_numpy() for name in sorted(values.dropna().unique())}
    if values.hasnans:
        levels[MISSING] = values.isna().to_numpy() | levels.get(MISSING, False)
    return levels


def _ranges(values: pd.Series, subject: np.ndarray) -> dict[str, np.ndarray]:
    """Halves or thirds of the people, as nearly as ties allow. Each is named by its own ends."""
    means = values.groupby(subject).mean().dropna().round(9)
    distinct = np.unique(values.dropna())
    if len(distinct) < 2:
        return {f"{value:g}": values.notna().to_numpy() for value in distinct}
    parts = 3 if len(means) >= PEOPLE_FOR_THIRDS else 2
    # Where everyone has the same mean, as with a dose that all went through, windows are counted.
    counted = np.sort(means if means.nunique() > 1 else values.dropna())
    shares = np.searchsorted(counted, (distinct[:-1] + distinct[1:]) / 2) / len(counted)
    cuts = np.unique([np.abs(shares - part / parts).argmin() for part in range(1, parts)])
    ranges = [(own[0], own[-1]) for own in np.split(distinct, cuts + 1)]
    ends = set(np.ravel(ranges))
    digits = next(d for d in range(4, 18) if len({f"{end:.{d}g}" for end in ends}) == len(ends))

    def name(*ends: float) -> str:
        shown = (np.format_float_positional(e, digits, fractional=False, trim="-") for e in ends)
        return " to ".join(dict.fromkeys(shown)).replace("-", "−")

    return {name(low, high): values.between(low, high).to_numpy() for low, high in ranges}
