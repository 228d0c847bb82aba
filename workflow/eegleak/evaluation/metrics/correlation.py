"""Pearson's correlation of the predictions with the labels.

When high labels are held out, the training mean falls, and the predictions with it. Pooled over
folds, that alone gives a negative correlation. So each prediction is measured from its own fold's
training mean.
"""

import numpy as np

from eegleak.evaluation.metrics.guesses import Guesses

# Predictions that vary less than this share of the labels' spread differ only by rounding.
CONSTANT = 1e-10


def score(rows: Guesses) -> float | None:
    pair = _standardised(rows)
    return pair and float(np.clip(rows.mean(pair[0] * pair[1]), -1, 1))


def influence(rows: Guesses) -> np.ndarray:
    pair = _standardised(rows)
    assert pair
    x, y = pair
    return (x * y - rows.mean(x * y) * (x**2 + y**2) / 2) / rows.weights.sum()


def least_variance(value: float, labels: float) -> tuple[float, float]:
    """Above the value, that of normal labels (Fisher 1921), for the same reason as with R²."""
    return 0, (1 - value**2) ** 2 / max(labels - 3, 1)


def _standardised(rows: Guesses) -> tuple[np.ndarray, np.ndarray] | None:
    x, y = (values - rows.mean(values) for values in (rows.predicted - rows.centre, rows.truth))
    x_spread, y_spread = np.sqrt(rows.mean(x**2)), np.sqrt(rows.mean(y**2))
    if np.ptp(rows.truth) == 0 or x_spread <= CONSTANT * y_spread:
        return None
    return x / x_spread, y / y_spread
