"""Samples in a table, one column a channel, as consumer headsets save them."""

from pathlib import Path

import mne
import numpy as np
import pandas as pd

from eegleak.config.reading import Reading
from eegleak.core.errors import InputError
from eegleak.signal import channels
from eegleak.signal.eeg_channels import NOT_EEG, TRIGGER, scalp_eeg
from eegleak.signal.events.event import Event
from eegleak.signal.opened import Opened
from eegleak.sources.sample_columns import check_rate, clock_column, gaps, read_clock
from eegleak.sources.sample_files import SampleFile, read_sample_file, rows_of_other_streams
from eegleak.tables.spreadsheets import Sheet

VOLTS = {"V": 1.0, "mV": 1e-3, "uV": 1e-6, "µV": 1e-6, "μV": 1e-6, "nV": 1e-9}
MOST_VALUES_OF_A_CODE = 12
NO_HEADER = (
    "its first row is numbers, so nothing names the columns. List their names in dataset.columns, "
    "as in [counter, Fp1, Fp2, other, time]"
)


def open_file(path: Path, reading: Reading, asked_for: list[str]) -> Opened:
    """`asked_for` are channels that are read as numbers even if their names are not of EEG."""
    file = read_sample_file(path, reading)
    sheet, sfreq = file.sheet, _rate(file, reading)
    marker = reading.event_column and sheet.find(reading.event_column)
    names = {stored: channels.canonical(stored) for stored in sheet.cells if stored != marker}
    asked = [stored for stored, name in names.items() if name.lower() in map(str.lower, asked_for)]
    if not file.has_names and not asked:
        is_wide = len(sheet.cells.columns) > len(sheet.cells)
        turned = ". If each row is a channel, transpose the file" if is_wide else ""
        raise InputError(f"{path}: {NO_HEADER}{turned}.")
    eeg = [stored for stored in eeg_columns(sheet) if stored != marker]
    read = list(dict.fromkeys([*eeg, *asked]))
    is_other = rows_of_other_streams(sheet, eeg or asked)
    markers = [marker] if marker else filter(TRIGGER.fullmatch, sheet.cells)
    events = [event for name in markers for event in _between(sheet, name, is_other, sfreq)]
    sheet.cells = sheet.cells[~is_other]

    remedy = "Correct the cell, or empty it for a missing sample."
    values = sheet.numbers(read, reading.decimal, remedy)
    scales = [VOLTS[channels.unit_of(stored) or reading.unit] for stored in read]
    volts = (values * scales).reindex(columns=sheet.cells.columns, fill_value=0.0).to_numpy().T
    info = mne.create_info(list(sheet.cells), sfreq, "misc")
    opened = Opened(path, mne.io.RawArray(volts, info), events, table=sheet)
    opened.types |= dict.fromkeys(eeg, "eeg")

    name = clock_column(sheet.cells.columns)
    if name and (clock := read_clock(sheet, name, reading.decimal)) is not None:
        opened.events += [Event("boundary", sample / sfreq) for sample in gaps(clock, sfreq)]
        if message := check_rate(path, name, clock, sfreq):
            opened.notes.append(("sampling_rates", message))
    return opened


def eeg_columns(sheet: Sheet) -> list[str]:
    """The columns that hold scalp EEG, going by their names and then by their values."""
    sites = [stored for stored in sheet.cells if channels.is_placed(channels.canonical(stored))]
    signals = [
        stored
        for stored in sheet.cells
        if stored in sites
        or (not NOT_EEG.search(channels.canonical(stored)) and _is_signal(sheet, stored))
    ]
    return scalp_eeg(dict.fromkeys(signals, "eeg")).eeg


def _is_signal(sheet: Sheet, name: str) -> bool:
    """An unnamed column of codes or row numbers would hand the label to the model."""
    if not sheet.is_numeric(name):
        return False
    cells = sheet.cells[name]
    if not pd.api.types.is_numeric_dtype(cells):
        # Only their order matters here, so either mark will do, and that of thousands is dropped.
        cells = cells.astype("str").str.replace(r"[.,](\d{3}[.,])", r"\1", regex=True)
        cells = cells.str.replace(",", ".")
    values = pd.to_numeric(cells, errors="coerce").dropna()
    is_code = 1 < values.nunique() <= MOST_VALUES_OF_A_CODE
    return len(values) > 1 and not is_code and (np.diff(values) > 0).mean() <= 0.99


def _rate(file: SampleFile, reading: Reading) -> float:
    path, stated, typed = file.sheet.path, file.stated_rate, reading.sampling_rate
    if stated and typed and abs(stated / typed - 1) > 0.01:
        raise InputError(
            f"{path}: its header says {stated:g} samples a second, and sampling_rate says "
            f"{typed:g}. Remove sampling_rate or, if the header is wrong, correct that."
        )
    if not (sfreq := typed or stated):
        raise InputError(
            f"{path}: a table does not say how many samples it has a second. Set "
            "dataset.sampling_rate. A table of features needs the dataset's kind: table."
        )
    return sfreq


def _between(sheet: Sheet, name: str, is_other: pd.Series, sfreq: float) -> list[Event]:
    """The markers that have rows of their own, each at the sample after it."""
    onsets = (~is_other).cumsum() / sfreq
    return [Event(text, onsets[row]) for row, text in sheet.filled(name)[is_other].dropna().items()]
