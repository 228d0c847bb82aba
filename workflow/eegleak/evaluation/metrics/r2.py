"""R² against predicting the training people's mean (Campbell and Thompson 2008)."""

import numpy as np

from eegleak.evaluation.metrics.guesses import Guesses


def score(rows: Guesses) -> float | None:
    """1 - (mean squared error of the model) / (that of the baseline). Below 0 is worse than it."""
    spread = rows.mean((rows.truth - rows.baseline) ** 2)
    return 1 - rows.mean((rows.truth - rows.predicted) ** 2) / spread if spread > 0 else None


def influence(rows: Guesses) -> np.ndarray:
    error, spread = (rows.truth - rows.predicted) ** 2, (rows.truth - rows.baseline) ** 2
    ratio = rows.mean(error) / rows.mean(spread)
    return (ratio * spread - error) / (rows.weights @ spread)


def least_variance(value: float, labels: float) -> tuple[float, float]:
    """How far the baseline itself moves R², and above it that of normal labels (Wishart 1931).

    A small cohort often lacks the extremes of a skewed label, and then scores too low.
    """
    of_baseline = (0.5 / labels) ** 2
    return of_baseline, of_baseline + 4 * max(value, 0) * (1 - value) ** 2 / labels
