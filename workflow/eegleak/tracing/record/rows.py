"""Rows as values that can be recognised again, and sets of rows."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_
from typing import Any

import numpy as np

# In place of a row's number: it was not found, or several rows have its values.
UNKNOWN, AMBIGUOUS = -1, -2
CELLS_AT_ONCE = 2**16
# An excerpt of a wide row is so many stretches of so many values.
STRETCHES, STRETCH = 4, 19
MIXER = np.uint64(0x9E3779B97F4A7C15)

# Bit i is set if row i belongs. A fit of leave-one-out would otherwise keep a list of every row.
RowSet = int


def row_set(ids: np.ndarray) -> RowSet:
    ids = ids[ids >= 0]
    mask = np.zeros(ids.max(initial=0) + 1, dtype=bool)
    mask[ids] = True
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def union(sets: Iterable[RowSet]) -> RowSet:
    return reduce(or_, sets, 0)


def members(rows: RowSet) -> np.ndarray:
    packed = np.frombuffer(rows.to_bytes(rows.bit_length() // 8 + 1, "little"), dtype=np.uint8)
    return np.flatnonzero(np.unpackbits(packed, bitorder="little"))


def size(rows: RowSet) -> int:
    # Python before 3.10 lacks the first way, which is far quicker.
    return rows.bit_count() if hasattr(rows, "bit_count") else bin(rows).count("1")


def spread(count: int, most: int) -> np.ndarray:
    """Positions from the first to the last of so many."""
    return np.linspace(0, count - 1, min(count, most)).astype(int)


def mix(hashes: np.ndarray) -> None:
    """Let each bit of these numbers bear on the others, in place."""
    hashes *= MIXER
    hashes ^= hashes >> np.uint64(29)


def is_frame(data: Any) -> bool:
    """Without importing pandas, which the script's interpreter may lack."""
    return hasattr(type(data), "select_dtypes")


def is_series(data: Any) -> bool:
    return hasattr(type(data), "factorize")


def is_tensor(data: Any) -> bool:
    return hasattr(type(data), "requires_grad")


def has_rows(data: Any) -> bool:
    return issubclass(type(data), np.ndarray) or is_frame(data) or is_tensor(data)


@dataclass(eq=False)
class Rows:
    """`values` is (rows, columns) in float32, so that a cast or a reshape changes nothing."""

    values: np.ndarray
    index: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.values)

    @property
    def width(self) -> int:
        return self.values.shape[1]

    def columns(self, chosen: Any) -> Rows:
        return Rows(self.values.take(chosen, 1))

    @cached_property
    def keys(self) -> np.ndarray:
        """A 64-bit hash of each row, whatever the order of its columns."""
        keys = np.empty(len(self), dtype=np.uint64)
        step = max(1, CELLS_AT_ONCE // self.width)
        for start in range(0, len(self), step):
            mixed = self.values[start : start + step].view(np.uint32).astype(np.uint64)
            mix(mixed)
            mixed.sum(axis=1, out=keys[start : start + step])
        return keys

    @property
    def excerpt(self) -> np.ndarray:
        """Enough of each row to tell it from others."""
        if self.width <= STRETCHES * STRETCH:
            return self.values
        starts = np.linspace(0, self.width - STRETCH, STRETCHES).astype(int)
        return self.values.take((starts[:, None] + np.arange(STRETCH)).ravel(), 1)

    @property
    def powers(self) -> np.ndarray:
        """In a raw signal, a person shows in the spread of its parts and not in single values."""
        parts = np.array_split(self.values, min(16, self.width // 16 + 1), axis=1)
        return np.stack([part[:, :512].std(axis=1) for part in parts], axis=1)

    @cached_property
    def shapes(self) -> np.ndarray:
        """A hash of the order of each row's first values."""
        order = np.argsort(self.values[:, :64], axis=1, kind="stable").astype(np.uint64)
        return order @ np.cumprod(np.full(order.shape[1], MIXER))

    @cached_property
    def by_shape(self) -> Lookup:
        return Lookup(self.shapes)

    @cached_property
    def measured(self) -> np.ndarray:
        """The columns with so many different values that two rows rarely agree by chance."""
        sample = np.sort(self.values[:: max(1, len(self) // 200)], axis=0)
        return np.flatnonzero((sample[1:] > sample[:-1]).sum(axis=0) >= 0.3 * (len(sample) - 1))


def as_rows(data: Any) -> Rows | None:
    """A copy of anything that holds a row of numbers for each window, or None."""
    index = None
    if is_frame(data):
        index = data.index.to_numpy() if data.index.dtype.kind in "iu" else None
        numbers = data.infer_objects().select_dtypes(["number", "bool"], "timedelta")
        data = numbers.astype("float64").to_numpy()
    elif is_tensor(data):
        data = data.detach().cpu().float().numpy()
    elif hasattr(data, "toarray"):
        data = data.toarray() if np.prod(data.shape) < 1e8 else None
    elif getattr(data, "preload", False) and hasattr(data, "events"):
        data = data.get_data(copy=False)
    elif isinstance(data, np.ndarray) and data.dtype.kind == "c":
        data = np.abs(data)
    if not isinstance(data, (list, tuple)) and not hasattr(type(data), "__array__"):
        return None
    try:
        with np.errstate(all="ignore"):
            values = np.array(data, dtype=np.float32, order="C")
            values += 0  # turns -0.0 into 0.0
    except (TypeError, ValueError, RuntimeError):
        return None
    if values.ndim < 2 or not values.size:
        return None
    values[np.isnan(values)] = np.nan  # NaN has many bit patterns
    return Rows(values.reshape(len(values), -1), index)


class Lookup:
    """From a key to its row's number, or position. A key that several rows have is AMBIGUOUS."""

    def __init__(self, keys: np.ndarray, ids: np.ndarray | None = None) -> None:
        ids = np.arange(len(keys)) if ids is None else ids
        self.keys, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        self.ids = ids[first]
        self.ids[inverse[self.ids[inverse] != ids]] = AMBIGUOUS

    def __contains__(self, key: np.uint64) -> bool:
        return self.keys[min(int(self.keys.searchsorted(key)), len(self.keys) - 1)] == key

    def find(self, keys: np.ndarray) -> np.ndarray:
        at = np.minimum(self.keys.searchsorted(keys), len(self.keys) - 1)
        return np.where(self.keys[at] == keys, self.ids[at], UNKNOWN)
