"""Record how a script splits its rows with scikit-learn."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from eegleak.tracing.labels import Labels
from eegleak.tracing.patching import Patches, argument, has
from eegleak.tracing.recorder import Recorder
from eegleak.tracing.rows import as_rows, row_set
from eegleak.tracing.scope import here

if TYPE_CHECKING:
    from collections.abc import Callable

    from eegleak.tracing.patching import Function

    Fold = tuple[np.ndarray, np.ndarray]


class Splits:
    def __init__(self, recorder: Recorder, labels: Labels) -> None:
        self.recorder, self.ledger, self.labels = recorder, recorder.ledger, labels
        # Where the watched call that is under way wants its folds.
        self.wanted: list[Fold] | None = None

    def install(self, patches: Patches) -> None:
        patches.functions("sklearn.model_selection", {"train_test_split": self._train_test_split})

    def visit(self, patches: Patches, kind: type) -> None:
        if has(kind, "get_n_splits"):
            patches.methods(kind, {"split": self._split})

    def _split(self, method: Function, args: Any, kwargs: Any) -> Any:
        if self.recorder.is_inside:
            # The first splitter that a call asks gives its outermost folds.
            wanted, self.wanted = self.wanted, None
            folds = method(*args, **kwargs)
            return folds if wanted is None else _passing(folds, wanted.append)
        trace = None
        with self.recorder.guarded():
            rows = as_rows(argument(args, kwargs, 1, "X"))
            if rows and len(rows.measured):
                trace = self.ledger.follow(rows, here())
                self.labels.note(trace.ids, argument(args, kwargs, 2, "y"))
                if (groups := argument(args, kwargs, 3, "groups")) is not None:
                    self.ledger.grouped(trace, groups)

        def note(fold: Fold) -> None:
            with self.recorder.guarded():
                self.ledger.recent_picks.extend(map(np.asarray, fold))
                if trace:
                    self.recorder.test_sides.add(row_set(trace.ids[fold[1]]))

        return _passing(method(*args, **kwargs), note)

    def _train_test_split(self, function: Function, args: Any, kwargs: Any) -> Any:
        if self.recorder.is_inside or not args:
            return function(*args, **kwargs)
        with self.recorder.inside():
            sides = function(*args, **kwargs)
        with self.recorder.guarded():
            if whole := as_rows(args[0]):
                self.recorder.catch_up()
                ids = self.recorder.follow(whole, here()).ids
                self.labels.note(ids, args[1] if args[1:] else None)
            for side in sides[:2] if whole else ():
                if rows := as_rows(side):
                    trace = self.ledger.follow(rows, here())
                    self.ledger.add(rows, trace, is_side=True)
                    if side is sides[1]:
                        self.recorder.test_sides.add(row_set(trace.ids))
        return sides


def _passing(folds: Any, note: Callable[[Any], None]) -> Any:
    def noting() -> Iterator[Any]:
        for fold in folds:
            note(fold)
            yield fold

    if isinstance(folds, Iterator):
        return noting()
    for fold in folds:
        note(fold)
    return folds
