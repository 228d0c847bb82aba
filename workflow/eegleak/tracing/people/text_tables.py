"""Read a text file beside the script, which may parse it by hand, or skip its column of ids."""

from __future__ import annotations

import csv
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

import numpy as np

from eegleak.harness import inside

SUFFIXES = (".csv", ".tsv", ".txt")
LARGEST = 10**8
MALFORMED = (IndexError, csv.Error)


def is_text_table(named: str) -> bool:
    real = Path(inside.real_path(named))
    with inside.unseen():
        return named.lower().endswith(SUFFIXES) and real.is_file() and real.stat().st_size < LARGEST


def id_columns(named: str, may_be_ids: Callable[[str], bool], count: int) -> dict[str, np.ndarray]:
    """For the `count` rows that the script read, of which the header may be the first."""
    with suppress(*MALFORMED), _lines(named) as lines:
        header = next(lines, [])
        wanted = [at for at, name in enumerate(header) if may_be_ids(name)]
        cells = [[line[at] for at in wanted] for line in lines] if wanted else []
        if count == len(cells) + 1:
            cells.insert(0, [""] * len(wanted))
        return {header[at]: column for at, column in zip(wanted, np.array(cells).T)}
    return {}


def numbers(named: str) -> np.ndarray:
    """The columns whose last cell is a number, without a header."""
    with _lines(named) as lines:
        rows = list(lines)
    kept = [at for at, cell in enumerate(rows[-1]) if _is_number(cell)]
    has_header = list(map(_is_number, rows[0])) != list(map(_is_number, rows[-1]))
    return np.array([[row[at] or "nan" for at in kept] for row in rows[has_header:]], dtype=float)


@contextmanager
def _lines(named: str) -> Iterator[Iterator[list[str]]]:
    real = Path(inside.real_path(named))
    with inside.unseen(), real.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        first = file.readline()
        mark, lines = max(",;\t", key=first.count), chain([first], file)
        rows = csv.reader(lines, delimiter=mark) if mark in first else map(str.split, lines)
        yield filter(None, rows)


def _is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True
