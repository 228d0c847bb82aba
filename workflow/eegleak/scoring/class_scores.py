"""The study's scores of predicted classes, split by split."""

import numpy as np

from eegleak.core.design import Design
from eegleak.scoring.metrics import METRICS
from eegleak.scoring.metrics.weighted import Weighted
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.results import OverSplits, SplitScores


def recalls(y: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """The recall of each class, NaN where it does not occur."""
    return ratio(np.bincount(y, y == predicted, classes), np.bincount(y, minlength=classes))


def summarise(design: Design, predictions: Predictions) -> OverSplits:
    """Each split's scores, and their means.

    A split that lacks a class has no score. Where there is such a split, recall and the metrics
    that allow it are pooled over all test rows instead. The others are means over the splits that
    have them, and say how many those are.
    """
    y, size = design.y[predictions.row], len(design.classes)
    rows = Weighted(y, predictions.predicted, predictions.scores, np.ones(len(y)), size)
    parts = {split: rows[predictions.split == split] for split in np.unique(predictions.split)}
    by_split = [recalls(own.truth, own.predicted, size) for own in parts.values()]
    pooled = bool(np.isnan(by_split).any())
    recall = recalls(y, predictions.predicted, size) if pooled else np.mean(by_split, axis=0)
    splits = [
        SplitScores(split=split, test_windows=len(own.truth), recall=_by_class(design, values))
        for (split, own), values in zip(parts.items(), by_split, strict=True)
    ]
    summary = OverSplits(recall=_by_class(design, recall), pooled=pooled, splits=splits)
    for name, metric in METRICS.items():
        if not metric.is_by_split:
            continue
        scores = [metric.score(own) for own in parts.values()]
        for entry, score in zip(summary.splits, scores, strict=True):
            setattr(entry, name, score)
        known = [score for score in scores if score is not None]
        mean = float(np.mean(known)) if known else None
        setattr(summary, name, metric.score(rows) if pooled and metric.can_pool else mean)
        if not metric.can_pool:
            setattr(summary, f"{name}_splits", len(known))
    return summary


def ratio(hits: np.ndarray, totals: np.ndarray) -> np.ndarray:
    return np.divide(hits, totals, out=np.full(totals.shape, np.nan), where=totals > 0)


def _by_class(design: Design, values: np.ndarray) -> dict[str, float | None]:
    pairs = zip(design.classes, values, strict=True)
    return {label: None if np.isnan(value) else value for label, value in pairs}
