"""Scores from predictions. A score that the rows cannot give is None."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.stats import rankdata

from eegleak.core.design import Design, crosstab
from eegleak.core.files import Json


@dataclass
class Predictions:
    """One entry for each test row of each split. `scores` is NaN for a model that gives none."""

    split: np.ndarray
    row: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray | None = None

    @classmethod
    def of(cls, test: np.ndarray, predicted: np.ndarray, scores: np.ndarray | None = None) -> Self:
        """For the rows of the folds' `test` masks, split after split."""
        split, row = np.nonzero(test)
        return cls(split, row, predicted, scores)


def recalls(y: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """The recall of each class, NaN where it does not occur."""
    return _ratio(np.bincount(y, y == predicted, classes), np.bincount(y, minlength=classes))


def person_recalls(design: Design, predictions: Predictions) -> np.ndarray:
    """Each person's recall of each class over all splits, NaN where none was tested."""
    hits = predictions.row[design.y[predictions.row] == predictions.predicted]
    return _ratio(design.counts_in(hits), design.counts_in(predictions.row))


def roc_auc(y: np.ndarray, scores: np.ndarray) -> float | None:
    """The mean of one class against the rest, from the Mann-Whitney statistic."""
    member = y[:, None] == np.arange(scores.shape[1])
    inside = member.sum(axis=0)
    if not inside.all() or np.isnan(scores).any():
        return None
    wins = (rankdata(scores, axis=0) * member).sum(axis=0) - inside * (inside + 1) / 2
    return float((wins / (inside * (len(y) - inside))).mean())


def subject_vote(design: Design, predictions: Predictions) -> float | None:
    """Balanced accuracy of one vote a person. A tie counts as a fair draw among the tied."""
    votes = crosstab(design.subject[predictions.row], predictions.predicted, len(design.classes))
    tested = np.flatnonzero(votes.any(axis=1))
    label = design.counts.argmax(axis=1)[tested]
    winners = votes[tested] == votes[tested].max(axis=1, keepdims=True)
    credit = winners[np.arange(len(tested)), label] / winners.sum(axis=1)
    size = len(design.classes)
    return _number(
        _ratio(np.bincount(label, credit, size), np.bincount(label, minlength=size)).mean()
    )


def summarise(design: Design, predictions: Predictions, people_held_out: bool) -> Json:
    """Each split's scores, and their means.

    A split that lacks a class has no score. Where there is such a split, recall is pooled over
    all test rows instead. AUC is never pooled, since models of different folds differ in scale.
    """
    y, size = design.y[predictions.row], len(design.classes)
    splits: list[Json] = []
    by_split = []
    for split in np.unique(predictions.split):
        own = predictions.split == split
        by_split.append(recalls(y[own], predictions.predicted[own], size))
        splits.append(
            {
                "split": int(split),
                "test_windows": int(own.sum()),
                "balanced_accuracy": _number(by_split[-1].mean()),
                "roc_auc": None
                if predictions.scores is None
                else roc_auc(y[own], predictions.scores[own]),
                "recall": dict(zip(design.classes, map(_number, by_split[-1]), strict=True)),
            }
        )
    pooled = bool(np.isnan(by_split).any())
    recall = recalls(y, predictions.predicted, size) if pooled else np.mean(by_split, axis=0)
    aucs = [entry["roc_auc"] for entry in splits if entry["roc_auc"] is not None]
    summary = {
        "balanced_accuracy": _number(recall.mean()),
        "roc_auc": float(np.mean(aucs)) if aucs else None,
        "recall": dict(zip(design.classes, map(_number, recall), strict=True)),
        "pooled": pooled,
        "roc_auc_splits": len(aucs),
        "splits": splits,
    }
    if people_held_out and design.level == "subject":
        summary["subject_vote"] = subject_vote(design, predictions)
    return summary


def _ratio(hits: np.ndarray, totals: np.ndarray) -> np.ndarray:
    return np.divide(hits, totals, out=np.full(totals.shape, np.nan), where=totals > 0)


def _number(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
