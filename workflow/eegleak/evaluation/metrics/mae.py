"""The mean absolute error, in the label's own unit."""

import numpy as np

from eegleak.evaluation.metrics.guesses import Guesses


def score(rows: Guesses) -> float:
    return rows.mean(np.abs(rows.truth - rows.predicted))


def influence(rows: Guesses) -> np.ndarray:
    return (np.abs(rows.truth - rows.predicted) - score(rows)) / rows.weights.sum()
