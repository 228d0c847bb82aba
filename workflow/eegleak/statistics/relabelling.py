"""Relabellings that the design allows: labels move as they were given, a unit at a time."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import product

import numpy as np

from eegleak.core.design import Design, first_of
from eegleak.core.errors import NotApplicable
from eegleak.core.seeds import stream

MOST_ENUMERATED = 20_000


class Permutations:
    """Arrangement 0 is the true labels. Each other one depends only on the seed and its number."""

    def __init__(self, design: Design, seed: int) -> None:
        self.seed = seed
        self.unit = design.label_unit
        first = first_of(self.unit)
        self.labels = design.y[first]
        if design.level == "subject":
            within = np.zeros_like(design.y) if design.site is None else design.site
            self.description = "people's labels" + (
                "" if design.site is None else " within each site"
            )
        elif design.level == "recording":
            within, self.description = design.subject, "recordings' labels within each person"
        else:
            within, self.description = (
                design.recording,
                "whole trials or runs within each recording",
            )
        self.strata = within[first]
        members = [np.flatnonzero(self.strata == stratum) for stratum in np.unique(self.strata)]
        self.movable = [units for units in members if len(set(self.labels[units])) > 1]
        moved = np.isin(self.unit, np.concatenate([[], *self.movable]))
        if 2 * len(np.unique(design.subject[moved])) < len(design.subjects):
            raise NotApplicable(
                f"permuting {self.description} would leave most people's labels as they are"
            )
        self.count = math.prod(_multinomial(self.labels[units]) for units in self.movable)

    def arrangements(self, start: int, stop: int) -> np.ndarray:
        """Labels as (arrangements, windows). Fewer come back once all have been given."""
        if self.count <= MOST_ENUMERATED:
            return self._all[start:stop][:, self.unit]
        return np.array([self._drawn(index) for index in range(start, stop)])[:, self.unit]

    def smallest_p(self, permutations: int) -> float:
        """Renaming the classes changes no score, so such arrangements tie with the true one."""
        if permutations + 1 < self.count or self.count > MOST_ENUMERATED:
            return 1 / (1 + permutations)
        classes = self.labels.max() + 1
        return float(
            np.mean([len(set(self.labels * classes + row)) == classes for row in self._all])
        )

    def _drawn(self, index: int) -> np.ndarray:
        if index == 0:
            return self.labels
        keys = self.strata + stream(self.seed, "permutation", index).random(len(self.strata)) / 2
        labels = np.empty_like(self.labels)
        labels[np.argsort(self.strata, kind="stable")] = self.labels[np.argsort(keys)]
        return labels

    @cached_property
    def _all(self) -> np.ndarray:
        """Every arrangement once, shuffled, so that any first few are a fair sample."""
        every = np.tile(self.labels, (self.count, 1))
        choices = product(*(_orders(self.labels[units].tolist()) for units in self.movable))
        every[:, np.concatenate(self.movable)] = [np.concatenate(choice) for choice in choices]
        others = every[(every != self.labels).any(axis=1)]
        return np.vstack([self.labels, stream(self.seed, "permutation").permutation(others)])


def _multinomial(labels: np.ndarray) -> int:
    return math.factorial(len(labels)) // math.prod(map(math.factorial, np.bincount(labels)))


def _orders(labels: list[int]) -> Iterator[list[int]]:
    """The distinct orders of a list with repeats, each the next in dictionary order."""
    order = sorted(labels)
    while True:
        yield list(order)
        rises = [i for i in range(len(order) - 1) if order[i] < order[i + 1]]
        if not rises:
            return
        i = rises[-1]
        j = max(k for k in range(i, len(order)) if order[k] > order[i])
        order[i], order[j] = order[j], order[i]
        order[i + 1 :] = reversed(order[i + 1 :])
