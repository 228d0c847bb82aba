"""What a metric of predicted numbers is given."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Guesses:
    """Each is (rows,). `baseline` is the guess to beat: the mean of the row's training people.

    `centre` is the mean of the row's training windows, which is what a model that learns nothing
    would predict.
    """

    truth: np.ndarray
    predicted: np.ndarray
    baseline: np.ndarray
    centre: np.ndarray
    weights: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Guesses":
        return Guesses(*(values[rows] for values in vars(self).values()))

    def mean(self, values: np.ndarray) -> float:
        return float(self.weights @ values / self.weights.sum())
