"""Both ends of the runs with faint noise, within the script's interpreter."""

from __future__ import annotations

import os
import pickle
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from eegleak.harness import inside
from eegleak.tracing import scope
from eegleak.tracing.people import names, noise
from eegleak.tracing.people.evidence import read_key
from eegleak.tracing.people.exchange import ask
from eegleak.tracing.people.owners import Owners
from eegleak.tracing.record.rows import UNKNOWN, Lookup, Rows, as_rows, is_frame

PLAN, ROWS = "plan.pickle", "rows.pickle"


class Pool:
    """The new rows of a run, by the step at which the script first held them.

    Test rows are mostly there before the first fit, so a rerun need not wait for their test.
    """

    def __init__(self, people: Owners) -> None:
        self.people, self.steps = people, 0
        self.excerpts: dict[int, list[tuple[int, np.ndarray]]] = defaultdict(list)
        self._done = 0

    def note(self) -> None:
        new = self.people.sightings[self._done :]
        self._done, self.steps = len(self.people.sightings), self.steps + bool(new)
        for sighting in new:
            pool = self.excerpts[sighting.width]
            alike = [] if pool else scope.variables()[0]
            alike = [table for table in alike if np.prod(table.shape[1:]) == sighting.width]
            pool += [(self.steps, rows.excerpt) for rows in map(as_rows, alike[:8]) if rows]
            pool.append((self.steps, sighting.excerpt))

    def step_for(self, width: int, excerpt: np.ndarray) -> int:
        missing = Rows(excerpt).keys
        for step, held in self.excerpts[width]:
            missing = missing[~np.isin(missing, Rows(held).keys)]
            if not len(missing):
                return step
        return self.steps

    def save(self, file: Path) -> None:
        distinct = {}
        for width, pool in self.excerpts.items():
            rows = Rows(np.concatenate([held for _, held in pool]))
            distinct[width] = rows.values[np.unique(rows.keys, return_index=True)[1]]
        file.write_bytes(pickle.dumps(distinct))


def trace(people: Owners, pool: Pool, wanted: np.ndarray, folder: Path, made: list[str]) -> str:
    """Find the people of the `wanted` rows. Returns what went wrong, if anything did."""
    parts = defaultdict(list)
    is_wanted = np.zeros(len(people.owner), dtype=bool)
    is_wanted[wanted] = True
    for sighting in people.sightings:
        if (chosen := is_wanted[sighting.ids]).any():
            parts[sighting.width].append(sighting.excerpt[chosen])
    excerpts = {width: np.concatenate(own) for width, own in parts.items()}
    plan = {key: people.numbered(ids) for key, ids in {**people.files, **people.reads}.items()}
    if not excerpts or not plan:
        return ""
    present = np.unique(np.concatenate(list(plan.values())))
    present = present[present >= 0]
    code = noise.codes(len(present))
    in_runs = np.zeros((len(people.numbers) + 1, code.shape[1]), dtype=bool)
    in_runs[present] = code
    until = max(pool.step_for(width, excerpt) for width, excerpt in excerpts.items())
    (folder / PLAN).write_bytes(pickle.dumps((plan, in_runs, until, made)))
    if failures := ask(folder, code.shape[1]):
        return f"a run with faint noise failed ({failures[0]})"
    runs = [pickle.loads((folder / str(run) / ROWS).read_bytes()) for run in range(code.shape[1])]
    keys, owners = [], []
    for width, excerpt in excerpts.items():
        if all(width in run for run in runs):
            found = noise.owners(excerpt, [run[width] for run in runs], code)
            keys.append(Rows(excerpt).keys)
            owners.append(np.where(found >= 0, present[found], UNKNOWN))
    if keys:
        people.traced = Lookup(np.concatenate(keys), np.concatenate(owners))
    return ""


class Noisy:
    """One run with noise. It ends as soon as the script holds the rows in question."""

    def __init__(self, people: Owners, pool: Pool, folder: Path, run: int) -> None:
        self.people, self.pool = people, pool
        self.saved = folder / str(run) / ROWS
        with inside.unseen():
            plan, in_runs, self.until, made = pickle.loads((folder / PLAN).read_bytes())
        self.chosen = {key: in_runs[owners, run] for key, owners in plan.items()}
        people.evidence.keeps_fragments = False
        os.environ["JOBLIB_MULTIPROCESSING"] = "0"  # a worker would read without noise
        # The script must not find the cache that its first run left, until it makes it again.
        self.swaps = inside.paths.swaps if inside.paths else {}
        self.swaps.update(dict.fromkeys(made, str(folder / "missing")))

    def changed(self, name: str, data: Any) -> Any:
        evidence, wanted = self.people.evidence, self.people.wanted

        def is_id(label: object) -> bool:
            counts = any(map(names.NOT_A_PERSON.fullmatch, names.words(str(label))[:1]))
            is_whole = is_frame(data) and data[[label]].dtypes.iloc[0].kind in "iu"
            return wanted.may_be(label) or (counts and is_whole)

        file = evidence.file_of(name)
        if isinstance(data, list) or file in evidence.written:
            return data
        chosen = self.chosen.get(read_key(name, data), self.chosen.get(file))
        if chosen is None or not chosen.any() or (not is_frame(data) and is_id(Path(name).stem)):
            return data
        spared = [str(label) for label in data if is_id(label)] if is_frame(data) else []
        return noise.with_noise(data, chosen, name, spared)

    @property
    def is_done(self) -> bool:
        return self.pool.steps >= self.until
