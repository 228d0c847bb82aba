"""The metrics of predicted classes. To add one, write it here and give it a line in `METRICS`.

They are written out since an interval scores each of them once for every cell of the confusion
matrix, and scikit-learn's checks take a millisecond a call. Tests hold them to its values.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from eegleak.scoring.metrics.weighted import Metric, Weighted


def balanced_accuracy(rows: Weighted) -> float | None:
    """The mean over classes of (weight of the class's right rows) / (weight of all its rows).

    Unlike scikit-learn's, it gives nothing where a class is missing, since chance would differ.
    """
    if not rows.class_weights.all():
        return None
    return float((rows[rows.truth == rows.predicted].class_weights / rows.class_weights).mean())


def accuracy(rows: Weighted) -> float:
    """(Weight of the right rows) / (weight of all rows). Favouring a common class raises it."""
    return float(rows.confusion.trace() / rows.weights.sum())


def f1(rows: Weighted) -> float | None:
    """2 TP / (2 TP + FP + FN) of the positive class or, beyond two classes, its mean over all."""
    if not rows.class_weights.all():
        return None
    confusion = rows.confusion
    each = 2 * confusion.diagonal() / (confusion.sum(axis=0) + confusion.sum(axis=1))
    return float(each[rows.positive] if rows.classes == 2 else each.mean())


def kappa(rows: Weighted) -> float | None:
    """Cohen's (a - e) / (1 - e): a is the accuracy, and e that of the same answers shuffled."""
    if not rows.class_weights.all():
        return None
    shares = rows.confusion / rows.weights.sum()
    expected = shares.sum(axis=0) @ shares.sum(axis=1)
    return float((shares.trace() - expected) / (1 - expected))


def sensitivity(rows: Weighted) -> float | None:
    """The share of the positive class that is named rightly."""
    own = rows.confusion[rows.positive]
    return float(own[rows.positive] / own.sum()) if own.any() else None


def specificity(rows: Weighted) -> float | None:
    return sensitivity(replace(rows, positive=1 - rows.positive))


def roc_auc(rows: Weighted) -> float | None:
    """How often a row of a class outscores a row of the rest, as the mean over classes.

    It adds up the placements that the interval needs anyway, and equals scikit-learn's.
    """
    if rows.ranks is None or not rows.class_weights.all():
        return None
    return float(np.mean([area for area, _ in _areas(rows)]))


def _roc_auc_influence(rows: Weighted) -> np.ndarray:
    return np.mean([slopes for _, slopes in _areas(rows)], axis=0)


def _areas(rows: Weighted) -> Iterator[tuple[float, np.ndarray]]:
    """Each class's area, and its derivative by each row's weight (after DeLong et al. 1988)."""
    assert rows.ranks is not None
    for label, rank in enumerate(rows.ranks.T):
        is_member = rows.truth == label
        inside, outside = (
            np.bincount(rank, rows.weights * side) for side in (is_member, ~is_member)
        )
        beaten = (np.cumsum(outside) - outside / 2) / outside.sum()
        beating = 1 - (np.cumsum(inside) - inside / 2) / inside.sum()
        area = min(1.0, inside @ beaten / inside.sum())
        own, other = (beaten - area) / inside.sum(), (beating - area) / outside.sum()
        yield area, np.where(is_member, own[rank], other[rank])


METRICS = {
    "balanced_accuracy": Metric(balanced_accuracy),
    "accuracy": Metric(accuracy, is_by_split=False),
    "roc_auc": Metric(roc_auc, can_pool=False, influence=_roc_auc_influence),
    "f1": Metric(f1, is_by_split=False),
    "kappa": Metric(kappa, is_by_split=False, lowest=-1),
    "sensitivity": Metric(sensitivity, is_by_split=False, most_classes=2),
    "specificity": Metric(specificity, is_by_split=False, most_classes=2),
}
