"""Where the split is the script's own, fit its last model again with people held out."""

from __future__ import annotations

import copy
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Callable

import numpy as np

from eegleak.tracing.findings.reporting import Summed
from eegleak.tracing.held_out import folds
from eegleak.tracing.held_out.whose import people_of
from eegleak.tracing.labels import as_labels
from eegleak.tracing.patching import Busy, Keywords, PatchedCall, Patches, has
from eegleak.tracing.record.rows import Rows, as_rows, is_frame, size
from eegleak.tracing.record.scores import decisions
from eegleak.tracing.scope import Place, here
from eegleak.tracing.session import current

FEWEST_PEOPLE, MOST_FOLDS = 3, 10
RESAMPLER = re.compile("SMOTE|ADASYN|Sampler")


class CannotRefit(Exception):
    """Its text continues "since"."""


@dataclass
class Repeatable:
    """`train` fits a fresh model like the one that was given these rows."""

    train: Callable[[Any, Any], Any]
    data: Any
    labels: Any
    ids: np.ndarray


class Refitting:
    def __init__(self, patches: Patches) -> None:
        # For each line, its last fit and the earlier ones on other rows.
        self.given: dict[Place, list[Repeatable]] = {}
        self.patches, self._busy = patches, Busy()
        patches.every_class(self._visit)

    def _visit(self, kind: type) -> None:
        if has(kind, "predict"):
            self.patches.methods(kind, self._fit, "fit")

    def _fit(self, call: PatchedCall) -> Any:
        data, labels = call.argument(1, "X", "x"), call.argument(2, "y")
        if self._busy or labels is None or not (rows := as_rows(data)):
            return call()
        model, train, place = call.args[0], None, here()
        if hasattr(model, "train_on_batch"):
            train = partial(_like_keras, model, call.named())
        else:
            with suppress(Exception):  # then this fit cannot be repeated, which is reported
                train = partial(_like, copy.deepcopy(model))
        if train:
            with current().recorder.guarded():
                ids = current().ledger.follow(rows, place).ids
                new = Repeatable(train, copy.copy(data), np.array(labels), ids)
                earlier = self.given.get(place, ())
                kept = [it for it in earlier if not np.isin(ids[ids >= 0], it.ids).any()]
                self.given[place] = [*kept, new]
        with self._busy:
            return call()

    def predictions(self, result: Summed) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each fold: the tested rows' numbers, their labels, and what was predicted."""
        test, metric = result.scores[-1].tests[0], result.scores[-1].metric
        fit, parts = test.fit, self.given.get(test.fit.place)
        if not parts or fit.carried:
            raise CannotRefit("its split is its own, and its training cannot be repeated apart")
        for step in (step for routes in fit.routes for step in routes[0]):
            if step.saw_labels and not step.rows & test.rows and not RESAMPLER.search(step.name):
                raise CannotRefit(f"its split is its own, and {step.name} learned from it")
        if len(set(current().people.of(parts[-1].ids))) >= FEWEST_PEOPLE:
            parts = parts[-1:]  # otherwise it has a model for each person
        data = _joined([part.data for part in parts])
        targets = np.concatenate([part.labels for part in parts])
        ids = np.concatenate([part.ids for part in parts])
        rows, labels = as_rows(data) or Rows(data), as_labels(targets)
        people = people_of(rows, ids)
        if people is None or labels is None or len(set(people)) < FEWEST_PEOPLE:
            raise CannotRefit(f"its model is not seen to learn from {FEWEST_PEOPLE} people or more")
        count = min(max(round(1 + size(fit.rows) / size(test.rows)), 3), MOST_FOLDS)
        for train, tested in folds.k_folds(people, labels, count, [0]):
            train = np.random.default_rng(0).permutation(train)
            with self._busy:
                model = parts[-1].train(folds.picked(data, train), targets[train])
            yield ids[tested], labels[tested], _predicted(model, folds.picked(data, tested), metric)


def _joined(parts: list[Any]) -> Any:
    if is_frame(parts[0]):
        return sys.modules["pandas"].concat(parts)
    return np.concatenate([np.asarray(part) for part in parts])


def _like(unfitted: Any, data: Any, labels: Any) -> Any:
    model = copy.deepcopy(unfitted)
    if getattr(model, "early_stopping_rounds", None):  # it would need the script's test rows
        model.early_stopping_rounds = None
    model.fit(data, labels)
    return model


def _like_keras(trained: Any, given: Keywords, data: Any, labels: Any) -> Any:
    keras = sys.modules.get("tf_keras") or sys.modules["keras"]
    model = keras.models.clone_model(trained)
    model.compile_from_config(trained.get_compile_config())
    kept = {key: given[key] for key in ("batch_size", "class_weight") if key in given}
    model.fit(data, labels, epochs=given.get("epochs", 1), verbose=0, **kept)
    return model


def _predicted(model: Any, data: Any, metric: str) -> np.ndarray:
    ways = ("predict_proba", "decision_function") if metric == "roc_auc" else ()
    way = next((name for name in ways if hasattr(model, name)), "predict")
    output = np.asarray(getattr(model, way)(data)).reshape(len(data), -1)
    return output[:, -1] if metric in ("roc_auc", "r2") else decisions(output)
