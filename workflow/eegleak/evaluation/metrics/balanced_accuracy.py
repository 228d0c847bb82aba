"""Balanced accuracy."""

from eegleak.evaluation.metrics.weighted import Weighted


def score(rows: Weighted) -> float | None:
    """The mean over classes of (weight of the class's right rows) / (weight of all its rows).

    Unlike scikit-learn's, it gives nothing where a class is missing, since chance would differ.
    """
    if not rows.class_weights.all():
        return None
    return float((rows[rows.truth == rows.predicted].class_weights / rows.class_weights).mean())
