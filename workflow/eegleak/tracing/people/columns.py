"""Find the ids in a table, or in an array that lies beside the data."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path
from typing import Any, Dict, NamedTuple

import numpy as np

from eegleak.tracing.people import names
from eegleak.tracing.people.names import GUESS, NOBODY, SURE

# More different texts than this are not searched for names.
MOST_NAMES = 20_000
TRAITS = ("age", "sex", "gender", "education", "iq", "mmse", "height", "bmi")

# Arrays that lie beside some data and may hold its ids, by name.
Beside = Dict[str, Any]


class Ids(NamedTuple):
    """`numbers` has each row's place in `people`, or -1."""

    people: list[str]
    numbers: np.ndarray
    certainty: int
    source: str
    column: str | None = None


class Wanted:
    """What `--subject` says: a column, a pattern for paths and cells, or `row`."""

    def __init__(self, text: str | None) -> None:
        self.text, self.pattern = text, None
        with suppress(re.error):
            if text and re.compile(text).groups:
                self.pattern = re.compile(text)

    def is_name(self, name: object) -> bool:
        return self.text is not None and str(name).strip().lower() == self.text.strip().lower()

    def is_surely(self, name: object) -> bool:
        return self.is_name(name) or names.column_certainty(name) == SURE

    def may_be(self, name: object) -> bool:
        return self.is_name(name) or bool(names.column_certainty(name))


def each_row(count: int, path: str, why: str) -> Ids:
    return Ids([f"{path}:{row}" for row in range(count)], np.arange(count), SURE, why)


def in_table(table: Any, path: str, wanted: Wanted) -> Ids | None:
    columns = {
        name: table.iloc[:, at] for at, name in enumerate(table) if _may_hold(table, at, wanted)
    }
    for level, name in enumerate(table.index.names):
        if name is not None or table.index.dtype.kind not in "iuf":
            columns.setdefault(name or "index", table.index.get_level_values(level))
    found = among(columns, "the column", path, wanted)
    if wanted.text or (found and found.certainty == SURE):
        return found
    about = {"".join(names.words(str(name))): name for name in table}
    traits = [about[name] for name in TRAITS if name in about]
    # Windows repeat their person's age, even in a shuffled table.
    if "age" in about and len(table[traits].drop_duplicates()) > max(0.6 * len(table), 10):
        return each_row(len(table), path, "one row each, since age differs from row to row")
    return found


def _may_hold(table: Any, at: int, wanted: Wanted) -> bool:
    is_near_an_end = at < 20 or at >= table.shape[1] - 20
    is_text = is_near_an_end and len(table) > 0 and isinstance(table.iat[0, at], str)
    return is_text or wanted.may_be(table.columns[at])


def among(columns: Beside, kind: str, path: str, wanted: Wanted) -> Ids | None:
    """The surest. Of two, the one with fewer people, which cannot hide a leak."""
    found = (in_values(name, values, kind, path, wanted) for name, values in columns.items())
    return max(filter(None, found), key=lambda ids: (ids.certainty, -len(ids.people)), default=None)


def in_values(
    name: Any, values: Any, kind: str, path: str, wanted: Wanted, least: int = NOBODY
) -> Ids | None:
    first = np.asarray(values[:1] if hasattr(values, "iloc") else values, dtype=object).ravel()[:1]
    text = _text(first[0]) if len(first) else ""
    is_spelled = bool(re.search(r"\d", text)) and names.spells_person(text)
    is_spelled |= bool(names.PIECE.fullmatch(text))
    is_matched = bool(wanted.pattern and wanted.pattern.search(text))
    if not (wanted.may_be(name) or is_spelled or is_matched or least):
        return None
    cells, inverse = _distinct(values)
    there = [cell for cell in cells if cell]
    if not there or all(re.fullmatch(r"-?\d*\.\d{4,}(e.*)?", cell) for cell in there[:5]):
        return None
    certainty = max(
        least, names.column_certainty(name, len(there)), GUESS if is_spelled else NOBODY
    )
    if wanted.is_name(name):
        named = names.NamedPeople(dict(zip(there, there)), SURE)
    elif wanted.pattern and (certainty or not names.by_pattern(wanted.pattern, Path(path).name)):
        named = names.all_by_pattern(wanted.pattern, there)
    elif wanted.text or not certainty or (certainty == GUESS and len(there) > MOST_NAMES):
        return None
    else:
        named = names.in_cells(there, certainty)
        if named.certainty == GUESS and len(set(named.people.values())) == len(inverse):
            return None  # it counts the rows
        group = names.group_in("/".join(path.split("/")[-2:]))
        named = named._replace(people={cell: group + who for cell, who in named.people.items()})
    people = sorted(set(named.people.values()))
    place = {person: at for at, person in enumerate(people)}
    numbers = np.array([place.get(named.people.get(cell, ""), -1) for cell in cells])[inverse]
    source = f"{kind} {name}"
    if len(people) < len(named.people):
        source += f", {example(named.people)}"
    return Ids(people, numbers, named.certainty, source, str(name)) if people else None


def example(people: dict[str, str]) -> str:
    """Two names that were taken for one person, or else for two."""
    first: dict[str, str] = {}
    for name, person in sorted(people.items()):
        if first.setdefault(person, name) != name:
            return f"where {_apart(first[person], name)} are one person"
    one, *others = first.values()
    return f"where {_apart(one, others[-1])} are two" if others else f"such as {one.split('/')[-1]}"


def _apart(one: str, other: str) -> str:
    parts = one.split("/"), other.split("/")
    common = next((at for at, (a, b) in enumerate(zip(*parts)) if a != b), 0)
    return " and ".join("/".join(own[common:]) for own in parts)


def _distinct(values: Any) -> tuple[list[str], np.ndarray]:
    """The different cells as text, where a missing one is empty, and each row's place in them."""
    if hasattr(values, "factorize"):
        inverse, cells = values.factorize()
        return [*map(_text, cells), ""], inverse
    array = np.asarray(values).ravel()
    if array.dtype == object:
        array = np.array([_text(cell) for cell in array])
    cells, inverse = np.unique(array, return_inverse=True)
    return list(map(_text, cells)), inverse


def _text(cell: Any) -> str:
    while isinstance(cell, np.ndarray) and cell.size == 1:  # MATLAB's cells
        cell = cell.item()
    if isinstance(cell, (float, np.floating)):
        return "" if np.isnan(cell) else str(int(cell)) if float(cell).is_integer() else str(cell)
    if isinstance(cell, bytes):
        return cell.decode("utf-8", "replace")
    return "" if cell is None else str(cell).strip()
