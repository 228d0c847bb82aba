"""Know a row by a few values in a row, wherever the script has moved them.

This is the cheap way to a row's file. The values may be as they were read, or what the script had
computed by the time that it opened the next file.
"""

from __future__ import annotations

import weakref
from collections.abc import Iterator
from typing import Any

import numpy as np

from eegleak.tracing import scope
from eegleak.tracing.record.rows import CELLS_AT_ONCE, UNKNOWN, as_rows, has_rows, is_frame, mix

LENGTH = 4
# Beyond so many fragments only one in a block is kept, and beyond the most none.
ALL_KEPT, BLOCK, MOST = 4 * 10**6, 8, 6 * 10**7
DEEPEST = 5
# So many values wait unhashed, since a column of ids makes them needless.
WAITING = 5 * 10**7
_FLAT = np.iinfo(np.uint64).max


def _hashes(values: np.ndarray) -> np.ndarray:
    """Of each fragment along the last axis. A flat one says nothing, and has the largest hash."""
    count = values.shape[-1] - LENGTH + 1
    bits, mixed = values.view(np.uint32), np.zeros((*values.shape[:-1], count), dtype=np.uint64)
    for at in range(LENGTH):
        mixed += bits[..., at : at + count]
        mix(mixed)
    same = bits[..., 1:] == bits[..., :-1]
    mixed[same[..., :count] & same[..., 1 : count + 1] | same[..., 1:-1] & same[..., 2:]] = _FLAT
    return mixed


class Fragments:
    """From a fragment to the number of the place where it was first seen."""

    def __init__(self) -> None:
        self._hashes = [np.array([_FLAT], dtype=np.uint64)]
        self._origins = [np.array([UNKNOWN], dtype=np.int32)]
        self._waiting: list[tuple[np.ndarray, Any]] = []
        self._count = self._cells = 0

    def add(self, values: np.ndarray, origins: np.ndarray | int) -> None:
        """`origins` is one number, or one for each row."""
        self._waiting.append((np.atleast_2d(values), origins))
        self._cells += values.size
        if self._cells > WAITING:
            self._catch_up()

    def _catch_up(self) -> None:
        for values, origins in self._waiting:
            marks = np.asarray(origins, dtype=np.int32).reshape(-1, *[1] * (values.ndim - 1))
            marks = np.broadcast_to(marks, values.shape)
            # The script may swap channels and time.
            for axis in (-1, -2):
                if values.shape[axis] >= LENGTH:
                    self._index(values.swapaxes(axis, -1), marks.swapaxes(axis, -1))
        self._waiting, self._cells = [], 0

    def _index(self, values: np.ndarray, marks: np.ndarray) -> None:
        step = max(1, CELLS_AT_ONCE // values[0].size)
        for at in range(0, len(values), step) if self._count < MOST else ():
            hashes = _hashes(values[at : at + step])
            starts = np.arange(0, hashes.shape[-1], BLOCK if self._count > ALL_KEPT else 1)
            if len(starts) < hashes.shape[-1]:
                hashes = np.minimum.reduceat(hashes, starts, axis=-1)
            self._hashes.append(hashes.ravel())
            self._origins.append(marks[at : at + step][..., starts].ravel())
            self._count += hashes.size

    def find(self, excerpt: np.ndarray) -> np.ndarray:
        """For each row, the origin of each of its fragments, or UNKNOWN."""
        if excerpt.shape[1] < LENGTH:
            return np.full((len(excerpt), 1), UNKNOWN)
        self._catch_up()
        if len(self._hashes) > 1:
            known, first = np.unique(np.concatenate(self._hashes), return_index=True)
            self._hashes, self._origins = [known], [np.concatenate(self._origins)[first]]
        hashes = _hashes(excerpt)
        at = self._hashes[0].searchsorted(hashes)
        return np.where(self._hashes[0][at] == hashes, self._origins[0][at], UNKNOWN)


def elected(votes: np.ndarray) -> np.ndarray:
    """For each row the person with nearly all of its votes. Whole numbers also agree by chance."""
    ordered, cast = np.sort(votes, axis=1), (votes >= 0).sum(axis=1)
    middle = ordered[np.arange(len(votes)), -1 - cast // 2]
    agreed = (votes == middle[:, None]).sum(axis=1)
    is_clear = (agreed >= 0.75 * cast) & (cast >= (2 if votes.shape[1] > 32 else 1))
    return np.where(is_clear, middle, UNKNOWN)


def as_values(data: Any) -> np.ndarray | None:
    """In single precision, as rows are, but in its own shape."""
    shape = None if is_frame(data) else tuple(data.shape)
    rows = as_rows(data[None] if shape and len(shape) == 1 else data)
    if rows is None:
        return None
    return rows.values.reshape([n for n in shape if n > 1] or -1) if shape else rows.values


class Harvest:
    """What the script's variables have gained since the last look."""

    def __init__(self) -> None:
        self._arrays: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
        self._lists: dict[int, tuple[int, int]] = {}
        self._heads: dict[str, tuple[int, bytes]] = {}

    def gained(self) -> Iterator[Any]:
        for name, value in scope.named_values().items():
            if not name.startswith("__"):
                for array in self._new(value, DEEPEST):
                    yield self._tail(name, array) if array is value else array

    def _tail(self, name: str, array: Any) -> Any:
        """Of an array that is stacked anew for each file, only the end is new."""
        rows = array.iloc if is_frame(array) else array
        head = as_values(rows[:1])
        length, before = self._heads.get(name, (0, b""))
        self._heads[name] = len(array), b"" if head is None else head.tobytes()
        return rows[length:] if before == self._heads[name][1] and length < len(array) else array

    def _new(self, value: Any, depth: int) -> Iterator[Any]:
        kind = type(value)
        if has_rows(value):
            if self._arrays.get(id(value)) is not value and value.ndim and len(value):
                self._arrays[id(value)] = value
                yield value
        elif not depth:
            return
        elif kind in (list, tuple) and value:
            start, first = self._lists.get(id(value), (0, 0))
            tail = value[start:] if first == id(value[0]) and kind is list else value
            if depth >= DEEPEST - 1 and kind is list:
                self._lists[id(value)] = len(value), id(value[0])
            yield from self._within(tail, depth)
        elif issubclass(kind, dict):
            yield from self._within(list(value.values()), depth)
        elif kind.__module__.startswith(("__main__", "mne.")) and kind is not type:
            state = getattr(value, "__dict__", {})
            parts = [state["_data"]] if "_data" in state else list(state.values())
            yield from self._within(parts, depth)

    def _within(self, items: Any, depth: int) -> Iterator[Any]:
        numbers = [item for item in items if isinstance(item, (float, np.floating))]
        if len(numbers) >= LENGTH:
            yield np.array(numbers)
        elif len(items) and not all(isinstance(item, (str, int)) for item in items[:50]):
            for item in items:
                yield from self._new(item, depth - 1)
