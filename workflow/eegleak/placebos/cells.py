"""Change some cells of a table, and keep the rest of the file as it was saved."""

import csv
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from eegleak.tables.spreadsheets import Sheet, header_key

# By column and row: the new text, or the row whose cell is copied. Rows count as in `Sheet`.
Edits = dict[str, dict[int, int | str]]


def rewrite(sheet: Sheet, edits: Edits, target: Path, encoding: str = "utf-8") -> None:
    suffix = sheet.path.suffix.lower()
    if suffix == ".parquet":
        _parquet(sheet, edits, target)
    elif suffix == ".xlsx":
        _workbook(sheet, edits, target)
    else:
        _text(sheet, edits, target, encoding)


def _places(above: Iterable[Iterable[object]], edits: Edits) -> dict[str, int] | None:
    """Where the columns stand, in the last row above the data that names them all."""
    for row in reversed(list(above)):
        names = [header_key(str(cell).lstrip("\ufeff").strip().strip('"')) for cell in row]
        if all(header_key(column) in names for column in edits):
            return {column: names.index(header_key(column)) for column in edits}
    return None


def _text(sheet: Sheet, edits: Edits, target: Path, encoding: str) -> None:
    delimiter = sheet.delimiter or ","
    with sheet.path.open(encoding=encoding, errors="surrogateescape", newline="") as file:
        records = list(_records(list(file), delimiter))
    cell = re.compile(rf'(?:^|{re.escape(delimiter)})((?: *"(?:[^"]|"")*")?[^{delimiter}]*)')

    def cells(record: str) -> list[str]:
        body = record.rstrip("\r\n")
        return cell.findall(body) if '"' in body else body.split(delimiter)

    places = _places(map(cells, records[: sheet.cells.index[0] - 1]), edits) if edits else {}
    assert places is not None
    written = list(records)
    for column, changes in edits.items():
        place = places[column]
        new = {
            value: cells(records[value - 1])[place]
            if isinstance(value, int)
            else _quoted(value, delimiter)
            for value in set(changes.values())
        }
        for row, value in changes.items():
            record = written[row - 1]
            parts = cells(record)
            parts[place : place + 1] = [new[value]]
            written[row - 1] = delimiter.join(parts) + record[len(record.rstrip("\r\n")) :]
    target.write_text("".join(written), encoding, "surrogateescape", newline="")


def _records(lines: list[str], delimiter: str) -> Iterator[str]:
    """A record has several lines where a quoted cell does."""
    if not any('"' in line for line in lines):
        yield from lines
        return
    reader, start = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t"), 0
    for _ in reader:
        yield "".join(lines[start : reader.line_num])
        start = reader.line_num


def _quoted(text: str, delimiter: str) -> str:
    needs_quotes = any(mark in text for mark in (delimiter, '"', "\n"))
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text


def _workbook(sheet: Sheet, edits: Edits, target: Path) -> None:
    import openpyxl

    # Formulas become their values, since a saved formula has none until a spreadsheet opens it.
    book = openpyxl.load_workbook(sheet.path, data_only=True)
    every: Edits = {name: {} for name in sheet.cells if not re.fullmatch(r"column \d+", name)}
    for page in book.worksheets:
        above = page.iter_rows(max_row=sheet.cells.index[0] - 1, values_only=True)
        if places := _places(above, every):
            for column, changes in edits.items():
                place = places[column] + 1
                new = {
                    row: page.cell(value, place).value if isinstance(value, int) else value
                    for row, value in changes.items()
                }
                for row, value in new.items():
                    page.cell(row, place).value = value
                    if isinstance(value, str):
                        page.cell(row, place).data_type = "s"
            break
    book.save(target)


def _parquet(sheet: Sheet, edits: Edits, target: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pq.read_table(sheet.path)
    for column, changes in edits.items():
        old = table[column].to_pylist()
        new = list(old)
        for row, value in changes.items():
            new[row - 1] = old[value - 1] if isinstance(value, int) else value
        field = table.field(column)
        if all(isinstance(value, int) for value in changes.values()):
            # Taking rows keeps the order of a categorical's levels.
            values = table[column].take(
                [int(changes.get(i + 1, i + 1)) - 1 for i in range(len(old))]
            )
        else:
            values = pa.array(new, field.type)
        table = table.set_column(table.schema.get_field_index(column), field, values)
    pq.write_table(table, target)
