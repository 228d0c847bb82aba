"""Where the split is the script's own, fit its last model again with people held out."""

from __future__ import annotations

import copy
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Callable

import numpy as np

from eegleak.tracing.held_out import folds
from eegleak.tracing.held_out.whose import numbers_of, people_of, session
from eegleak.tracing.labels import as_labels
from eegleak.tracing.patching import Patches, argument, has, named
from eegleak.tracing.reporting import Result
from eegleak.tracing.rows import Rows, as_rows, is_frame, size
from eegleak.tracing.scope import Place, here
from eegleak.tracing.scores import decisions

if TYPE_CHECKING:
    from eegleak.tracing.patching import Function

FEWEST_PEOPLE, MOST_FOLDS = 3, 10


class CannotRefit(Exception):
    """Its text continues "since"."""


@dataclass
class Given:
    """`train` fits a fresh model like the one that was given these rows."""

    train: Callable[[Any, Any], Any]
    data: Any
    labels: Any
    ids: np.ndarray


class Refitting:
    def __init__(self) -> None:
        # For each line, its last fit and the earlier ones on other rows.
        self.given: dict[Place, list[Given]] = {}
        self._is_busy = False

    def install(self, patches: Patches) -> None:
        def visit(kind: type) -> None:
            if has(kind, "predict"):
                patches.methods(kind, {"fit": self._fit})

        patches.every_class(visit)

    def _fit(self, method: Function, args: Any, kwargs: Any) -> Any:
        data, labels = argument(args, kwargs, 1, "X", "x"), argument(args, kwargs, 2, "y")
        if self._is_busy or labels is None or not (rows := as_rows(data)):
            return method(*args, **kwargs)
        model, train = args[0], None
        if hasattr(model, "train_on_batch"):
            train = _like_keras(model, named(method, args, kwargs))
        else:
            with suppress(Exception):  # then this fit cannot be repeated, which is reported
                train = _like(copy.deepcopy(model))
        if train:
            with session().recorder.guarded():
                new = Given(train, copy.copy(data), np.array(labels), numbers_of(rows))
                known = new.ids[new.ids >= 0]
                others = [
                    it for it in self.given.get(here(), ()) if not np.isin(known, it.ids).any()
                ]
                self.given[here()] = [*others, new]
        self._is_busy = True
        try:
            return method(*args, **kwargs)
        finally:
            self._is_busy = False

    def predictions(self, result: Result) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each fold: the tested rows' numbers, their labels, and what was predicted."""
        test, metric = result.scores[-1].tests[0], result.scores[-1].metric
        fit, parts = test.fit, self.given.get(test.fit.place)
        if not parts or fit.carried:
            raise CannotRefit("its split is its own, and its training cannot be repeated apart")
        for step in (step for routes in fit.routes for step in routes[0]):
            if step.saw_labels and not step.rows & test.rows and not _resamples(step):
                raise CannotRefit(f"its split is its own, and {step.name} learned from it")
        if len(set(session().people.of(parts[-1].ids))) >= FEWEST_PEOPLE:
            parts = parts[-1:]  # otherwise it has a model for each person
        data = _joined([part.data for part in parts])
        targets = np.concatenate([part.labels for part in parts])
        ids = np.concatenate([part.ids for part in parts])
        rows, labels = as_rows(data) or Rows(data), as_labels(targets)
        people = people_of(rows, ids)
        if people is None or labels is None or len(set(people)) < FEWEST_PEOPLE:
            raise CannotRefit(f"its model is not seen to learn from {FEWEST_PEOPLE} people or more")
        count = min(max(round(1 + size(fit.rows) / size(test.rows)), 3), MOST_FOLDS)
        self._is_busy, table = True, getattr(data, "iloc", data)
        for train, tested in folds.k_folds(people, labels, count, [0]):
            train = np.random.default_rng(0).permutation(train)
            model = parts[-1].train(table[train], targets[train])
            yield ids[tested], labels[tested], _predicted(model, table[tested], metric)


def _resamples(step: Any) -> bool:
    return any(word in step.name for word in ("SMOTE", "ADASYN", "Sampler"))


def _joined(parts: list[Any]) -> Any:
    if is_frame(parts[0]):
        return sys.modules["pandas"].concat(parts)
    return np.concatenate([np.asarray(part) for part in parts])


def _like(unfitted: Any) -> Callable[[Any, Any], Any]:
    def train(data: Any, labels: Any) -> Any:
        model = copy.deepcopy(unfitted)
        if getattr(model, "early_stopping_rounds", None):  # it would need the script's test rows
            model.early_stopping_rounds = None
        model.fit(data, labels)
        return model

    return train


def _like_keras(trained: Any, given: dict[str, Any]) -> Callable[[Any, Any], Any]:
    def train(data: Any, labels: Any) -> Any:
        keras = sys.modules.get("tf_keras") or sys.modules["keras"]
        model = keras.models.clone_model(trained)
        model.compile_from_config(trained.get_compile_config())
        kept = {key: given[key] for key in ("batch_size", "class_weight") if key in given}
        model.fit(data, labels, epochs=given.get("epochs", 1), verbose=0, **kept)
        return model

    return train


def _predicted(model: Any, data: Any, metric: str) -> np.ndarray:
    ways = ["predict_proba", "decision_function"] * (metric == "roc_auc") + ["predict"]
    way = next(name for name in ways if hasattr(model, name))
    output = np.asarray(getattr(model, way)(data)).reshape(len(data), -1)
    return output[:, -1] if metric in ("roc_auc", "r2") else decisions(output)
