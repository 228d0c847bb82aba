"""Whose rows a script is about to split, whether it hands over rows, their numbers or files."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import Any

import numpy as np

from eegleak.harness import inside
from eegleak.tracing import scope
from eegleak.tracing.labels import as_array
from eegleak.tracing.record.matching import nearest
from eegleak.tracing.record.rows import Rows, as_rows, members
from eegleak.tracing.session import current

LEAST_KNOWN, MOST_TABLES = 0.9, 6


def are_known(ids: np.ndarray, people: np.ndarray) -> bool:
    """Rows that a resampler made up are nobody's, and neither is the odd flat window."""
    is_real = ~np.isin(ids, members(current().ledger.synthetic))
    return bool(is_real.any() and (people[is_real] != "").mean() >= LEAST_KNOWN)


def people_of(rows: Rows, ids: np.ndarray) -> np.ndarray | None:
    """A row that is nobody's goes with the person whose row is most like it."""
    people = current().people.of(ids)
    if not are_known(ids, people):
        return None
    if (is_stranger := people == "").any():
        values = np.nan_to_num(rows.values)
        alike, _ = nearest(values[is_stranger], values[~is_stranger])
        people[is_stranger] = people[~is_stranger][alike]
    return people


class SplitPeople:
    def __init__(self, files: dict[str, str]) -> None:
        names = [PurePath(file).name for file in files]
        self.files = {**files}
        if len(set(names)) == len(names):
            self.files.update(zip(names, files.values()))
        # The people of earlier splits and of their sides, the latest first.
        self.earlier: list[np.ndarray] = []

    def split(self, people: np.ndarray, sides: Sequence[np.ndarray]) -> None:
        self.earlier[:0] = [people, *(people[side] for side in sides)]

    def of(self, arrays: Sequence[Any], count: int) -> np.ndarray | None:
        """This may be wrong, so the hook checks who was trained on and tested in the end."""
        found = self._candidates(arrays, count)
        return next((it for it in found if it is not None and len(it) == count), None)

    def _candidates(self, arrays: Sequence[Any], count: int) -> Iterator[np.ndarray | None]:
        yield from map(_by_values, arrays)
        first = as_array(arrays[0]) if len(getattr(arrays[0], "shape", ())) < 2 else None
        picked: Any = slice(None)
        if first is not None and first.ndim == 1 and first.dtype.kind in "OU":
            named = map(str, first)
            found = [self.files.get(it) or self.files.get(inside.named_path(it)) for it in named]
            yield np.array(found) if all(found) else None
        elif first is not None and first.dtype.kind in "iu" and len(np.unique(first)) == first.size:
            picked, count = first, int(first.max()) + 1
        yield from (people[picked] for people in self.earlier if len(people) == count)
        is_index = isinstance(picked, np.ndarray)
        tables = sorted(scope.variables()[0], key=lambda it: (not hasattr(it, "ravel"), len(it)))
        tables = [it for it in tables if len(it) == count or (is_index and len(it) > count)]
        for table in tables[:MOST_TABLES]:
            people = _by_values(table)
            yield None if people is None else people[picked]


def _by_values(data: Any) -> np.ndarray | None:
    rows = as_rows(data) or _first_parts(data)
    if not rows or not len(rows.measured):
        return None
    return people_of(rows, current().ledger.follow(rows, scope.here()).ids)


def _first_parts(data: Any) -> Rows | None:
    """Of a Dataset or a list whose entries each hold a window and its label."""
    with suppress(Exception):
        if isinstance(data[0], (tuple, list, dict)):
            entries = (data[at] for at in range(len(data)))
            parts = (it.values() if isinstance(it, dict) else it for it in entries)
            return as_rows([as_array(next(iter(it))) for it in parts])
    return None
