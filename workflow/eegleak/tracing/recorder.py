"""Keep the record of a running script. Nothing that goes wrong here may reach the script."""

from __future__ import annotations

import threading
import weakref
from contextlib import contextmanager
from itertools import count
from typing import TYPE_CHECKING, Any

from eegleak.tracing.events import Fit, Test, Trace
from eegleak.tracing.ledger import Ledger
from eegleak.tracing.rows import Rows, RowSet, row_set, size
from eegleak.tracing.scope import Place, here, user_frames
from eegleak.tracing.source_code import running_files

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator


class Notes(dict):
    """Notes on objects, kept apart from them so that copies and pickles are as without watch."""

    def on(self, thing: Any) -> Any:
        return self.get(id(thing))

    def put(self, thing: Any, note: Any) -> None:
        if id(thing) not in self:
            weakref.finalize(thing, self.pop, id(thing), None).atexit = False
        self[id(thing)] = note


class Recorder:
    def __init__(self) -> None:
        self.ledger = Ledger()
        self.tests: list[Test] = []
        self.steps: list[Fit] = []
        self.test_sides: set[RowSet] = set()
        self.lost: list[tuple[Place, str]] = []
        # The user's files that were running when a model was tested.
        self.files: set[str] = set()
        # Called before the record is read or rows are followed, by whoever records late.
        self.catch_up: Callable[[], None] = lambda: None
        self.before_fit: list[Callable[[Rows, Place], None]] = []
        self.calls = count()
        self.fits = Notes()
        self._lock = threading.RLock()
        self._busy: list[int | None] = []

    @property
    def is_inside(self) -> bool:
        """Whether a watched call is under way. What it calls in turn is its own business."""
        return threading.get_ident() in self._busy or threading.main_thread().ident in self._busy

    @contextmanager
    def inside(self) -> Iterator[None]:
        self._busy.append(threading.get_ident())
        try:
            yield
        finally:
            self._busy.remove(threading.get_ident())

    @contextmanager
    def guarded(self) -> Iterator[None]:
        with self._lock, self.inside():
            try:
                yield
            except Exception as error:
                self.lost.append((here(), f"watch failed to read this call ({error!r})"))

    def follow(self, rows: Rows, place: Place) -> Trace:
        """Number rows that are about to reach a model or a step."""
        for callback in self.before_fit:
            callback(rows, place)
        return self.ledger.follow(rows, place)

    def tested(self, fit: Fit, trace: Trace, place: Place, call: int | None = None) -> Test:
        """Predictions that one line asks for batch by batch make one test."""
        rows = row_set(trace.ids)
        # A line may hold two calls, or one in a loop over the training rows and the test rows.
        key = (*place.callers, *(frame.f_lasti for frame in user_frames()), not fit.rows & ~rows)
        if key not in fit.tests:
            fit.tests[key] = Test(fit, place, next(self.calls) if call is None else call)
            self.tests.append(fit.tests[key])
            self.files |= running_files()
        test = fit.tests[key]
        test.rows |= rows
        test.routes.add(trace.routes)
        if (trace.ids < 0).mean() > 0.5 and len(trace.ids) > 8:
            self.lost.append((place, "most rows have the same values as others"))
        return test


def continued(fit: Fit, learned: RowSet, trace: Trace) -> Fit:
    """Train on a further batch, from weights that had `learned` those of the fit's rows."""
    batch = row_set(trace.ids)
    for test in fit.tests.values():
        if size(test.rows & fit.rows) * 10 < size(test.rows):
            fit.held_out |= test.rows & ~fit.rows
    fit.tests = {}
    if batch & fit.held_out or learned != fit.rows:
        fit = Fit(fit.name, fit.place, 0, set(), fit.saw_labels, True, fit.carried | learned)
    if batch & ~fit.rows:
        fit.rows |= batch
    fit.routes.add(trace.routes)
    return fit
