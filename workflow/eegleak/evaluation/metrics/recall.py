"""Sensitivity and specificity: the share of each of two classes that is named rightly."""

from eegleak.evaluation.metrics.weighted import Weighted


def sensitivity(rows: Weighted) -> float | None:
    return _recall(rows, rows.positive)


def specificity(rows: Weighted) -> float | None:
    return _recall(rows, 1 - rows.positive)


def _recall(rows: Weighted, label: int) -> float | None:
    own = rows.confusion[label]
    return float(own[label] / own.sum()) if own.any() else None
