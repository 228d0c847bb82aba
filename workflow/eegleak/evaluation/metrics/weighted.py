"""What a metric is, and what it is given."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Weighted:
    """Predictions of `classes` classes, numbered from 0, with how much each row counts.

    `truth`, `predicted` and `weights` are (rows,). `scores` is (rows, classes), higher for a
    likelier class, and None or NaN for a model that gives none.
    """

    truth: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray | None
    weights: np.ndarray
    classes: int

    def __getitem__(self, rows: np.ndarray) -> "Weighted":
        scores = None if self.scores is None else self.scores[rows]
        return Weighted(
            self.truth[rows], self.predicted[rows], scores, self.weights[rows], self.classes
        )

    @property
    def class_weights(self) -> np.ndarray:
        return np.bincount(self.truth, self.weights, self.classes)


@dataclass(frozen=True)
class Metric:
    """`score` returns None where the rows cannot give it.

    It `can_pool` if it means the same on the rows of several splits together. One that compares
    rows by their scores cannot, since the models of different splits differ in scale.
    """

    score: Callable[[Weighted], float | None]
    can_pool: bool
