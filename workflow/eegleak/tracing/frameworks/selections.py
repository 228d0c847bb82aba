"""Tell which fit chose the columns that a script then took out by hand."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eegleak.tracing.patching import PatchedCall, Patches
from eegleak.tracing.record.events import Fitting, Trace
from eegleak.tracing.record.recorder import Follower, Recorder, Steps, outermost
from eegleak.tracing.record.rows import Rows, as_rows
from eegleak.tracing.scope import here, is_named

MERITS = ("scores_", "feature_importances_", "coef_")
# What a script reads to learn which columns an estimator prefers.
CHOICES = (*MERITS, "get_support", "support_", "ranking_", "get_feature_names_out")
RANKINGS = ("f_classif", "chi2", "mutual_info_classif", "f_regression", "mutual_info_regression")
# With fewer ways to pick so many columns, a script may keep a fit's best ones by coincidence.
WAYS_BEYOND_CHANCE = 1000


@dataclass
class Merits:
    """Stands for a selector, where a script calls a selector's function by itself."""

    scores_: np.ndarray


class Selections(Follower):
    def __init__(self, recorder: Recorder, patches: Patches) -> None:
        super().__init__(recorder, patches)
        self.rankers: deque[tuple[Any, Fitting, Rows, Trace]] = deque(maxlen=4)
        patches.library("sklearn.feature_selection", self._ranking, *RANKINGS)

    def chosen(self, rows: Rows, trace: Trace, trains: bool) -> Trace:
        """Add the fit that chose these columns, if the script took them out by hand."""
        choosers = []
        for estimator, fit, wide, theirs in self.rankers:
            if self.recorder.fits.on(estimator) is not fit or rows.width >= wide.width:
                continue
            if math.comb(wide.width, rows.width) < WAYS_BEYOND_CHANCE:
                if hasattr(estimator, "predict") and not is_named(*CHOICES):
                    continue
                fit = replace(fit, is_suspected=True)
            ids, ours, others = np.intersect1d(trace.ids, theirs.ids, return_indices=True)
            if not len(ids) or ids[-1] < 0:
                continue
            # Another fold may prefer the same columns, and only training rows show whose they are.
            if not trains and not np.isin(theirs.ids, ids).all():
                continue
            row, whole = rows.values[ours[-1]], wide.values[others[-1]]
            best = _best_columns(estimator, rows.width) if np.isin(row, whole).all() else None
            is_valid = best is not None and best.max() < wide.width
            if is_valid and np.array_equal(np.sort(row), np.sort(whole[best])):
                choosers.append(fit)
        if not choosers or any(step.saw_labels for route in trace.routes for step in route):
            return trace
        return Trace(trace.ids, tuple(r for fit in choosers for r in trace.through(fit).routes))

    @outermost
    def _ranking(self, call: PatchedCall) -> Steps:
        result = yield
        if rows := as_rows(call.argument(0, "X")):
            self.recorder.catch_up()
            trace = self.ledger.follow(rows, here())
            merits = Merits(result[0] if isinstance(result, tuple) else result)
            self.recorder.fits.put(merits, fit := Fitting(call.name, here(), trace.rows))
            self.rankers.appendleft((merits, fit, rows, trace))


def _best_columns(estimator: Any, count: int) -> np.ndarray | None:
    """The columns that a script would keep if it asked this estimator for so many."""
    if hasattr(estimator, "get_support") and estimator.get_support().sum() == count:
        return np.flatnonzero(estimator.get_support())
    for name in MERITS:
        merit = getattr(estimator, name, None)
        if isinstance(merit, np.ndarray):
            return np.argsort(np.nan_to_num(np.abs(np.atleast_2d(merit)).sum(axis=0)))[-count:]
    return None
