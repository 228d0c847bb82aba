"""Record what PyTorch modules are trained and tested on.

A batch is trained on if a gradient comes back through its output and the weights then change. Any
other batch is tested.
"""

from __future__ import annotations

import sys
import weakref
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from eegleak.tracing.labels import as_labels
from eegleak.tracing.patching import PatchedCall, Patches
from eegleak.tracing.record.events import Fitting, Trace
from eegleak.tracing.record.recorder import Follower, Notes, Recorder, Steps, outermost
from eegleak.tracing.record.rows import Rows, RowSet, as_rows, spread
from eegleak.tracing.record.scores import Prediction
from eegleak.tracing.record.weights import WIDEST_ANSWER, Learned
from eegleak.tracing.scope import Place, here


@dataclass
class Forward:
    """One batch on its way through a module."""

    module: Any
    weights: list[Any]
    marks: list[int]
    place: Place
    trace: Trace
    width: int = 0
    labels: np.ndarray | None = None
    answer: Any = None
    made: Prediction | None = None
    is_reconstruction: bool = False
    has_gradient: bool = False

    def note_gradient(self, _: Any) -> None:
        self.has_gradient = True


class PyTorch(Follower):
    def __init__(self, recorder: Recorder, patches: Patches) -> None:
        super().__init__(recorder, patches)
        self.weights = recorder.weights
        self.waiting: list[Forward] = []
        self.last: tuple[Any, Forward] | None = None
        self.last_trained: RowSet = 0
        # The latest batches that loaders gave since a network was last called.
        self.loaded: list[Any] = []
        self.outputs: list[tuple[Any, Forward]] = []
        self.telling, self.are_heads, self.are_unlabelled = Notes(), Notes(), Notes()
        recorder.catch_up = self.catch_up
        patches.library("torch", self._forward, "nn.Module.__call__")
        patches.library("torch", self._iterate, "utils.data.DataLoader.__iter__")
        patches.once_imported("torch.optim.optimizer", self._hear_steps)

    def _hear_steps(self, module: ModuleType) -> None:
        if hasattr(module, "register_optimizer_step_post_hook"):  # since PyTorch 2
            self.patches.callback(module.register_optimizer_step_post_hook(self._step).remove)

    def _iterate(self, call: PatchedCall) -> Any:
        batches = call()
        with self.recorder.guarded():
            self.patches.methods(type(batches), self._load, "__next__")
            # skorch fills in zeros where it has no labels.
            self.are_unlabelled.put(batches, getattr(call.args[0].dataset, "y", True) is None)
        return batches

    def _load(self, call: PatchedCall) -> Any:
        batch = call()
        self.loaded = [*self.loaded[-1:], None if self.are_unlabelled.on(call.args[0]) else batch]
        return batch

    @outermost
    def _forward(self, call: PatchedCall) -> Steps:
        if batch := self._begin(call.args[0], _tensors([call.args[1:], call.kwargs])):
            outputs = _tensors((yield))
            self._end(batch, [it for it in outputs if it.is_floating_point() and it.ndim])

    def _begin(self, module: Any, inputs: list[Any]) -> Forward | None:
        if not any(True for _ in module.parameters()):
            if self.last and len(inputs) == 2 and type(module).__name__.endswith("Loss"):
                self._label(self.last[1], inputs[1])
            return None
        data = next((it for it in inputs if it.is_floating_point() and it.ndim > 1), None)
        if data is None:
            return None
        if any(batch.has_gradient and batch.module is module for batch in self.waiting):
            self._settle(unless_unchanged=True)  # the script may update the weights by hand
        # Lazy layers make their weights in the first call.
        weights = self.telling.on(module) or _telling_weights(module)
        self.telling.put(module, weights)
        place, marks = here(), _marks(weights)
        follows = self.last and len(data) == len(self.last[1].trace.ids)
        if self.last and follows and self.last[1].module is not module:
            if data.grad_fn is not None or data is self.last[0]():
                self.are_heads.put(module, True)
            if self.are_heads.on(module):
                first = self.last[1]
                return Forward(
                    module, weights, marks, place, first.trace, first.width, first.labels
                )
        if (rows := as_rows(data)) is None:
            return None
        loaded, is_only, self.loaded = _tensors(self.loaded[-1:]), len(self.loaded) == 1, []
        if not (loaded and loaded[0].ndim and len(loaded[0]) == len(data)):
            loaded = []
        # A loop may shift, mask or mix its batch beyond recognition.
        is_changed = loaded and is_only and loaded[0] is not data and rows not in self.ledger
        source = as_rows(loaded[0]) if is_changed and loaded[0].is_floating_point() else None
        trace = self.ledger.follow(source or rows, place)
        batch = Forward(module, weights, marks, place, trace, rows.width)
        for tensor in loaded[1:]:
            self._label(batch, tensor)
        return batch

    def _label(self, batch: Forward, tensor: Any) -> None:
        if batch.labels is None and tensor.ndim and len(tensor) == len(batch.trace.ids):
            batch.labels = as_labels(tensor)
            if batch.made and batch.labels is not None:
                batch.made.labels = batch.labels
                for test in batch.made.tests:
                    test.has_labels = True

    def _end(self, batch: Forward, outputs: list[Any]) -> None:
        count = len(batch.trace.ids)
        answers = [it for it in outputs if len(it) == count]
        if answers:
            batch.answer = min(answers, key=lambda it: it.numel()).detach()
            widths = {it.numel() // count for it in answers}
            batch.is_reconstruction = widths == {batch.width} and batch.width > WIDEST_ANSWER
        learning = [output for output in outputs if output.requires_grad]
        for output in learning:
            output.register_hook(batch.note_gradient)
        if learning:
            known = self.weights.learned(batch.marks) if batch.labels is None else None
            if known and batch.trace.rows & ~known.rows:  # it may prove a test
                batch.labels = self.labels.of(batch.trace.ids, known.fit)
            self.waiting.append(batch)
            self.scores.count += 1
            self.scores.is_waiting = True
        else:
            self._test(batch)
        if outputs:
            self.last = (weakref.ref(outputs[0]), batch)
            if not learning and outputs[0].ndim == 2 and len(self.outputs) < 10_000:
                self.outputs.append((as_rows(outputs[0]), batch))

    def catch_up(self) -> None:
        """Settle the open batches, and let outputs be recognised as another model's features."""
        self._settle()
        by_weights: dict[tuple[int, ...], list[tuple[Rows, Forward]]] = {}
        for rows, batch in self.outputs:
            if rows and len(rows) == len(batch.trace.ids):
                by_weights.setdefault((rows.width, *batch.marks), []).append((rows, batch))
        self.outputs = []
        for parts in by_weights.values():
            first = parts[0][1]
            trace = Trace(np.concatenate([b.trace.ids for _, b in parts]), first.trace.routes)
            learned = self.weights.learned(first.marks)
            values = Rows(np.concatenate([rows.values for rows, _ in parts]))
            self.ledger.add(values, trace.through(learned.fit) if learned else trace)

    def _step(self, *_: Any) -> None:
        if not self.recorder.inside:
            with self.recorder.guarded():
                self._settle(unless_unchanged=True)

    def _settle(self, unless_unchanged: bool = False) -> None:
        waiting, self.waiting = self.waiting, []
        trained: dict[int, tuple[Forward, Learned]] = {}
        marks_now: dict[int, list[int]] = {}
        for batch in waiting:
            if not batch.has_gradient:
                self._test(batch)
                continue
            key = id(batch.module)
            marks_now[key] = marks_now.get(key) or _marks(batch.weights)
            if marks_now[key] == batch.marks:
                # Gradients that add up for a later step, or that only explain the model.
                if unless_unchanged and batch.module.training:
                    self.waiting.append(batch)
                continue
            # An encoder's labels are those of what comes after it.
            last = [other for other in waiting if other.trace is batch.trace][-1]
            saw_labels = False if last.is_reconstruction else None
            fresh = Fitting(type(batch.module).__name__, batch.place, 0, set(), saw_labels, True)
            before = trained[key][1] if key in trained else self.weights.learned(batch.marks)
            trained[key] = batch, self.weights.trained(before, fresh, batch.trace)
            self.last_trained, self.outputs = batch.trace.rows, []
            self._untested(batch)
        for key, (batch, learned) in trained.items():
            self.weights.changed(batch.marks, marks_now[key], learned)
        if not self.waiting:
            self.scores.go_on()

    def _test(self, batch: Forward) -> None:
        learned, ids = self.weights.learned(batch.marks), batch.trace.ids
        if learned is None:
            if batch.answer is not None and batch.answer.numel() <= WIDEST_ANSWER * len(ids):
                name = type(batch.module).__name__
                self.weights.used_unseen(batch.marks, name, batch.place, batch.trace)
            return self._untested(batch)
        # The accuracy on the batch that was just trained on is no test.
        was_just_trained = batch.trace.rows == self.last_trained != learned.rows
        if was_just_trained or learned.fit.saw_labels is False:
            return self._untested(batch)
        test = self.recorder.tested(learned.fit, batch.trace, batch.place)
        batch.made = self.scores.tested(test, ids, batch.answer, batch.labels)

    def _untested(self, batch: Forward) -> None:
        """So that a score on these predictions is known to be none on new rows."""
        batch.made = self.scores.predicted([], batch.trace.ids, batch.answer, batch.place)
        if batch.made:
            batch.made.labels = batch.labels


def _tensors(value: Any) -> list[Any]:
    if isinstance(value, (list, tuple, dict)):
        items = value.values() if isinstance(value, dict) else value
        return [tensor for item in items for tensor in _tensors(item)]
    return [value] if isinstance(value, sys.modules["torch"].Tensor) else []


def _telling_weights(module: Any) -> list[Any]:
    """A few of a network's weights, from first to last."""
    weights = [w for w in module.parameters() if "Uninitialized" not in type(w).__name__]
    weights = [weight for weight in weights if weight.ndim > 1] or weights
    return [weights[index] for index in spread(len(weights), 4)]


def _marks(weights: list[Any]) -> list[int]:
    flat = (weight.detach().reshape(-1) for weight in weights)
    return [hash(tuple(values[:: len(values) // 31 + 1].tolist())) for values in flat]
