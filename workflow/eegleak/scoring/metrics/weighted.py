"""What a metric is, and what it is given."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Weighted:
    """Predictions of `classes` classes, numbered from 0, with how much each row counts.

    `truth`, `predicted` and `weights` are (rows,). `scores` is (rows, classes), higher for a
    likelier class, and None or NaN for a model that gives none. `positive` matters with two
    classes only.
    """

    truth: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray | None
    weights: np.ndarray
    classes: int
    positive: int = 1

    def __getitem__(self, rows: np.ndarray) -> "Weighted":
        scores = None if self.scores is None else self.scores[rows]
        chosen = {name: getattr(self, name)[rows] for name in ("truth", "predicted", "weights")}
        return replace(self, scores=scores, **chosen)

    @cached_property
    def confusion(self) -> np.ndarray:
        """Weights, as (true classes, predicted classes)."""
        cells = np.bincount(
            self.truth * self.classes + self.predicted, self.weights, self.classes**2
        )
        return cells.reshape(self.classes, self.classes)

    @cached_property
    def ranks(self) -> np.ndarray | None:
        """The scores' order within each class. Unlike a logarithm of 0, it is always finite."""
        if self.scores is None or np.isnan(self.scores).any():
            return None
        return np.column_stack([np.unique(own, return_inverse=True)[1] for own in self.scores.T])

    @property
    def class_weights(self) -> np.ndarray:
        return np.bincount(self.truth, self.weights, self.classes)


@dataclass(frozen=True)
class NumericPredictions:
    """Predictions of a numeric label, with how much each row counts. Each field is (rows,).

    `baseline` is the prediction to beat: the mean of the row's training people. `centre` is the
    mean of its training windows, which is what a model that learns nothing would predict.
    """

    truth: np.ndarray
    predicted: np.ndarray
    baseline: np.ndarray
    centre: np.ndarray
    weights: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "NumericPredictions":
        return NumericPredictions(*(values[rows] for values in vars(self).values()))

    def mean(self, values: np.ndarray) -> float:
        return float(self.weights @ values / self.weights.sum())


@dataclass(frozen=True)
class Metric:
    """`score` takes either kind of predictions, and returns None where they cannot give it.

    It `can_pool` if it means the same on the rows of several splits together. One that compares
    rows by their scores cannot, since the models of different splits differ in scale. Such a
    metric needs `influence` for an interval: its derivative by each row's weight, as (rows,).

    The verdict gives every metric, on its range from `lowest` to `highest`. Those that are
    `is_by_split` also stand in `scores`. `least_variance` takes the value and the number of
    independent labels, and is for the interval's lower and upper end.
    """

    score: Callable[[Any], float | None]
    influence: Callable[[Any], np.ndarray] | None = None
    least_variance: Callable[[float, float], tuple[float, float]] | None = None
    can_pool: bool = True
    is_by_split: bool = True
    lowest: float = 0
    highest: float = 1
    most_classes: float = math.inf
