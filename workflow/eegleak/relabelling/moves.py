"""The two ways in which labels can move within a stratum, such as a person or a recording."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from eegleak.core.design import distinct_in, first_of


class Moves(ABC):
    """`y`, `unit` and `within` have one entry a window. Arrangements have one label a unit."""

    def __init__(self, y: np.ndarray, unit: np.ndarray, within: np.ndarray) -> None:
        first = first_of(unit)
        self.unit, self.labels, self.strata = unit, y[first], within[first]
        self.movable = (distinct_in(self.strata, self.labels) > 1)[self.strata]
        # The units, stratum after stratum.
        self.sequence = np.argsort(self.strata, kind="stable")

    @cached_property
    def members(self) -> list[np.ndarray]:
        """The units of each stratum that has more than one label."""
        parts = np.split(self.sequence, np.flatnonzero(np.diff(self.strata[self.sequence])) + 1)
        return [units for units in parts if self.movable[units[0]]]

    @cached_property
    def count(self) -> int:
        return math.prod(self._count(self.labels[units]) for units in self.members)

    def every(self) -> np.ndarray:
        """All `count` arrangements, as (arrangements, units)."""
        every = np.tile(self.labels, (self.count, 1))
        rest = np.arange(self.count)
        for units in reversed(self.members):
            orders = np.array(list(self._orders(self.labels[units])))
            rest, choice = np.divmod(rest, len(orders))
            every[:, units] = orders[choice]
        return every

    @abstractmethod
    def drawn(self, rng: np.random.Generator) -> np.ndarray:
        """One arrangement, each being equally likely."""

    @abstractmethod
    def _count(self, labels: np.ndarray) -> int: ...

    @abstractmethod
    def _orders(self, labels: np.ndarray) -> Iterator[list[int]]: ...


class Shuffles(Moves):
    """The units of a stratum swap labels freely."""

    def drawn(self, rng: np.random.Generator) -> np.ndarray:
        labels = np.empty_like(self.labels)
        keys = self.strata + rng.random(len(self.strata)) / 2
        labels[self.sequence] = self.labels[np.argsort(keys)]
        return labels

    def _count(self, labels: np.ndarray) -> int:
        return math.factorial(len(labels)) // math.prod(
            map(math.factorial, np.unique(labels, return_counts=True)[1])
        )

    def _orders(self, labels: np.ndarray) -> Iterator[list[int]]:
        """The distinct orders of a list with repeats, each the next in dictionary order."""
        order = sorted(labels.tolist())
        while True:
            yield list(order)
            rises = [i for i in range(len(order) - 1) if order[i] < order[i + 1]]
            if not rises:
                return
            i = rises[-1]
            j = max(k for k in range(i, len(order)) if order[k] > order[i])
            order[i], order[j] = order[j], order[i]
            order[i + 1 :] = reversed(order[i + 1 :])


class Rotations(Moves):
    """A stratum's labels slide along in time, and those that pass its end return at its start.

    `order` lists the windows stratum after stratum, each in the order of time.
    """

    def __init__(
        self, y: np.ndarray, unit: np.ndarray, within: np.ndarray, order: np.ndarray
    ) -> None:
        super().__init__(y, unit, within)
        self.sequence = np.argsort(first_of(unit[order]))

    def drawn(self, rng: np.random.Generator) -> np.ndarray:
        sizes, strata = np.bincount(self.strata), self.strata[self.sequence]
        starts = (np.cumsum(sizes) - sizes)[strata]
        place = np.arange(len(strata)) - starts + rng.integers(sizes)[strata]
        labels = np.empty_like(self.labels)
        labels[self.sequence] = self.labels[self.sequence[starts + place % sizes[strata]]]
        return labels

    def _count(self, labels: np.ndarray) -> int:
        """A sequence that repeats itself, such as ABAB, has fewer rotations than units."""
        divisors = (step for step in range(1, len(labels) + 1) if len(labels) % step == 0)
        return next(step for step in divisors if (np.roll(labels, step) == labels).all())

    def _orders(self, labels: np.ndarray) -> Iterator[list[int]]:
        return (np.roll(labels, step).tolist() for step in range(self._count(labels)))
