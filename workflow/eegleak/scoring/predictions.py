"""What a model said of each test row."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass
class Predictions:
    """One entry for each test row of each split.

    With classes, `scores` is (rows, classes), and NaN for a model that gives none. With numbers,
    `baseline` is the mean label of that split's training people.
    """

    split: np.ndarray
    row: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray | None = None
    baseline: np.ndarray | None = None

    @classmethod
    def of(cls, test: np.ndarray, predicted: np.ndarray, scores: np.ndarray | None = None) -> Self:
        """For the rows of the folds' `test` masks, split after split."""
        split, row = np.nonzero(test)
        return cls(split, row, predicted, scores)
