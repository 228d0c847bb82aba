"""Find a row's person through any arithmetic, by running the script again with faint noise.

Each person gets noise in half of the runs, and no two in the same half. A row is theirs if it moves
in just those runs. So k runs tell apart "k choose k/2" people, which takes fewer than 2 log2 N.
"""

from __future__ import annotations

import itertools
import math
import zlib
from typing import Any

import numpy as np

from eegleak.tracing.record.rows import UNKNOWN, is_frame, is_tensor, spread

# Fainter noise is lost when features are rounded to single precision.
STRENGTH = 1e-3
# How much more a row must move in each of its person's runs than in any other.
MARGIN = 3
# Labels and markers have fewer values, and are left alone.
LEAST_LEVELS = 12


def codes(people: int) -> np.ndarray:
    """For each person, the runs in which they get noise."""
    runs = next(k for k in itertools.count(2) if math.comb(k, k // 2) >= people)
    halves = list(itertools.combinations(range(runs), runs // 2))
    return np.array(
        [[run in halves[at] for run in range(runs)] for at in spread(len(halves), people)]
    )


def with_noise(data: Any, chosen: np.ndarray, name: str, spared: list[str]) -> Any:
    """`chosen` has a flag for each entry of the first or last axis, or one for all.

    The noise is the same in every run.
    """
    random = np.random.RandomState(zlib.crc32(name.encode("utf-8", "replace")))
    if is_frame(data):
        columns = {}
        for at, (column, cells) in enumerate(data.items()):
            columns[at] = cells.array
            if cells.dtype.kind in "iuf" and str(column) not in spared:
                shaken = _shaken(values := cells.to_numpy(dtype=float), chosen, random)
                columns[at] = cells.array if shaken is values else shaken
        copy = type(data)(columns, index=data.index)
        copy.columns = data.columns
        return copy
    if is_tensor(data):
        return data.new_tensor(_shaken(data.detach().cpu().numpy(), chosen, random))
    return _shaken(data, chosen, random) if data.dtype.kind in "iuf" else data


def _shaken(values: np.ndarray, chosen: np.ndarray, random: Any) -> np.ndarray:
    if not values.size or not values.ndim:
        return values
    axis = int(np.argmax(values.shape))
    sample = values.take(np.linspace(0, values.shape[axis] - 1, 200).astype(int), axis)
    sample = np.nan_to_num(sample.astype(float))
    start = values.take(np.arange(min(400, values.shape[axis])), axis)
    steps = np.diff(start.astype(float), axis=axis)
    levels = (np.diff(np.sort(sample, axis), axis=axis) > 0).sum(axis, keepdims=True)
    is_whole = (sample == sample.round()).all(axis, keepdims=True)
    # Times, counters and ages seldom fall from one row to the next.
    is_clock = (steps < 0).sum(axis, keepdims=True) * 10 < steps.shape[axis] - LEAST_LEVELS
    is_clock &= (steps != 0).any(axis, keepdims=True) | (levels < LEAST_LEVELS * 10)
    is_measured = ~is_clock & (~is_whole | (levels >= LEAST_LEVELS))
    if not is_measured.any():
        return values
    scale = STRENGTH * np.where(levels > 0, sample.std(axis, keepdims=True), np.abs(sample).max())
    flags = chosen.reshape(-1, *[1] * (values.ndim - 1)) if len(chosen) == len(values) else chosen
    noise = random.standard_normal(values.shape) * (scale * is_measured) * flags
    # Zero marks a gap or padding, and a power must stay positive.
    noise = noise.clip(-np.abs(values) / 2, np.abs(values) / 2)
    return (values + noise).astype(values.dtype if values.dtype.kind == "f" else float)


def owners(rows: np.ndarray, runs: list[np.ndarray], code: np.ndarray) -> np.ndarray:
    """The person of each row, or UNKNOWN, from the rows that each run had instead."""
    moved = np.stack([_moved(rows, theirs) for theirs in runs], axis=1)
    ordered, half = np.sort(moved, axis=1), int(code[0].sum())
    weights = 2 ** np.arange(len(runs))
    person = np.full(2 ** len(runs), UNKNOWN)
    person[code @ weights] = np.arange(len(code))
    found = person[(moved >= ordered[:, [-half]]) @ weights]
    found = np.where(ordered[:, -half] > MARGIN * ordered[:, -half - 1], found, UNKNOWN)
    # Where most rows are unclear, the script does not repeat itself, and the rest is chance.
    return found if (found >= 0).mean() > 0.5 else np.full(len(rows), UNKNOWN)


def _moved(rows: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Rows are paired by value, since noise can change which are dropped, or their order."""
    from scipy.spatial import cKDTree

    ours, theirs = (np.where(np.isfinite(it), it, 0).astype(float) for it in (rows, theirs))
    scale = np.abs(ours - np.median(ours, axis=0)).mean(axis=0)
    scale = np.where(scale > 0, scale, np.abs(ours).max(axis=0) + 1e-30)
    ours, theirs = ours / scale, theirs / scale
    # A feature that counts things jumps, so the nearest in a few columns may be another row.
    few = spread(ours.shape[1], 12)
    tree = cKDTree(theirs[:, few], balanced_tree=False)
    shift = theirs[tree.query(ours[:, few], eps=1, p=1)[1]] - ours
    distance = np.abs(shift).mean(axis=1)
    if len(ours) < 20:
        return distance
    # Scaling by everyone's mean or range moves all rows, each column along a line.
    usual = distance <= 10 * np.quantile(distance, 0.9)
    centred = ours - ours[usual].mean(axis=0)
    x, y = centred[usual], shift[usual]
    line = centred * (x * y).sum(axis=0) / ((x * x).sum(axis=0) + 1e-30)
    return np.minimum(distance, np.abs(shift - line - y.mean(axis=0)).mean(axis=1))
