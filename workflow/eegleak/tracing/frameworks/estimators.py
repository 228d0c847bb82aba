"""Record the calls of whatever has scikit-learn's methods.

Only a script's own calls are followed. A pipeline or a search fits all its parts on the rows that
it is given, and a cross-validation is known by the folds that its splitter hands out. So nothing
needs watching in worker processes, and `n_jobs` stays as it is.
"""

from __future__ import annotations

import functools
import operator
import threading
from collections.abc import Generator
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

import numpy as np

from eegleak.tracing import source_code
from eegleak.tracing.frameworks import introspection
from eegleak.tracing.frameworks.introspection import library_of, metric_of, name_of, numbers_in
from eegleak.tracing.frameworks.selections import Selections
from eegleak.tracing.labels import as_labels
from eegleak.tracing.patching import Busy, Keywords, PatchedCall, Patches, has
from eegleak.tracing.record.events import Choice, Fitting, Test, Trace
from eegleak.tracing.record.recorder import LOOK_INSIDE, Follower, Notes, Recorder, Steps
from eegleak.tracing.record.rows import Rows, as_rows, row_set
from eegleak.tracing.scope import Place, here, running_files

FITS = ("fit", "partial_fit", "fit_transform", "fit_resample", "fit_sample", "fit_predict")
RESAMPLINGS = ("fit_resample", "fit_sample")
TRANSFORMS = ("transform", "fit_transform")
PREDICTIONS = ("predict", "predict_proba", "predict_log_proba", "decision_function", "score")
METHODS = (*FITS, "transform", *PREDICTIONS)
DATA = ("X", "x", "data", "epochs", "inst")


@dataclass
class Given:
    """The rows of one of the script's calls, and what was seen to happen inside it."""

    place: Place
    rows: Rows
    trace: Trace
    labels: Any
    # Those of the first splitter that it asks, which are the outermost.
    folds: list[tuple[np.ndarray, np.ndarray]] = field(default_factory=list)
    is_split: bool = False
    fitted: dict[int, Any] = field(default_factory=dict)
    # Fitted before this call, and used in it as they were.
    frozen: set[Fitting] = field(default_factory=set)
    # What was predicted after each of the outermost fits.
    outputs: list[list[Any]] = field(default_factory=lambda: [[]])
    depth: int = 0
    thread: int = field(default_factory=threading.get_ident)

    def tested(self) -> list[tuple[np.ndarray, np.ndarray | None]]:
        """For each fold, the numbers and the labels of its test rows."""
        ids, labels = self.trace.ids, as_labels(self.labels)
        return [(ids[rows], None if labels is None else labels[rows]) for _, rows in self.folds]


class Estimators(Follower):
    def __init__(self, recorder: Recorder, patches: Patches) -> None:
        super().__init__(recorder, patches)
        self.selections = Selections(recorder, patches)
        self.current: Given | None = None
        self.seeing_through = Busy()
        self.by_mark: dict[int, list[Fitting]] = {}
        # The rows and labels in a DMatrix, a Dataset or a Pool.
        self.holders = Notes()
        # The best settings of each search.
        self.searches: list[tuple[set[Any], Choice]] = []

    def visit(self, kind: type) -> None:
        is_fitted = has(kind, "fit") and not has(kind, "train_on_batch")  # which is Keras's
        if is_fitted and any(has(kind, name) for name in METHODS[2:]):
            self.patches.methods(kind, self.method, *METHODS)

    def begin(
        self, data: Any, labels: Any, is_step: bool = False, trains: bool = True
    ) -> Given | None:
        """None if the rows cannot be read."""
        with self.recorder.guarded():
            rows, labels = self.holders.on(data) or (as_rows(data), labels)
            if labels is None and hasattr(data, "event_id"):  # MNE's Epochs hold their labels
                labels = data.events[:, 2]
            if rows:
                self.recorder.catch_up()
                place, rows = here(), self.ledger.regrouped(rows) if is_step else rows
                trace = self.selections.chosen(rows, self.ledger.follow(rows, place), trains)
                return Given(place, rows, trace, labels)
        return None

    def run(self, call: PatchedCall, given: Given | None) -> Generator[None, Any, Any]:
        """The step in which the library's call is made. It returns the result."""
        if given and call.kwargs.get("groups") is not None:
            with self.recorder.guarded():
                self.ledger.grouped(given.trace, call.kwargs["groups"])
        self.current = given
        try:
            return (yield)
        finally:
            self.current = None

    def method(self, call: PatchedCall) -> Any:
        if not call.args:
            return call()
        if self.recorder.inside:
            return self._within(call, self.current) if self.current else call()
        return self.recorder.around(call, self._outermost(call))

    def _outermost(self, call: PatchedCall) -> Steps:
        estimator, name = call.args[0], call.name
        is_model = has(type(estimator), "predict") and introspection.predicts(estimator)
        labels = call.argument(2, "y", "Y") if name in (*FITS, "score") else None
        given = self.begin(call.argument(1, *DATA), labels, not is_model, name in FITS)
        library = library_of(estimator)
        if given is None or library == "skorch":
            yield from self._seen_through(call, given)
        elif name in FITS:
            before, earlier, is_partial = {}, None, name == "partial_fit"
            with self.recorder.guarded():  # the fit may show a leak even if this fails
                before = {} if is_model else numbers_in(estimator)
                earlier = self.starting_point(estimator, call.kwargs, library, is_partial)
            result = yield from self.run(call, given)
            learned = is_model or bool(numbers_in(estimator).keys() - before.keys())
            fit = self.fitted(estimator, given, earlier, learned, is_partial)
            self._validated(fit, given, call)
            self._used(name, estimator, given, result)
        else:
            self._used(name, estimator, given, (yield from self.run(call, given)))

    def _within(self, call: PatchedCall, given: Given) -> Any:
        part = call.args[0]
        if call.name in FITS:
            given.fitted[id(part)] = part
        elif id(part) not in given.fitted and (fit := self.recorder.fits.on(part)):
            given.frozen.add(fit)
        if call.name == "score" or given.thread != threading.get_ident():
            return call()
        given.depth += 1
        try:
            result = call()
        finally:
            given.depth -= 1
        if not given.depth and call.name in FITS:
            given.outputs.append([])
        elif not given.depth and call.name in PREDICTIONS:
            given.outputs[-1].append(result)
        return result

    def _seen_through(self, call: PatchedCall, given: Given | None) -> Steps:
        """For skorch, and for a trainer that takes a loader: follow what it calls in turn."""
        estimator, start, seen = call.args[0], len(self.recorder.tests), self.scores.count
        if given:
            self.labels.note(given.trace.ids, given.labels)
        if call.name in FITS and self.recorder.fits.on(estimator):
            self.recorder.fits.put(estimator, None)
        with self.seeing_through:
            yield LOOK_INSIDE
        if call.name in FITS and library_of(estimator) == "skorch":
            self.recorder.catch_up()
            for test in self.recorder.tests[start:]:
                if test.rows & ~test.fit.rows & ~test.fit.validated:
                    test.fit.validate(test.rows, introspection.stops_early(vars(estimator)), here())
        elif call.name in PREDICTIONS and seen == self.scores.count and not self.seeing_through:
            self.recorder.lose(f"watch could not read the rows that {name_of(estimator)} was given")

    def fit_of(self, estimator: Any) -> Fitting | None:
        """Also of a copy, or of one that was saved and loaded."""
        if fit := self.recorder.fits.on(estimator):
            return fit
        alike = self.by_mark.get(introspection.mark_of(estimator) or 0, [])
        return alike[-1] if len({fit.rows | fit.carried for fit in alike}) == 1 else None

    def starting_point(
        self, estimator: Any, settings: Keywords, library: str, is_partial: bool = False
    ) -> Fitting | None:
        """The fit whose weights this one goes on from."""
        start = settings.get("init_model", settings.get("xgb_model"))
        if isinstance(start, (str, PurePath)):
            start = introspection.loaded(library, str(start))
        if start is not None:
            if (fit := self.fit_of(start)) is None:
                self.recorder.lose("watch did not see the first model being fitted")
            return fit
        parts = introspection.parts_of(estimator)
        parts = [part for part in parts if is_partial or introspection.keeps_weights(part)]
        modules = [part.module for part in parts if library_of(part) == "skorch"]
        fits = [*map(self.recorder.fits.on, modules), *map(self.fit_of, parts)]
        return next(filter(None, fits), None)

    def fitted(
        self, estimator: Any, given: Given, earlier: Fitting | None, learned: bool, is_partial: bool
    ) -> Fitting:
        parts = [estimator, *given.fitted.values()]
        fit = Fitting(name_of(estimator), given.place, choices=self._choices(estimator))
        fit.saw_labels = given.labels is not None and any(map(introspection.reads_labels, parts))
        trace = self._through_frozen(estimator, given)
        if earlier or is_partial:
            fit = earlier or fit
            fit.in_batches = True
            fit = fit.continued(fit.rows, trace)
        elif learned:
            fit.rows, fit.routes = trace.rows, {trace.routes}
        for part in parts:
            self.recorder.fits.put(part, fit)
            if library_of(part) == "skorch" and introspection.keeps_weights(part):
                self.recorder.fits.put(part.module, fit)
        for part in (estimator, getattr(estimator, "best_estimator_", None)):
            if mark := introspection.mark_of(part):
                self.by_mark.setdefault(mark, []).append(fit)
        if fit.saw_labels:
            self.labels.note(trace.ids, given.labels, fit)
            self.selections.rankers.appendleft((estimator, fit, given.rows, given.trace))
        if not introspection.predicts(estimator) and given.rows.width > 1:
            self.recorder.steps.append(fit)
        if given.folds and hasattr(estimator, "best_params_"):
            self._searched(estimator, given)
        return fit

    def _choices(self, estimator: Any) -> list[Choice]:
        """That of a search, if this estimator has the settings that won it."""
        if not self.searches or not hasattr(estimator, "get_params") or hasattr(estimator, "refit"):
            return []
        settings = introspection.leaf_settings(estimator, estimator.get_params())
        wins = [choice for best, choice in self.searches if best <= settings]
        # Where each fold has its own search, several may agree. One that was fair will do.
        common = functools.reduce(operator.and_, (choice.rows for choice in wins), -1)
        return [choice._replace(rows=common) for choice in wins[-1:]]

    def _through_frozen(self, estimator: Any, given: Given) -> Trace:
        """A part that is not fitted again brings along what it learned."""
        for part in introspection.frozen_in(estimator):
            if known := self.fit_of(part):
                given.frozen.add(known)
            elif numbers_in(part):
                self._unseen(part)
        return given.trace.through(*given.frozen)

    def folds(self, estimator: Any, given: Given | None) -> list[Test]:
        if given is None or not given.folds:
            self.recorder.lose("watch could not read these rows or folds")
            return []
        number, tests = next(self.recorder.calls), []
        name, choices = name_of(estimator), self._choices(estimator)
        trace = self._through_frozen(estimator, given)
        for train, test in given.folds:
            fit = Fitting(name, given.place, trace[train].rows, {trace.routes}, choices=choices)
            tests.append(self.recorder.tested(fit, trace[test], given.place, number))
            tests[-1].is_fold = tests[-1].has_labels = True
        return tests

    def fold_scores(self, tests: list[Test], given: Given, metric: str, values: Any) -> None:
        for test, value, (ids, labels) in zip(tests, values, given.tested()):
            self.scores.note(test, metric, value, ids, labels)

    def _searched(self, search: Any, given: Given) -> None:
        files, results = running_files(), getattr(search, "cv_results_", {})
        tests, tried = self.folds(search, given), len(results.get("params", [None]))
        is_read = source_code.names(files, "best_score_", "cv_results_")
        for test in tests:
            test.candidates, test.is_read = tried, is_read
        name = search.refit if isinstance(getattr(search, "refit", None), str) else "score"
        keys = [f"split{fold}_test_{name}" for fold in range(len(tests))]
        if results.keys() >= set(keys) and is_read:
            metric = metric_of(search, given.labels, search.scoring, name)
            self.fold_scores(tests, given, metric, [results[k][search.best_index_] for k in keys])
        if tried > 1 and source_code.names(files, "best_estimator_", "best_params_"):
            winner = getattr(search, "best_estimator_", search.estimator)
            choice = Choice(given.trace.rows, f"chose its settings, in {name_of(search)}", here())
            self.searches.append((introspection.leaf_settings(winner, search.best_params_), choice))

    def _validated(self, fit: Fitting, given: Given, call: PatchedCall) -> None:
        """Record the rows that a fit was given besides, to score itself on."""
        extras = {name.rpartition("__")[2]: value for name, value in call.kwargs.items()}
        sets = extras.get("eval_set", extras.get("validation_data"))
        for x, y in (("X_val", "y_val"), ("eval_X", "eval_y")):
            if extras.get(x) is not None:
                is_many = isinstance(extras[x], tuple)
                sets = list(zip(extras[x], extras[y])) if is_many else (extras[x], extras.get(y))
        if introspection.is_own(call.args[0]):
            for extra in (*call.args[3:], *(v for k, v in call.kwargs.items() if k not in DATA)):
                rows = as_rows(extra[0] if isinstance(extra, tuple) and extra else extra)
                if rows and rows.width == given.rows.width:
                    others = self.ledger.follow(rows, given.place).rows & ~fit.rows
                    fit.choices.append(Choice(others, "", given.place))
        elif sets is not None:
            self.validations(fit, sets, {**introspection.settings_of(call.args[0]), **extras})

    def validations(self, fit: Fitting, sets: Any, settings: Keywords) -> None:
        chooses = introspection.stops_early(settings) or bool(settings.get("use_best_model"))
        sets = sets if isinstance(sets, list) else [sets]
        for number, entry in enumerate(sets, 1):
            data, labels = entry[:2] if isinstance(entry, (tuple, list)) else (entry, None)
            given = self.begin(data, labels, trains=False)
            if given is None:
                self.recorder.lose("watch could not read the validation rows")
            elif rows := given.trace.rows & ~fit.rows:
                self.recorder.tested(fit, given.trace, given.place).has_labels = True
                # XGBoost and CatBoost go by the last set.
                counts = number == len(sets) or "gbm" in fit.name.lower()
                fit.validate(rows, chooses and counts, given.place)

    def _used(self, name: str, estimator: Any, given: Given, result: Any) -> None:
        trace, fit = given.trace, self.fit_of(estimator)
        if fit is None and isinstance(getattr(estimator, "steps", None), list):
            # A pipeline that was put together from fitted parts.
            *earlier, fit = (self.fit_of(step) for _, step in estimator.steps)
            trace = trace.through(*earlier)
        if name in TRANSFORMS:
            output = as_rows(result)
            if output and not len(output) % len(given.rows):
                output = Rows(output.values.reshape(len(given.rows), -1))
                trace = self._through_frozen(estimator, given) if fit else trace
                self.ledger.add(output, trace.through(fit))
            if fit is None and numbers_in(estimator):
                self._unseen(estimator)
        elif name in RESAMPLINGS and fit and (output := as_rows(result[0])):
            trace = self.ledger.resampled(given.rows, trace, output)
            ids, counts = np.unique(trace.ids, return_counts=True)
            fit.copied = row_set(ids[counts > 1])
            self.ledger.add(output, trace.through(fit), is_side=True)
        elif name in PREDICTIONS and fit is None:
            self._unseen(estimator)
        elif name in PREDICTIONS and fit and fit.saw_labels:
            test = self.recorder.tested(fit, trace, given.place)
            for output in given.outputs[-1][:1] if name == "score" else [result]:
                self.scores.tested(test, trace.ids, output, given.labels)
            if name == "score" and isinstance(result, (float, np.floating)):
                metric = metric_of(estimator, given.labels, getattr(estimator, "scoring", None))
                self.scores.note(test, metric, result, trace.ids, given.labels)
        elif name in (*PREDICTIONS, "fit_predict"):  # clusters, or outliers
            self.scores.predicted([], trace.ids, result, given.place)

    def _unseen(self, estimator: Any) -> None:
        self.recorder.lose(f"{name_of(estimator)} was fitted where watch did not see it")
