"""The area under the ROC curve."""

from collections.abc import Iterator

import numpy as np

from eegleak.evaluation.metrics.weighted import Weighted


def score(rows: Weighted) -> float | None:
    """How often a row of a class outscores a row of the rest, as the mean over classes.

    It adds up the placements that the interval needs anyway, and equals scikit-learn's.
    """
    if rows.ranks is None or not rows.class_weights.all():
        return None
    return float(np.mean([area for area, _ in _areas(rows)]))


def influence(rows: Weighted) -> np.ndarray:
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
