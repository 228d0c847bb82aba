"""Give each row of the ledger its person, by the surest and cheapest way that there is."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from eegleak.harness import inside
from eegleak.tracing import scope
from eegleak.tracing.people import columns, names
from eegleak.tracing.people.columns import Ids, Wanted
from eegleak.tracing.people.evidence import Evidence
from eegleak.tracing.people.fragments import elected
from eegleak.tracing.people.names import GUESS, SURE
from eegleak.tracing.people.neighbours import are_alike
from eegleak.tracing.record.events import Trace
from eegleak.tracing.record.ledger import Ledger, Sighting
from eegleak.tracing.record.rows import UNKNOWN, Lookup, Rows, is_series, is_tensor, row_set

LEAST_ROWS = 20


class Owners:
    """People are numbered as they are met. `owner` has each row's, or a number below 0."""

    def __init__(self, ledger: Ledger, subject: str | None = None) -> None:
        self.ledger, self.wanted = ledger, Wanted(subject)
        self.evidence = Evidence(ledger, self.wanted)
        self.sightings: list[Sighting] = []
        self.numbers: dict[str, int] = {}
        self.known_by: dict[int, Ids] = {}
        self.owner = np.zeros(0, dtype=int)
        self.files: dict[str, Ids] = {}
        self.reads: dict[str, Ids] = {}
        # From the excerpts of rows that other runs traced to their people.
        self.traced: Lookup | None = None
        self.declared: list[tuple[np.ndarray, Ids]] = []
        self._groups: dict[bytes, tuple[np.ndarray, Ids]] = {}
        # For each sighting, the last file opened, and those that were new since the one before.
        self._opened: list[tuple[str | None, list[str]]] = []
        self._files_seen = 0
        self._state: tuple[Any, ...] = ()
        ledger.on_new, ledger.grouped = self._saw, self._grouped

    def declare(self, rows: Rows, subjects: np.ndarray, source: str) -> None:
        """What the user says replaces all guesses. Equal rows of several people are nobody's."""
        people, numbers = np.unique(subjects, return_inverse=True)
        numbers = Lookup(rows.keys, numbers).find(rows.keys)
        ids = Ids(people.tolist(), numbers, SURE, source)
        self.declared.append((self.ledger.declare(rows), ids))

    def _saw(self, sighting: Sighting) -> None:
        self.sightings.append(sighting)
        new = list(self.evidence.files)[self._files_seen :]
        self._files_seen += len(new)
        last = self.evidence.last_file
        is_same = not new and self._opened and self._opened[-1][0] == last
        self._opened.append(self._opened[-1] if is_same else (last, new))
        if len(sighting.ids) < LEAST_ROWS:
            return
        for name, value in scope.named_values().items():
            is_list = isinstance(value, (list, np.ndarray)) or is_series(value)
            if is_list and self.wanted.is_surely(name):
                with suppress(Exception):
                    self._variable(name, value, sighting)

    def _variable(self, name: str, value: Any, sighting: Sighting) -> None:
        """A variable such as `subject_ids` counts if it is seen to be in the order of the rows."""
        if np.size(value) == len(value) == len(sighting.ids):
            ids = columns.in_values(name, value, "the script's variable", "", self.wanted)
            if ids and any(are_alike(it, ids.numbers) for it in sighting.summaries):
                self._groups[sighting.ids.tobytes()] = sighting.ids, ids._replace(column=None)

    def _grouped(self, trace: Trace, groups: Any) -> None:
        if groups is None or len(groups) != len(trace.ids):
            return
        called = [name for name, value in scope.named_values().items() if value is groups]
        called = [groups.name] if isinstance(getattr(groups, "name", None), str) else called
        words = [word for name in called for word in names.words(name)]
        surest = max(called or ["groups"], key=names.column_certainty)
        name = next(filter(self.wanted.is_name, called), surest)
        if self.wanted.is_name(name) or not any(map(names.NOT_A_PERSON.fullmatch, words)):
            name = "groups" if self.wanted.is_name("groups") else name
            values = groups.cpu().numpy() if is_tensor(groups) else groups
            ids = columns.in_values(name, values, "the splitter's", "", self.wanted, least=GUESS)
            if ids and (ids.certainty == SURE or len(ids.people) >= names.LEAST_GUESSED):
                self._groups.setdefault(trace.ids.tobytes(), (trace.ids, ids._replace(column=None)))

    def numbered(self, ids: Ids) -> np.ndarray:
        """The person of each of its rows."""
        numbers = [self.numbers.setdefault(person, len(self.numbers)) for person in ids.people]
        for number in numbers:
            if number not in self.known_by or self.known_by[number].certainty < ids.certainty:
                self.known_by[number] = ids
        return np.array([*numbers, UNKNOWN, UNKNOWN])[ids.numbers]

    def of(self, rows: np.ndarray) -> np.ndarray:
        """The names of these rows' people, which are empty where they are unknown."""
        self.settle()
        return np.array([*self.numbers, ""])[np.where(rows >= 0, self.owner[rows], UNKNOWN)]

    def settle(self) -> None:
        """Bring `owner` and the ledger's `people` up to date."""
        evidence = self.evidence
        state = (self.ledger.count, len(self.declared), len(self._groups), self.traced)
        if (*state, evidence.origins) == self._state:
            return
        self._state = (*state, evidence.origins)
        self.owner = np.full(self.ledger.count + 2, UNKNOWN)  # rows below 0 land at the end
        for rows, ids in self.declared:
            self.owner[rows] = self.numbered(ids)
        if not self.declared:
            self.files = evidence.whose_files()
            self.reads = evidence.whose_reads(self.files)
            self._from_reads()
            self._from_groups()
        self.owner[-2:] = UNKNOWN
        order = np.argsort(self.owner, kind="stable")
        starts = self.owner[order].searchsorted(np.arange(len(self.numbers) + 1))
        own = zip(self.numbers, starts, starts[1:])
        self.ledger.people = {name: row_set(order[a:b]) for name, a, b in own if b > a}

    def _from_reads(self) -> None:
        evidence = self.evidence
        as_read, computed = np.full((2, evidence.origins + 1), UNKNOWN)
        for key, ids in self.reads.items():
            read, people = evidence.reads[key], self.numbered(ids)
            if len(people) in (1, read.origins):
                as_read[read.origin : read.origin + read.origins] = people
            if read.rows is not None:
                self.owner[read.rows] = people
        for file, ids in self.files.items():
            computed[evidence.files[file]] = self.numbered(ids)[0]
        by_width = defaultdict(list)
        for sighting, (last, fresh) in zip(self.sightings, self._opened) if self.numbers else ():
            if self.traced:
                self.owner[sighting.ids] = self.traced.find(Rows(sighting.excerpt).keys)
            new = self.owner[sighting.ids] < 0
            if new.any():
                origins = evidence.fragments.find(sighting.excerpt[new])
                found = elected(as_read[origins])
                if (found >= 0).mean() > 0.3:
                    self.owner[sighting.ids[new]] = found
                # The rows of the last file are the ones that no look at the variables has met.
                last_person = computed[evidence.files[last]] if last else UNKNOWN
                found = elected(np.maximum(as_read, computed)[origins])
                is_last = (origins < 0).all(axis=1)
                found[is_last] = last_person
                # A script that takes one person after the other has met nobody else since.
                met = {computed[evidence.files[file]] for file in fresh}
                is_last &= met != {last_person}
                by_width[sighting.width].append((sighting.ids[new], found, is_last))
        for parts in by_width.values():
            rows, found, is_last = map(np.concatenate, zip(*parts))
            new = self.owner[rows] < 0
            if new.any() and self._is_file_by_file(found, is_last):
                self.owner[rows[new]] = found[new]

    def _is_file_by_file(self, found: np.ndarray, is_last: np.ndarray) -> bool:
        """Whether the script made each file's rows before it opened the next.

        If it read several and then worked on them together, the last of them has all their rows.
        """
        sizes = np.zeros(len(self.numbers))
        with inside.unseen():
            for file, ids in self.files.items():
                real = Path(inside.real_path(file))
                sizes[self.numbers[ids.people[0]]] += real.stat().st_size if real.is_file() else 1
        counts = np.bincount(found[found >= 0], minlength=len(sizes))[sizes > 0]
        if len(counts) < 3 or (counts > 0).mean() < 0.9:
            return False
        sizes = sizes[sizes > 0]
        most = 2.5 * np.median(counts) * np.maximum(1, sizes / np.median(sizes))
        met = np.bincount(found[(found >= 0) & ~is_last], minlength=1)
        last = np.bincount(found[(found >= 0) & is_last], minlength=1)
        is_last_usual = last.max() <= 1.5 * met.max() and (last > 0).sum() <= 3
        return bool((counts <= most).all() and is_last_usual)

    def _from_groups(self) -> None:
        """What the script calls people, or passes as `groups`, counts if its data says less."""
        groups = sorted(self._groups.values(), key=lambda it: (-it[1].certainty, -len(it[0])))
        if not groups:
            return
        best = groups[0][1]
        found = [*self.files.values(), *self.reads.values()]
        surest = max((ids.certainty for ids in found), default=0)
        count = len({person for ids in found for person in ids.people})
        # More groups than people are recordings or trials, whatever the script calls them.
        is_lost = (self.owner[groups[0][0]] < 0).any() and len(best.people) <= count
        if surest < best.certainty or count == 1 or (is_lost and best.certainty == SURE):
            self.owner[:] = UNKNOWN
            for rows, ids in groups:
                new = self.owner[rows] < 0
                self.owner[rows[new]] = self.numbered(ids)[new]
                self.known_by.update((self.numbers[person], ids) for person in ids.people)
