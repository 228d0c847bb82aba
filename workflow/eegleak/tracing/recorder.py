"""Keep the record of a running script. Nothing that goes wrong here may reach the script."""

import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

from eegleak.tracing.events import Fit, Test, Trace
from eegleak.tracing.ledger import Ledger
from eegleak.tracing.rows import RowSet, row_set
from eegleak.tracing.scope import Place, here


class Recorder:
    def __init__(self) -> None:
        self.ledger = Ledger()
        self.tests: list[Test] = []
        self.steps: list[Fit] = []
        self.test_sides: set[RowSet] = set()
        self.lost: list[tuple[Place, str]] = []
        # Called before the record is read or rows are followed, by whoever records late.
        self.catch_up: Callable[[], None] = lambda: None
        self.calls = count()
        self._fits: dict[int, Fit] = {}
        self._lock = threading.RLock()
        self._busy: set[int | None] = set()

    @property
    def is_inside(self) -> bool:
        """Whether a watched call is under way. What it calls in turn is its own business."""
        return threading.get_ident() in self._busy or threading.main_thread().ident in self._busy

    @contextmanager
    def inside(self) -> Iterator[None]:
        self._busy.add(threading.get_ident())
        try:
            yield
        finally:
            self._busy.discard(threading.get_ident())

    @contextmanager
    def guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except Exception as error:
                self.lost.append((here(), f"watch failed to read this call ({error!r})"))

    def fit_of(self, estimator: Any) -> Fit | None:
        return self._fits.get(id(estimator))

    def assign(self, estimator: Any, fit: Fit) -> None:
        """Kept apart from the estimator, so that its copies and pickles are as without watch."""
        if id(estimator) not in self._fits:
            weakref.finalize(estimator, self._fits.pop, id(estimator), None).atexit = False
        self._fits[id(estimator)] = fit

    def tested(self, fit: Fit, trace: Trace, place: Place, call: int | None = None) -> Test:
        """Predictions that one line asks for batch by batch make one test."""
        if place.callers not in fit.tests:
            fit.tests[place.callers] = Test(fit, place, next(self.calls) if call is None else call)
            self.tests.append(fit.tests[place.callers])
        test = fit.tests[place.callers]
        test.rows |= row_set(trace.ids)
        test.routes.add(trace.routes)
        if (trace.ids < 0).mean() > 0.5 and len(trace.ids) > 8:
            self.lost.append((place, "most rows have the same values as others"))
        return test


def continued(fit: Fit, learned: RowSet, trace: Trace) -> Fit:
    """Train on a further batch, from weights that had `learned` those of the fit's rows."""
    batch = row_set(trace.ids)
    for test in fit.tests.values():
        if (test.rows & fit.rows).bit_count() * 10 < test.rows.bit_count():
            fit.held_out |= test.rows & ~fit.rows
    fit.tests = {}
    if batch & fit.held_out or learned != fit.rows:
        fit = Fit(fit.name, fit.place, 0, set(), fit.saw_labels, True, fit.carried | learned)
    if batch & ~fit.rows:
        fit.rows |= batch
    fit.routes.add(trace.routes)
    return fit
