"""How well held-out probabilities match what happened, with intervals over people.

`Weighted` rows are in the order of the windows, and there is one set for each draw of the folds.
"""

from dataclasses import replace

import numpy as np
from scipy import special

from eegleak.core.design import Design
from eegleak.core.results import Estimate
from eegleak.scoring.class_scores import ratio
from eegleak.scoring.metrics.weighted import Weighted
from eegleak.statistics.influence import summed, variances
from eegleak.statistics.intervals import estimate, weighted_estimate

ROUNDED = 0.02  # probabilities from a user's file may have few digits
LEAST_PROBABILITY = 1e-6  # so that a forest's 0 has a logarithm
BINS = 5
MOST_STEPS = 40
CONVERGED = 1e-6
NO_CURVATURE = 1e-9


def are_probabilities(scores: np.ndarray | None) -> bool:
    """Margins are negative for some class, or do not add up to 1."""
    if scores is None or not scores.size or not (scores >= 0).all():
        return False
    return bool(np.abs(scores.sum(axis=1) - 1).max() <= ROUNDED)


def brier(design: Design, draws: list[Weighted], by_class: bool = False) -> Estimate:
    """As scikit-learn's: it runs from 0 to 1 with two classes, and to 2 with more.

    `by_class`, it is the mean of each class's own, whose interval allows for a rare class.
    """
    unit, classes = (design.cell, len(design.classes)) if by_class else (design.subject, 1)
    size, truth = len(design.subjects) * classes, np.eye(len(design.classes))[design.y]
    weights = np.bincount(unit, design.weight, size)
    halves = (((_probabilities(rows) - truth) ** 2).sum(axis=1) / 2 for rows in draws)
    own = np.array([ratio(np.bincount(unit, h * design.weight, size), weights) for h in halves])
    shares, errors = weights.reshape(-1, classes), own.reshape(len(draws), -1, classes)
    score = weighted_estimate(design, shares, errors, design.group_of_subject).as_score()
    scale = 1 if len(design.classes) == 2 else 2
    return Estimate(value=scale * score.value, ci=score.ci and [scale * end for end in score.ci])


def brier_of_shares(design: Design) -> float:
    """That of giving every window the classes' shares, which takes no EEG."""
    shares = np.bincount(design.y, design.weight) / design.weight.sum()
    return float(1 - shares @ shares) / (2 if len(shares) == 2 else 1)


def curve(design: Design, draws: list[Weighted], label: int) -> list[tuple[float, Estimate, int]]:
    """For each fifth of the range that was used: the mean probability of this class, how often it
    was the true one, and from how many people. The draws are pooled."""
    shape = BINS, len(design.subjects)
    totals = np.zeros((3, *shape))
    for rows in draws:
        given = _probabilities(rows)[:, label]
        cell = np.searchsorted(np.arange(1, BINS) / BINS, given) * shape[1] + design.subject
        for total, values in zip(totals, (1, given, design.y == label), strict=True):
            total += np.bincount(cell, design.weight * values, total.size).reshape(shape)
    points = []
    for weights, given, true in totals.transpose(1, 0, 2):
        if weights.any():
            rates = ratio(true, weights)[None, :, None]
            rate = weighted_estimate(design, weights[:, None], rates, design.group_of_subject)
            points.append((given.sum() / weights.sum(), rate.as_score(), int((weights > 0).sum())))
    return points


def slope(design: Design, draws: list[Weighted]) -> Estimate | None:
    """The b of the best fit softmax(a + b log p), where each class has its own a (Cox 1958).

    With two classes that is the logistic regression of the truth on the log odds. There is none if
    the probabilities separate the classes, or are only ever 0 or 1.
    """
    fits = []
    for rows in draws:
        given = _probabilities(rows)
        if np.isin(given, (0, 1)).all() or not (fit := _slope_of_a_draw(design, given)):
            return None
        fits.append(fit)
    values, influences = map(np.array, zip(*fits, strict=True))
    if np.isnan(influences).any():
        return Estimate(value=values.mean(), ci=None)
    found = replace(
        estimate(design, np.zeros((1, *design.counts.shape))),  # for its degrees of freedom
        value=float(values.mean()),
        lowest=-np.inf,
        highest=np.inf,
    )
    found.variance, found.variance_in_a_draw = variances(influences)
    return Estimate(value=found.value, ci=found.plain_interval())


def _slope_of_a_draw(design: Design, given: np.ndarray) -> tuple[float, np.ndarray] | None:
    """By Newton's method, with the step that leaving out each person or family would take."""
    logs = np.log(np.maximum(given, LEAST_PROBABILITY))
    logs -= logs.mean(axis=1, keepdims=True)
    classes, weight = logs.shape[1], design.weight / design.weight.sum()
    truth = np.eye(classes)[design.y]
    fitted = np.zeros(classes)  # b, then the a of each class but the first
    for _ in range(MOST_STEPS):
        p = special.softmax(fitted[0] * logs + np.r_[0, fitted[1:]], axis=1)
        centred = logs - (p * logs).sum(axis=1, keepdims=True)
        pulls = np.column_stack([(truth * centred).sum(axis=1), (truth - p)[:, 1:]])
        curvature = _curvature(p, centred, weight)
        if np.linalg.eigvalsh(curvature)[0] < NO_CURVATURE:
            return None
        fitted += (step := np.linalg.solve(curvature, weight @ pulls))
        if np.abs(step).max() < CONVERGED:
            break
    else:
        return None
    members = np.split(np.argsort(design.group), np.cumsum(np.bincount(design.group))[:-1])
    without = curvature - np.array([_curvature(p[m], centred[m], weight[m]) for m in members])
    if np.linalg.eigvalsh(without).min() < NO_CURVATURE:  # it all rests on one person
        return fitted[0], np.full(len(members), np.nan)
    own = summed((pulls * weight[:, None])[None], design.group)[0]
    return fitted[0], np.linalg.solve(without, own[..., None])[:, 0, 0]


def _curvature(p: np.ndarray, centred: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Of the weighted log loss, in the order of `fitted`."""
    weighed = p * weight[:, None]
    curvature = np.diag(weighed.sum(axis=0)) - weighed.T @ p
    curvature[0] = curvature[:, 0] = (weighed * centred).sum(axis=0)
    curvature[0, 0] = (weighed * centred**2).sum()
    return curvature


def _probabilities(rows: Weighted) -> np.ndarray:
    assert rows.scores is not None
    return rows.scores
