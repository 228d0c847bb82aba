"""Cohen's kappa (Cohen 1960)."""

from eegleak.evaluation.metrics.weighted import Weighted


def score(rows: Weighted) -> float | None:
    """(a - e) / (1 - e), where a is the accuracy and e that of the same answers in random order."""
    if not rows.class_weights.all():
        return None
    shares = rows.confusion / rows.weights.sum()
    expected = shares.sum(axis=0) @ shares.sum(axis=1)
    return float((shares.trace() - expected) / (1 - expected))
