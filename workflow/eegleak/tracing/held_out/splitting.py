"""Replace the splits of scikit-learn, PyTorch and Keras where they put a person on both sides."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import suppress
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from eegleak.harness import inside
from eegleak.tracing.held_out import folds, mending
from eegleak.tracing.held_out.whose import Whose, session
from eegleak.tracing.labels import as_labels
from eegleak.tracing.patching import Patches, argument, has, named
from eegleak.tracing.scope import here

if TYPE_CHECKING:
    from eegleak.tracing.patching import Function

    Sides = Sequence[np.ndarray]


class Splitting:
    """Each `turn` tests other people. `replaced` has the lines that would mend each split."""

    def __init__(self, turn: int, files: dict[str, str]) -> None:
        self.turn, self.whose = turn, Whose(files)
        self.replaced: dict[Any, mending.Mend] = {}
        self._made: dict[Any, list[Sides]] = {}
        self._most_people = 0
        self._is_busy = False

    def install(self, patches: Patches) -> None:
        """Before watch starts, so that it sees the new splits as the script's own."""

        def visit(kind: type) -> None:
            if has(kind, "get_n_splits"):
                patches.methods(kind, {"split": self._splitter})

        def in_keras(keras: ModuleType) -> None:
            patches.methods(keras.Model, {"fit": self._validation_split})

        patches.every_class(visit)
        patches.functions("sklearn.model_selection", {"train_test_split": self._train_test_split})
        for name in ("torch.utils.data", "torch.utils.data.dataset"):
            patches.functions(name, {"random_split": self._random_split})
        for name in ("keras", "tf_keras"):
            inside.once_imported(name, in_keras)

    def _original(self, function: Function, *args: Any, **kwargs: Any) -> list[Any]:
        self._is_busy = True
        try:
            with session().recorder.inside():
                return list(function(*args, **kwargs))
        finally:
            self._is_busy = False

    def _instead(
        self, kind: str, splits: list[Sides], arrays: Sequence[Any], labels: Any
    ) -> list[Sides] | None:
        """Two calls that agreed must still agree, as when X and y are split apart."""
        with session().recorder.guarded():
            count = arrays[0].shape[0] if hasattr(arrays[0], "shape") else len(arrays[0])
            people = self.whose.of(arrays, count)
            if people is None or all(folds.holds_people_out(people, it) for it in splits):
                return None
            key = people.tobytes(), len(splits), *(side.tobytes() for side in splits[0])
            if key not in self._made:
                known = as_labels(labels)
                known = known if known is not None and len(known) == count else None
                self._made[key] = self._by_person(people, known, splits)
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

    def _splitter(self, method: Function, args: Any, kwargs: Any) -> Any:
        if self._is_busy:
            return method(*args, **kwargs)
        splits = [tuple(map(np.asarray, it)) for it in self._original(method, *args, **kwargs)]
        data, labels = argument(args, kwargs, 1, "X"), argument(args, kwargs, 2, "y")
        made = None if data is None else self._instead("folds", splits, [data], labels)  # type: ignore[arg-type]
        return iter(map(tuple, made or splits))

    def _train_test_split(self, function: Function, args: Any, kwargs: Any) -> Any:
        utils = sys.modules["sklearn.utils"]
        arrays = utils.indexable(*args)
        count = arrays[0].shape[0] if hasattr(arrays[0], "shape") else len(arrays[0])
        sides = self._original(function, np.arange(count), **kwargs)
        labels = kwargs.get("stratify")
        labels = arrays[1] if labels is None and arrays[1:] else labels
        made = self._instead("train_test_split", [sides], args, labels) or [sides]
        return [utils._safe_indexing(array, side) for array in arrays for side in made[0]]

    def _random_split(self, function: Function, args: Any, kwargs: Any) -> Any:
        subsets, dataset = function(*args, **kwargs), argument(args, kwargs, 0, "dataset")
        used = [subset for subset in subsets if len(subset)]
        sides, labels = [np.asarray(subset.indices) for subset in used], None
        with suppress(Exception):  # without labels, the classes are only less even
            labels = [np.asarray(dataset[at][1]) for at in range(len(dataset))]
        made = self._instead("random_split", [sides], [dataset], labels)
        for subset, side in zip(used, made[0] if made else ()):
            subset.indices = side.tolist()
        return subsets

    def _validation_split(self, method: Function, args: Any, kwargs: Any) -> Any:
        """Keras validates on the last rows, so the rows are put in another order."""
        given = named(method, args, kwargs)
        share, data = given.get("validation_split", 0), given.get("x")
        inputs: Any = data if isinstance(data, (list, tuple)) else [data]
        is_used = share and given.get("validation_data") is None
        if not is_used or not hasattr(inputs[0], "shape") or session().recorder.is_inside:
            return method(*args, **kwargs)
        count = len(inputs[0])
        sides = np.split(np.arange(count), [int(count * (1 - share))])
        if not (made := self._instead("validation_split", [sides], inputs, given.get("y"))):
            return method(*args, **kwargs)
        for name in ("x", "y", "sample_weight"):
            given[name] = _picked(given.get(name), np.concatenate(made[0]))
        given["validation_split"] = (len(made[0][1]) - 0.5) / count
        return method(given.pop("self"), **given)


def _picked(data: Any, rows: np.ndarray) -> Any:
    if isinstance(data, (list, tuple)):
        return [_picked(part, rows) for part in data]
    return None if data is None else np.asarray(data)[rows]
