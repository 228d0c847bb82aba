"""The one reader of users' tables: CSV, TSV, xlsx and Parquet, as people save them."""

import csv
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import pandas as pd

from eegleak.core.errors import InputError, listing, raise_problems, suggestion

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
HEADER_WITHIN_ROWS = 30
ROWS_AT_ONCE = 5000
EMPTY_NUMBERS = ["", "na", "n/a", "#n/a", "nan", "null", "none"]
# 1,234 and 1.234 read as a fraction in one country and as a thousand in the next.
MAYBE_THOUSANDS = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"

Rows = Iterator[tuple[int, list[str]]]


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

    def numbers(
        self, names: Sequence[str], decimal: str | None = None, remedy: str = "Correct the cell."
    ) -> pd.DataFrame:
        """Columns as floats, NaN where empty. One decimal mark holds for the whole table."""
        columns = {name: self.cells[self.column(name)] for name in names}
        texts = {
            name: cells.astype("str").fillna("").str.strip().str.replace("\u2212", "-")
            for name, cells in columns.items()
            if not pd.api.types.is_numeric_dtype(cells)
        }
        decimal = decimal or self._decimal_mark(texts)
        thousands = re.escape("," if decimal == "." else ".")
        grouped = rf"[+-]?[1-9]\d{{0,2}}({thousands}\d{{3}})+({re.escape(decimal)}\d*)?"
        number = rf"[+-]?(\d+{re.escape(decimal)}?\d*|{re.escape(decimal)}\d+)([eE][+-]?\d+)?"
        problems = []
        for name, text in texts.items():
            text = text.mask(text.str.fullmatch(grouped), text.str.replace(thousands[-1], ""))
            valid = text.str.fullmatch(number)
            wrong = text[~valid & ~text.str.lower().isin(EMPTY_NUMBERS)]
            if len(wrong):
                problems.append(
                    f"column '{name}' has '{wrong.iloc[0]}' in row {wrong.index[0]}, "
                    f"which is no finite number. {remedy}"
                )
            columns[name] = text.where(valid).str.replace(",", ".")
        raise_problems(problems[:20], str(self.path))
        values = pd.DataFrame(
            {name: cells.astype("float64") for name, cells in columns.items()}, self.cells.index
        )
        infinite = values.abs() == float("inf")
        for name in values.columns[infinite.any()]:
            raise InputError(
                f"{self.path}: column '{name}' is infinite in row {infinite[name].idxmax()}. "
                "Empty the cell or correct it."
            )
        return values

    def _decimal_mark(self, texts: dict[str, pd.Series]) -> str:
        sure: dict[str, str] = {}
        unsure: dict[str, str] = {}
        for name, text in texts.items():
            for mark in ".,":
                marked = text[text.str.fullmatch(rf"[+-]?[\d.,]*\{mark}\d+([eE][+-]?\d+)?")]
                marked = marked[marked.str.count(re.escape(mark)) == 1]
                doubtful = marked.str.fullmatch(MAYBE_THOUSANDS)
                for seen, cells in ((sure, marked[~doubtful]), (unsure, marked[doubtful])):
                    if len(cells):
                        seen.setdefault(mark, f"'{cells.iloc[0]}' ({name}, row {cells.index[0]})")
        if len(sure) == 2:
            raise InputError(
                f"{self.path}: both decimal marks occur, as in {sure['.']} and {sure[',']}. "
                "Use one throughout."
            )
        if sure:
            return next(iter(sure))
        doubt = unsure.get(",") or (unsure.get(".") if self.delimiter == ";" else None)
        if doubt:
            raise InputError(
                f"{self.path}: {doubt} could be a fraction or thousands. Save the numbers with a "
                "decimal point and commas between cells or, for a feature table, set "
                "dataset.decimal to '.' or ','."
            )
        return "."


def read_sheet(path: Path, expected: Sequence[str] = (), encoding: str = "utf-8") -> Sheet:
    """Read a table. Its header is the first row that holds most of the `expected` columns."""
    suffix = path.suffix.lower()
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Check the path.")
    if suffix not in SUFFIXES:
        raise InputError(f"{path}: tables must end in {listing(SUFFIXES)}. Save it as one.")
    try:
        if suffix == ".parquet":
            sheet = _parquet(path)
        elif suffix == ".xlsx":
            sheet = Sheet(path, _cells(path, _worksheets(path), expected)[1])
        else:
            readings = {mark: partial(_delimited, path, mark, encoding) for mark in ",;\t|"}
            delimiter, cells = _cells(path, readings, expected)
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
    if sheet.cells.empty:
        raise InputError(f"{path}: there are no rows below the header. Check the file.")
    for name in expected:
        sheet.column(name)
    return sheet


def _parquet(path: Path) -> Sheet:
    cells = pd.read_parquet(path).rename(columns=str)
    named_index = [name for name in cells.index.names if name and name not in cells]
    cells = cells.reset_index(named_index) if named_index else cells
    return Sheet(path, cells.set_axis(pd.RangeIndex(1, len(cells) + 1)))


def _delimited(path: Path, delimiter: str, encoding: str) -> Rows:
    with path.open(encoding="utf-8-sig" if encoding == "utf-8" else encoding, newline="") as file:
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=delimiter != "\t")
        yield from enumerate(reader, start=1)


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
    path: Path, readings: Mapping[str, Callable[[], Rows]], expected: Sequence[str]
) -> tuple[str, pd.DataFrame]:
    """Of several ways to read a file (delimiters, worksheets), take the one with the header."""
    wanted = set(map(header_key, expected))

    def fit(row: list[str]) -> tuple[int, int]:
        hits = len(wanted & set(map(header_key, row)))
        # Among rows with every wanted name, the first wins; otherwise the fullest does.
        return hits, 0 if wanted and hits == len(wanted) else sum(bool(c.strip()) for c in row)

    candidates = [
        (fit(row), reading, number, row)
        for reading, rows in readings.items()
        for number, row in islice(rows(), HEADER_WITHIN_ROWS)
        if any(row)
    ]
    if not candidates:
        raise InputError(f"{path}: the file is empty. It needs a header and rows.")
    best, reading, start, header = max(candidates, key=lambda c: (c[0], -c[2]))
    rivals = list(dict.fromkeys(name for score, name, *_ in candidates if score == best))
    if path.suffix.lower() == ".xlsx" and wanted and best[0] == len(wanted) and len(rivals) > 1:
        raise InputError(f"{path}: the worksheets {listing(rivals)} all fit. Keep only one.")
    header = [name.strip() for name in header]
    for name, count in Counter(filter(None, header)).items():
        if count > 1:
            raise InputError(f"{path}: there are {count} columns named '{name}'. Rename them.")
    body = _body(path, islice(readings[reading](), start, None), header)
    chunks = [pd.DataFrame(columns=range(len(header)), dtype="str")]
    while chunk := dict(islice(body, ROWS_AT_ONCE)):
        chunks.append(pd.DataFrame(list(chunk.values()), list(chunk), dtype="str"))
    cells = pd.concat(chunks)
    used = [i for i, name in enumerate(header) if name or (cells[i].str.strip() != "").any()]
    return reading, cells[used].set_axis([header[i] or f"column {i + 1}" for i in used], axis=1)


def _body(path: Path, rows: Rows, header: list[str]) -> Rows:
    width = len(header)
    named_width = max(i for i, name in enumerate(header) if name or not i) + 1
    for number, row in rows:
        if not "".join(row).strip() or [cell.strip() for cell in row] == header:
            continue
        # A worksheet stores no empty cells at a row's end; in text they mean a row cut short.
        too_short = len(row) < named_width and path.suffix.lower() != ".xlsx"
        if too_short or "".join(row[width:]).strip():
            raise InputError(
                f"{path}: row {number} has {len(row)} cells and the header has {named_width}. "
                "Complete or remove the row, and put cells that hold the delimiter in quotes."
            )
        yield number, row[:width] + [""] * (width - len(row))
