"""Keep the record of a running script. Nothing that goes wrong here may reach the script."""

from __future__ import annotations

import functools
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from itertools import count
from typing import Any, Callable, Generator

from eegleak.tracing.patching import Busy, PatchedCall, Patches
from eegleak.tracing.record.events import Fitting, Gap, Test, Trace
from eegleak.tracing.record.ledger import Ledger
from eegleak.tracing.record.rows import RowSet
from eegleak.tracing.record.scores import ScoreLog
from eegleak.tracing.record.weights import Weights
from eegleak.tracing.scope import Place, here, running_files, user_frames

# What is recorded before and after a library's call. See `Recorder.around`.
Steps = Generator[Any, Any, None]
LOOK_INSIDE = True


class Notes(dict):
    """Notes on objects, kept apart from them so that copies and pickles are as without watch."""

    def on(self, thing: Any) -> Any:
        return self.get(id(thing))

    def put(self, thing: Any, note: Any) -> None:
        if id(thing) not in self:
            weakref.finalize(thing, self.pop, id(thing), None).atexit = False
        self[id(thing)] = note


class Recorder:
    def __init__(self, wants_predictions: bool) -> None:
        """`wants_predictions` spends time on those that the script only sees summed up."""
        self.wants_predictions = wants_predictions
        self.ledger, self.weights = Ledger(), Weights()
        self.tests: list[Test] = []
        self.steps: list[Fitting] = []
        self.test_sides: set[RowSet] = set()
        self.gaps: list[Gap] = []
        self.scores = ScoreLog(self.ledger, self.gaps)
        # These give the gaps that a later call may yet close.
        self.open_gaps: list[Callable[[], Iterable[Gap]]] = [self.scores.unseen]
        # The user's files that were running when a model was tested.
        self.files: set[str] = set()
        # Called before the record is read or rows are followed, by whoever records late.
        self.catch_up: Callable[[], None] = lambda: None
        self.calls = count()
        self.fits = Notes()
        # While a watched call is under way, what it calls in turn is its own business.
        self.inside = Busy()
        self._lock = threading.RLock()

    def lose(self, why: str, place: Place | None = None) -> None:
        self.gaps.append(Gap(place or here(), why))

    @contextmanager
    def guarded(self) -> Iterator[None]:
        with self._lock, self.inside:
            try:
                yield
            except Exception as error:
                self.lose(f"watch failed to read this call ({error!r})")

    def around(self, call: PatchedCall, steps: Steps) -> Any:
        """Make the call where `steps` yield, and give them its result. They run guarded.

        What it calls in turn is followed only if they yield LOOK_INSIDE, or never yield.
        """
        looks_inside = None
        with closing(steps):
            with self.guarded():
                looks_inside = next(steps, LOOK_INSIDE)
            with nullcontext() if looks_inside else self.inside:
                result = call()
            with self.guarded(), suppress(StopIteration):
                steps.send(result)
        return result

    def tested(self, fit: Fitting, trace: Trace, place: Place, call: int | None = None) -> Test:
        """Predictions that one line asks for batch by batch make one test."""
        rows = trace.rows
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
            self.lose("most rows have the same values as others", place)
        return test


class Follower:
    """It patches a library, and records the script's calls of it."""

    def __init__(self, recorder: Recorder, patches: Patches) -> None:
        self.recorder, self.patches, self.ledger = recorder, patches, recorder.ledger
        self.scores, self.labels = recorder.scores, recorder.scores.labels


def outermost(steps: Callable[[Any, PatchedCall], Steps]) -> Callable[[Any, PatchedCall], Any]:
    """Make a follower's steps the handler of the script's own calls. See `Recorder.around`."""

    @functools.wraps(steps)
    def handler(follower: Follower, call: PatchedCall) -> Any:
        recorder = follower.recorder
        return call() if recorder.inside else recorder.around(call, steps(follower, call))

    return handler
