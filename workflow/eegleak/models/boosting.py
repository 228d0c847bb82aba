"""Gradient-boosted trees on binned features: the nonlinear model for large cohorts.

scikit-learn would stop early on random windows of the training people, which rewards recognising
them. So the number of rounds is fixed.
"""

from typing import Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils.class_weight import compute_sample_weight

BINS = 255
SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")


class BalancedBins(TransformerMixin, BaseEstimator):
    """Each value's bin, by the quantiles of the training rows with the classes weighted equally.

    The trees would find these bins themselves, but with class weights they sort each feature once
    for each bin, which takes longer than the boosting. Values that are binned already they keep.
    """

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        weight = compute_sample_weight("balanced", y)
        self.edges_ = [_edges(column, weight) for column in np.asarray(X).T]
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        binned = np.array(X, float, order="F")
        for column, edges in zip(binned.T, self.edges_, strict=True):
            if edges is not None:
                column[:] = np.searchsorted(edges, column)
        return binned


def _edges(column: np.ndarray, weight: np.ndarray) -> np.ndarray | None:
    """None where the values are so few that each is a bin."""
    order = np.argsort(column)
    values, below = column[order], np.cumsum(weight[order])
    if np.count_nonzero(np.diff(values)) < BINS:
        return None
    wanted = np.linspace(0, 100, BINS + 1)[1:-1] / 100 * below[-1]
    sides = (np.searchsorted(below, wanted, side) for side in SIDES)
    return np.unique(sum(values[place] for place in sides) / 2)


def boosting() -> Pipeline:
    trees = HistGradientBoostingClassifier(class_weight="balanced", early_stopping=False)
    return make_pipeline(BalancedBins(), trees)
