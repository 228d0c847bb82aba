"""Tell which fit chose the columns that a script then took out by hand."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from eegleak.tracing import introspection
from eegleak.tracing.events import Fit, Trace
from eegleak.tracing.patching import Patches, argument
from eegleak.tracing.recorder import Recorder
from eegleak.tracing.rows import Rows, as_rows, row_set
from eegleak.tracing.scope import here, mentions

if TYPE_CHECKING:
    from eegleak.tracing.patching import Function

RANKINGS = ("f_classif", "chi2", "mutual_info_classif", "f_regression", "mutual_info_regression")
# With fewer ways to pick so many columns, a script may keep a fit's best ones by coincidence.
WAYS_BEYOND_CHANCE = 1000


@dataclass
class Merits:
    """Stands for a selector, where a script calls a selector's function by itself."""

    scores_: np.ndarray


class Selections:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.rankers: deque[tuple[Any, Fit, Rows, Trace]] = deque(maxlen=4)

    def install(self, patches: Patches) -> None:
        patches.functions("sklearn.feature_selection", dict.fromkeys(RANKINGS, self._ranking))

    def chosen(self, rows: Rows, trace: Trace, trains: bool) -> Trace:
        """Add the fit that chose these columns, if the script took them out by hand."""
        choosers = []
        for estimator, fit, wide, theirs in self.rankers:
            if self.recorder.fits.on(estimator) is not fit or rows.width >= wide.width:
                continue
            if math.comb(wide.width, rows.width) < WAYS_BEYOND_CHANCE:
                if hasattr(estimator, "predict") and not mentions(*introspection.CHOICES):
                    continue
                fit = replace(fit, is_suspected=True)
            ids, ours, others = np.intersect1d(trace.ids, theirs.ids, return_indices=True)
            if not len(ids) or ids[-1] < 0:
                continue
            # Another fold may prefer the same columns, and only training rows show whose they are.
            if not trains and not np.isin(theirs.ids, ids).all():
                continue
            row, whole = rows.values[ours[-1]], wide.values[others[-1]]
            best = (
                introspection.best_columns(estimator, rows.width)
                if np.isin(row, whole).all()
                else None
            )
            if best is not None and best.max() < wide.width:
                choosers += [fit] * np.array_equal(np.sort(row), np.sort(whole[best]))
        if not choosers or any(step.saw_labels for route in trace.routes for step in route):
            return trace
        return Trace(trace.ids, tuple(r for fit in choosers for r in trace.through(fit).routes))

    def _ranking(self, function: Function, args: Any, kwargs: Any) -> Any:
        if self.recorder.is_inside:
            return function(*args, **kwargs)
        result = function(*args, **kwargs)
        with self.recorder.guarded():
            if rows := as_rows(argument(args, kwargs, 0, "X")):
                self.recorder.catch_up()
                trace = self.recorder.follow(rows, here())
                merits = Merits(result[0] if isinstance(result, tuple) else result)
                fit = Fit(function.__name__, here(), row_set(trace.ids))
                self.recorder.fits.put(merits, fit)
                self.rankers.appendleft((merits, fit, rows, trace))
        return result
