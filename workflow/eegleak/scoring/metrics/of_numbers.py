"""The metrics of predicted numbers. Each has a line in `NUMBER_METRICS`."""

import numpy as np

from eegleak.scoring.metrics.weighted import Metric, NumericPredictions

# Predictions that vary less than this share of the labels' spread differ only by rounding.
CONSTANT = 1e-10


def r2(rows: NumericPredictions) -> float | None:
    """1 - (mean squared error of the model) / (that of the baseline). Below 0 is worse than it.

    The baseline is the training people's mean (Campbell and Thompson 2008).
    """
    spread = rows.mean((rows.truth - rows.baseline) ** 2)
    return 1 - rows.mean((rows.truth - rows.predicted) ** 2) / spread if spread > 0 else None


def r2_influence(rows: NumericPredictions) -> np.ndarray:
    error, spread = (rows.truth - rows.predicted) ** 2, (rows.truth - rows.baseline) ** 2
    ratio = rows.mean(error) / rows.mean(spread)
    return (ratio * spread - error) / (rows.weights @ spread)


def r2_least_variance(value: float, labels: float) -> tuple[float, float]:
    """How far the baseline itself moves R², and above it that of normal labels (Wishart 1931).

    A small cohort often lacks the extremes of a skewed label, and then scores too low.
    """
    of_baseline = (0.5 / labels) ** 2
    return of_baseline, of_baseline + 4 * max(value, 0) * (1 - value) ** 2 / labels


def mae(rows: NumericPredictions) -> float:
    """The mean absolute error, in the label's own unit."""
    return rows.mean(np.abs(rows.truth - rows.predicted))


def mae_influence(rows: NumericPredictions) -> np.ndarray:
    return (np.abs(rows.truth - rows.predicted) - mae(rows)) / rows.weights.sum()


def mae_least_variance(value: float, labels: float) -> tuple[float, float]:
    """Above the value, that of normal errors, for the same reason as with R²."""
    return 0, (np.pi / 2 - 1) * value**2 / labels


def correlation(rows: NumericPredictions) -> float | None:
    """Pearson's, with each prediction measured from its own fold's training mean.

    When high labels are held out, that mean falls, and the predictions with it. Pooled over folds,
    this alone would give a negative correlation.
    """
    pair = _standardised(rows)
    return pair and float(np.clip(rows.mean(pair[0] * pair[1]), -1, 1))


def correlation_influence(rows: NumericPredictions) -> np.ndarray:
    pair = _standardised(rows)
    assert pair
    x, y = pair
    return (x * y - rows.mean(x * y) * (x**2 + y**2) / 2) / rows.weights.sum()


def correlation_least_variance(value: float, labels: float) -> tuple[float, float]:
    """Above the value, that of normal labels (Fisher 1921), for the same reason as with R²."""
    return 0, (1 - value**2) ** 2 / max(labels - 3, 1)


def _standardised(rows: NumericPredictions) -> tuple[np.ndarray, np.ndarray] | None:
    x, y = (values - rows.mean(values) for values in (rows.predicted - rows.centre, rows.truth))
    x_spread, y_spread = np.sqrt(rows.mean(x**2)), np.sqrt(rows.mean(y**2))
    if np.ptp(rows.truth) == 0 or x_spread <= CONSTANT * y_spread:
        return None
    return x / x_spread, y / y_spread


NUMBER_METRICS = {
    "r2": Metric(r2, r2_influence, r2_least_variance, lowest=-np.inf),
    "mae": Metric(mae, mae_influence, mae_least_variance, highest=np.inf),
    "correlation": Metric(
        correlation, correlation_influence, correlation_least_variance, lowest=-1
    ),
}
