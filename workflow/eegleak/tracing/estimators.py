"""Record the calls of whatever has scikit-learn's methods.

Only a script's own calls are followed. A pipeline or a search fits all its parts on the rows that
it is given, and a cross-validation is known by the folds that its splitter hands out. So nothing
needs watching in worker processes, and `n_jobs` stays as it is.
"""

from __future__ import annotations

import threading
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import numpy as np

from eegleak.tracing import introspection, source_code
from eegleak.tracing.events import Choice, Fit, Score, Test, Trace
from eegleak.tracing.labels import are_classes, as_labels
from eegleak.tracing.patching import Patches, argument, has
from eegleak.tracing.recorder import Notes, Recorder, continued
from eegleak.tracing.rows import Rows, as_rows, row_set
from eegleak.tracing.scope import Place, here
from eegleak.tracing.scores import Scores
from eegleak.tracing.selections import Selections
from eegleak.tracing.splits import Splits

if TYPE_CHECKING:
    from eegleak.tracing.patching import Function
    from eegleak.tracing.splits import Fold

FITS = ("fit", "partial_fit", "fit_transform", "fit_resample", "fit_sample", "fit_predict")
RESAMPLINGS = ("fit_resample", "fit_sample")
TRANSFORMS = ("transform", "fit_transform")
PREDICTIONS = ("predict", "predict_proba", "predict_log_proba", "decision_function", "score")
METHODS = (*FITS, "transform", *PREDICTIONS)
DATA = ("X", "x", "data", "epochs", "inst")
EARLY_STOPPING = "decided when its training stopped, or which of its rounds was kept"


@dataclass
class Call:
    """One of the script's calls, and what was seen to happen inside it."""

    place: Place
    rows: Rows | None = None
    trace: Trace | None = None
    labels: Any = None
    folds: list[Fold] = field(default_factory=list)
    fitted: dict[int, Any] = field(default_factory=dict)
    # Fitted before this call, and used in it as they were.
    frozen: set[Fit] = field(default_factory=set)
    # What was predicted after each of the outermost fits.
    outputs: list[list[Any]] = field(default_factory=lambda: [[]])
    depth: int = 0
    thread: int = field(default_factory=threading.get_ident)


class Estimators:
    def __init__(self, recorder: Recorder, scores: Scores) -> None:
        self.recorder, self.ledger, self.scores = recorder, recorder.ledger, scores
        self.selections, self.splits = Selections(recorder), Splits(recorder, scores.labels)
        self.call: Call | None = None
        self._is_seen_through = False
        self.by_mark: dict[int, list[Fit]] = {}
        # The rows and labels in a DMatrix, a Dataset or a Pool.
        self.holders = Notes()
        # The best settings of each search.
        self.searches: list[tuple[set[Any], Choice]] = []

    def visit(self, patches: Patches, kind: type) -> None:
        is_keras = has(kind, "train_on_batch")
        if has(kind, "fit") and not is_keras and any(has(kind, name) for name in METHODS[2:]):
            patches.methods(kind, {name: partial(self.method, name) for name in METHODS})
        else:
            self.splits.visit(patches, kind)

    def begin(self, data: Any, labels: Any, is_step: bool = False, trains: bool = True) -> Call:
        call = Call(here(), labels=labels)
        with self.recorder.guarded():
            rows, call.labels = self.holders.on(data) or (as_rows(data), labels)
            if call.labels is None and hasattr(data, "event_id"):  # MNE's Epochs hold their labels
                call.labels = data.events[:, 2]
            if rows:
                self.recorder.catch_up()
                call.rows = self.ledger.regrouped(rows) if is_step else rows
                trace = self.recorder.follow(call.rows, call.place)
                call.trace = self.selections.chosen(call.rows, trace, trains)
        return call

    def run(self, call: Call, function: Function, args: Any, kwargs: Any) -> Any:
        if call.trace and kwargs.get("groups") is not None:
            with self.recorder.guarded():
                self.ledger.grouped(call.trace, kwargs["groups"])
        self.call, self.splits.wanted = call, call.folds
        try:
            with self.recorder.inside():
                return function(*args, **kwargs)
        finally:
            self.call = self.splits.wanted = None

    def method(self, name: str, method: Function, args: Any, kwargs: Any) -> Any:
        if self.recorder.is_inside or not args:
            return self._within(name, method, args, kwargs)
        estimator, is_model = args[0], has(type(args[0]), "predict") and _can(args[0], "predict")
        data, labels = argument(args, kwargs, 1, *DATA), argument(args, kwargs, 2, "y", "Y")
        takes_labels = name in FITS or name == "score"
        call = self.begin(data, labels if takes_labels else None, not is_model, name in FITS)
        library = introspection.library_of(estimator)
        if call.trace is None or library == "skorch":
            return self._seen_through(name, call, method, args, kwargs)
        before, earlier = {}, None
        with self.recorder.guarded():
            if name in FITS:
                before = {} if is_model else introspection.numbers_in(estimator)
                earlier = self.starting_point(estimator, kwargs, library, name == "partial_fit")
        result = self.run(call, method, args, kwargs)
        with self.recorder.guarded():
            if name in FITS:
                learned = is_model or introspection.numbers_in(estimator).keys() - before.keys()
                fit = self.fitted(estimator, call, earlier, bool(learned), name == "partial_fit")
                self._validated(estimator, fit, call, args, kwargs)
            self._used(name, estimator, call, result)
        return result

    def _within(self, name: str, method: Function, args: Any, kwargs: Any) -> Any:
        call = self.call
        if call is None or not args:
            return method(*args, **kwargs)
        if name in FITS:
            call.fitted[id(args[0])] = args[0]
        elif id(args[0]) not in call.fitted and (fit := self.recorder.fits.on(args[0])):
            call.frozen.add(fit)
        if name == "score" or call.thread != threading.get_ident():
            return method(*args, **kwargs)
        call.depth += 1
        try:
            result = method(*args, **kwargs)
        finally:
            call.depth -= 1
        if not call.depth and name in FITS:
            call.outputs.append([])
        elif not call.depth and name in PREDICTIONS:
            call.outputs[-1].append(result)
        return result

    def _seen_through(self, name: str, call: Call, method: Function, args: Any, kwargs: Any) -> Any:
        """For skorch, and for a trainer that takes a loader: follow what it calls in turn."""
        estimator, start = args[0], len(self.recorder.tests)
        seen = self.scores.count
        with self.recorder.guarded():
            if call.trace:
                self.scores.labels.note(call.trace.ids, call.labels)
            if name in FITS and self.recorder.fits.on(estimator):
                self.recorder.fits.put(estimator, None)
        is_nested, self._is_seen_through = self._is_seen_through, True
        try:
            result = method(*args, **kwargs)
        finally:
            self._is_seen_through = is_nested
        with self.recorder.guarded():
            if name in FITS and introspection.library_of(estimator) == "skorch":
                self.recorder.catch_up()
                for test in self.recorder.tests[start:]:
                    if test.rows & ~test.fit.rows & ~test.fit.validated:
                        test.fit.validated |= test.rows
                        if introspection.stops_early(vars(estimator)):
                            test.fit.choices.append(Choice(test.rows, EARLY_STOPPING, call.place))
            elif name in PREDICTIONS and seen == self.scores.count and not is_nested:
                model = introspection.name_of(estimator)
                what = f"watch could not read the rows that {model} was given"
                self.recorder.lost.append((call.place, what))
        return result

    def fit_of(self, estimator: Any) -> Fit | None:
        """Also of a copy, or of one that was saved and loaded."""
        if fit := self.recorder.fits.on(estimator):
            return fit
        alike = self.by_mark.get(introspection.mark_of(estimator) or 0, [])
        return alike[-1] if len({fit.rows | fit.carried for fit in alike}) == 1 else None

    def starting_point(
        self, estimator: Any, kwargs: Any, library: str, is_partial: bool = False
    ) -> Fit | None:
        """The fit whose weights this one goes on from."""
        start = kwargs.get("init_model", kwargs.get("xgb_model"))
        if isinstance(start, (str, PurePath)):
            start = introspection.loaded(library, str(start))
        if start is not None:
            if (fit := self.fit_of(start)) is None:
                self.recorder.lost.append(
                    (here(), "watch did not see the first model being fitted")
                )
            return fit
        parts = [
            p
            for p in introspection.parts_of(estimator)
            if is_partial or introspection.keeps_weights(p)
        ]
        modules = [part.module for part in parts if introspection.library_of(part) == "skorch"]
        fits = [*map(self.recorder.fits.on, modules), *map(self.fit_of, parts)]
        return next(filter(None, fits), None)

    def fitted(
        self, estimator: Any, call: Call, earlier: Fit | None, learned: bool, is_partial: bool
    ) -> Fit:
        assert call.rows and call.trace
        parts = [estimator, *call.fitted.values()]
        fit = self.new_fit(estimator, call)
        fit.saw_labels = call.labels is not None and any(map(introspection.reads_labels, parts))
        trace = self.through_frozen(estimator, call)
        if earlier or is_partial:
            fit = earlier or fit
            fit.in_batches = True
            fit = continued(fit, fit.rows, trace)
        elif learned:
            fit.rows, fit.routes = row_set(trace.ids), {trace.routes}
        for part in parts:
            self.recorder.fits.put(part, fit)
            if introspection.library_of(part) == "skorch" and introspection.keeps_weights(part):
                self.recorder.fits.put(part.module, fit)
        for part in (estimator, getattr(estimator, "best_estimator_", None)):
            if mark := introspection.mark_of(part):
                self.by_mark.setdefault(mark, []).append(fit)
        if fit.saw_labels:
            self.scores.labels.note(trace.ids, call.labels, fit)
            self.selections.rankers.appendleft((estimator, fit, call.rows, call.trace))
        if not _can(estimator, "predict") and call.rows.width > 1:
            self.recorder.steps.append(fit)
        if call.folds and hasattr(estimator, "best_params_"):
            self._searched(estimator, call)
        return fit

    def new_fit(self, estimator: Any, call: Call) -> Fit:
        fit = Fit(introspection.name_of(estimator), call.place)
        if self.searches and hasattr(estimator, "get_params"):
            settings = introspection.leaf_settings(estimator, estimator.get_params())
            wins = [choice for best, choice in self.searches if best <= settings]
            # Where each fold has its own search, several may agree. One that was fair will do.
            if wins and not hasattr(estimator, "refit"):
                common = wins[0].rows
                for choice in wins:
                    common &= choice.rows
                fit.choices.append(wins[-1]._replace(rows=common))
        return fit

    def through_frozen(self, estimator: Any, call: Call) -> Trace:
        """A part that is not fitted again brings along what it learned."""
        assert call.trace
        for part in introspection.frozen_in(estimator):
            if known := self.fit_of(part):
                call.frozen.add(known)
            elif introspection.numbers_in(part):
                self._unseen(part, call)
        return call.trace.through(*call.frozen)

    def folds(self, estimator: Any, call: Call) -> list[Test]:
        assert call.trace
        number, tests = next(self.recorder.calls), []
        first = self.new_fit(estimator, call)
        trace = self.through_frozen(estimator, call)
        for train, test in call.folds:
            rows = row_set(trace.ids[train])
            fit = Fit(first.name, call.place, rows, {trace.routes}, choices=first.choices)
            tests.append(self.recorder.tested(fit, trace[test], call.place, number))
            tests[-1].is_fold = tests[-1].has_labels = True
        return tests

    def fold_scores(self, tests: list[Test], call: Call, metric: str, values: Any) -> None:
        assert call.trace
        labels = as_labels(call.labels)
        for test, (_, rows), value in zip(tests, call.folds, values):
            true = None if labels is None else labels[rows]
            ids = call.trace.ids[rows]
            self.scores.add(Score(metric, float(value), call.place, [test], true, None, ids))

    def _searched(self, search: Any, call: Call) -> None:
        assert call.trace
        files, results = source_code.running_files(), getattr(search, "cv_results_", {})
        tests, tried = self.folds(search, call), len(results.get("params", [None]))
        for test in tests:
            test.candidates = tried
            test.is_read = source_code.names(files, "best_score_", "cv_results_")
        has_several = isinstance(getattr(search, "refit", None), str)
        name = search.refit if has_several else "score"
        keys = [f"split{fold}_test_{name}" for fold in range(len(tests))]
        if results.keys() >= set(keys) and tests[0].is_read:
            scoring = search.scoring[name] if isinstance(search.scoring, dict) else search.scoring
            metric = metric_of(
                name if isinstance(scoring, (list, tuple)) else scoring, search, call
            )
            self.fold_scores(tests, call, metric, [results[k][search.best_index_] for k in keys])
        if tried > 1 and source_code.names(files, "best_estimator_", "best_params_"):
            winner = getattr(search, "best_estimator_", search.estimator)
            how = f"chose its settings, in {introspection.name_of(search)}"
            choice = Choice(row_set(call.trace.ids), how, call.place)
            self.searches.append((introspection.leaf_settings(winner, search.best_params_), choice))

    def _validated(self, estimator: Any, fit: Fit, call: Call, args: Any, kwargs: Any) -> None:
        """Record the rows that a fit was given besides, to score itself on."""
        given = {name.rpartition("__")[2]: value for name, value in kwargs.items()}
        sets = given.get("eval_set", given.get("validation_data"))
        for x, y in (("X_val", "y_val"), ("eval_X", "eval_y")):
            if given.get(x) is not None:
                is_many = isinstance(given[x], tuple)
                sets = list(zip(given[x], given[y])) if is_many else (given[x], given.get(y))
        if introspection.is_own(estimator):
            for extra in (*args[3:], *(v for k, v in kwargs.items() if k not in DATA)):
                rows = as_rows(extra[0] if isinstance(extra, tuple) and extra else extra)
                if rows and call.rows and rows.width == call.rows.width:
                    ids = self.recorder.follow(rows, call.place).ids
                    fit.choices.append(Choice(row_set(ids) & ~fit.rows, "", call.place))
        elif sets is not None:
            settings = {**introspection.settings_of(estimator), **given}
            self.validations(fit, sets if isinstance(sets, list) else [sets], settings)

    def validations(self, fit: Fit, sets: list[Any], settings: dict[str, Any]) -> None:
        chooses = introspection.stops_early(settings) or settings.get("use_best_model")
        for number, data in enumerate(sets, 1):
            rows_and_labels = data[:2] if isinstance(data, (tuple, list)) else (data, None)
            call = self.begin(rows_and_labels[0], rows_and_labels[1], trains=False)
            if call.trace is None:
                self.recorder.lost.append((call.place, "watch could not read the validation rows"))
            elif rows := row_set(call.trace.ids) & ~fit.rows:
                self.recorder.tested(fit, call.trace, call.place).has_labels = True
                fit.validated |= rows
                # XGBoost and CatBoost go by the last set.
                if chooses and (number == len(sets) or "gbm" in fit.name.lower()):
                    fit.choices.append(Choice(rows, EARLY_STOPPING, call.place))

    def _used(self, name: str, estimator: Any, call: Call, result: Any) -> None:
        assert call.rows and call.trace
        trace, fit = call.trace, self.fit_of(estimator)
        if fit is None and isinstance(getattr(estimator, "steps", None), list):
            # A pipeline that was put together from fitted parts.
            *earlier, fit = (self.fit_of(step) for _, step in estimator.steps)
            trace = trace.through(*filter(None, earlier))
        if name in TRANSFORMS:
            output = as_rows(result)
            if output and not len(output) % len(call.rows):
                output = Rows(output.values.reshape(len(call.rows), -1))
                trace = self.through_frozen(estimator, call) if fit else trace
                self.ledger.add(output, trace.through(fit) if fit else trace)
            if fit is None and introspection.numbers_in(estimator):
                self._unseen(estimator, call)
        elif name in RESAMPLINGS and fit and (output := as_rows(result[0])):
            trace = self.ledger.resampled(call.rows, trace, output)
            ids, counts = np.unique(trace.ids, return_counts=True)
            fit.copied = row_set(ids[counts > 1])
            self.ledger.add(output, trace.through(fit), is_side=True)
        elif name in PREDICTIONS and fit is None:
            self._unseen(estimator, call)
        elif name in PREDICTIONS and fit and fit.saw_labels:
            test = self.recorder.tested(fit, trace, call.place)
            if name != "score":
                self.scores.tested(test, trace.ids, result, call.labels)
                return
            if call.outputs[-1]:
                self.scores.tested(test, trace.ids, call.outputs[-1][0], call.labels)
            if isinstance(result, (float, np.floating)):
                metric = metric_of(getattr(estimator, "scoring", None), estimator, call)
                true = as_labels(call.labels)
                score = Score(metric, float(result), call.place, [test], true, None, trace.ids)
                self.scores.add(score)
        elif name in (*PREDICTIONS, "fit_predict"):  # clusters, or outliers
            self.scores.predicted([], trace.ids, result, call.place)

    def _unseen(self, estimator: Any, call: Call) -> None:
        name = introspection.name_of(estimator)
        self.recorder.lost.append((call.place, f"{name} was fitted where watch did not see it"))


def metric_of(scoring: Any, estimator: Any, call: Call) -> str:
    """The name of a `scoring`, or of what the estimator's `score` gives."""
    if isinstance(scoring, str):
        return "roc_auc" if scoring.startswith("roc_auc") else scoring
    if scoring is not None:
        name = getattr(getattr(scoring, "_score_func", None), "__name__", "score")
        return name[: -len("_score")] if name.endswith("_score") else name
    labels = as_labels(call.labels)
    kinds = " ".join(
        k.__name__ for it in introspection.parts_of(estimator) for k in type(it).__mro__
    )
    is_regressor = "Regressor" in kinds and "Classifier" not in kinds
    return "accuracy" if labels is not None and are_classes(labels) and not is_regressor else "r2"


def _can(estimator: Any, name: str) -> bool:
    try:
        return hasattr(estimator, name)
    except Exception:  # a property of an unfitted estimator may raise anything
        return False
