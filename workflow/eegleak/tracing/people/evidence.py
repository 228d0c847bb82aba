"""Keep what a script reads, and say whose each file, table and array is."""

from __future__ import annotations

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from eegleak.tracing.people import columns, names, text_tables
from eegleak.tracing.people.columns import Beside, Ids, Wanted
from eegleak.tracing.people.fragments import Fragments, Harvest, as_values
from eegleak.tracing.record.ledger import Ledger
from eegleak.tracing.record.recorder import Notes
from eegleak.tracing.record.rows import Rows, is_frame, is_tensor

NOT_DATA = re.compile(
    r"\.(pyc?|ipynb|ya?ml|toml|ini|cfg|log|md|ttf|otf|mplstyle)$|/\.[^/]*/?[^/]*$"
)


@dataclass
class Read:
    """A table or an array. `name` is its file's, followed by its keys within the file.

    Its fragments have the origins from `origin` on, one for each entry of the axis that ids name.
    """

    name: str
    file: str
    shape: tuple[int, ...]
    origin: int
    origins: int
    ids: Ids | None
    # Its rows' numbers, if it went into the ledger.
    rows: np.ndarray | None = None


def read_key(name: str, data: Any) -> str:
    return f"{name} {tuple(data.shape)}"


class Evidence:
    def __init__(self, ledger: Ledger, wanted: Wanted) -> None:
        self.ledger, self.wanted = ledger, wanted
        self.fragments, self.harvest = Fragments(), Harvest()
        self.reads: dict[str, Read] = {}
        # For each file, the origin of what the script computed while it was the last one opened.
        self.files: dict[str, int] = {}
        self.last_file: str | None = None
        self.written: set[str] = set()
        # A file that the script wrote under the name of the one that it had just read.
        self.copies: dict[str, str] = {}
        self.id_lists: dict[str, Ids] = {}
        # Opened by the script itself, which may yet hand them to a reader.
        self.unparsed: list[str] = []
        self.origins = 0
        self.keeps_fragments = True
        self._many_in: set[str] = set()
        self._in_tables = Notes()

    def opened(self, named: str, writing: bool = False) -> None:
        if writing and named not in self.copies:
            stems = (Path(it).name.split(".")[0] for it in (self.last_file or "/", named))
            if self.last_file and re.match(r"(.+)/\1(\D|$)", "/".join(stems)):
                self.copies[named] = self.last_file
            else:
                self.written.add(named)
        named = self.copies.get(named, named)
        if not writing and named != self.last_file and not NOT_DATA.search(named):
            last = self.last_file
            with suppress(Exception):
                for array in self.harvest.gained() if self.keeps_fragments else ():
                    values = as_values(array) if last and last not in self._many_in else None
                    if last and values is not None:
                        self.fragments.add(values, self.files[last])
            self.last_file = named
            self.add_file(named)

    def add_file(self, named: str) -> None:
        if not NOT_DATA.search(named):
            self.files.setdefault(named, self._new_origins(1))

    def file_of(self, name: str) -> str:
        """A member of an archive was not opened, but is a file too."""
        file = name
        while file not in self.files and file not in self.copies and file.strip("/"):
            file = file.rpartition("/")[0]
        file = self.copies.get(file, file)
        return file if file.strip("/") else re.sub(r"(\.\w+)/[^.]*$", r"\1", name)

    def in_table(self, table: Any, name: str) -> Ids | None:
        """Two hooks may ask, and a long table takes a while."""
        if id(table) not in self._in_tables:
            self._in_tables.put(table, columns.in_table(table, name, self.wanted))
        return self._in_tables.on(table)

    def read(self, name: str, data: Any, beside: Beside) -> None:
        file = self.file_of(name)
        if file not in self.files:
            self.opened(file)
        data = np.asarray(data, dtype=object) if isinstance(data, list) else data
        key, shape = read_key(name, data), tuple(data.shape)
        # What the script saved of its own is followed by its values, whatever it called the people.
        if key in self.reads or (file in self.written and set(self.files) - self.written):
            return
        ids = self.in_table(data, name) if is_frame(data) else None
        if ids:
            self.id_lists[name] = ids
        elif shape and max(shape) == np.prod(shape) and not is_frame(data):
            label = Path(name).stem
            listed = data.cpu().numpy() if is_tensor(data) else data
            if own := columns.in_values(label, listed, "the array", name, self.wanted):
                self.id_lists[name] = own
                return
        values = as_values(data)
        if values is None:
            return
        if not ids and not beside and text_tables.is_text_table(name):
            beside = text_tables.id_columns(name, self.wanted.may_be, shape[0])
            ids = columns.among(_fitting(beside, shape[:1]), "the column", file, self.wanted)
        if not ids and shape:
            fitting = _fitting(beside, (1, shape[0], shape[-1]))
            ids = columns.among(fitting, "the array", file, self.wanted)
        if self.wanted.text == "row" and not ids and len(shape) > 1:
            ids = columns.each_row(shape[0], name, "one row each")
        if ids and len(ids.numbers) not in (1, shape[0]):
            values = np.ascontiguousarray(np.moveaxis(values, -1, 0))
        count = len(values) if values.ndim > 1 else 1
        read = self.reads[key] = Read(name, file, shape, self._new_origins(count), count, ids)
        if ids and len(ids.people) > 1:
            self._many_in.add(file)
            if count == len(ids.numbers):
                read.rows = self.ledger.declare(Rows(values.reshape(count, -1)))
        if self.keeps_fragments:
            self.fragments.add(values, read.origin + np.arange(count))

    def parse_the_rest(self) -> None:
        """PatchedCall it before rows are followed."""
        parsed = {read.file for read in self.reads.values()} if self.unparsed else set()
        for file in dict.fromkeys(self.unparsed):
            if file not in parsed and file not in self.written and text_tables.is_text_table(file):
                with suppress(ValueError, *text_tables.MALFORMED):
                    self.read(file, text_tables.numbers(file), {})
        self.unparsed.clear()

    def _new_origins(self, count: int) -> int:
        self.origins += count
        return self.origins - count

    def whose_files(self) -> dict[str, Ids]:
        kinds = defaultdict(list)
        for file in self.files.keys() - self.written:
            kinds[Path(file).suffix.lower()].append(file)
        found: dict[str, Ids] = {}
        for files in kinds.values():
            found.update(self._by_name(files, "the files' names"))
        # A file of one person also says so in a column.
        for read in self.reads.values():
            is_one = read.ids and len(read.ids.people) == 1 and read.file not in self._many_in
            is_whole = read.name == read.file
            if read.ids and is_one and is_whole and _rank(found.get(read.file)) < _rank(read.ids):
                found[read.file] = read.ids._replace(numbers=np.zeros(1, dtype=int))
        return found

    def whose_reads(self, files: dict[str, Ids]) -> dict[str, Ids]:
        inside: dict[str, list[str]] = defaultdict(list)
        for read in self.reads.values():
            if read.name != read.file:
                inside[read.file].append(read.name)
        by_key: dict[str, Ids] = {}
        for keys in inside.values():
            by_key.update(self._by_name(keys, "the names within a file"))
        is_lone = len({ids.people[0] for ids in files.values()}) == 1
        found = {}
        for key, read in self.reads.items():
            of_file = files.get(read.file)
            # A lone file such as features_s2.csv may well hold many people.
            others = [by_key.get(read.name), self._listed(read)]
            ways = [read.ids, *others, of_file] if is_lone else [read.ids, of_file, *others]
            if of_file and read.ids and len(read.ids.people) == 1:
                ways.insert(0, of_file)
            best = next(filter(None, ways), None) if is_lone else max(ways, key=_rank)
            if best:
                found[key] = best
        return found

    def _listed(self, read: Read) -> Ids | None:
        """Ids from another file or key, with one for each row. The most alike name wins."""
        fitting = [
            name
            for name, ids in self.id_lists.items()
            if read.shape[:1] == (len(ids.numbers),) and len(ids.people) > 1
        ]
        own = set(names.words(read.name))
        best = max(fitting, key=lambda name: len(own.intersection(names.words(name))), default=None)
        if best is None:
            return None
        ids = self.id_lists[best]
        return ids._replace(source=f"{ids.source}, taken to be in the order of the rows")

    def _by_name(self, paths: list[str], source: str) -> dict[str, Ids]:
        if self.wanted.pattern:
            named = names.all_by_pattern(self.wanted.pattern, paths)
        else:
            named = names.in_paths([] if self.wanted.text else paths)
        source += f", {columns.example(named.people)}" if named.people else ""
        one = np.zeros(1, dtype=int)
        return {at: Ids([who], one, named.certainty, source) for at, who in named.people.items()}


def _fitting(arrays: Beside, sizes: tuple[int, ...]) -> Beside:
    return {name: array for name, array in arrays.items() if np.size(array) in sizes}


def _rank(ids: Ids | None) -> int:
    return ids.certainty if ids else 0
