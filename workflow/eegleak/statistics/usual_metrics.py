"""Every registered metric on new people, with an interval over people."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.metrics import roc_curve

from eegleak.core.design import Design, first_of
from eegleak.core.errors import InputError, suggestion
from eegleak.core.results import Curve, Estimate
from eegleak.scoring.metrics.weighted import Metric, Weighted
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.targets import target_of
from eegleak.statistics.influence import TINY, Influence, summed, variances
from eegleak.statistics.intervals import WIDENING, Statistic, estimate

NUDGE = 1e-7
ROC_POINTS = 101
CHANCE_OF = {"roc_auc": 0.5, "kappa": 0.0}
NEGATIVE = re.compile(
    r"(healthy[ _-]?)?controls?|healthy|hc|cn|ctrl|normal|rest|baseline|background|interictal|"
    r"non?[ _-].*|non.?target|standard|negative|none|no|well",
    re.IGNORECASE,
)


def positive_class(classes: list[str], named: str | None) -> int:
    """Unless named, it is the second by name, or the first if the second sounds like a control."""
    if named is None:
        return int(bool(NEGATIVE.fullmatch(classes[0])) or not NEGATIVE.fullmatch(classes[-1]))
    if named not in classes:
        raise InputError(f"positive: '{named}' is no class. {suggestion(named, classes)}")
    if len(classes) > 2:
        raise InputError(
            f"positive: only one of two classes can be positive, and there are {len(classes)}. "
            "Remove it, or choose two with keep.classes."
        )
    return classes.index(named)


def weighted(design: Design, predictions: Predictions, positive: int = 1) -> Any:
    """One draw's held-out predictions in the windows' order, with each person weighing 1."""
    rows = target_of(design.truth).rows(design, predictions, positive)
    return rows[np.argsort(predictions.row)]


def by_person(design: Design, draws: list[Any]) -> tuple[Design, list[Any]]:
    """The design with one row a person, and one prediction for each."""
    people, target = design.subset(first_of(design.subject)), target_of(design.truth)
    return people, [target.one_a_person(rows, design, people) for rows in draws]


def estimates(
    design: Design, draws: list[Any], widening: float = WIDENING
) -> dict[str, Estimate | None]:
    """Each metric's mean over the draws, or None where the rows cannot give it.

    A person's influence is how far the metric moves with the weight of their windows. The interval
    is then built as that of the verdict's own score is.
    """
    target, each = target_of(design.truth), design.shares.sum(axis=1)
    recalls = np.array([target.unit_scores(rows, design.subject, each) for rows in draws])
    on_recalls = Influence.on_recalls(design.shares, recalls, design.group_of_subject)
    return {
        name: replace(estimate(design, recalls), widening=widening).as_score()
        if name == target.metric
        else _estimate(design, draws, metric, on_recalls, widening)
        for name, metric in target.metrics.items()
        if len(design.classes) <= metric.most_classes
    }


def lower_to_chance(
    metrics: dict[str, Estimate | None], chance: float, baseline_mae: float | None = None
) -> None:
    """Where a test has overruled the score's interval, no other metric's may rule chance out."""
    for name, own in metrics.items():
        if own and own.ci and name != "mae":
            own.ci[0] = min(own.ci[0], CHANCE_OF.get(name, chance))
        elif own and own.ci and baseline_mae is not None:
            own.ci[1] = max(own.ci[1], baseline_mae)


def confusion(design: Design, draws: list[Weighted]) -> dict[str, dict[str, float]]:
    """For each true class, the share of its weight that was taken for each class."""
    total = np.sum([rows.confusion for rows in draws], axis=0)
    return {
        truth: dict(zip(design.classes, (row / row.sum()).tolist(), strict=True))
        for truth, row in zip(design.classes, total, strict=True)
    }


def roc_curves(design: Design, draws: list[Weighted]) -> dict[str, Curve] | None:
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
        curves[design.classes[label]] = Curve(
            false_positive_rate=[0.0, *grid.round(4).tolist()],
            true_positive_rate=[0.0, *rates.round(4).tolist()],
        )
    return curves


def _estimate(
    design: Design, draws: list[Any], metric: Metric, on_recalls: Influence, widening: float
) -> Estimate | None:
    values = [value for rows in draws if (value := metric.score(rows)) is not None]
    if len(values) < len(draws):
        return None
    value = float(np.mean(values))
    if metric.influence:
        influence = np.array([metric.influence(rows) for rows in draws])
        importance = np.full(len(design.classes), 1 / len(design.classes))
    elif metric.can_pool:
        mean = np.mean([rows.confusion for rows in draws], axis=0)
        slopes, importance = _slopes(metric, mean, draws[0].positive)
        influence = np.array([slopes[rows.truth, rows.predicted] for rows in draws])
    else:
        return Estimate(value=value, ci=None)
    by_cluster = summed(_by_cell(design, influence * design.weight), design.group_of_subject)
    leverage = on_recalls.leverage
    # With one label a person, the study chose how many have each, so that is no source of error.
    if on_recalls.is_one_class_each:
        by_cluster -= leverage * by_cluster.sum(axis=1, keepdims=True)
    by_cluster = (by_cluster / np.sqrt(np.maximum(1 - leverage, TINY))).sum(axis=2)
    return (
        Statistic(
            value,
            *variances(by_cluster - by_cluster.mean(axis=1, keepdims=True)),
            degrees=on_recalls.degrees(importance),
            groups=min(on_recalls.count, on_recalls.effective(importance)),
            # Where people have several classes, one may truly vary far less than the others.
            few_people=on_recalls.shortfall(importance, in_full=on_recalls.is_one_class_each),
            widening=widening,
        )
        .on_scale_of(metric, design)
        .as_score()
    )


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
