"""Record what Keras models are trained and tested on, in Keras 2 and 3 and on any backend."""

from __future__ import annotations

import re
import zlib
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from eegleak.tracing import introspection, source_code
from eegleak.tracing.estimators import EARLY_STOPPING
from eegleak.tracing.events import Choice, Fit, Score, Test, Trace
from eegleak.tracing.keras_feeds import Feed, Generators, first_of
from eegleak.tracing.labels import as_array
from eegleak.tracing.patching import Patches, argument, has, named
from eegleak.tracing.recorder import Recorder
from eegleak.tracing.rows import as_rows, is_tensor
from eegleak.tracing.scope import Place, here
from eegleak.tracing.scores import Scores
from eegleak.tracing.weights import WIDEST_ANSWER, Learned, Weights

if TYPE_CHECKING:
    from eegleak.tracing.patching import Function

FITS = ("fit", "fit_generator", "train_on_batch")
EVALUATIONS = ("evaluate", "evaluate_generator", "test_on_batch")
PREDICTIONS = (
    "predict",
    "predict_generator",
    "predict_on_batch",
    "predict_classes",
    "predict_proba",
)
SAVES = ("save", "save_weights", "get_weights")
METRICS = {"accuracy": r"(.*_)?acc(uracy)?", "roc_auc": r"(roc_)?auc(_\d+)?", "r2": "r2_score"}


@dataclass
class Training:
    """A fit that is under way, with what its callbacks did."""

    model: Any
    place: Place
    saved: list[int] = field(default_factory=list)
    tests: list[Any] = field(default_factory=list)


class KerasModels:
    def __init__(self, recorder: Recorder, scores: Scores, weights: Weights) -> None:
        self.recorder, self.scores, self.weights = recorder, scores, weights
        self.training: Training | None = None
        self.generators = Generators(recorder)

    def install(self, patches: Patches) -> None:
        self.generators.install(patches)

    def visit(self, patches: Patches, kind: type) -> None:
        if has(kind, "train_on_batch") and has(kind, "get_weights"):
            handlers: dict[str, Any] = dict.fromkeys(SAVES, self._save)
            handlers.update(dict.fromkeys(FITS, self._fit))
            handlers.update({name: partial(self._test, name) for name in EVALUATIONS + PREDICTIONS})
            patches.methods(kind, handlers)
            if not any(
                has(base, "train_on_batch") and has(base, "get_weights") for base in kind.__bases__
            ):
                patches.inherited(kind, "__call__", self._call)

    def _call(self, method: Function, args: Any, kwargs: Any) -> Any:
        """`model(X)` predicts, unless it builds a larger model or is part of a training step."""
        data = first_of(args[1]) if len(args) > 1 and not self.recorder.is_inside else None
        is_concrete = (
            isinstance(data, np.ndarray) or "Eager" in type(data).__name__ or is_tensor(data)
        )
        if is_concrete and not kwargs.get("training"):
            return self._test("predict", method, args, kwargs)
        with self.recorder.inside():
            return method(*args, **kwargs)

    def _fit(self, method: Function, args: Any, kwargs: Any) -> Any:
        if self.recorder.is_inside:
            return method(*args, **kwargs)
        model, place, before = args[0], here(), []
        feed = validation = None
        with ExitStack() as undo:
            with self.recorder.guarded():
                self.recorder.catch_up()
                before = _marks(model)
                given = named(method, args, kwargs)
                feed, args, kwargs = self._feed(place, args, kwargs, undo)
                if (data := given.get("validation_data")) is not None:
                    is_pair = isinstance(data, (tuple, list))
                    validation = Feed(self.generators, place, data[0] if is_pair else data)
                    validation.read(data[1] if is_pair else None, undo)
                    if not is_pair and "validation_data" in kwargs:
                        kwargs = {**kwargs, "validation_data": validation.data}
            training = self.training = Training(model, place)
            undo.callback(setattr, self, "training", None)
            with self.recorder.inside():
                result = method(*args, **kwargs)
        with self.recorder.guarded():
            trace, labels = feed.rows() if feed else (None, None)
            if feed is None or trace is None:
                self.recorder.lost.append((place, "watch could not read the rows of this fit"))
                return result
            checked, true = validation.rows() if validation else (None, None)
            if validation is None and (share := given.get("validation_split")):
                cut = int(len(trace.ids) * (1 - share))
                trace, checked = trace[:cut], trace[cut:]
                labels, true = (None, None) if labels is None else (labels[:cut], labels[cut:])
            elif validation and checked is None:
                self.recorder.lost.append((place, "watch could not read the validation rows"))
            fresh = Fit(_name(model), place, saw_labels=feed.has_labels, in_batches=True)
            learned = self.weights.trained(self.weights.learned(before), fresh, trace)
            self.weights.changed(before, _marks(model) + training.saved, learned)
            self.scores.labels.note(trace.ids, labels, learned.fit)
            for record in training.tests:
                record(learned)
            if checked is not None and feed.has_labels:
                test = self.recorder.tested(learned.fit, checked, place)
                self._validated(test, checked, true, given, getattr(result, "history", {}))
                if self.scores.wants_predictions and (validation or hasattr(feed.data, "shape")):
                    inputs = feed.data[cut:] if validation is None else validation.data
                    self._predict(model, test, checked, inputs, true)
        return result

    def _validated(self, test: Test, trace: Trace, true: Any, given: Any, history: Any) -> None:
        test.compared, test.has_labels = test.rows, True
        test.fit.validated |= test.rows & ~test.fit.rows
        for key, values in history.items():
            metric = key.startswith("val_") and _metric(key[len("val_") :])
            for value in values if metric else ():
                self.scores.add(
                    Score(metric, float(value), test.place, [test], true, None, trace.ids)
                )
        files, callbacks = source_code.running_files(), given.get("callbacks") or ()
        callbacks = list(callbacks) if isinstance(callbacks, (list, tuple)) else [callbacks]
        saves_best = any(
            getattr(it, "save_best_only", False) and str(it.monitor).startswith("val")
            for it in callbacks
        )
        if introspection.stops_early({"callbacks": callbacks}) or (
            saves_best and source_code.names(files, "load_weights", "load_model")
        ):
            test.fit.choices.append(Choice(test.rows & ~test.fit.rows, EARLY_STOPPING, test.place))
        test.epochs = max(map(len, history.values()), default=1)

    def _test(self, name: str, method: Function, args: Any, kwargs: Any) -> Any:
        training, place = self.training, here()
        # A callback of the script's own may test the model while it is being fitted.
        is_callback = training and training.model is args[0] and place != training.place
        if self.recorder.is_inside and not is_callback:
            return method(*args, **kwargs)
        feed = None
        with ExitStack() as undo:
            with self.recorder.guarded():
                feed, args, kwargs = self._feed(place, args, kwargs, undo, name in EVALUATIONS)
            undo.callback(setattr, self, "training", training)
            self.training = None
            with self.recorder.inside():
                result = method(*args, **kwargs)
        with self.recorder.guarded():
            record = partial(self._tested, name, args[0], feed, place, result)
            if training and is_callback:
                training.tests.append(record)
            else:
                record(self.weights.learned(_marks(args[0])))
        return result

    def _tested(
        self,
        name: str,
        model: Any,
        feed: Feed | None,
        place: Place,
        result: Any,
        learned: Learned | None,
    ) -> None:
        trace, true = feed.rows() if feed else (None, None)
        if feed is None or trace is None:
            return self.recorder.lost.append((place, "watch could not read these rows"))
        output = None if name in EVALUATIONS else as_array(first_of(result))
        is_features = output is not None and output[0].size > WIDEST_ANSWER
        if (
            output is not None
            and output[0].size > 2
            and len(output) == len(trace.ids)
            and feed.is_in_order
            and (rows := as_rows(output))
        ):
            self.recorder.ledger.add(rows, trace.through(learned.fit) if learned else trace)
        if learned is None and not is_features:
            self.weights.used_unseen(_marks(model), _name(model), place, trace)
        if learned is None or learned.fit.saw_labels is False:
            self.scores.predicted([], trace.ids, output, place)
            return None
        test = self.recorder.tested(learned.fit, trace, place)
        if name not in EVALUATIONS:
            self.scores.tested(test, trace.ids, output if feed.is_in_order else None, true)
            return None
        test.compared, test.has_labels = test.rows, True
        for key, value in _named_results(model, result).items():
            if metric := _metric(key):
                self.scores.add(Score(metric, float(value), place, [test], true, None, trace.ids))
        if self.scores.wants_predictions:
            self._predict(model, test, trace, feed.data, true)
        return None

    def _predict(self, model: Any, test: Test, trace: Trace, inputs: Any, true: Any) -> None:
        if hasattr(first_of(inputs), "shape"):
            self.scores.tested(test, trace.ids, first_of(model.predict(inputs, verbose=0)), true)

    def _feed(
        self, place: Place, args: Any, kwargs: Any, undo: ExitStack, has_labels: bool = True
    ) -> tuple[Feed, Any, Any]:
        """Also the arguments, in which a generator now passes through the feed."""
        feed = Feed(self.generators, place, argument(args, kwargs, 1, "x", "generator"))
        feed.read(argument(args, kwargs, 2, "y") if has_labels else None, undo)
        if len(args) > 1:
            return feed, (args[0], feed.data, *args[2:]), kwargs
        return (
            feed,
            args,
            {k: feed.data if k in ("x", "generator") else v for k, v in kwargs.items()},
        )

    def _save(self, method: Function, args: Any, kwargs: Any) -> Any:
        training = self.training
        if training and training.model is args[0]:
            with self.recorder.guarded():
                self.training = None  # reading the weights comes through here too
                training.saved += _marks(args[0])
            self.training = training
        return method(*args, **kwargs)


def _name(model: Any) -> str:
    name = type(model).__name__
    return f"Keras {name}" if name in ("Sequential", "Functional", "Model") else name


def _marks(model: Any) -> list[int]:
    try:
        weights = model.get_weights()
    except ValueError:  # Keras 2, before the model has seen an input
        return []
    return [hash((w.shape, zlib.crc32(w.tobytes()))) for w in weights if w.ndim > 1 and w.std() > 0]


def _metric(key: str) -> str:
    found = (name for name, pattern in METRICS.items() if re.fullmatch(pattern, key.lower()))
    return "" if "top_k" in key else next(found, "")


def _named_results(model: Any, result: Any) -> dict[str, Any]:
    if isinstance(result, dict):
        return result
    if "compile_metrics" in model.metrics_names:  # Keras 3 names them only here
        return model.get_metrics_result()
    return dict(zip(model.metrics_names, np.atleast_1d(result)))
