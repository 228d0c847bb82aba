"""Where a script may take its labels from, how to permute each source, and the check on that."""

from collections import defaultdict
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import JsonValue

from eegleak.audit.results import WatchedRun
from eegleak.core.design import Design, codes
from eegleak.core.seeds import stream
from eegleak.placebos.draws import PlaceboLabels, explained
from eegleak.tracing.labels import MOST_CLASSES

FILES = -1  # in place of a source's number
# With so many points, a column or an array is tried before the files are swapped.
LIKELY_LABELS = 3
MOST_TRIES, FEWEST_RUNS, FEWEST_ROWS_IN_COMMON, STILL_THE_SAME = 4, 8, 10, 0.9
HEADERS = {".vhdr": (".eeg", ".vmrk", ".dat"), ".set": (".fdt",), ".hea": (".dat",)}


class LabelSources:
    """`saved` has the arrays that the hook wrote on the real labels."""

    def __init__(self, real: WatchedRun, saved: Path) -> None:
        self.sources, self.files, self.saved = real.sources, real.files, saved
        self.owners = (real.people and real.people.files) or {}
        self.id_column = real.people and real.people.column

    def to_try(self) -> list[int]:
        points = dict(enumerate(source.likeness for source in self.sources))
        if len(self._files_by_person()) > 1:
            points[FILES] = LIKELY_LABELS - 0.1
        return sorted(points, key=lambda number: -points[number])[:MOST_TRIES]

    def is_likely(self, number: int) -> bool:
        """Others need a check: labels also change order if the script only sorts by the source."""
        return number == FILES or self.sources[number].likeness >= LIKELY_LABELS

    def options(self, number: int, draw: int, folder: Path) -> tuple[dict[str, JsonValue], str]:
        """For the hook, and in words."""
        if number == FILES:
            return {
                "swaps": {**self._swaps(draw)}
            }, "whose recording stands behind each file's name"
        source = self.sources[number]
        labels, description = self._relabelled(number, draw)
        np.save(folder / "codes.npy", labels)
        starts = np.cumsum([0, *source.sizes.values()]).tolist()
        rewrite: JsonValue = {
            "source": source.source,
            "values": source.values,
            "parts": dict(zip(source.sizes, starts, strict=False)),
            "codes": str(folder / "codes.npy"),
        }
        return {"rewrite": rewrite}, f"'{source.source}' as it is read: {description}"

    def _files_by_person(self) -> dict[str, dict[str, list[str]]]:
        """Within the kinds of file that a person has. Only people with the same kinds swap."""
        files = sorted(self.owners.keys() & self.files.keys())
        following = {suffix for file in files for suffix in HEADERS.get(Path(file).suffix, ())}
        owned: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for file in files:
            if Path(file).suffix not in following:
                owned[self.owners[file]][Path(file).suffix].append(file)
        return owned

    def _swaps(self, draw: int) -> dict[str, str]:
        """Each person's names get one other's files, in any order. Names keep their labels."""
        rng, alike = stream(0, "placebo", draw), defaultdict(list)
        swaps: dict[str, str] = {}
        for files in self._files_by_person().values():
            alike[frozenset(files)].append(files)
        for people in alike.values():
            for place, donor in zip(people, rng.permutation(len(people)), strict=True):
                for suffix, names in place.items():
                    theirs = rng.permutation(people[donor][suffix]).tolist()
                    swaps |= {name: self.files[file] for name, file in zip(names, cycle(theirs))}
        return swaps

    def _relabelled(self, number: int, draw: int) -> tuple[np.ndarray, str]:
        source = self.sources[number]
        with np.load(self.saved) as saved:
            labels = saved[f"codes{number}"]
            names = [name for name in saved if name.startswith(f"ids{number} ")]
            names.sort(key=lambda name: name.partition(" ")[2] != self.id_column)
            ids = saved[names[0]] if names else None
        part = np.repeat(np.arange(len(source.sizes)), list(source.sizes.values()))
        run = np.cumsum(np.r_[0, (np.diff(labels) != 0) | (np.diff(part) != 0)])
        owners = [self._owner(Path(name.rpartition("#")[0])) for name in source.sizes]
        people = labels if source.is_person else np.array(owners)[part] if all(owners) else ids
        stand_ins = run if run[-1] >= FEWEST_RUNS else np.arange(len(labels))
        subject, is_known = stand_ins if people is None else people, labels >= 0
        is_number = len(source.values) > MOST_CLASSES or source.is_person
        rows = pd.DataFrame({"subject": subject, "recording": part, "trial": run, "label": labels})
        rows = rows[is_known].astype({"label": float if is_number else int})
        draws = PlaceboLabels(Design.of(rows.reset_index(drop=True)), seed=0)
        labels[is_known] = np.unique(labels[is_known])[draws.labels(draw)]
        if people is None:
            return labels, "between rows, whose people are not known"
        return labels, draws.description

    def _owner(self, path: Path) -> str | None:
        """The path may go on inside the file."""
        owners = (self.owners.get(str(file)) for file in [path, *path.parents])
        return next(filter(None, owners), None)


def agreement(real: Path, placebo: Path) -> tuple[bool, float | None]:
    """Whether the labels moved, and how far the same rows still have the same ones.

    That is Cohen's kappa or, for numbers, the correlation. It is None if few rows are the same.
    """
    with np.load(real) as before, np.load(placebo) as after:
        _, at, there = np.intersect1d(before["keys"], after["keys"], return_indices=True)
        old, new = before["labels"][at], after["labels"][there]
        if len(at) < FEWEST_ROWS_IN_COMMON or min(len(set(old)), len(set(new))) < 2:
            return not np.array_equal(before["in_order"], after["in_order"]), None
    if old.dtype.kind == new.dtype.kind == "f":
        correlation = float(np.corrcoef(old, new)[0, 1])
        return correlation**2 < STILL_THE_SAME, correlation
    by_luck = sum((old == name).mean() * (new == name).mean() for name in set(old))
    kappa = float(((old == new).mean() - by_luck) / (1 - by_luck))
    return explained(codes(new), old) < STILL_THE_SAME, kappa
