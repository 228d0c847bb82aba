"""Record what PyTorch modules are trained and tested on.

A batch is trained on if a gradient comes back through its output and the weights then change. Any
other batch is tested. What a network has learned is looked up by its weights' values, so it follows
them into a copy or a checkpoint, and is gone once they are reset.
"""

import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from eegleak.tracing.events import Fit, Trace
from eegleak.tracing.patching import Patches
from eegleak.tracing.recorder import Recorder, continued
from eegleak.tracing.rows import Rows, RowSet, as_rows, is_tensor, row_set
from eegleak.tracing.scope import Place, here

Learned = tuple[Fit, RowSet]


@dataclass
class Batch:
    module: Any
    weights: list[Any]
    marks: list[int]
    place: Place
    trace: Trace
    has_gradient: bool = False

    def note_gradient(self, _: Any) -> None:
        self.has_gradient = True


class Networks:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.learned: dict[int, Learned | None] = {}
        self.waiting: list[Batch] = []
        self.last: tuple[Any, Batch] | None = None
        self.last_trained: RowSet = 0
        self.outputs: list[tuple[Any, Batch]] = []
        self.weights: weakref.WeakKeyDictionary[Any, list[Any]] = weakref.WeakKeyDictionary()
        self.are_heads: weakref.WeakSet[Any] = weakref.WeakSet()
        self.untrained: dict[str, Place] = {}
        self.has_trained = False
        recorder.catch_up = self.catch_up

    def install(self, patches: Patches) -> None:
        from torch import nn
        from torch.optim.optimizer import register_optimizer_step_post_hook

        patches.methods(nn.Module, ("__call__",))
        patches.callback(register_optimizer_step_post_hook(self._after_step).remove)

    def forward(self, method: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        if self.recorder.is_inside:
            return method(*args, **kwargs)
        batch = None
        with self.recorder.guarded():
            batch = self._begin(args[0], _tensors([args[1:], kwargs]))
        if batch is None:
            return method(*args, **kwargs)
        with self.recorder.inside():
            result = method(*args, **kwargs)
        with self.recorder.guarded():
            outputs = _tensors(result)
            learning = [output for output in outputs if output.requires_grad]
            for output in learning:
                output.register_hook(batch.note_gradient)
            if learning:
                self.waiting.append(batch)
            else:
                self._test(batch)
            if outputs:
                self.last = (weakref.ref(outputs[0]), batch)
                if not learning and outputs[0].ndim == 2 and len(self.outputs) < 10_000:
                    self.outputs.append((as_rows(outputs[0]), batch))
        return result

    def catch_up(self) -> None:
        """Settle the open batches, and let outputs be recognised as another model's features."""
        self._settle()
        by_weights: dict[tuple[int, ...], list[tuple[Rows, Batch]]] = {}
        for rows, batch in self.outputs:
            if rows and len(rows) == len(batch.trace.ids):
                by_weights.setdefault((rows.width, *batch.marks), []).append((rows, batch))
        self.outputs = []
        for parts in by_weights.values():
            first = parts[0][1]
            trace = Trace(np.concatenate([b.trace.ids for _, b in parts]), first.trace.routes)
            learned = self._learned(first.marks)
            values = Rows(np.concatenate([rows.values for rows, _ in parts]))
            self.recorder.ledger.add(values, trace.through(learned[0]) if learned else trace)

    def unseen(self) -> list[tuple[Place, str]]:
        """Networks that were used, in a script that trained nothing in sight."""
        if self.has_trained or self.recorder.tests:
            return []
        return [
            (at, f"{n} was trained where watch did not see it") for n, at in self.untrained.items()
        ]

    def _begin(self, module: Any, inputs: list[Any]) -> Batch | None:
        if module not in self.weights:
            self.weights[module] = _telling_weights(module)
        weights = self.weights[module]
        data = next((tensor for tensor in inputs if tensor.ndim > 1), None)
        if data is None or not any(True for _ in module.parameters()):
            return None
        if any(batch.has_gradient and batch.module is module for batch in self.waiting):
            self._settle(unless_unchanged=True)  # the script may update the weights by hand
        place = here()
        follows = self.last and len(data) == len(self.last[1].trace.ids)
        if self.last and follows and self.last[1].module is not module:
            if data.grad_fn is not None or data is self.last[0]():
                self.are_heads.add(module)
            if module in self.are_heads:
                return Batch(module, weights, _marks(weights), place, self.last[1].trace)
        if not weights:  # lazy layers make theirs in the first call
            del self.weights[module]
        rows = as_rows(data)
        if rows is None:
            return None
        trace = self.recorder.ledger.follow(rows, place)
        return Batch(module, weights, _marks(weights), place, trace)

    def _after_step(self, *_: Any) -> None:
        if not self.recorder.is_inside:
            with self.recorder.guarded():
                self._settle(unless_unchanged=True)

    def _settle(self, unless_unchanged: bool = False) -> None:
        waiting, self.waiting = self.waiting, []
        trained: dict[int, Learned] = {}
        marks_now: dict[int, list[int]] = {}
        for batch in waiting:
            if not batch.has_gradient:
                self._test(batch)
                continue
            key = id(batch.module)
            marks_now[key] = marks_now.get(key) or _marks(batch.weights)
            if marks_now[key] == batch.marks:
                # Gradients that add up for a later step, or that only explain the model.
                self.waiting += [batch] * (unless_unchanged and batch.module.training)
                continue
            for mark in batch.marks:
                self.learned.setdefault(mark, None)
            fresh = Fit(type(batch.module).__name__, batch.place, saw_labels=None, in_batches=True)
            fit, rows = trained.get(key) or self._learned(batch.marks) or (fresh, 0)
            fit = continued(fit, rows, batch.trace)
            trained[key] = (fit, fit.rows)
            self.last_trained, self.has_trained, self.outputs = row_set(batch.trace.ids), True, []
        for key, learned in trained.items():
            for mark in marks_now[key]:
                self.learned.setdefault(mark, learned)

    def _learned(self, marks: list[int]) -> Learned | None:
        known = [learned for mark in marks if (learned := self.learned.get(mark))]
        return max(known, key=lambda it: (it[0].carried | it[1]).bit_count(), default=None)

    def _test(self, batch: Batch) -> None:
        learned = self._learned(batch.marks)
        if learned is None:
            self.untrained.setdefault(type(batch.module).__name__, batch.place)
        elif row_set(batch.trace.ids) != self.last_trained or self.last_trained == learned[1]:
            # The accuracy on the batch that was just trained on is no test.
            self.recorder.tested(learned[0], batch.trace, batch.place)


def _tensors(value: Any) -> list[Any]:
    if isinstance(value, list | tuple | dict):
        items = value.values() if isinstance(value, dict) else value
        return [tensor for item in items for tensor in _tensors(item)]
    return [value] if is_tensor(value) and value.is_floating_point() else []


def _telling_weights(module: Any) -> list[Any]:
    """A few of a network's weights, from first to last."""
    from torch.nn.parameter import is_lazy

    weights = [weight for weight in module.parameters() if not is_lazy(weight)]
    weights = [weight for weight in weights if weight.ndim > 1] or weights
    spread = np.linspace(0, len(weights) - 1, min(4, len(weights))).astype(int)
    return [weights[index] for index in spread]


def _marks(weights: list[Any]) -> list[int]:
    flat = (weight.detach().reshape(-1) for weight in weights)
    return [hash(tuple(values[:: len(values) // 31 + 1].tolist())) for values in flat]
