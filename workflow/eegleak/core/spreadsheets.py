"""The one reader of users' tables: CSV, TSV, xlsx and Parquet, as people save them."""

import csv
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median_low
from typing import Any, NamedTuple

import pandas as pd
import pyarrow.parquet as pq

from eegleak.core.errors import InputError, listing, suggestion
from eegleak.core.paths import TABLE_SUFFIXES
from eegleak.core.typed_numbers import (
    EMPTY_NUMBERS,
    LIKE_A_NUMBER,
    MAYBE_THOUSANDS,
    as_numbers,
    shown_mark,
)
from eegleak.core.unknown import unknown_among

HEADER_WITHIN_ROWS = 30
ROWS_AT_ONCE = 5000
FIRST_ROWS = 500
LONGEST_LINE = 2**28  # under the wrong delimiter, a whole line is one cell

Rows = Iterator[tuple[int, list[str]]]


class _Part(NamedTuple):
    columns: Sequence[str] | None
    most_rows: int | None
    may_be_ragged: bool
    is_sidecar: bool


def header_key(name: str) -> str:
    """Headers match whatever their letter case and spacing."""
    return re.sub(r"[\s_]+", "_", name.strip()).casefold()


@dataclass
class Sheet:
    """A table's cells as typed, indexed by the row numbers that a spreadsheet shows."""

    path: Path
    cells: pd.DataFrame
    delimiter: str | None = None

    def find(self, name: str) -> str | None:
        if name in self.cells:
            return name
        matches = [column for column in self.cells if header_key(column) == header_key(name)]
        if len(matches) > 1:
            raise InputError(f"{self.path}: '{name}' could be {listing(matches)}. Rename one.")
        return matches[0] if matches else None

    def column(self, name: str) -> str:
        found = self.find(name)
        if found is None:
            raise InputError(
                f"{self.path}: there is no column '{name}'. {suggestion(name, self.cells.columns)}"
            )
        return found

    def text(self, name: str, required: bool = True) -> pd.Series:
        """A column as text, without the spaces around it. Empty cells are errors, or missing."""
        cells = self.cells[self.column(name)]
        if pd.api.types.is_float_dtype(cells) and (cells.dropna() % 1 == 0).all():
            cells = cells.astype("Int64")
        text = cells.astype("str").str.strip().str.normalize("NFC").replace("", None)
        if required and text.isna().any():
            raise InputError(
                f"{self.path}: '{name}' is empty in row {listing(text.index[text.isna()])}. "
                "Fill it in or remove the row."
            )
        return text

    def as_typed(self, name: str) -> pd.Series:
        """A column as text, with any spaces around it."""
        cells = self.cells[self.column(name)]
        return self.text(name) if pd.api.types.is_numeric_dtype(cells) else cells.astype("str")

    def filled(self, name: str) -> pd.Series:
        """A column as text, missing where it is empty or n/a, or where there is no such column."""
        if not self.find(name):
            return pd.Series(None, self.cells.index, dtype="str")
        return self.text(name, required=False).replace("n/a", None)

    def known(self, name: str) -> pd.Series:
        """As `filled`, and also missing where a cell says NA or the like."""
        text = self.filled(name)
        return text.mask(text.isin(unknown_among(text.dropna().unique())))

    def settled(self, name: str, decimal: str | None) -> pd.Series:
        """A column as text, in which a number such as 1.370 can be read in one way only.

        Labels and covariates become numbers later, when the file's other cells are out of sight.
        """
        text = self.text(name, required=False)
        doubtful = text.str.fullmatch(MAYBE_THOUSANDS)
        if not doubtful.any() or self.path.suffix.lower() == ".parquet":
            return text
        # Beside 940, 1.370 is in doubt whatever separates the cells.
        has_hundreds = text.str.fullmatch(r"[+-]?\d{3}").any()
        delimiter = ";" if has_hundreds else self.delimiter
        shown = self.cells if self.cells.size < 1e6 else self.cells.head(FIRST_ROWS)
        mark = decimal or shown_mark(self.path, shown, delimiter)
        is_fraction = text.str.contains(mark, regex=False)
        if mark == ",":
            text = text.mask(doubtful & is_fraction, text + "0")
        return text.mask(doubtful & ~is_fraction, text.str.replace("[.,]", "", regex=True))

    def is_numeric(self, name: str) -> bool:
        """Whether most of a column's first filled cells are numbers."""
        first = (str(cell).strip() for cell in self.cells[self.column(name)].array[:FIRST_ROWS])
        cells = [cell for cell in first if cell.lower() not in EMPTY_NUMBERS]
        return 2 * sum(bool(LIKE_A_NUMBER.fullmatch(cell)) for cell in cells) >= len(cells)

    def numbers(
        self, names: Sequence[str], decimal: str | None = None, remedy: str = "Correct the cell."
    ) -> pd.DataFrame:
        """Columns as floats, NaN where empty. One decimal mark holds for the whole table."""
        cells = self.cells[[self.column(name) for name in dict.fromkeys(names)]]
        cells = cells.set_axis(list(dict.fromkeys(names)), axis=1)
        return as_numbers(self.path, cells, decimal, self.delimiter, remedy)


def read_sheet(
    path: Path,
    expected: Sequence[str] = (),
    encoding: str = "utf-8",
    *,
    likely: Sequence[str] = (),
    only: Sequence[str] | None = None,
    most_rows: int | None = None,
    may_be_empty: bool = False,
    may_be_ragged: bool = False,
    is_sidecar: bool = False,
) -> Sheet:
    """Read a table. Its header is the first row with most of the `expected` and `likely` columns.

    The `expected` ones must be there. `only` and `most_rows` read part of a large table, and rows
    that `may_be_ragged` can end early. In a BIDS sidecar, a flaw in a cell that nobody asks for is
    no error.
    """
    suffix = path.suffix.lower()
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Check the path.")
    if suffix not in (*TABLE_SUFFIXES, ".csv_bi"):  # TUH's annotations
        raise InputError(f"{path}: tables must end in {listing(TABLE_SUFFIXES)}. Save it as one.")
    part = _Part(only, most_rows, may_be_ragged or is_sidecar, is_sidecar)
    cells_of = partial(_cells, path, wanted=[*expected, *likely], part=part)
    try:
        if suffix == ".parquet":
            sheet = _parquet(path, part, expected)
        elif suffix == ".xlsx":
            sheet = Sheet(path, cells_of(_worksheets(path))[1])
        else:
            readings = {m: partial(_delimited, path, m, encoding, is_sidecar) for m in ",;\t|"}
            delimiter, cells = cells_of(readings)
            sheet = Sheet(path, cells, delimiter)
    except InputError:
        raise
    except UnicodeError:
        raise InputError(
            f"{path}: this is not {encoding} text. Save it as CSV UTF-8 or, for a feature "
            "table, set dataset.encoding (such as cp1252 or utf-16)."
        ) from None
    except (OSError, ValueError, KeyError, csv.Error, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: cannot be read ({error}). Save or copy it again.") from None
    if sheet.cells.empty and not may_be_empty:
        raise InputError(f"{path}: there are no rows below the header. Check the file.")
    for name in expected:
        sheet.column(name)
    return sheet


def _parquet(path: Path, part: _Part, wanted: Sequence[str]) -> Sheet:
    with pq.ParquetFile(path) as file:
        columns = file.schema_arrow.names
        if part.columns and set(map(header_key, wanted)) <= set(map(header_key, columns)):
            keys = set(map(header_key, part.columns))
            columns = [name for name in columns if header_key(name) in keys]
        first = (
            next(file.iter_batches(part.most_rows, columns=columns), None)
            if part.most_rows
            else None
        )
        table = first or file.read(columns, use_threads=False, use_pandas_metadata=True)
    cells = table.to_pandas().rename(columns=str)
    named_index = [name for name in cells.index.names if name and name not in cells]
    cells = cells.reset_index(named_index) if named_index else cells
    return Sheet(path, cells.set_axis(pd.RangeIndex(1, len(cells) + 1)))


def _delimited(path: Path, delimiter: str, encoding: str, lenient: bool) -> Rows:
    csv.field_size_limit(LONGEST_LINE)
    with path.open(
        encoding="utf-8-sig" if encoding == "utf-8" else encoding,
        errors="backslashreplace" if lenient else "strict",
        newline="",
    ) as file:
        dialect: dict[str, Any] = {"delimiter": delimiter, "skipinitialspace": delimiter != "\t"}
        if lenient:  # a row is a line, so that a stray quote swallows no others
            rows: Iterable[list[str]] = (next(csv.reader([line], **dialect)) for line in file)
        else:
            rows = csv.reader(file, **dialect)
        yield from enumerate(rows, start=1)


def _worksheets(path: Path) -> dict[str, Callable[[], Rows]]:
    import openpyxl

    book = openpyxl.load_workbook(path, read_only=True, data_only=True)

    def shown(cell: openpyxl.cell.Cell) -> str:
        if isinstance(cell.value, int) and re.fullmatch("0+", cell.number_format or ""):
            return str(cell.value).zfill(len(cell.number_format))
        return "" if cell.value is None else str(cell.value)

    def rows(name: str) -> Rows:
        book[name].reset_dimensions()
        for number, row in enumerate(book[name].iter_rows(), start=1):
            yield number, [shown(cell) for cell in row]

    return {sheet.title: partial(rows, sheet.title) for sheet in book.worksheets}


def _cells(
    path: Path,
    readings: Mapping[str, Callable[[], Rows]],
    wanted: Sequence[str],
    part: _Part,
) -> tuple[str, pd.DataFrame]:
    only, most, _, lenient = part
    reading, start, header = _header(path, readings, set(map(header_key, wanted)))
    if not wanted and _is_data(header):
        start, header = start - 1, [f"column {i + 1}" for i in range(len(header))]
    if part.may_be_ragged and not lenient and len(set(header)) < len(header):
        # Headsets repeat names, which MNE would number so.
        header = [
            f"{name}-{earlier}" if name and (earlier := header[:i].count(name)) else name
            for i, name in enumerate(header)
        ]
    for name, count in Counter(filter(None, header)).items():
        if count > 1 and (name in wanted or not lenient):
            raise InputError(f"{path}: there are {count} columns named '{name}'. Rename them.")
    body = islice(_body(path, islice(readings[reading](), start, None), header, part), most)
    if only is not None and set(map(header_key, wanted)) <= set(map(header_key, header)):
        keys = set(map(header_key, only))
        places = [i for i, name in enumerate(header) if header_key(name) in keys]
        body = islice(((number, [row[i] for i in places]) for number, row in body), None)
        header = [header[i] for i in places]
    chunks = []
    while chunk := dict(islice(body, ROWS_AT_ONCE)):
        chunks.append(pd.DataFrame(list(chunk.values()), list(chunk), dtype="str"))
    cells = pd.concat(chunks or [pd.DataFrame(columns=range(len(header)), dtype="str")])
    used = [i for i, name in enumerate(header) if name or (cells[i].str.strip() != "").any()]
    cells = cells[used].set_axis([header[i] or f"column {i + 1}" for i in used], axis=1)
    return reading, cells.loc[:, ~cells.columns.duplicated()]


def _header(
    path: Path, readings: Mapping[str, Callable[[], Rows]], wanted: set[str]
) -> tuple[str, int, list[str]]:
    """Of several ways to read a file (delimiters, worksheets), take the one with the header."""

    def fit(row: list[str], usual_width: int) -> tuple[int, ...]:
        hits = len(wanted & set(map(header_key, row)))
        if wanted and hits == len(wanted):
            return (hits,)
        # A header is as wide as the rows below it, and holds names where they hold numbers.
        whole = [cell for cell in row if not re.search(r"[;\t|]|,.*,|^\s*([#%]|[a-z ]+:)", cell)]
        names = 0 if _is_data(row) else sum(map(_is_name, whole))
        return hits, len(row) >= usual_width > 1, names, min(len(whole), usual_width)

    candidates = []
    for reading, rows in readings.items():
        first = [(number, row) for number, row in islice(rows(), HEADER_WITHIN_ROWS) if any(row)]
        width = median_low(len(row) for _, row in first) if first else 0
        candidates += [(fit(row, width), reading, number, row) for number, row in first]
    if not candidates:
        raise InputError(f"{path}: the file is empty. It needs a header and rows.")
    best, reading, start, header = max(candidates, key=lambda c: (c[0], -c[2]))
    rivals = list(dict.fromkeys(name for score, name, *_ in candidates if score == best))
    if path.suffix.lower() == ".xlsx" and wanted and best[0] == len(wanted) and len(rivals) > 1:
        raise InputError(f"{path}: the worksheets {listing(rivals)} all fit. Keep only one.")
    return reading, start, [name.strip() for name in header]


def _is_name(cell: str) -> bool:
    is_number = re.fullmatch(r"[\d\s.,:+eETZ-]*\d[\d\s.,:+eETZ-]*", cell) and cell[0] not in "eETZ"
    return not is_number and cell.strip().lower() not in EMPTY_NUMBERS


def _is_data(row: list[str]) -> bool:
    """Whether a row starts with and mostly holds numbers, other than those of its columns."""
    cells = [cell for cell in row if cell and not _is_name(cell)]
    counting = (list(map(str, range(first, first + len(cells)))) for first in (0, 1))
    is_mostly = len(cells) > 2 * sum(map(_is_name, row))
    return is_mostly and not _is_name(next(filter(None, row))) and cells not in counting


def _body(path: Path, rows: Rows, header: list[str], part: _Part) -> Rows:
    width = len(header)
    named_width = max(i for i, name in enumerate(header) if name or not i) + 1
    # A worksheet stores no empty cells at a row's end; in text they mean a row cut short.
    shortest = 0 if part.may_be_ragged or path.suffix.lower() == ".xlsx" else named_width
    for number, row in rows:
        if not "".join(row).strip():
            continue
        if row[0].strip() == header[0] and [cell.strip() for cell in row] == header:
            continue
        if len(row) < shortest or (not part.is_sidecar and "".join(row[width:]).strip()):
            raise InputError(
                f"{path}: row {number} has {len(row)} cells and the header has {named_width}. "
                "Complete or remove the row, and put cells that hold the delimiter in quotes."
            )
        yield number, row[:width] + [""] * (width - len(row))
