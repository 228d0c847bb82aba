"""Record the calls of whatever has scikit-learn's methods.

Only a script's own calls are followed. A pipeline or a search fits all its parts on the rows that
it is given, and a cross-validation is known by the folds that its splitter hands out. So nothing
needs watching in worker processes, and `n_jobs` stays as it is.
"""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn import feature_selection, inspection, model_selection

from eegleak.tracing import learning
from eegleak.tracing.events import Fit, Trace
from eegleak.tracing.patching import Handler, Patches
from eegleak.tracing.recorder import Recorder, continued
from eegleak.tracing.rows import Rows, as_rows, row_set
from eegleak.tracing.scope import Place, here, mentions

FITS = ("fit", "partial_fit", "fit_transform", "fit_resample", "fit_predict")
TRANSFORMS = ("transform", "fit_transform")
PREDICTIONS = ("predict", "predict_proba", "predict_log_proba", "decision_function", "score")
METHODS = (*FITS, "transform", *PREDICTIONS)
CROSS_VALIDATIONS = (
    "cross_val_score",
    "cross_validate",
    "cross_val_predict",
    "learning_curve",
    "validation_curve",
    "permutation_test_score",
)
# These predict made-up rows to explain a model, which is no test.
EXPLANATIONS = ("permutation_importance", "partial_dependence")
RANKINGS = ("f_classif", "chi2", "mutual_info_classif", "f_regression", "mutual_info_regression")
# With fewer ways to pick so many columns, a script may keep a fit's best ones by coincidence.
WAYS_BEYOND_CHANCE = 1000

Function = Callable[..., Any]


@dataclass
class Call:
    """One of the script's calls, and what was seen to happen inside it."""

    place: Place
    rows: Rows | None = None
    trace: Trace | None = None
    fitted: list[Any] = field(default_factory=list)
    folds: list[tuple[np.ndarray, np.ndarray]] | None = None


@dataclass
class Scores:
    """Stands for a selector, where a script calls a selector's function by itself."""

    scores_: np.ndarray


class Estimators:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder, self.ledger = recorder, recorder.ledger
        self.call = Call(Place("", 0))
        self.rankers: deque[tuple[Any, Fit, Rows, Trace]] = deque(maxlen=4)
        self.by_mark: dict[int | None, set[Fit]] = defaultdict(set)

    def handlers(self) -> dict[str, Handler]:
        return {
            **{name: partial(self._method, name) for name in METHODS},
            **dict.fromkeys(CROSS_VALIDATIONS, self._cross_validation),
            **dict.fromkeys(EXPLANATIONS, self._explanation),
            **dict.fromkeys(RANKINGS, self._ranking),
            "split": self._split,
            "train_test_split": self._train_test_split,
        }

    def install(self, patches: Patches) -> None:
        def visit(kind: type) -> None:
            if _has(kind, "fit") and any(_has(kind, name) for name in METHODS[2:]):
                patches.methods(kind, METHODS)
            elif _has(kind, "get_n_splits"):
                patches.methods(kind, ("split",))

        patches.every_class(visit)
        patches.functions(model_selection, (*CROSS_VALIDATIONS, "train_test_split"))
        patches.functions(inspection, EXPLANATIONS)
        patches.functions(feature_selection, RANKINGS)

    def _begin(self, data: Any, may_be_reshaped: bool = False, trains: bool = True) -> Call:
        call = Call(here())
        with self.recorder.guarded():
            if rows := as_rows(data):
                self.recorder.catch_up()
                call.rows = self.ledger.regrouped(rows) if may_be_reshaped else rows
                trace = self.ledger.follow(call.rows, call.place)
                call.trace = self._chosen(call.rows, trace, trains)
        self.call = call
        return call

    def _method(self, name: str, method: Function, args: Any, kwargs: Any) -> Any:
        if self.recorder.is_inside or not args:
            if name in FITS and args:
                self.call.fitted.append(args[0])
            return method(*args, **kwargs)
        estimator = args[0]
        data = _argument(args, kwargs, 1, "X")
        call = self._begin(data, not hasattr(estimator, "predict"), trains=name in FITS)
        if call.trace is None:
            # Perhaps a trainer that takes a loader: what it calls in turn may still be followed.
            return method(*args, **kwargs)
        is_step = hasattr(estimator, "transform")
        before = learning.numbers_in(estimator) if name in FITS and is_step else {}
        with self.recorder.inside():
            result = method(*args, **kwargs)
            with self.recorder.guarded():
                if name in FITS:
                    learned = not is_step or learning.numbers_in(estimator).keys() - before.keys()
                    labelled = _argument(args, kwargs, 2, "y") is not None
                    self._fitted(name, estimator, call, labelled, bool(learned))
                self._used(name, estimator, call, result)
        return result

    def _fitted(self, name: str, estimator: Any, call: Call, labelled: bool, learned: bool) -> None:
        assert call.rows and call.trace
        parts = [estimator, *call.fitted]
        fit = Fit(learning.name_of(estimator), call.place)
        fit.saw_labels = labelled and any(map(learning.reads_labels, parts))
        # A convex model ends at the same weights wherever it starts.
        convex = type(estimator).__module__.startswith("sklearn.linear_model")
        if name == "partial_fit" or (getattr(estimator, "warm_start", False) and not convex):
            fit.in_batches = True
            fit = self.recorder.fit_of(estimator) or fit
            fit = continued(fit, fit.rows, call.trace)
        elif learned or hasattr(estimator, "predict"):
            fit.rows, fit.routes = row_set(call.trace.ids), {call.trace.routes}
        for part in parts:
            self.recorder.assign(part, fit)
        self.by_mark[learning.mark_of(estimator)].add(fit)
        if fit.saw_labels:
            self.rankers.appendleft((estimator, fit, call.rows, call.trace))
        if not hasattr(estimator, "predict") and call.rows.width > 1:
            self.recorder.steps.append(fit)
        if call.folds and hasattr(estimator, "best_params_"):
            tried = len(getattr(estimator, "cv_results_", {}).get("params", [None]))
            self._folds(fit.name, call, tried, mentions("best_score_", "cv_results_"))

    def _used(self, name: str, estimator: Any, call: Call, result: Any) -> None:
        assert call.rows and call.trace
        trace, fit = call.trace, self.recorder.fit_of(estimator)
        if fit is None and (mark := learning.mark_of(estimator)) and len(self.by_mark[mark]) == 1:
            (fit,) = self.by_mark[mark]
        if fit is None and isinstance(getattr(estimator, "steps", None), list):
            # A pipeline that was put together from fitted parts.
            *earlier, fit = (self.recorder.fit_of(step) for _, step in estimator.steps)
            for step in filter(None, earlier):
                trace = trace.through(step)
        if name in TRANSFORMS:
            output = as_rows(result)
            if output and not len(output) % len(call.rows):
                output = Rows(output.values.reshape(len(call.rows), -1))
                self.ledger.add(output, trace.through(fit) if fit else trace)
            if fit is None and learning.numbers_in(estimator):
                self._unseen(estimator, call)
        elif name == "fit_resample" and fit and (output := as_rows(result[0])):
            trace = self.ledger.resampled(call.rows, trace, output)
            ids, counts = np.unique(trace.ids, return_counts=True)
            fit.copied = row_set(ids[counts > 1])
            self.ledger.add(output, trace.through(fit), is_side=True)
        elif name in PREDICTIONS:
            if fit is None:
                self._unseen(estimator, call)
            elif fit.saw_labels:
                self.recorder.tested(fit, trace, call.place)

    def _unseen(self, estimator: Any, call: Call) -> None:
        name = learning.name_of(estimator)
        self.recorder.lost.append((call.place, f"{name} was fitted where watch did not see it"))

    def _chosen(self, rows: Rows, trace: Trace, trains: bool) -> Trace:
        """Add the fit that chose these columns, if the script took them out by hand."""
        choosers = []
        for estimator, fit, wide, theirs in self.rankers:
            if self.recorder.fit_of(estimator) is not fit or rows.width >= wide.width:
                continue
            if math.comb(wide.width, rows.width) < WAYS_BEYOND_CHANCE:
                if hasattr(estimator, "predict") and not mentions(*learning.CHOICES):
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
                learning.best_columns(estimator, rows.width) if np.isin(row, whole).all() else None
            )
            if best is not None and best.max() < wide.width:
                choosers += [fit] * np.array_equal(np.sort(row), np.sort(whole[best]))
        if not choosers or any(step.saw_labels for route in trace.routes for step in route):
            return trace
        return Trace(trace.ids, tuple(r for fit in choosers for r in trace.through(fit).routes))

    def _folds(self, name: str, call: Call, candidates: int = 0, is_read: bool = True) -> list[Fit]:
        assert call.trace and call.folds
        number, fits = next(self.recorder.calls), []
        for train, test in call.folds:
            fit = Fit(name, call.place, row_set(call.trace.ids[train]), {call.trace.routes})
            made = self.recorder.tested(fit, call.trace[test], call.place, number)
            made.is_fold, made.candidates, made.is_read = True, candidates, is_read
            fits.append(fit)
        return fits

    def _cross_validation(self, function: Function, args: Any, kwargs: Any) -> Any:
        if self.recorder.is_inside:
            return function(*args, **kwargs)
        call = self._begin(_argument(args, kwargs, 1, "X"))
        with self.recorder.inside():
            result = function(*args, **kwargs)
        with self.recorder.guarded():
            if call.trace is None or not call.folds:
                self.recorder.lost.append((call.place, "watch could not read these rows or folds"))
            else:
                fits = self._folds(learning.name_of(_argument(args, kwargs, 0, "estimator")), call)
                returned = result.get("estimator", ()) if isinstance(result, dict) else ()
                for estimator, fit in zip(returned, fits, strict=False):
                    self.recorder.assign(estimator, fit)
        return result

    def _ranking(self, function: Function, args: Any, kwargs: Any) -> Any:
        if self.recorder.is_inside:
            return function(*args, **kwargs)
        call = self._begin(_argument(args, kwargs, 0, "X"))
        result = function(*args, **kwargs)
        if call.rows and call.trace:
            scores = Scores(result[0] if isinstance(result, tuple) else result)
            fit = Fit(function.__name__, call.place, row_set(call.trace.ids))
            self.recorder.assign(scores, fit)
            self.rankers.appendleft((scores, fit, call.rows, call.trace))
        return result

    def _explanation(self, function: Function, args: Any, kwargs: Any) -> Any:
        if self.recorder.is_inside:
            return function(*args, **kwargs)
        with self.recorder.inside():
            return function(*args, **kwargs)

    def _split(self, method: Function, args: Any, kwargs: Any) -> Any:
        if self.recorder.is_inside:
            if self.call.folds is not None:
                return method(*args, **kwargs)
            # The first splitter that a call asks gives its outermost folds.
            folds = self.call.folds = []
            return _passing(method(*args, **kwargs), folds.append)
        call = Call(here())
        with self.recorder.guarded():
            rows = as_rows(_argument(args, kwargs, 1, "X"))
            if rows and len(rows.measured):
                call.trace = self.ledger.follow(rows, call.place)

        def note(fold: tuple[np.ndarray, np.ndarray]) -> None:
            with self.recorder.guarded():
                self.ledger.recent_picks.extend(map(np.asarray, fold))
                if call.trace:
                    self.recorder.test_sides.add(row_set(call.trace.ids[fold[1]]))

        return _passing(method(*args, **kwargs), note)

    def _train_test_split(self, function: Function, args: Any, kwargs: Any) -> Any:
        if self.recorder.is_inside or not args:
            return function(*args, **kwargs)
        call = self._begin(args[0])
        with self.recorder.inside():
            sides = function(*args, **kwargs)
        with self.recorder.guarded():
            for side in sides[:2] if call.trace else ():
                if rows := as_rows(side):
                    trace = self.ledger.follow(rows, call.place)
                    self.ledger.add(rows, trace, is_side=True)
                    if side is sides[1]:
                        self.recorder.test_sides.add(row_set(trace.ids))
        return sides


def _has(kind: type, name: str) -> bool:
    """Not `hasattr`, which would run the code of a metaclass."""
    try:
        type.__getattribute__(kind, name)
    except AttributeError:
        return False
    return True


def _argument(args: Any, kwargs: Any, position: int, name: str) -> Any:
    return args[position] if len(args) > position else kwargs.get(name, kwargs.get(name.lower()))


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
