"""The F1 score."""

from eegleak.evaluation.metrics.weighted import Weighted


def score(rows: Weighted) -> float | None:
    """2 TP / (2 TP + FP + FN) of the positive class or, beyond two classes, its mean over all."""
    if not rows.class_weights.all():
        return None
    confusion = rows.confusion
    each = 2 * confusion.diagonal() / (confusion.sum(axis=0) + confusion.sum(axis=1))
    return float(each[rows.positive] if rows.classes == 2 else each.mean())
