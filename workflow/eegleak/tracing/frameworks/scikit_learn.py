"""Record scikit-learn's splits, cross-validations and metrics, and pass over explanations."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import numpy as np

from eegleak.tracing.frameworks.estimators import Estimators, Given
from eegleak.tracing.frameworks.introspection import metric_of
from eegleak.tracing.labels import as_array
from eegleak.tracing.patching import PatchedCall, has
from eegleak.tracing.record.events import Test
from eegleak.tracing.record.recorder import Follower, Steps, outermost
from eegleak.tracing.record.rows import as_rows
from eegleak.tracing.record.scores import OF_CLASSES, OF_NUMBERS
from eegleak.tracing.scope import here

CROSS_VALIDATIONS = ("cross_val_score", "cross_validate", "cross_val_predict")
# These fit several models in each fold.
CURVES = ("learning_curve", "validation_curve", "permutation_test_score")
# These predict made-up rows to explain a model, which is no test.
EXPLANATIONS = ("permutation_importance", "partial_dependence")
SHAP_METHODS = ("__init__", "__call__", "shap_values", "shap_interaction_values")


class ScikitLearn(Follower):
    def __init__(self, estimators: Estimators) -> None:
        super().__init__(estimators.recorder, patches := estimators.patches)
        self.estimators = estimators
        patches.library("sklearn.model_selection", self._train_test_split, "train_test_split")
        patches.library("sklearn.model_selection", self._folds, *CROSS_VALIDATIONS, *CURVES)
        patches.library("sklearn.metrics", self._metric, *OF_CLASSES, *OF_NUMBERS)
        patches.library("sklearn.inspection", self._explanation, *EXPLANATIONS)
        patches.once_imported("shap", self._patch_shap)

    def visit(self, kind: type) -> None:
        if has(kind, "get_n_splits"):
            self.patches.methods(kind, self._split, "split")

    def _patch_shap(self, shap: ModuleType) -> None:
        for name, kind in vars(shap).items():
            if name.endswith("Explainer") and isinstance(kind, type):
                self.patches.methods(kind, self._explanation, *SHAP_METHODS)

    def _explanation(self, call: PatchedCall) -> Any:
        with self.recorder.inside:
            return call()

    @outermost
    def _metric(self, call: PatchedCall) -> Steps:
        true = call.argument(0, "y_true", "y1")
        output = call.argument(1, "y_pred", "y_score", "y2")
        self.scores.metric(call.name, true, output, (yield), here())

    def _split(self, call: PatchedCall) -> Any:
        if self.recorder.inside:
            given = self.estimators.current
            if given is None or given.is_split:
                return call()
            given.is_split = True
            return _passing(call(), given.folds.append)
        trace = None
        with self.recorder.guarded():
            rows = as_rows(call.argument(1, "X"))
            if rows and len(rows.measured):
                trace = self.ledger.follow(rows, here())
                self.labels.note(trace.ids, call.argument(2, "y"))
                self.ledger.grouped(trace, call.argument(3, "groups"))

        def note(fold: Any) -> None:
            with self.recorder.guarded():
                self.ledger.recent_picks.extend(map(np.asarray, fold))
                if trace:
                    self.recorder.test_sides.add(trace[fold[1]].rows)

        return _passing(call(), note)

    @outermost
    def _train_test_split(self, call: PatchedCall) -> Steps:
        sides = yield
        if whole := as_rows(call.argument(0)):
            self.recorder.catch_up()
            self.labels.note(self.ledger.follow(whole, here()).ids, call.argument(1))
            for side in sides[:2]:
                if rows := as_rows(side):
                    trace = self.ledger.follow(rows, here())
                    self.ledger.add(rows, trace, is_side=True)
                    if side is sides[1]:
                        self.recorder.test_sides.add(trace.rows)

    @outermost
    def _folds(self, call: PatchedCall) -> Steps:
        if self.recorder.wants_predictions and "n_jobs" in call.kwargs:
            call.kwargs["n_jobs"] = None
        estimator = call.argument(0, "estimator")
        given = self.estimators.begin(call.argument(1, "X"), call.argument(2, "y"))
        result = yield from self.estimators.run(call, given)
        tests = self.estimators.folds(estimator, given)
        if not tests or given is None:
            return
        self.labels.note(given.trace.ids, given.labels)
        if call.name in CROSS_VALIDATIONS:
            self._predictions(tests, given, as_array(result) if "predict" in call.name else None)
        columns = {"test_score": result} if call.name == "cross_val_score" else result
        for key, values in columns.items() if isinstance(columns, dict) else ():
            if key.startswith("test_"):
                scoring, name = call.kwargs.get("scoring"), key[len("test_") :]
                metric = metric_of(estimator, given.labels, scoring, name)
                self.estimators.fold_scores(tests, given, metric, values)
            elif key == "estimator":
                for fitted, test in zip(values, tests):
                    self.recorder.fits.put(fitted, test.fit)

    def _predictions(self, tests: list[Test], given: Given, whole: np.ndarray | None) -> None:
        """What was predicted in workers is out of sight, unless the `whole` is returned."""
        seen = given.outputs[1:] if len(given.outputs) == len(tests) + 1 else []
        if whole is not None:
            seen = [[whole[rows]] for _, rows in given.folds]
        for test, outputs, (ids, labels) in zip(tests, seen, given.tested()):
            if outputs:
                self.scores.tested(test, ids, outputs[0], labels)


def _passing(folds: Any, note: Callable[[Any], None]) -> Any:
    """The folds as they were given: lazily, or as a list."""

    def noted(fold: Any) -> Any:
        note(fold)
        return fold

    passing = (noted(fold) for fold in folds)
    return passing if isinstance(folds, Iterator) else list(passing)
