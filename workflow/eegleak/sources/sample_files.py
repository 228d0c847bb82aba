"""A file of samples in text, as headsets' programs save it: its columns, its rate and its rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pandas as pd

from eegleak.config.reading import Reading
from eegleak.core.errors import InputError, listing
from eegleak.tables.spreadsheets import HEADER_WITHIN_ROWS, Sheet, distinct_names, read_sheet
from eegleak.tables.typed_numbers import EMPTY_NUMBERS

# OpenBCI's, Emotiv's and OpenViBE's.
STATED_RATE = re.compile(
    r"(?:^% ?Sample Rate *= *|, ?sampling(?: rate)?: ?(?:eeg_)?|^Time:(?=\d+Hz))(\d+(?:\.\d+)?)",
    re.MULTILINE,
)
UNNAMED_COLUMN = re.compile(r"column (\d+)")
OPENBCI_CHANNELS = (16, 8, 4)
# Muse Direct numbers its four electrodes and its two spare inputs alike.
MUSE_DIRECT = {"eeg_5": "aux_5", "eeg_6": "aux_6"}


@dataclass
class SampleFile:
    """`stated_rate` is what the lines above the samples say."""

    sheet: Sheet
    stated_rate: float | None

    @property
    def has_names(self) -> bool:
        return not all(map(UNNAMED_COLUMN.fullmatch, self.sheet.cells))


def read_sample_file(path: Path, reading: Reading, most_rows: int | None = None) -> SampleFile:
    sheet = read_sheet(path, encoding=reading.encoding, most_rows=most_rows, may_be_ragged=True)
    top = ""
    if sheet.delimiter:
        with path.open(encoding=reading.encoding) as file:
            top = "".join(islice(file, HEADER_WITHIN_ROWS)).removeprefix("\ufeff")
    stated = STATED_RATE.search(top)
    found = SampleFile(_split_at_spaces(sheet), float(stated[1]) if stated else None)
    cells = found.sheet.cells
    # pandas numbers the columns of an array from 0, and may put its index before them.
    numbered = [name for name in cells if name.isdigit()]
    if reading.columns and len(numbered) >= max(1, len(cells.columns) - 1):
        cells = found.sheet.cells = cells[numbered].set_axis(_unnamed(len(numbered)), axis=1)
    if not found.has_names and (names := reading.columns or _known_names(top, cells)):
        found.sheet.cells = _named(path, cells, names, reading.event_column)
    elif {"timestamps", "eeg_1", "acc_1"} <= set(cells) and "eeg_7" not in cells:
        found.sheet.cells = cells.rename(columns=MUSE_DIRECT)
    return found


def rows_of_other_streams(sheet: Sheet, eeg: Sequence[str]) -> pd.Series:
    """Rows for a blink, a marker or another sensor, which Muse's apps put among the samples.

    They have no EEG, and fill a column that samples mostly leave empty. A row that only lacks its
    EEG is a missing sample.
    """

    def filled(cells: pd.DataFrame) -> pd.DataFrame:
        return cells.notna() & ~cells.isin([*EMPTY_NUMBERS, "NaN", "NA"])

    is_sample = filled(sheet.cells[list(eeg)]).any(axis=1)
    is_stacked = sheet.path.suffix.lower() == ".parquet"  # its labels count its rows
    if is_stacked or is_sample.nunique() < 2:
        return pd.Series(False, sheet.cells.index)
    others = filled(sheet.cells.drop(columns=list(eeg)))
    return ~is_sample & others.loc[:, others[is_sample].mean() < 0.5].any(axis=1)


def _unnamed(count: int) -> list[str]:
    return [f"column {number + 1}" for number in range(count)]


def _split_at_spaces(sheet: Sheet) -> Sheet:
    """NumPy's savetxt parts numbers by spaces."""
    name, *others = sheet.cells
    if others or not sheet.delimiter or len(str(sheet.cells[name].iloc[0]).split()) < 2:
        return sheet
    cells = sheet.cells[name].str.split(expand=True).fillna("")
    names = name.removeprefix("#").split()
    is_header = len(set(names)) == cells.shape[1] and not UNNAMED_COLUMN.fullmatch(name)
    cells.columns = names if is_header else _unnamed(cells.shape[1])
    return Sheet(sheet.path, cells, " ")


def _known_names(top: str, cells: pd.DataFrame) -> list[str]:
    """The columns of the older files of Emotiv and OpenBCI, which have no header."""
    if labels := re.search(r", ?labels:([^,\n]+)", top):
        return labels[1].split()
    if not top.startswith("%OpenBCI"):
        return []
    width = len(cells.columns)
    clock = next((i for i, cell in enumerate(cells.iloc[0]) if ":" in cell), width)
    stated = re.search(r"Number of channels *= *(\d+)", top)
    count = int(stated[1]) if stated else next((n for n in OPENBCI_CHANNELS if n < clock), 1)
    names = ["Sample Index", *(f"EXG Channel {number}" for number in range(count))]
    return names + ["Timestamp" if i == clock else "Other" for i in range(len(names), width)]


def _named(path: Path, cells: pd.DataFrame, names: list[str], marker: str | None) -> pd.DataFrame:
    places = [int(name.removeprefix("column ")) - 1 for name in cells]
    # A column without a value is not among the cells, and a last one of markers may have none.
    spare = names[max(places) + 1 :]
    is_marker = all(name == marker or re.search("mark|event|trig", name, re.I) for name in spare)
    if len(names) <= max(places) or not is_marker:
        raise InputError(
            f"{path}: it has {max(places) + 1} columns, and there are {len(names)} names for them "
            f"({listing(names, 4)}). List one for each in dataset.columns. Call those that you do "
            "not need other."
        )
    return cells.set_axis(pd.Index(distinct_names(names))[places], axis=1)
