"""The one reader of users' tables: CSV, TSV, xlsx and Parquet, as people save them.

The rows come from csv and openpyxl. pandas' own readers would take a row that was cut short for
one with empty cells, and an id that a worksheet shows as 007 for 7.
"""

import csv
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median_low

import pandas as pd
import pyarrow.parquet as pq

from eegleak.core.errors import InputError, listing, suggestion
from eegleak.files.paths import TABLE_SUFFIXES
from eegleak.tables.typed_numbers import (
    EMPTY_NUMBERS,
    LIKE_A_NUMBER,
    MAYBE_THOUSANDS,
    as_numbers,
    decimal_mark,
    stacked,
)
from eegleak.tables.unknown import unknown_among

HEADER_WITHIN_ROWS = 30
ROWS_AT_ONCE = 5000
FIRST_ROWS = 500
LONGEST_LINE = 2**28  # under the wrong delimiter, a whole line is one cell

Rows = Iterator[tuple[int, list[str]]]
# The ways to read one file, by delimiter or by worksheet.
Readings = Mapping[str, Callable[[], Rows]]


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
        text = cells.astype("str").str.strip().str.normalize("NFC")
        text = text.mask(cells.isna() | (text == ""))  # pandas 2 spells a missing cell "nan"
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
        return self.text(name, required=False).mask(lambda text: text == "n/a")

    def known(self, name: str) -> pd.Series:
        """As `filled`, and also missing where a cell says NA or the like."""
        text = self.filled(name)
        return text.mask(text.isin(unknown_among(text.dropna().unique())))

    def settled(self, name: str, decimal: str | None) -> pd.Series:
        """A column as text, in which a number such as 1.370 can be read in one way only.

        Labels and covariates become numbers later, when the file's other cells are out of sight.
        """
        text = self.text(name, required=False)
        doubtful = text.str.fullmatch(MAYBE_THOUSANDS, na=False)
        if not doubtful.any() or self.path.suffix.lower() == ".parquet":
            return text
        # Beside 940, 1.370 is in doubt whatever separates the cells.
        delimiter = ";" if text.str.fullmatch(r"[+-]?\d{3}", na=False).any() else self.delimiter
        shown = self.cells if self.cells.size < 1e6 else self.cells.head(FIRST_ROWS)
        mark = decimal or decimal_mark(self.path, stacked(shown), delimiter)
        is_fraction = text.str.contains(mark, regex=False, na=False)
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
        columns = {name: self.column(name) for name in names}
        cells = self.cells[list(columns.values())].set_axis(list(columns), axis=1)
        return as_numbers(self.path, cells, decimal, self.delimiter, remedy)


def read_sheet(
    path: Path,
    expected: Sequence[str] = (),
    encoding: str = "utf-8",
    *,
    likely: Sequence[str] = (),
    only: Collection[str] | None = None,
    most_rows: int | None = None,
    may_be_empty: bool = False,
    may_be_ragged: bool = False,
    is_sidecar: bool = False,
) -> Sheet:
    """Read a table. Its header is the first row with most of the `expected` and `likely` columns.

    The `expected` ones must be there. `only` (columns, as the header spells them) and `most_rows`
    read part of a large table. A headset's file `may_be_ragged`: rows end early, and names repeat.
    In a BIDS sidecar, a flaw in a cell that nobody asks for is no error.
    """
    suffix = path.suffix.lower()
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Check the path.")
    if suffix not in (*TABLE_SUFFIXES, ".csv_bi"):  # TUH's annotations
        raise InputError(f"{path}: tables must end in {listing(TABLE_SUFFIXES)}. Save it as one.")
    try:
        if suffix == ".parquet":
            sheet = _parquet(path, only, most_rows)
        else:
            is_text, wanted = suffix != ".xlsx", [*expected, *likely]
            readings = _delimiters(path, encoding, is_sidecar) if is_text else _worksheets(path)
            reading, start, header = _find_header(path, readings, set(map(header_key, wanted)))
            header = distinct_names(header) if may_be_ragged else header
            _check_names(path, header, wanted if is_sidecar else header)
            # A worksheet stores no empty cells at a row's end; in text they mean a row cut short.
            may_end_early = may_be_ragged or is_sidecar or not is_text
            below = islice(readings[reading](), start, None)
            rows = islice(_body(path, below, header, may_end_early, is_sidecar), most_rows)
            sheet = Sheet(path, _cells(rows, header, only), reading if is_text else None)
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


def distinct_names(names: Sequence[str]) -> list[str]:
    """Headsets repeat the names of columns. They are numbered as MNE would."""
    earlier = (names[:place].count(name) if name else 0 for place, name in enumerate(names))
    return [f"{name}-{n}" if n else name for name, n in zip(names, earlier, strict=True)]


def _parquet(path: Path, only: Collection[str] | None, most_rows: int | None) -> Sheet:
    with pq.ParquetFile(path) as file:
        first = most_rows and next(file.iter_batches(most_rows, columns=only), None)
        table = first or file.read(only, use_threads=False, use_pandas_metadata=True)
    cells = table.to_pandas().rename(columns=str)
    if named_index := [name for name in cells.index.names if name and name not in cells]:
        cells = cells.reset_index(named_index)
    cells.index = pd.RangeIndex(1, len(cells) + 1)
    return Sheet(path, cells)


def _delimiters(path: Path, encoding: str, is_sidecar: bool) -> Readings:
    csv.field_size_limit(LONGEST_LINE)
    codec = "utf-8-sig" if encoding == "utf-8" else encoding
    errors = "backslashreplace" if is_sidecar else "strict"

    def rows(delimiter: str) -> Rows:
        reader = partial(csv.reader, delimiter=delimiter, skipinitialspace=delimiter != "\t")
        with path.open(encoding=codec, errors=errors, newline="") as file:
            # A sidecar's row is a line, so that a stray quote swallows no others.
            found = (next(reader([line])) for line in file) if is_sidecar else reader(file)
            yield from enumerate(found, start=1)

    return {delimiter: partial(rows, delimiter) for delimiter in ",;\t|"}


def _worksheets(path: Path) -> Readings:
    import openpyxl  # slow to import, and planning a run reads sheets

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


def _find_header(path: Path, readings: Readings, wanted: set[str]) -> tuple[str, int, list[str]]:
    """The reading that has the header, the number of rows above the cells, and the names."""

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
    header = [name.strip() for name in header]
    if not wanted and _is_data(header):
        return reading, start - 1, [f"column {i + 1}" for i in range(len(header))]
    return reading, start, header


def _check_names(path: Path, header: list[str], needed: list[str]) -> None:
    for name, count in Counter(filter(None, header)).items():
        if count > 1 and name in needed:
            raise InputError(f"{path}: there are {count} columns named '{name}'. Rename them.")


def _is_name(cell: str) -> bool:
    is_number = re.fullmatch(r"[\d\s.,:+eETZ-]*\d[\d\s.,:+eETZ-]*", cell) and cell[0] not in "eETZ"
    return not is_number and cell.strip().lower() not in EMPTY_NUMBERS


def _is_data(row: list[str]) -> bool:
    """Whether a row starts with and mostly holds numbers, other than those of its columns."""
    cells = [cell for cell in row if cell and not _is_name(cell)]
    counting = (list(map(str, range(first, first + len(cells)))) for first in (0, 1))
    is_mostly = len(cells) > 2 * sum(map(_is_name, row))
    return is_mostly and not _is_name(next(filter(None, row))) and cells not in counting


def _body(path: Path, rows: Rows, header: list[str], may_end_early: bool, may_run_on: bool) -> Rows:
    """The rows, each as wide as the header. Empty ones and repeats of the header are left out."""
    width = len(header)
    named_width = max(i for i, name in enumerate(header) if name or not i) + 1
    for number, row in rows:
        is_header = row and row[0].strip() == header[0] and [c.strip() for c in row] == header
        if is_header or not "".join(row).strip():
            continue
        is_short, is_long = len(row) < named_width, "".join(row[width:]).strip()
        if (is_short and not may_end_early) or (is_long and not may_run_on):
            raise InputError(
                f"{path}: row {number} has {len(row)} cells and the header has {named_width}. "
                "Complete or remove the row, and put cells that hold the delimiter in quotes."
            )
        yield number, row[:width] + [""] * (width - len(row))


def _cells(rows: Rows, header: list[str], only: Collection[str] | None) -> pd.DataFrame:
    """A column without a name is called by its place, and left out if it is empty too."""
    names = [name or f"column {place + 1}" for place, name in enumerate(header)]
    places = [place for place, name in enumerate(names) if only is None or name in only]
    if only is not None:
        rows = ((number, [row[place] for place in places]) for number, row in rows)
    chunks = []
    while chunk := dict(islice(rows, ROWS_AT_ONCE)):
        chunks.append(pd.DataFrame(list(chunk.values()), list(chunk), places, dtype="str"))
    cells = pd.concat(chunks or [pd.DataFrame(columns=places, dtype="str")])
    used = [place for place in places if header[place] or (cells[place].str.strip() != "").any()]
    cells = cells[used].set_axis([names[place] for place in used], axis=1)
    return cells.loc[:, ~cells.columns.duplicated()]
