"""The study's scores of predicted classes, split by split."""

import numpy as np

from eegleak.core.design import Design
from eegleak.core.files import Json
from eegleak.evaluation.metrics import METRICS
from eegleak.evaluation.metrics.weighted import Weighted
from eegleak.evaluation.predictions import Predictions


def recalls(y: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """The recall of each class, NaN where it does not occur."""
    return ratio(np.bincount(y, y == predicted, classes), np.bincount(y, minlength=classes))


def summarise(design: Design, predictions: Predictions, people_held_out: bool) -> Json:
    """Each split's scores, and their means.

    A split that lacks a class has no score. Where there is such a split, recall and the metrics
    that allow it are pooled over all test rows instead. The others are means over the splits that
    have them, and say how many those are.
    """
    y, size = design.y[predictions.row], len(design.classes)
    rows = Weighted(y, predictions.predicted, predictions.scores, np.ones(len(y)), size)
    metrics = {name: metric for name, metric in METRICS.items() if metric.is_by_split}
    splits: list[Json] = []
    by_split = []
    for split in np.unique(predictions.split):
        own = rows[predictions.split == split]
        by_split.append(recalls(own.truth, own.predicted, size))
        splits.append(
            {
                "split": int(split),
                "test_windows": len(own.truth),
                **{name: metric.score(own) for name, metric in metrics.items()},
                "recall": dict(zip(design.classes, map(_number, by_split[-1]), strict=True)),
            }
        )
    pooled = bool(np.isnan(by_split).any())
    recall = recalls(y, predictions.predicted, size) if pooled else np.mean(by_split, axis=0)
    summary: Json = {
        "recall": dict(zip(design.classes, map(_number, recall), strict=True)),
        "pooled": pooled,
        "splits": splits,
    }
    for name, metric in metrics.items():
        values = [entry[name] for entry in splits if entry[name] is not None]
        mean = float(np.mean(values)) if values else None
        summary[name] = metric.score(rows) if pooled and metric.can_pool else mean
        if not metric.can_pool:
            summary[f"{name}_splits"] = len(values)
    return summary


def ratio(hits: np.ndarray, totals: np.ndarray) -> np.ndarray:
    return np.divide(hits, totals, out=np.full(totals.shape, np.nan), where=totals > 0)


def _number(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
