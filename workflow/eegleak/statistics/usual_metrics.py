"""Every registered metric on new people, with an interval over people."""

from dataclasses import replace

import numpy as np
from sklearn.metrics import roc_curve

from eegleak.core.design import Design, crosstab, first_of
from eegleak.core.files import Json
from eegleak.evaluation.metrics import METRICS
from eegleak.evaluation.metrics.weighted import Metric, Weighted
from eegleak.evaluation.scores import Predictions
from eegleak.statistics.intervals import Estimate, estimate
from eegleak.statistics.pulls import TINY, Pulls, summed, variances

NUDGE = 1e-7
ROC_POINTS = 101


def weighted(design: Design, predictions: Predictions, positive: int) -> Weighted:
    """One draw's held-out predictions in the windows' order, with each person weighing 1."""
    order = np.argsort(predictions.row)
    scores = None if predictions.scores is None else predictions.scores[order]
    predicted = predictions.predicted[order]
    return Weighted(design.y, predicted, scores, design.weight, len(design.classes), positive)


def by_person(design: Design, draws: list[Weighted]) -> tuple[Design, list[Weighted]]:
    """One row a person: the class that most of their windows got, and their mean scores.

    A tie goes to the tied class with the highest mean score, or else to the first by name.
    """
    people = design.subset(first_of(design.subject))
    decided = []
    for rows in draws:
        votes = crosstab(design.subject, rows.predicted, rows.classes)
        scores, preference = None, np.zeros(votes.shape)
        if rows.scores is not None:
            scores = summed((rows.scores * rows.weights[:, None])[None], design.subject)[0]
            preference = np.nan_to_num(scores)
        is_tied = votes == votes.max(axis=1, keepdims=True)
        predicted = np.where(is_tied, preference, -np.inf).argmax(axis=1)
        decided.append(
            replace(rows, truth=people.y, predicted=predicted, scores=scores, weights=people.weight)
        )
    return people, decided


def estimates(design: Design, draws: list[Weighted]) -> dict[str, Json | None]:
    """Each metric's mean over the draws, as {value, ci}, or None where the rows cannot give it.

    A person's pull is how far the metric moves with the weight of their windows. The interval is
    then built as that of balanced accuracy is.
    """
    right = _by_cell(design, np.array([rows.truth == rows.predicted for rows in draws]))
    recalls = right / np.where(design.counts > 0, design.counts, np.nan)
    on_recalls = Pulls.on_recalls(design.shares, recalls, design.group_of_subject)
    found = {
        name: _estimate(design, draws, metric, on_recalls)
        for name, metric in METRICS.items()
        if len(design.classes) <= metric.most_classes
    }
    return found | {"balanced_accuracy": estimate(design, recalls).as_score()}


def confusion(design: Design, draws: list[Weighted]) -> dict[str, dict[str, float]]:
    """For each true class, the share of its weight that was taken for each class."""
    total = np.sum([rows.confusion for rows in draws], axis=0)
    return {
        truth: dict(zip(design.classes, (row / row.sum()).tolist(), strict=True))
        for truth, row in zip(design.classes, total, strict=True)
    }


def roc_curves(design: Design, draws: list[Weighted]) -> dict[str, Json] | None:
    """For the positive class, or for each against the rest, averaged over the draws."""
    ranks = [rows.ranks for rows in draws]
    if any(own is None for own in ranks):
        return None
    grid, curves = np.linspace(0, 1, ROC_POINTS), {}
    for label in [draws[0].positive] if len(design.classes) == 2 else range(len(design.classes)):
        found = [
            roc_curve(design.y == label, own[:, label], sample_weight=design.weight)[:2]
            for own in ranks
            if own is not None
        ]
        rates = np.mean([np.interp(grid, *curve) for curve in found], axis=0)
        curves[design.classes[label]] = {
            "false_positive_rate": [0.0, *grid.round(4).tolist()],
            "true_positive_rate": [0.0, *rates.round(4).tolist()],
        }
    return curves


def _estimate(
    design: Design, draws: list[Weighted], metric: Metric, on_recalls: Pulls
) -> Json | None:
    values = [value for rows in draws if (value := metric.score(rows)) is not None]
    if len(values) < len(draws):
        return None
    value, span = float(np.mean(values)), 1 - metric.lowest
    if metric.influence:
        influence = np.array([metric.influence(rows) for rows in draws])
        importance = np.full(len(design.classes), 1 / len(design.classes))
    elif metric.can_pool:
        mean = np.mean([rows.confusion for rows in draws], axis=0)
        slopes, importance = _slopes(metric, mean, draws[0].positive)
        influence = np.array([slopes[rows.truth, rows.predicted] for rows in draws])
    else:
        return {"value": value, "ci": None}
    pulls = summed(_by_cell(design, influence * design.weight), design.group_of_subject)
    leverage = on_recalls.leverage
    # With one label a person, the study chose how many have each, so that is no source of error.
    if on_recalls.is_one_class_each:
        pulls -= leverage * pulls.sum(axis=1, keepdims=True)
    pulls = (pulls / np.sqrt(np.maximum(1 - leverage, TINY))).sum(axis=2)
    pulls = (pulls - pulls.mean(axis=1, keepdims=True)) / span
    unit = Estimate(
        float(np.clip((value - metric.lowest) / span, 0, 1)),
        *variances(pulls),
        degrees=on_recalls.degrees(importance),
        groups=min(on_recalls.count, on_recalls.effective(importance)),
        few_people=on_recalls.shortfall(importance / span, in_full=True),
    )
    interval = unit.score_interval()
    return {"value": value, "ci": interval and [metric.lowest + span * end for end in interval]}


def _slopes(metric: Metric, table: np.ndarray, positive: int) -> tuple[np.ndarray, np.ndarray]:
    """How a metric moves with each cell of the confusion matrix, and with each class's recall."""
    classes = len(table)
    truth, predicted = np.indices(table.shape).reshape(2, -1)

    def score(weights: np.ndarray) -> float:
        return (
            metric.score(Weighted(truth, predicted, None, weights.ravel(), classes, positive)) or 0
        )

    step, base, slopes = NUDGE * table.sum(), score(table), np.zeros(table.shape)
    for cell in np.argwhere(table):
        nudged = table.copy()
        nudged[*cell] += step
        slopes[*cell] = (score(nudged) - base) / step
    importance = np.zeros(classes)
    for label, is_own in enumerate(np.eye(classes)):
        best, worst = table.copy(), table.copy()
        best[label] = table[label].sum() * is_own
        worst[label] = table[label].sum() * (1 - is_own) / (classes - 1)
        importance[label] = score(best) - score(worst)
    return slopes, importance


def _by_cell(design: Design, values: np.ndarray) -> np.ndarray:
    """Sums of (draws, windows) by person and class."""
    sums = [np.bincount(design.cell, draw, design.counts.size) for draw in values]
    return np.reshape(sums, (-1, *design.counts.shape))
