"""scikit-learn's random forest, which on many rows rounds the features first."""

from typing import Any, Self

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from eegleak.core.limits import FOREST_LEVELS, MOST_UNROUNDED_WINDOWS


class Forest(RandomForestClassifier):
    """A tree's time goes into sorting, which takes half as long with few distinct values.

    The levels keep the features' units, so new rows need no rounding.
    """

    def fit(self, X: Any, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        if len(y) > MOST_UNROUNDED_WINDOWS:
            X = np.column_stack([_rounded(column) for column in np.asarray(X, "float32").T])
        return super().fit(X, y, sample_weight)


def _rounded(column: np.ndarray) -> np.ndarray:
    """To quantiles of its distinct values, so that a feature that is mostly 0 keeps its detail."""
    values = np.unique(column[np.isfinite(column)])
    if len(values) <= FOREST_LEVELS:
        return column
    levels = values[np.linspace(0, len(values) - 1, FOREST_LEVELS).round().astype(int)]
    nearest = levels[np.searchsorted(levels[:-1] / 2 + levels[1:] / 2, column)]
    return np.where(np.isfinite(column), nearest, column)
