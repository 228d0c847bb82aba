"""The rows in what a script hands to Keras. Nothing is drawn that Keras would not have drawn."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from eegleak.tracing.events import Trace
from eegleak.tracing.labels import as_array, as_labels
from eegleak.tracing.patching import Patches, argument
from eegleak.tracing.recorder import Notes, Recorder
from eegleak.tracing.rows import as_rows
from eegleak.tracing.scope import Place

if TYPE_CHECKING:
    from eegleak.tracing.patching import Function

# Steps of tf.data that hand on each row that they get.
KEEP_ROWS = ("Prefetch", "Cache", "Repeat", "Map", "Options", "Shuffle", "Batch")


class Generators:
    """The generators behind tf.data pipelines, each with the feed that listens to it."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder, self.feeds = recorder, Notes()

    def install(self, patches: Patches) -> None:
        def patch(tensorflow: ModuleType) -> None:
            patches.inherited(tensorflow.data.Dataset, "from_generator", self._made)

        patches.once_imported("tensorflow", patch)

    def _made(self, function: Function, args: Any, kwargs: Any) -> Any:
        generator = argument(args, kwargs, 0, "generator")
        if self.recorder.is_inside or not callable(generator):
            return function(*args, **kwargs)
        feeds: list[Feed] = []

        def heard(*given: Any) -> Iterator[Any]:
            return (feeds[-1].note(it) if feeds else it for it in generator(*given))

        others = {name: value for name, value in kwargs.items() if name != "generator"}
        dataset = function(heard, *args[1:], **others)
        self.feeds.put(dataset, feeds)
        return dataset


class Feed:
    """`data` is what Keras gets. A generator's rows are known once it has run."""

    def __init__(self, generators: Generators, place: Place, data: Any) -> None:
        self.generators, self.recorder = generators, generators.recorder
        self.place, self.data = place, data
        self.parts: dict[bytes, tuple[Trace, np.ndarray | None]] = {}
        self.has_labels = False
        self.is_in_order = True
        self.comes_row_by_row = False

    def read(self, labels: Any, undo: ExitStack) -> Feed:
        data, kind = self.data, type(self.data)
        if hasattr(kind, "element_spec"):
            self._read_pipeline()
        elif isinstance(data, Iterator):
            self.data = (self.note(batch) for batch in data)
        elif hasattr(kind, "on_epoch_end") and hasattr(kind, "__getitem__"):
            fetch = kind.__getitem__

            def fetch_and_note(sequence: Any, index: Any) -> Any:
                batch = fetch(sequence, index)
                return self.note(batch) if sequence is data else batch

            undo.callback(setattr, kind, "__getitem__", fetch)
            kind.__getitem__ = fetch_and_note
        else:
            self.note((data, labels))
        return self

    def _read_pipeline(self) -> None:
        dataset, steps = self.data, []
        while (feeds := self.generators.feeds.on(dataset)) is None and len(dataset._inputs()) == 1:
            steps.append(type(dataset).__name__)
            dataset = dataset._inputs()[0]
        if feeds is None:
            picked, self.is_in_order = _slices(self.data)
            if picked:
                self.note(picked)
        elif all(any(kind in step for kind in KEEP_ROWS) for step in steps):
            self.comes_row_by_row = any("Batch" in step for step in steps)
            self.is_in_order = not any("Shuffle" in step for step in steps)
            if feeds and any("Cache" in step for step in steps):  # it will not run again
                self.parts, self.has_labels = feeds[-1].parts, feeds[-1].has_labels
            feeds[:] = [self]

    def note(self, batch: Any) -> Any:
        with self.recorder.guarded():
            data, target = (*batch, None)[:2] if isinstance(batch, tuple) else (batch, None)
            data, target = first_of(data), first_of(target)
            if self.comes_row_by_row:
                data, target = [data], None if target is None else [target]
            if rows := as_rows(data):
                trace = self.recorder.follow(rows, self.place)
                # An autoencoder's target is as wide as its input.
                self.has_labels = target is not None and (
                    np.prod(np.shape(target)[1:]) != rows.width or rows.width < 3
                )
                labels = as_labels(target)
                is_each = labels is not None and len(labels) == len(rows)
                self.parts.setdefault(trace.ids.tobytes(), (trace, labels if is_each else None))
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
        return (
            np.stack(columns, 1)
            if all(np.ndim(it) == 1 for it in columns) and columns[1:]
            else columns[0]
        )
    is_several = (
        isinstance(data, (list, tuple)) and data and np.ndim(data[0]) and hasattr(data[0], "shape")
    )
    return data[0] if is_several and len(data) <= max(len(data[0]), 8) else data


def _slices(dataset: Any) -> tuple[tuple[Any, Any] | None, bool]:
    """The inputs and targets of a tf.data pipeline over arrays, and whether they keep their order.

    Running it would use up its shuffles, so this reads how it was put together.
    """
    steps = []
    while len(inputs := dataset._inputs()) == 1:
        steps.append(dataset)
        dataset = inputs[0]
    if "Zip" in type(dataset).__name__:
        sides = [_slices(side)[0] for side in inputs[:2]]
        arrays = [side[0] for side in sides if side]
    elif "TensorSlice" in type(dataset).__name__:
        spec, tensors = dataset.element_spec, [as_array(tensor) for tensor in dataset._tensors]
        arrays = [tensors[0], tensors[-1]] if isinstance(spec, tuple) else tensors[:1]
    else:
        return None, False
    batch, is_shuffled, is_drawn_anew = 1, False, False
    for step in reversed(steps):
        name = type(step).__name__
        if "Take" in name or "Skip" in name:
            if is_shuffled and not is_drawn_anew:
                return None, False
            # A shuffle that is drawn anew in each epoch lets every row into either part.
            if not is_drawn_anew and (count := int(step._count) * batch) >= 0:
                rows = slice(count) if "Take" in name else slice(count, None)
                arrays = [array[rows] for array in arrays]
        elif "Shuffle" in name:
            is_shuffled, is_drawn_anew = True, step._reshuffle_each_iteration is not False
            is_drawn_anew &= bool(arrays) and int(step._buffer_size) * batch >= len(arrays[0]) / 2
        elif "Batch" in name:
            batch *= int(step._batch_size)
        elif not any(kind in name for kind in KEEP_ROWS):
            return None, False
    return (arrays[0], arrays[1] if arrays[1:] else None) if arrays else None, not is_shuffled
