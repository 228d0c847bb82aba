"""Plain accuracy."""

from eegleak.evaluation.metrics.weighted import Weighted


def score(rows: Weighted) -> float:
    """(Weight of the right rows) / (weight of all rows). Favouring a common class raises it."""
    return float(rows.confusion.trace() / rows.weights.sum())
