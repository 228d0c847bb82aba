"""Samples in a table, one column a channel, as consumer headsets save them."""

from pathlib import Path

import mne
import numpy as np

from eegleak.config.reading import Reading
from eegleak.core.errors import InputError
from eegleak.core.spreadsheets import read_sheet
from eegleak.signal import channels
from eegleak.signal.eeg_channels import NOT_EEG
from eegleak.signal.events import Event
from eegleak.signal.opened import Opened
from eegleak.sources.sample_columns import clock_column, clock_rate, gaps, read_clock

VOLTS = {"V": 1.0, "mV": 1e-3, "uV": 1e-6, "µV": 1e-6, "μV": 1e-6, "nV": 1e-9}
MOST_VALUES_OF_A_CODE = 12
RATE_TOLERANCE = 0.05


def open_file(path: Path, reading: Reading, asked_for: list[str]) -> Opened:
    """`asked_for` are channels that are read as numbers even if their names are not of EEG."""
    if not (sfreq := reading.sampling_rate):
        raise InputError(
            f"{path}: a table does not say how many samples it has a second. Set "
            "dataset.sampling_rate. A table of features needs the dataset's kind: table."
        )
    sheet = read_sheet(path, encoding=reading.encoding, may_be_ragged=True)
    marker = reading.event_column and sheet.find(reading.event_column)
    names = {stored: channels.canonical(stored) for stored in sheet.cells if stored != marker}
    read = [
        stored
        for stored, name in names.items()
        if name in asked_for
        or channels.is_placed(name)
        or (not NOT_EEG.search(name) and sheet.is_numeric(stored))
    ]
    remedy = "Correct the cell, or empty it for a missing sample."
    values = sheet.numbers(read, reading.decimal, remedy)
    volts = values.reindex(columns=sheet.cells.columns, fill_value=0.0).to_numpy().T
    info = mne.create_info(list(sheet.cells), sfreq, "misc")
    opened = Opened(path, mne.io.RawArray(volts * VOLTS[reading.unit], info), table=sheet)
    for stored, column in values.items():
        # An unnamed column of codes or row numbers would hand the label to the model.
        is_code = (
            1 < column.nunique() <= MOST_VALUES_OF_A_CODE or (np.diff(column) > 0).mean() > 0.99
        )
        if channels.is_placed(names[stored]) or not is_code:
            opened.types[stored] = "eeg"

    name = clock_column(sheet.cells.columns)
    if name and (clock := read_clock(sheet, name, reading.decimal)) is not None:
        opened.events = [Event("boundary", sample / sfreq) for sample in gaps(clock, sfreq)]
        rate = clock_rate(clock, sfreq)
        if rate and abs(rate / sfreq - 1) > RATE_TOLERANCE:
            message = (
                f"dataset.sampling_rate is {sfreq:g}, but the clock counts about {rate:.0f} "
                "samples "
                "a second in {}. If the clock is right, every frequency and duration is wrong."
            )
            opened.notes.append(("sampling_rates", message))
    return opened
