"""What slow drift alone could score within a person, where the label follows the time.

If one class always comes before the other, anything that rises through a session tells them
apart. So a score must beat that of a feature which is only the clock, with whatever noise suits it
best. The feature may rise steadily, or fall and rise again.
"""

import numpy as np
from scipy import special

from eegleak.core.design import Design
from eegleak.within_person.folds import Part

# As shares of a session's length.
NOISE = np.array([0.01, 0.03, 0.06, 0.12, 0.25, 0.5])[:, None]


def clock_score(design: Design, clock: np.ndarray, parts: list[Part], weight: np.ndarray) -> float:
    """On the same folds, with each tested window counting by its `weight`. At least chance."""
    shapes = clock, (2 * clock - 1) ** 2
    return max(design.chance, *(_best(design, shape, parts, weight) for shape in shapes))


def _best(design: Design, clock: np.ndarray, parts: list[Part], weight: np.ndarray) -> float:
    gained, possible = np.zeros((len(NOISE), len(design))), np.zeros(len(design))
    of_fold = _classes if design.values is None else _numbers
    for rows, folds in parts:
        for train, test in ((rows[train], rows[test]) for train, test in folds.rows()):
            gained[:, test], possible[test] = of_fold(design, clock, train, test)
    classes = np.eye(len(design.classes))[design.y] * weight[:, None]
    return float((gained @ classes / (possible @ classes)).mean(axis=1).max())


def _classes(
    design: Design, clock: np.ndarray, train: np.ndarray, test: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How often the class whose training windows are nearest in mean time is the right one."""
    means = np.bincount(design.y[train], clock[train]) / np.bincount(design.y[train])
    order = np.argsort(means)
    edges = np.r_[-np.inf, (means[order][1:] + means[order][:-1]) / 2, np.inf]
    place = np.argsort(order)[design.y[test]]
    below, above = (special.ndtr((edges[place + side] - clock[test]) / NOISE) for side in (0, 1))
    return above - below, np.ones(len(test))


def _numbers(
    design: Design, clock: np.ndarray, train: np.ndarray, test: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The squared error that a straight line in time saves, and that of the training mean."""
    time, truth = clock - clock[train].mean(), design.truth - design.truth[train].mean()
    slope = np.mean(time[train] * truth[train]) / (time[train].var() + NOISE**2)
    error = (truth[test] - slope * time[test]) ** 2 + (slope * NOISE) ** 2
    return truth[test] ** 2 - error, truth[test] ** 2
