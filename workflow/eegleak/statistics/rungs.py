"""The ladder's folds. Each rung tests every window once; only what training holds differs."""

import numpy as np

from eegleak.core.design import Design, codes, crosstab, first_of
from eegleak.core.folds import Folds, deal
from eegleak.evaluation.splits import subject_held_out

TOUCHING = 1e-6


def draw_rungs(design: Design, folds: int, rng: np.random.Generator) -> dict[str, Folds]:
    """The rungs at one training size, from `mixed` to `unseen`, and `held_out` at full size."""
    held_out = subject_held_out(design, folds, rng)
    count = max(folds, len(held_out))
    if "cells" not in design.memo:
        design.memo["cells"] = codes(design.y, design.recording)
    rungs = {
        "mixed": Folds.partition(deal(design.memo["cells"], count, rng), np.arange(len(design)))
    }
    if can_block(design, folds):
        blocks = time_blocks(design, count, rng)
        rungs["blocked"] = _own_shares(design, blocks, rng) if design.level == "window" else blocks
    if (units := session_units(design)) is not None:
        rungs["other_session"] = _other_sessions(design, units, held_out, rng)
    rungs["unseen"] = held_out
    return {**_equal_training(rungs, design.y, rng), "held_out": held_out}


def time_blocks(design: Design, count: int, rng: np.random.Generator) -> Folds:
    """Cut each recording into stretches, and keep what is near a tested one out of training.

    The cuts start at a random point for each person and wrap around, so that draws differ and no
    fold holds everyone's first minute. Where labels change, a trial stays in one stretch.
    """
    assert design.start is not None
    if "position" not in design.memo:
        order = np.lexsort((design.start, design.recording))
        sizes = np.bincount(design.recording)
        position = np.empty(len(design))
        position[order] = np.arange(len(design)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        position = (position + 0.5) / sizes[design.recording]
        if design.level == "window":
            unit = design.label_unit
            position = (np.bincount(unit, position) / np.bincount(unit))[unit]
        design.memo["position"] = position
    phase = rng.random(design.group.max() + 1)[design.group]
    fold = ((design.memo["position"] + phase) % 1 * count).astype(np.int64)
    blocks = Folds.partition(fold, design.recording * count + fold)
    return Folds(~near(design, blocks.test), blocks.test, blocks.units)


def _own_shares(design: Design, blocks: Folds, rng: np.random.Generator) -> Folds:
    """Thin each person's training windows to the class shares of all their windows.

    A block that is rich in one class leaves its person rich in the other. A model that knows the
    person then errs on that block, and the fall would pass for an effect of time.
    """
    cell, totals = design.cell, design.counts
    order = np.lexsort((rng.random(len(design)), cell))
    train = blocks.train.copy()
    for mask in train:
        left = design.counts_in(mask)
        # A class that is wholly in the block sets no share, or the person would become unseen.
        share = np.where(left > 0, left / np.maximum(totals, 1), 1).min(axis=1, keepdims=True)
        kept = np.maximum(np.round(share * totals), 1).ravel()
        rows = order[mask[order]]
        mask[rows] = _rank_among_equals(cell[rows]) < kept[cell[rows]]
    return Folds(train, blocks.test, blocks.units)


def near(design: Design, masks: np.ndarray) -> np.ndarray:
    """For each mask, its windows and those within the design's gap of them."""
    assert design.start is not None and design.stop is not None
    if "reach" not in design.memo:
        # Recordings lie end to end on one axis, further apart than the gap.
        span = design.stop.max() - design.start.min() + 2 * design.gap + 1
        shift = design.recording * span - design.start.min()
        start, stop = design.start + shift, design.stop + shift
        order = np.argsort(start, kind="stable")
        ends = np.maximum.accumulate(stop[order])
        first = np.searchsorted(ends, start - design.gap + TOUCHING, side="right")
        last = np.searchsorted(start[order], stop + design.gap - TOUCHING)
        design.memo["reach"] = order, first, last
    order, first, last = design.memo["reach"]
    before = np.zeros((len(masks), len(design) + 1), dtype=np.int32)
    np.cumsum(masks[:, order], axis=1, out=before[:, 1:])
    return masks | (before[:, last] > before[:, first])


def can_block(design: Design, folds: int) -> bool:
    """Whether blocks leave most tested people some windows of their class in training."""
    if design.start is None:
        return False
    if ("can_block", folds) not in design.memo:
        blocks = time_blocks(design, folds, np.random.default_rng(0))
        cell = design.cell
        known = sum(np.isin(cell[test], cell[train]).sum() for train, test in blocks.rows())
        design.memo["can_block", folds] = 2 * known > len(design)
    return design.memo["can_block", folds]


def session_units(design: Design) -> np.ndarray | None:
    """Sessions, or else recordings, if most people have several with each of their classes."""
    if "session_units" not in design.memo:
        choices = [] if design.session is None else [codes(design.group, design.session)]
        design.memo["session_units"] = None
        for units in (*choices, design.origin):
            having = np.zeros((design.group.max() + 1, len(design.classes)), dtype=int)
            np.add.at(having, design.group[first_of(units)], crosstab(units, design.y) > 0)
            if 2 * (having != 1).all(axis=1).sum() >= len(having):
                design.memo["session_units"] = units
                break
    return design.memo["session_units"]


def _other_sessions(
    design: Design, units: np.ndarray, held_out: Folds, rng: np.random.Generator
) -> Folds:
    """Test one of a person's units of each class together, so that their rest stays balanced."""
    first = first_of(units)
    kind = codes(design.group[first], *(crosstab(units, design.y) > 0).T)
    order = np.argsort(kind + rng.random(len(kind)) / 2)
    rank = np.empty(len(kind), dtype=np.int64)
    rank[order] = _rank_among_equals(kind[order])
    fold = (rank + held_out.test.argmax(axis=0)[first]) % len(held_out)
    return Folds.partition(fold[units], units)


def _rank_among_equals(ascending: np.ndarray) -> np.ndarray:
    return np.arange(len(ascending)) - np.searchsorted(ascending, ascending)


def _equal_training(
    rungs: dict[str, Folds], y: np.ndarray, rng: np.random.Generator
) -> dict[str, Folds]:
    """Thin every training set to the same number of windows of each class."""
    train = np.vstack([rung.train for rung in rungs.values()])
    for label in range(y.max() + 1):
        # One order of preference for all, so that the rungs differ as little as they can.
        rows = rng.permutation(np.flatnonzero(y == label))
        available = train[:, rows]
        taken = np.cumsum(available, axis=1, dtype=np.int32)
        train[:, rows] = available & (taken <= taken[:, -1].min())
    parts = np.split(train, np.cumsum([len(rung) for rung in rungs.values()])[:-1])
    return {
        name: Folds(part, rung.test, rung.units)
        for (name, rung), part in zip(rungs.items(), parts, strict=True)
    }
