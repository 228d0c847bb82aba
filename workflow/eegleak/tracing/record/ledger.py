"""Give each row of a script's data a number, and find that number again from the row's values."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from eegleak.tracing.record import matching
from eegleak.tracing.record.events import DIRECT, Route, Trace
from eegleak.tracing.record.rows import (
    AMBIGUOUS,
    UNKNOWN,
    Lookup,
    Rows,
    RowSet,
    as_rows,
    row_set,
    union,
)
from eegleak.tracing.scope import Place, variables

MOST_VIEWS = 400
MOST_ROUTES = 128
# Values are kept for the latest views only. Older ones are still recognised where unchanged.
VIEWS_WITH_VALUES = 12
CELLS_WITH_VALUES = 10**8
SEARCHES_IN_VAIN = 4


class View:
    """Some rows in one of their forms: as read, as scaled, as selected.

    `is_whole` if it is safe to take other values of the same length for these rows in this order.
    """

    def __init__(self, rows: Rows, trace: Trace, is_source: bool, is_whole: bool) -> None:
        self.rows: Rows | None = rows
        self.trace, self.is_source, self.is_whole = trace, is_source, is_whole
        self.width, self.lookup = rows.width, Lookup(rows.keys, trace.ids)
        self.was_searched = False


@dataclass
class Sighting:
    """Rows that were new, in the order in which the script held them."""

    ids: np.ndarray
    excerpt: np.ndarray
    powers: np.ndarray
    width: int

    @property
    def summaries(self) -> tuple[np.ndarray, np.ndarray]:
        return self.excerpt, self.powers


class Ledger:
    def __init__(self) -> None:
        self.views: deque[View] = deque()  # the latest first
        self.count = 0
        self.sources: list[RowSet] = []
        self.people: dict[str, RowSet] = {}
        self.synthetic: RowSet = 0
        self.recent_picks: deque[np.ndarray] = deque(maxlen=4)
        self.changed_by_hand: set[Place] = set()
        # For those who find the people.
        self.on_new: Callable[[Sighting], None] = lambda sighting: None
        self.before_following: Callable[[], None] = lambda: None
        self.on_followed: Callable[[], None] = lambda: None
        self.grouped: Callable[[Trace, Any], None] = lambda trace, groups: None
        self._source_sizes: set[int] = set()
        self._declared: list[View] = []
        self._largest = 0
        self._copied_from: dict[Place, View] = {}
        self._scaled_from: dict[Place, View] = {}
        self._in_vain: Counter[Place] = Counter()

    def declare(self, rows: Rows) -> np.ndarray:
        """Number the rows of a table whose people are known, and keep its values."""
        trace = self._completed(rows, self._unchanged(rows), merge_copies=False)
        self._declared.append(View(rows, trace, is_source=True, is_whole=True))
        self._source_sizes.add(len(rows))
        self.views.appendleft(self._declared[-1])
        return trace.ids

    @property
    def owned(self) -> RowSet:
        """The rows that have a person."""
        return union(self.people.values())

    def __contains__(self, rows: Rows) -> bool:
        return self._unchanged(rows) is not None

    def follow(self, rows: Rows, place: Place) -> Trace:
        """Number these rows. Any that cannot be recognised count as a new source of data."""
        self.before_following()
        trace = self._unchanged(rows)
        if trace is not None and (trace.ids != UNKNOWN).all():
            return trace
        with np.errstate(all="ignore"):
            # A loader that changes each window gives thousands of batches, too many to search for.
            for views, match in (
                (self._scaled_from, matching.same_shape),
                (self._copied_from, matching.noisy_copies),
            ):
                view = views.get(place)
                positions = match(rows, view.rows) if view and view.rows else None
                if view and positions is not None and (positions != UNKNOWN).all():
                    return view.trace.at(positions)
            if self._in_vain[place] < SEARCHES_IN_VAIN:
                tables, indices = variables()
                found = self._search(rows, tables, [*self.recent_picks, *indices], place, depth=3)
                self._in_vain[place] = 0 if found else self._in_vain[place] + 1
                trace = found or trace
        trace = self._kept(rows, trace)
        self.on_followed()
        return trace

    def regrouped(self, rows: Rows) -> Rows:
        """Put windows together again that were reshaped into a row for each channel or sample."""
        for width in {view.width for view in self.views}:
            if width > rows.width and not width % rows.width and not rows.values.size % width:
                first = Rows(rows.values[: width // rows.width].reshape(1, width))
                if self._unchanged(first):
                    return Rows(rows.values.reshape(-1, width))
        return rows

    def resampled(self, before: Rows, trace: Trace, after: Rows) -> Trace:
        """Rows that a resampler kept or copied keep their numbers. The rest are made up."""
        ids = Lookup(before.keys, trace.ids).find(after.keys)
        made_up = ids == UNKNOWN
        ids[made_up] = self._new_ids(int(made_up.sum()))
        self.synthetic |= row_set(ids[made_up])
        return Trace(ids, trace.routes)

    def add(self, rows: Rows, trace: Trace, is_source: bool = False, is_side: bool = False) -> None:
        if is_source:
            self._source_sizes.add(len(rows))
            self._largest = max(self._largest, len(rows))
        whole = is_side or len(rows) in self._source_sizes
        self.views.appendleft(View(rows, trace, is_source, whole))
        cells = 0
        holding = [view for view in self.views if view.rows and not self._stays(view)]
        for age, view in enumerate(holding):
            cells += view.width * len(view.trace.ids)
            if age >= VIEWS_WITH_VALUES or (age and cells > CELLS_WITH_VALUES):
                view.rows = None
        if len(self.views) > MOST_VIEWS:
            spare = (view for view in reversed(self.views) if not self._stays(view))
            self.views.remove(next(spare, self.views[-1]))

    def _stays(self, view: View) -> bool:
        """Sources stay, but not each of the thousand windows that a script may scale one by one."""
        is_large = view.is_source and len(view.trace.ids) * 20 >= self._largest
        return is_large or view in self._declared

    def _kept(self, rows: Rows, trace: Trace | None) -> Trace:
        new = np.ones(len(rows), dtype=bool) if trace is None else trace.ids == UNKNOWN
        trace = self._completed(rows, trace, merge_copies=True)
        self.add(rows, trace, is_source=bool(new.any()))
        self.views[0].was_searched = not new.any()
        if new.any():
            with np.errstate(all="ignore"):
                powers = rows.powers[new]
            self.on_new(Sighting(trace.ids[new], rows.excerpt[new], powers, rows.width))
        return trace

    def _completed(self, rows: Rows, trace: Trace | None, merge_copies: bool) -> Trace:
        ids = np.full(len(rows), UNKNOWN) if trace is None else trace.ids.copy()
        new = ids == UNKNOWN
        if new.any():
            _, inverse, counts = np.unique(rows.keys[new], return_inverse=True, return_counts=True)
            numbers = self._new_ids(len(counts))
            self.sources.append(row_set(numbers))
            # Many equal rows of measurements are copies. A few are flat or filled-in windows.
            repeated = counts > 1
            are_copies = len(rows.measured) >= 3 and repeated.sum() >= max(10, len(counts) / 50)
            if not (merge_copies and are_copies):
                numbers[repeated] = AMBIGUOUS
            ids[new] = numbers[inverse]
            if rows.width > 2:
                ids[new & ~(rows.values != rows.values[:, :1]).any(axis=1)] = AMBIGUOUS
        return Trace(ids, trace.routes if trace else DIRECT)

    def _new_ids(self, count: int) -> np.ndarray:
        self.count += count
        return np.arange(self.count - count, self.count)

    def _unchanged(self, rows: Rows) -> Trace | None:
        alike = [view for view in self.views if view.width == rows.width]
        whole = [
            (view, ids)
            for view in alike
            if rows.keys[0] in view.lookup
            and rows.keys[-1] in view.lookup
            and ((ids := view.lookup.find(rows.keys)) != UNKNOWN).all()
        ]
        if whole:
            routes = dict.fromkeys(route for view, _ in whole for route in view.trace.routes)
            return Trace(whole[0][1], tuple(sorted(routes, key=len)[:MOST_ROUTES]))
        # Rows stacked from several views. Narrow ones could agree by chance.
        ids = np.full(len(rows), UNKNOWN)
        steps: Route = frozenset()
        for view in alike if len(rows.measured) > 1 else ():
            missing = np.flatnonzero(ids == UNKNOWN)
            if not len(missing):
                break
            ids[missing] = view.lookup.find(rows.keys[missing])
            if (ids[missing] >= 0).any():
                steps |= view.trace.routes[0]
        return Trace(ids, (steps,)) if (ids >= 0).any() else None

    def _search(
        self, rows: Rows, tables: list[Any], indices: list[np.ndarray], place: Place, depth: int
    ) -> Trace | None:
        """Look among the known views, and among the script's variables for a step in between."""

        def by_way_of(table: Any, parent: Rows, found: np.ndarray) -> Trace:
            trace = self._unchanged(parent)
            if trace is None or (trace.ids == UNKNOWN).any():
                # The rows that were picked from it cannot be where it came from.
                picked = len(rows) if len(rows) < len(parent) else None
                others = [it for it in tables if it is not table and len(it) != picked]
                trace = self._search(parent, others, indices, place, depth - 1) or trace
                trace = self._kept(parent, trace)
            return trace.at(found)

        candidates = [table for table in tables if len(table) >= len(rows)][:12] if depth else []
        for table in candidates:
            fits = len(table) > len(rows) and np.prod(table.shape[1:]) == rows.width
            if fits and (parent := as_rows(table)):
                found = Lookup(parent.keys).find(rows.keys)
                if (found != UNKNOWN).all():
                    return by_way_of(table, parent, found)
        # What a search found is a form of another view, so only the latest are worth a look.
        held = [view for view in self.views if view.rows]
        views = [view for age, view in enumerate(held) if age < 2 or not view.was_searched]
        if trace := self._changed(rows, views, indices, place):
            return self._with_copies(rows, trace, views, place)
        for table in candidates:
            parent = as_rows(table)
            if parent and not np.array_equal(parent.keys, rows.keys):
                is_whole = not self.views or len(parent) in self._source_sizes
                view = View(parent, Trace(np.arange(len(parent))), False, is_whole)
                if trace := self._changed(rows, [view], indices, place):
                    trace = self._with_copies(rows, trace, [view], place) or trace
                    return by_way_of(table, parent, trace.ids)
        partial = self._with_copies(rows, self._unchanged(rows), views, place)
        if partial and (partial.ids != UNKNOWN).mean() > 0.9:
            return partial
        for table in [table for table in tables if np.prod(table.shape[1:]) == rows.width][:6]:
            parent = as_rows(table) if depth else None
            if parent and not np.isin(rows.keys, parent.keys).all():
                view = View(parent, Trace(np.arange(len(parent))), False, False)
                exact = Trace(view.lookup.find(rows.keys))
                trace = self._with_copies(rows, exact, [view], place)
                if trace and (trace.ids != UNKNOWN).mean() > 0.9 and self._is_older(parent):
                    return by_way_of(table, parent, trace.ids)
        return None

    def _is_older(self, rows: Rows) -> bool:
        """Of two noisy forms, the original is the one that holds values as they were read."""
        read = [(view, view.rows) for view in self._declared if view.rows]
        return not read or bool(_by_columns(rows, read))

    def _with_copies(
        self, rows: Rows, trace: Trace | None, views: list[View], place: Place
    ) -> Trace | None:
        """Give unknown rows that are noisy copies the numbers of their originals."""
        ids = np.full(len(rows), UNKNOWN) if trace is None else trace.ids.copy()
        rest = Rows(rows.values[ids == UNKNOWN])
        for view in sorted(views, key=lambda view: -len(view.trace.ids)) if len(rest) else ():
            found = matching.noisy_copies(rest, view.rows) if view.rows else None
            if found is not None:
                if view in self.views:
                    self._copied_from[place] = view
                ids[ids == UNKNOWN] = view.trace.at(found).ids
                return Trace(ids, view.trace.routes)
        return trace

    def _changed(
        self, rows: Rows, views: list[View], indices: list[np.ndarray], place: Place
    ) -> Trace | None:
        # Where several views would do, blame no step that the rows need not have come through.
        views = sorted(
            views, key=lambda v: (v.width != rows.width, len(v.trace.routes[0]), v.was_searched)
        )
        known = [(view, view.rows) for view in views[: 2 * VIEWS_WITH_VALUES] if view.rows]
        # A line that needed arithmetic in one fold will in the next.
        is_known_to_change = place in self.changed_by_hand
        trace = None if is_known_to_change else _by_columns(rows, known)
        if trace and (trace.ids != UNKNOWN).all():
            return trace
        for view, values in known:
            found = matching.same_order(rows, values, _picks(rows, len(values), indices))
            if found is None:
                found = matching.rescaled(rows, values)
            if found is not None and (found != UNKNOWN).all():
                self.changed_by_hand.add(place)
                return view.trace.at(found)
        for view, values in known:
            found = matching.same_shape(rows, values) if view.is_whole else None
            if found is not None:
                if view in self.views:
                    self._scaled_from[place] = view
                return view.trace.at(found)
            if view.is_whole and matching.moves_with(rows, values):
                self.changed_by_hand.add(place)
                return view.trace
        return _by_columns(rows, known) if is_known_to_change else trace


def _by_columns(rows: Rows, known: list[tuple[View, Rows]]) -> Trace | None:
    """The columns may stand side by side from several views, each with its own steps."""
    trace, explained = None, np.zeros(rows.width, dtype=bool)
    for view, values in known:
        match = None if explained.all() else matching.shared_columns(rows, values)
        if match and not explained[match[1]].all():
            explained[match[1]] = True
            part = view.trace.at(match[0])
            if trace is None:
                trace = part
            else:
                trace.routes = tuple(route | part.routes[0] for route in trace.routes)
    return trace


def _picks(rows: Rows, among: int, indices: list[np.ndarray]) -> Iterator[np.ndarray]:
    """Ways in which the script may have picked so many rows from a longer table."""
    count = len(rows)
    for index in [np.arange(among), *([] if rows.index is None else [rows.index]), *indices]:
        if index.dtype == bool:
            masks = (index, ~index) if len(index) == among else ()
            yield from (np.flatnonzero(mask) for mask in masks if mask.sum() == count)
        elif len(index) >= count and index.min() >= 0 and index.max() < among:
            yield index[:count]
            if len(index) > count:
                yield index[-count:]
