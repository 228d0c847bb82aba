"""Replace the splits of scikit-learn, PyTorch and Keras where they put a person on both sides."""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import Any, Sequence

import numpy as np

from eegleak.tracing.held_out import folds, mending
from eegleak.tracing.held_out.whose import SplitPeople
from eegleak.tracing.labels import as_labels
from eegleak.tracing.patching import Busy, PatchedCall, Patches, has
from eegleak.tracing.scope import Place, here
from eegleak.tracing.session import current

Sides = Sequence[np.ndarray]


class Splitting:
    """Each `turn` tests other people. `replaced` has the lines that would mend each split.

    It starts before watch, which therefore sees the new splits as the script's own.
    """

    def __init__(self, patches: Patches, turn: int, files: dict[str, str]) -> None:
        self.patches, self.turn, self.whose = patches, turn, SplitPeople(files)
        self.replaced: dict[Place, mending.Mending] = {}
        self._made: dict[Any, list[Sides]] = {}
        self._most_people, self._busy = 0, Busy()
        patches.every_class(self._visit)
        patches.library("sklearn.model_selection", self._train_test_split, "train_test_split")
        for name in ("torch.utils.data", "torch.utils.data.dataset"):
            patches.library(name, self._random_split, "random_split")
        for name in ("keras", "tf_keras"):
            patches.library(name, self._validation_split, "Model.fit")

    def _visit(self, kind: type) -> None:
        if has(kind, "get_n_splits"):
            self.patches.methods(kind, self._splitter, "split")

    def _original(self, call: PatchedCall) -> list[Any]:
        with self._busy, current().recorder.inside:
            return list(call())

    def _instead(
        self, kind: str, splits: list[Sides], arrays: Sequence[Any], labels: Any
    ) -> list[Sides] | None:
        """Two calls that agreed must still agree, as when X and y are split apart."""
        with current().recorder.guarded():
            count = _count(arrays[0])
            people = self.whose.of(arrays, count)
            if people is None or all(folds.holds_people_out(people, it) for it in splits):
                return None
            key = people.tobytes(), len(splits), *(side.tobytes() for side in splits[0])
            if key not in self._made:
                self._made[key] = self._by_person(people, as_labels(labels, count), splits)
            if made := self._made[key]:
                self.whose.split(people, made[0])
                if here() not in self.replaced:
                    self.replaced[here()] = mending.mend(kind, arrays, people, splits)
                return made
        return None

    def _by_person(
        self, people: np.ndarray, labels: np.ndarray | None, splits: list[Sides]
    ) -> list[Sides]:
        count, seed = len(np.unique(people)), len(self._made)
        is_inner, self._most_people = count < self._most_people, max(count, self._most_people)
        if count < len(splits[0]):
            return []
        times = np.bincount(np.concatenate([it[-1] for it in splits]), minlength=len(people))
        if times.min() == times.max() and len(splits) > 1:
            repeats = int(times[0])
            if is_inner and count < len(splits) // repeats:  # a search counts on its folds
                return []
            seeds = ([seed, self.turn, repeat] for repeat in range(repeats))
            each = len(splits) // repeats
            return [fold for it in seeds for fold in folds.k_folds(people, labels, each, it)]
        return [
            folds.one_split(people, labels, list(map(len, sides)), turn, seed)
            for turn, sides in enumerate(splits, self.turn * len(splits))
        ]

    def _splitter(self, call: PatchedCall) -> Any:
        if self._busy:
            return call()
        splits: list[Sides] = [tuple(map(np.asarray, it)) for it in self._original(call)]
        data, labels = call.argument(1, "X"), call.argument(2, "y")
        made = None if data is None else self._instead("folds", splits, [data], labels)
        return iter(map(tuple, made or splits))

    def _train_test_split(self, call: PatchedCall) -> Any:
        given, labels = call.args, call.kwargs.get("stratify")
        arrays = sys.modules["sklearn.utils"].indexable(*given)
        call.args = [np.arange(_count(arrays[0]))]
        sides = self._original(call)
        labels = arrays[1] if labels is None and arrays[1:] else labels
        made = self._instead("train_test_split", [sides], given, labels) or [sides]
        return [folds.picked(array, side) for array in arrays for side in made[0]]

    def _random_split(self, call: PatchedCall) -> Any:
        subsets, dataset = call(), call.argument(0, "dataset")
        used = [subset for subset in subsets if len(subset)]
        sides, labels = [np.asarray(subset.indices) for subset in used], None
        with suppress(Exception):  # without labels, the classes are only less even
            labels = [np.asarray(dataset[at][1]) for at in range(len(dataset))]
        made = self._instead("random_split", [sides], [dataset], labels)
        for subset, side in zip(used, made[0] if made else ()):
            subset.indices = side.tolist()
        return subsets

    def _validation_split(self, call: PatchedCall) -> Any:
        """Keras validates on the last rows, so the rows are put in another order."""
        given = call.named()
        share, data = given.get("validation_split", 0), given.get("x")
        inputs: Any = data if isinstance(data, (list, tuple)) else [data]
        is_used = share and given.get("validation_data") is None
        if is_used and hasattr(inputs[0], "shape") and not current().recorder.inside:
            count = len(inputs[0])
            sides = np.split(np.arange(count), [int(count * (1 - share))])
            if made := self._instead("validation_split", [sides], inputs, given.get("y")):
                for name in ("x", "y", "sample_weight"):
                    given[name] = _reordered(given.get(name), np.concatenate(made[0]))
                given["validation_split"] = (len(made[0][1]) - 0.5) / count
                call.args, call.kwargs = [given.pop("self")], given
        return call()


def _count(data: Any) -> int:
    return data.shape[0] if hasattr(data, "shape") else len(data)


def _reordered(data: Any, rows: np.ndarray) -> Any:
    if isinstance(data, (list, tuple)):
        return [_reordered(part, rows) for part in data]
    return None if data is None else np.asarray(data)[rows]
