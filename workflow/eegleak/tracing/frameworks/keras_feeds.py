"""The rows in what a script hands to Keras. Nothing is drawn that Keras would not have drawn."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from eegleak.tracing.labels import as_array, as_labels
from eegleak.tracing.patching import PatchedCall, Patches, has
from eegleak.tracing.record.events import Trace
from eegleak.tracing.record.recorder import Follower, Notes, Recorder, Steps, outermost
from eegleak.tracing.record.rows import as_rows
from eegleak.tracing.scope import here

# A dataset that comes from any other step is not followed.
STEPS = "batch padded_batch shuffle take skip cache prefetch repeat map with_options"


class Contents(NamedTuple):
    """What a dataset of tf.data holds. Running it to see would use up its shuffles."""

    # The inputs, and perhaps the targets.
    arrays: tuple[Any, ...] = ()
    # In their place, for a generator: the feed that listens to it, once there is one.
    feeds: list[Feed] | None = None
    batch: int | None = None
    is_shuffled: bool = False
    is_drawn_anew: bool = False
    is_cached: bool = False


class Datasets(Follower):
    def __init__(self, recorder: Recorder, patches: Patches) -> None:
        super().__init__(recorder, patches)
        self.contents = Notes()
        patches.library("tensorflow", self._slices, "data.Dataset.from_tensor_slices")
        patches.library("tensorflow", self._generator, "data.Dataset.from_generator")
        patches.library("tensorflow", self._zip, "data.Dataset.zip")
        patches.library("tensorflow", self._step, *(f"data.Dataset.{it}" for it in STEPS.split()))

    @outermost
    def _slices(self, call: PatchedCall) -> Steps:
        given = call.argument(0, "tensors")
        parts = given[:2] if isinstance(given, tuple) else [given]
        arrays = [as_array(it if isinstance(it, list) else first_of(it)) for it in parts]
        dataset = yield
        if all(array is not None for array in arrays):
            self.contents.put(dataset, Contents(tuple(arrays)))

    @outermost
    def _generator(self, call: PatchedCall) -> Steps:
        generator = call.argument(0, "generator")
        feeds: list[Feed] = []

        def heard(*given: Any) -> Iterator[Any]:
            return (feeds[-1].note(it) if feeds else it for it in generator(*given))

        if callable(generator):
            call.change(heard, 0, "generator")
            self.contents.put((yield), Contents(feeds=feeds))

    @outermost
    def _zip(self, call: PatchedCall) -> Steps:
        dataset = yield
        given = sys.modules["tensorflow"].nest.flatten(call.args or call.kwargs["datasets"])
        sides = [self.contents.on(side) for side in given[:2]]
        if all(side and side.arrays for side in sides):
            self.contents.put(dataset, sides[0]._replace(arrays=[it.arrays[0] for it in sides]))

    @outermost
    def _step(self, call: PatchedCall) -> Steps:
        dataset = yield
        if before := self.contents.on(call.args[0]):
            self.contents.put(dataset, _after(before, call))


def _after(held: Contents, step: PatchedCall) -> Contents | None:
    batch = held.batch or 1
    if step.name in ("take", "skip"):
        if held.is_drawn_anew:  # in each epoch, which lets every row into either part
            return held
        if held.is_shuffled or not held.arrays:
            return None
        count = int(step.argument(1, "count")) * batch
        rows = slice(count) if step.name == "take" else slice(count, None)
        return held._replace(arrays=tuple(it[rows] for it in held.arrays)) if count >= 0 else held
    if step.name == "shuffle":
        buffer = int(step.argument(1, "buffer_size")) * batch
        is_anew = step.argument(3, "reshuffle_each_iteration") is not False
        is_wide = bool(held.arrays) and buffer >= len(held.arrays[0]) / 2
        return held._replace(is_shuffled=True, is_drawn_anew=is_anew and is_wide)
    if step.name.endswith("batch"):
        return held._replace(batch=batch * int(step.argument(1, "batch_size")))
    return held._replace(is_cached=held.is_cached or step.name == "cache")


class Feed:
    """`data` is what Keras must get. A generator's rows are known once it has run."""

    def __init__(self, datasets: Datasets, data: Any, labels: Any, patches: Patches) -> None:
        self.recorder, self.place, self.data = datasets.recorder, here(), data
        self.parts: dict[bytes, tuple[Trace, np.ndarray | None]] = {}
        self.has_labels, self.is_in_order, self.comes_row_by_row = False, True, False
        if hasattr(type(data), "element_spec"):
            self._read(datasets.contents.on(data) or Contents())
        elif isinstance(data, Iterator):
            self.data = (self.note(batch) for batch in data)
        elif has(type(data), "on_epoch_end") and has(type(data), "__getitem__"):
            patches.wrap(type(data), "__getitem__", self._fetch)
        else:
            self.note((data, labels))

    def _fetch(self, call: PatchedCall) -> Any:
        return self.note(call()) if call.args[0] is self.data else call()

    def _read(self, held: Contents) -> None:
        self.is_in_order = not held.is_shuffled
        if held.feeds is not None:
            self.comes_row_by_row = held.batch is not None
            if held.feeds and held.is_cached:  # it will not run again
                self.parts, self.has_labels = held.feeds[-1].parts, held.feeds[-1].has_labels
            held.feeds[:] = [self]
        elif held.arrays:
            self.note(tuple(held.arrays))

    def note(self, batch: Any) -> Any:
        with self.recorder.guarded():
            data, target = (*batch, None)[:2] if isinstance(batch, tuple) else (batch, None)
            data, target = first_of(data), first_of(target)
            if self.comes_row_by_row:
                data, target = [data], None if target is None else [target]
            if rows := as_rows(data):
                trace = self.recorder.ledger.follow(rows, self.place)
                # An autoencoder's target is as wide as its input.
                self.has_labels = target is not None and (
                    np.prod(np.shape(target)[1:]) != rows.width or rows.width < 3
                )
                self.parts.setdefault(trace.ids.tobytes(), (trace, as_labels(target, len(rows))))
        return batch

    def rows(self) -> tuple[Trace | None, np.ndarray | None]:
        """With their labels."""
        if not self.parts:
            return None, None
        traces, labels = zip(*self.parts.values())
        routes = max((trace.routes for trace in traces), key=lambda routes: len(routes[0]))
        trace = Trace(np.concatenate([trace.ids for trace in traces]), routes)
        return trace, None if any(it is None for it in labels) else np.concatenate(labels)


def first_of(data: Any) -> Any:
    """Of a model with several inputs or outputs."""
    if isinstance(data, dict):
        columns = list(data.values())
        is_table = len(columns) > 1 and all(np.ndim(it) == 1 for it in columns)
        return np.stack(columns, 1) if is_table else columns[0]
    if isinstance(data, (list, tuple)) and data and hasattr(data[0], "shape") and np.ndim(data[0]):
        return data[0] if len(data) <= max(len(data[0]), 8) else data
    return data
