"""Ways to make a script's labels mean nothing, and the check that a way did so."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.core.design import Design, codes
from eegleak.core.files import Json
from eegleak.core.seeds import stream
from eegleak.placebos.draws import Draws, explained
from eegleak.tracing.labels import MOST_CLASSES

FILES = -1  # in place of a source's number
# With so many points, a column or an array is tried before the files are swapped.
LIKELY_LABELS = 3
MOST_TRIES, FEWEST_RUNS, FEWEST_ROWS_IN_COMMON, STILL_THE_SAME = 4, 8, 10, 0.9
HEADERS = {".vhdr": (".eeg", ".vmrk", ".dat"), ".set": (".fdt",), ".hea": (".dat",)}


@dataclass
class Moves:
    """`found` is what the hook told of the real run, and `saved` the arrays that it wrote."""

    found: Json
    people: Json
    saved: Path

    def to_try(self) -> list[int]:
        points = dict(enumerate(source["likeness"] for source in self.found.get("sources", ())))
        if len(self._files_by_person()) > 1:
            points[FILES] = LIKELY_LABELS - 0.1
        return sorted(points, key=lambda way: -points[way])[:MOST_TRIES]

    def is_safe_unchecked(self, way: int) -> bool:
        """Labels also come in another order if the script only sorts by the column that moved."""
        return way == FILES or self.found["sources"][way]["likeness"] >= LIKELY_LABELS

    def options(self, way: int, draw: int, folder: Path) -> tuple[Json, str]:
        """For the hook, and in words."""
        if way == FILES:
            return {"swaps": self._swaps(draw)}, "whose recording stands behind each file's name"
        source = self.found["sources"][way]
        labels, description = self._relabelled(way, draw)
        np.save(folder / "codes.npy", labels)
        starts = np.cumsum([0, *source["sizes"].values()]).tolist()
        rewrite = {
            "source": source["source"],
            "values": source["values"],
            "parts": dict(zip(source["sizes"], starts, strict=False)),
            "codes": str(folder / "codes.npy"),
        }
        return {"rewrite": rewrite}, f"'{source['source']}' as it is read: {description}"

    def _files_by_person(self) -> dict[str, dict[str, list[str]]]:
        """Within the kinds of file that a person has. Only people with the same kinds trade."""
        files = {f: who for f, who in (self.people.get("files") or {}).items() if f in self._real}
        suffixes = {Path(file).suffix for file in files}
        following = {named for header in suffixes for named in HEADERS.get(header, ())}
        owned: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for file, person in sorted(files.items()):
            if Path(file).suffix not in following:
                owned[person][Path(file).suffix].append(file)
        return owned

    @property
    def _real(self) -> dict[str, str]:
        return self.found.get("files", {})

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
                    swaps |= {name: self._real[file] for name, file in zip(names, cycle(theirs))}
        return swaps

    def _relabelled(self, way: int, draw: int) -> tuple[np.ndarray, str]:
        source = self.found["sources"][way]
        with np.load(self.saved) as saved:
            labels = saved[f"codes{way}"]
            names = [name for name in saved if name.startswith(f"ids{way} ")]
            names.sort(key=lambda name: name.partition(" ")[2] != self.people.get("column"))
            ids = saved[names[0]] if names else None
        sizes = list(source["sizes"].values())
        part = np.repeat(np.arange(len(sizes)), sizes)
        run = np.cumsum(np.r_[0, (np.diff(labels) != 0) | (np.diff(part) != 0)])
        owners = [self._owner(name.rpartition("#")[0]) for name in source["sizes"]]
        if source["is_person"]:
            subject = labels
        elif all(owners):
            subject = np.array(owners)[part]
        elif ids is not None:
            subject = ids
        else:
            subject = run if run[-1] >= FEWEST_RUNS else np.arange(len(labels))
        is_known = labels >= 0
        is_number = len(source["values"]) > MOST_CLASSES or source["is_person"]
        rows = pd.DataFrame({"subject": subject, "recording": part, "trial": run, "label": labels})
        rows = rows[is_known].astype({"label": float if is_number else int})
        draws = Draws(Design.of(rows.reset_index(drop=True)), seed=0)
        labels[is_known] = np.unique(labels[is_known])[draws.labels(draw)]
        is_told = all(owners) or ids is not None or source["is_person"]
        return labels, draws.description if is_told else "between rows, whose people are not known"

    def _owner(self, path: str) -> str | None:
        """The path may go on inside the file."""
        files = self.people.get("files") or {}
        return next(
            (files[str(p)] for p in [Path(path), *Path(path).parents] if str(p) in files), None
        )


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
