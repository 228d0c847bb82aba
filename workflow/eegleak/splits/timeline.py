"""Where windows lie in time: which are near each other, and stretches that keep them apart."""

from functools import cached_property

import numpy as np

from eegleak.core.design import Design, codes, rank_within
from eegleak.core.folds import Folds

TOUCHING = 1e-6


class Timeline:
    """The windows of a design whose order in time is known."""

    def __init__(self, design: Design) -> None:
        assert design.start is not None and design.stop is not None
        self.design, self.start, self.stop = design, design.start, design.stop

    def near(self, masks: np.ndarray) -> np.ndarray:
        """For masks as (splits, windows): their windows, and those within the design's gap."""
        order, first, last = self._reach
        before = np.zeros((len(masks), len(self.design) + 1), dtype=np.int32)
        np.cumsum(masks[:, order], axis=1, out=before[:, 1:])
        return masks | (before[:, last] > before[:, first])

    def blocks(self, sizes: np.ndarray, rng: np.random.Generator) -> Folds:
        """Cut each class of each recording into stretches, and test one stretch in each fold.

        `sizes` is (people * classes, folds), or just (folds,): how large each fold's stretch is.
        Training keeps a gap from what is tested. The cuts start at a random point for each person
        and wrap around, so that draws differ and no fold holds everyone's first minute.
        """
        design, count = self.design, sizes.shape[-1]
        ends = np.cumsum(sizes, axis=-1) / np.maximum(sizes.sum(axis=-1, keepdims=True), 1)
        ends = np.broadcast_to(ends, (design.counts.size, count))[design.cell, :-1]
        place = (self._position + rng.random(design.group.max() + 1)[design.group]) % 1
        fold = (place[:, None] >= ends).sum(axis=1)
        test = fold == np.arange(count)[:, None]
        return Folds(~self.near(test), test, design.recording * count + fold)

    @cached_property
    def _position(self) -> np.ndarray:
        """From 0 to 1 within a class of a recording. Where labels change, a trial stays whole."""
        cell = codes(self.design.recording, self.design.y)
        position = (rank_within(cell, self.start) + 0.5) / np.bincount(cell)[cell]
        if self.design.level != "window":
            return position
        unit = self.design.label_unit
        return (np.bincount(unit, position) / np.bincount(unit))[unit]

    @cached_property
    def _reach(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        # Recordings lie end to end on one axis, further apart than the gap. Copies coincide.
        gap = self.design.gap
        span = self.stop.max() - self.start.min() + 2 * gap + 1
        shift = self.design.origin * span - self.start.min()
        start, stop = self.start + shift, self.stop + shift
        order = np.argsort(start, kind="stable")
        ends = np.maximum.accumulate(stop[order])
        first = np.searchsorted(ends, start - gap + TOUCHING, side="right")
        last = np.searchsorted(start[order], stop + gap - TOUCHING)
        return order, first, last
