"""Record the native interfaces of XGBoost, LightGBM and CatBoost.

Their estimators have scikit-learn's methods, and CatBoost's `train` calls those.
"""

from __future__ import annotations

from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from eegleak.tracing import introspection
from eegleak.tracing.estimators import EARLY_STOPPING, Estimators
from eegleak.tracing.events import Choice
from eegleak.tracing.patching import Patches, argument, named
from eegleak.tracing.rows import Rows, as_rows, row_set

if TYPE_CHECKING:
    from eegleak.tracing.patching import Function

NAMES = {"xgboost": "XGBoost", "lightgbm": "LightGBM", "catboost": "CatBoost"}
HOLDERS = ("DMatrix", "QuantileDMatrix", "Dataset", "Pool")


class Boosters:
    def __init__(self, estimators: Estimators) -> None:
        self.estimators, self.recorder = estimators, estimators.recorder
        # The rows that a cross-validation has taken out so far: for training, then for testing.
        self.slices: list[np.ndarray] = []

    def install(self, patches: Patches) -> None:
        for library in NAMES:
            patches.once_imported(library, partial(self._install, patches))

    def _install(self, patches: Patches, module: ModuleType) -> None:
        library = module.__name__
        for name in vars(module).keys() & HOLDERS:
            handlers = {"__init__": self._holder, "slice": self._slice, "subset": self._slice}
            patches.methods(vars(module)[name], handlers)
        patches.functions(library, {"cv": partial(self._cv, library)})
        if hasattr(module, "Booster"):
            patches.functions(library, {"train": partial(self._train, library)})
            predict = partial(self.estimators.method, "predict")
            patches.methods(module.Booster, dict.fromkeys(("predict", "inplace_predict"), predict))

    def _holder(self, method: Function, args: Any, kwargs: Any) -> Any:
        if not self.recorder.is_inside:
            with self.recorder.guarded():
                if rows := as_rows(argument(args, kwargs, 1, "data")):
                    self.estimators.holders.put(args[0], (rows, argument(args, kwargs, 2, "label")))
        return method(*args, **kwargs)

    def _slice(self, method: Function, args: Any, kwargs: Any) -> Any:
        part = method(*args, **kwargs)
        with self.recorder.guarded():
            self.slices.append(np.asarray(argument(args, kwargs, 1, "rindex", "used_indices")))
            if held := self.estimators.holders.on(args[0]):
                rows = Rows(held[0].values[self.slices[-1]])
                labels = None if held[1] is None else np.asarray(held[1])[self.slices[-1]]
                self.estimators.holders.put(part, (rows, labels))
        return part

    def _train(self, library: str, function: Function, args: Any, kwargs: Any) -> Any:
        if self.recorder.is_inside:
            return function(*args, **kwargs)
        call = self.estimators.begin(argument(args, kwargs, 1, "dtrain", "train_set"), ())
        given, earlier = {}, None
        with self.recorder.guarded():
            given = _settings(function, args, kwargs)
            earlier = self.estimators.starting_point(None, given, library)
        booster = self.estimators.run(call, function, args, kwargs)
        with self.recorder.guarded():
            if call.trace:
                call.labels = () if call.labels is None else call.labels  # `set_label` gave them
                fit = self.estimators.fitted(booster, call, earlier, True, False)
                fit.name = NAMES[library]
                sets = given.get("valid_sets") or [data for data, _ in given.get("evals") or ()]
                self.estimators.validations(fit, sets if isinstance(sets, list) else [sets], given)
        return booster

    def _cv(self, library: str, function: Function, args: Any, kwargs: Any) -> Any:
        if self.recorder.is_inside:
            return function(*args, **kwargs)
        call = self.estimators.begin(argument(args, kwargs, 1, "dtrain", "train_set"), None)
        self.slices = []
        result = self.estimators.run(call, function, args, kwargs)
        with self.recorder.guarded():
            call.folds = list(zip(self.slices[::2], self.slices[1::2]))
            if call.trace is None or not call.folds:
                self.recorder.lost.append((call.place, "watch could not read these rows or folds"))
                return result
            stops = introspection.stops_early(_settings(function, args, kwargs))
            for test in self.estimators.folds(None, call):
                test.fit.name = NAMES[library]
                test.fit.choices = [
                    Choice(row_set(call.trace.ids), EARLY_STOPPING, call.place)
                ] * stops
        return result


def _settings(function: Function, args: Any, kwargs: Any) -> dict[str, Any]:
    given = named(function, args, kwargs)
    return {**dict(given["params"]), **given}
