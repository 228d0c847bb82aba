"""Record what Keras models are trained and tested on, in Keras 2 and 3 and on any backend."""

from __future__ import annotations

import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Dict, List

import numpy as np

from eegleak.tracing import source_code
from eegleak.tracing.frameworks.introspection import stops_early
from eegleak.tracing.frameworks.keras_feeds import Datasets, Feed, first_of
from eegleak.tracing.labels import as_array
from eegleak.tracing.patching import PatchedCall, Patches, has
from eegleak.tracing.record.events import Fitting, Test, Trace
from eegleak.tracing.record.recorder import Follower, Recorder, Steps, outermost
from eegleak.tracing.record.rows import as_rows
from eegleak.tracing.record.weights import WIDEST_ANSWER, Learned
from eegleak.tracing.scope import Place, here, running_files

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
# The values of each metric, for each epoch.
History = Dict[str, List[float]]


@dataclass
class Training:
    """A fit that is under way, with what its callbacks did."""

    model: Any
    place: Place
    saved: list[int] = field(default_factory=list)
    tests: list[Callable[[Learned], None]] = field(default_factory=list)


class KerasModels(Follower):
    def __init__(self, recorder: Recorder, patches: Patches) -> None:
        super().__init__(recorder, patches)
        self.weights, self.datasets = recorder.weights, Datasets(recorder, patches)
        self.training: Training | None = None

    def visit(self, kind: type) -> None:
        if _is_model(kind):
            self.patches.methods(kind, self._save, *SAVES)
            self.patches.methods(kind, self._fit, *FITS)
            self.patches.methods(kind, self._test, *EVALUATIONS, *PREDICTIONS)
            if not any(map(_is_model, kind.__bases__)):
                self.patches.wrap(kind, "__call__", self._call)

    def _call(self, call: PatchedCall) -> Any:
        """`model(X)` predicts, unless it builds a larger model or is part of a training step."""
        has_values = False
        if not self.recorder.inside and not call.kwargs.get("training"):
            with suppress(Exception):  # a symbolic tensor may refuse any question
                has_values = as_array(first_of(call.argument(1))) is not None
        if has_values:
            return self._test(call)
        with self.recorder.inside:
            return call()

    def _feed(self, call: PatchedCall, labels: Any, patches: Patches) -> Feed:
        feed = Feed(self.datasets, call.argument(1, "x", "generator"), labels, patches)
        call.change(feed.data, 1, "x", "generator")
        return feed

    @outermost
    def _fit(self, call: PatchedCall) -> Steps:
        self.recorder.catch_up()
        model, place, given = call.args[0], here(), call.named()
        before, training, validation = _marks(model), Training(model, place), None
        with Patches() as patches:
            feed = self._feed(call, call.argument(2, "y"), patches)
            if isinstance(data := given.get("validation_data"), (tuple, list)):
                validation = Feed(self.datasets, data[0], data[1], patches)
            elif data is not None:
                validation = Feed(self.datasets, data, None, patches)
                if "validation_data" in call.kwargs:
                    call.kwargs["validation_data"] = validation.data
            patches.replace(self, "training", training)
            result = yield
        trace, labels = feed.rows()
        if trace is None:
            return self.recorder.lose("watch could not read the rows of this fit")
        checked, true = validation.rows() if validation else (None, None)
        inputs = validation and validation.data
        if validation is None and (share := given.get("validation_split")):
            cut = int(len(trace.ids) * (1 - share))
            trace, checked = trace[:cut], trace[cut:]
            labels, true = (None, None) if labels is None else (labels[:cut], labels[cut:])
            inputs = feed.data[cut:] if hasattr(feed.data, "shape") else None
        elif validation and checked is None:
            self.recorder.lose("watch could not read the validation rows")
        fresh = Fitting(_name(model), place, saw_labels=feed.has_labels, in_batches=True)
        learned = self.weights.trained(self.weights.learned(before), fresh, trace)
        self.weights.changed(before, _marks(model) + training.saved, learned)
        self.labels.note(trace.ids, labels, learned.fit)
        for record in training.tests:
            record(learned)
        if checked is not None and feed.has_labels:
            test = self.recorder.tested(learned.fit, checked, place)
            history = getattr(result, "history", {})
            test.epochs = max(map(len, history.values()), default=1)
            test.fit.validate(test.rows & ~test.fit.rows, _chooses(given.get("callbacks")), place)
            values = {key[4:]: own for key, own in history.items() if key.startswith("val_")}
            self._evaluated(model, test, checked, inputs, true, values)

    def _test(self, call: PatchedCall) -> Any:
        fit = self.training
        # A callback of the script's own may test the model while it is being fitted.
        during = fit if fit and fit.model is call.args[0] and here() != fit.place else None
        if self.recorder.inside and not during:
            return call()
        return self.recorder.around(call, self._testing(call, during))

    def _testing(self, call: PatchedCall, during: Training | None) -> Steps:
        with Patches() as patches:
            labels = call.argument(2, "y") if call.name in EVALUATIONS else None
            feed = self._feed(call, labels, patches)
            patches.replace(self, "training", None)
            record = partial(self._tested, call, feed, (yield))
        if during:
            during.tests.append(record)
        else:
            record(self.weights.learned(_marks(call.args[0])))

    def _tested(self, call: PatchedCall, feed: Feed, result: Any, learned: Learned | None) -> None:
        model, place, (trace, true) = call.args[0], feed.place, feed.rows()
        if trace is None:
            return self.recorder.lose("watch could not read these rows", place)
        output = None if call.name in EVALUATIONS else as_array(first_of(result))
        width = 0 if output is None else output[0].size
        rows = as_rows(output) if width > 2 and feed.is_in_order else None
        if rows and len(rows) == len(trace.ids):
            self.ledger.add(rows, trace.through(learned.fit) if learned else trace)
        if learned is None and width <= WIDEST_ANSWER:
            self.weights.used_unseen(_marks(model), _name(model), place, trace)
        if learned is None or learned.fit.saw_labels is False:
            self.scores.predicted([], trace.ids, output, place)
            return
        test = self.recorder.tested(learned.fit, trace, place)
        if call.name in EVALUATIONS:
            values = {key: [value] for key, value in _named_results(model, result).items()}
            self._evaluated(model, test, trace, feed.data, true, values)
        else:
            self.scores.tested(test, trace.ids, output if feed.is_in_order else None, true)

    def _evaluated(
        self, model: Any, test: Test, trace: Trace, inputs: Any, true: Any, values: History
    ) -> None:
        """Keras scored these rows itself."""
        test.compared, test.has_labels = test.rows, True
        for key, own in values.items():
            for value in own if (metric := _metric(key)) else ():
                self.scores.note(test, metric, value, trace.ids, true)
        if self.recorder.wants_predictions and hasattr(first_of(inputs), "shape"):
            self.scores.tested(test, trace.ids, first_of(model.predict(inputs, verbose=0)), true)

    def _save(self, call: PatchedCall) -> Any:
        training = self.training
        if training and training.model is call.args[0]:
            with self.recorder.guarded():
                self.training = None  # reading the weights comes through here too
                training.saved += _marks(training.model)
            self.training = training
        return call()


def _is_model(kind: type) -> bool:
    return has(kind, "train_on_batch") and has(kind, "get_weights")


def _chooses(callbacks: Any) -> bool:
    """Whether they let the validation rows choose the weights that the script ends up with."""
    saves_best = any(
        getattr(it, "save_best_only", False) and str(it.monitor).startswith("val")
        for it in (callbacks if isinstance(callbacks, (list, tuple)) else [callbacks])
    )
    loads = saves_best and source_code.names(running_files(), "load_weights", "load_model")
    return loads or stops_early({"callbacks": callbacks})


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


def _named_results(model: Any, result: Any) -> dict[str, float]:
    if isinstance(result, dict):
        return result
    if "compile_metrics" in model.metrics_names:  # Keras 3 names them only here
        return model.get_metrics_result()
    return dict(zip(model.metrics_names, np.atleast_1d(result)))
