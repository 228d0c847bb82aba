"""Record the native interfaces of XGBoost, LightGBM and CatBoost.

Their estimators have scikit-learn's methods, and CatBoost's `train` calls those.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from eegleak.tracing.frameworks.estimators import Estimators
from eegleak.tracing.frameworks.introspection import stops_early
from eegleak.tracing.patching import Keywords, PatchedCall
from eegleak.tracing.record.events import EARLY_STOPPING, Choice
from eegleak.tracing.record.recorder import Follower, Steps, outermost
from eegleak.tracing.record.rows import Rows, as_rows

NAMES = {"xgboost": "XGBoost", "lightgbm": "LightGBM", "catboost": "CatBoost"}
HOLDERS = ("DMatrix.__init__", "QuantileDMatrix.__init__", "Dataset.__init__", "Pool.__init__")


class Boosters(Follower):
    def __init__(self, estimators: Estimators) -> None:
        super().__init__(estimators.recorder, patches := estimators.patches)
        self.estimators, self.holders = estimators, estimators.holders
        # The rows that a cross-validation has taken out so far: for training, then for testing.
        self.slices: list[np.ndarray] = []
        for library in NAMES:
            patches.library(library, self._holder, *HOLDERS)
            patches.library(library, self._slice, "DMatrix.slice", "Dataset.subset", "Pool.slice")
            patches.library(library, self._cv, "cv")
        for library in ("xgboost", "lightgbm"):
            patches.library(library, self._train, "train")
            patches.library(library, self._predict, "Booster.predict", "Booster.inplace_predict")

    @outermost
    def _holder(self, call: PatchedCall) -> Steps:
        if rows := as_rows(call.argument(1, "data")):
            self.holders.put(call.args[0], (rows, call.argument(2, "label")))
        yield

    def _slice(self, call: PatchedCall) -> Any:
        part = call()
        with self.recorder.guarded():
            self.slices.append(at := np.asarray(call.argument(1, "rindex", "used_indices")))
            if held := self.holders.on(call.args[0]):
                labels = None if held[1] is None else np.asarray(held[1])[at]
                self.holders.put(part, (Rows(held[0].values[at]), labels))
        return part

    def _predict(self, call: PatchedCall) -> Any:
        return self.estimators.method(replace(call, name="predict"))

    @outermost
    def _train(self, call: PatchedCall) -> Steps:
        given = self.estimators.begin(call.argument(1, "dtrain", "train_set"), ())
        library, settings = _library(call), _settings(call)
        earlier = self.estimators.starting_point(None, settings, library)
        booster = yield from self.estimators.run(call, given)
        if given:
            given.labels = () if given.labels is None else given.labels  # `set_label` gave them
            fit = self.estimators.fitted(booster, given, earlier, True, False)
            fit.name = NAMES[library]
            sets = settings.get("valid_sets") or [data for data, _ in settings.get("evals") or ()]
            self.estimators.validations(fit, sets, settings)

    @outermost
    def _cv(self, call: PatchedCall) -> Steps:
        given = self.estimators.begin(call.argument(1, "dtrain", "train_set"), None)
        self.slices = []
        yield from self.estimators.run(call, given)
        if given:
            given.folds = list(zip(self.slices[::2], self.slices[1::2]))
        for test in self.estimators.folds(None, given):
            test.fit.name = NAMES[_library(call)]
            if given and stops_early(_settings(call)):
                test.fit.choices = [Choice(given.trace.rows, EARLY_STOPPING, given.place)]


def _library(call: PatchedCall) -> str:
    return call.function.__module__.partition(".")[0]


def _settings(call: PatchedCall) -> Keywords:
    named = call.named()
    return {**dict(named["params"]), **named}
