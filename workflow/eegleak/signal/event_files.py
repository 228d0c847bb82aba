"""Events from a file beside the recording: a hypnogram, a table of times, or BIDS's events.tsv."""

import re
from pathlib import Path

import mne
import pandas as pd

from eegleak.config.reading import Reading
from eegleak.core.errors import InputError, listing
from eegleak.core.paths import TABLE_SUFFIXES
from eegleak.core.spreadsheets import Sheet, read_sheet
from eegleak.signal.events import BREAK, Event, from_annotations
from eegleak.signal.formats import edf
from eegleak.signal.integrity import check_file
from eegleak.signal.opened import Opened, as_input_error

ONSETS = ("onset", "start_time", "start")
ENDS = ("stop_time", "end_time", "stop", "end")
NAMES = ("label", "description", "trial_type", "stim_type", "value")
BIDS_NAMES = ("trial_type", "stim_type", "value")
UNNAMED = "n/a"
IN_SECONDS = "Give seconds from the start of the recording."
MNE_TEXT = re.compile(rb"# MNE-Annotations|[\d.]+ *, *[\d.]+ *,")


def read_event_table(path: Path, reading: Reading, is_bids: bool) -> Sheet:
    likely = ["onset", "duration"] if is_bids else [*ONSETS, "duration", *ENDS, *NAMES]
    encoding = "utf-8" if is_bids else reading.encoding
    return read_sheet(path, encoding=encoding, likely=likely, may_be_empty=True, is_sidecar=is_bids)


def name_column(table: Sheet, reading: Reading, is_bids: bool) -> str | None:
    """The column that the config names, or else the first of the usual ones that is filled."""
    if reading.event_column:
        return table.find(reading.event_column)
    usual = BIDS_NAMES if is_bids else NAMES
    return next((table.find(name) for name in usual if table.filled(name).notna().any()), None)


def table_events(table: Sheet, reading: Reading, is_bids: bool) -> list[Event]:
    """One event a row, under the name that the table has, and any marks in its other columns."""
    onset, end = (next(filter(table.find, names), None) for names in (ONSETS, ENDS))
    column = name_column(table, reading, is_bids)
    if not onset or (not column and not is_bids and len(table.cells)):
        raise InputError(
            f"{table.path}: events need the filled columns onset, duration and "
            f"{reading.event_column or 'label'}, and this has {listing(table.cells)}. Rename "
            "them, or name the column of labels in dataset.event_column."
        )
    length = "duration" if table.find("duration") else end
    decimal = reading.decimal or ("." if is_bids else None)
    times = table.numbers([onset, *filter(None, [length])], decimal, IN_SECONDS)
    onsets = times[onset]
    durations = (times[length] - (onsets if length == end else 0) if length else onsets * 0).fillna(
        0
    )
    if (durations < 0).any() and not is_bids:
        raise InputError(
            f"{table.path}: row {durations.idxmin()} ends before it starts. Correct it."
        )
    cells = pd.DataFrame(
        {
            "name": table.filled(column or "").fillna(UNNAMED),
            "onset": onsets,
            "duration": durations.clip(lower=0),
            "stimulus": table.filled(reading.stimulus or ""),
            "trial": table.filled(reading.trial or ""),
        }
    )
    events = [
        Event(name, start, seconds, (), _or_none(stimulus), _or_none(trial), row)
        for row, name, start, seconds, stimulus, trial in cells.itertuples()
    ]
    if not is_bids:
        return events
    marks = []
    for event, value, kind in zip(
        events, *(table.filled(n).fillna("") for n in ("value", "trial_type")), strict=True
    ):
        # mne-bids names a trial_type that has several values like this.
        event.aliases = (f"{event.name}/{value or 'na'}",)
        marks += [
            Event(cell, event.onset, event.duration)
            for cell in {value, kind} - {event.name}
            if BREAK.match(cell) or cell.lower().startswith(("bad_", "bad "))
        ]
    return events + marks


def _or_none(cell: str | float) -> str | None:
    return cell if isinstance(cell, str) else None


def annotation_events(path: Path, opened: Opened, reading: Reading) -> list[Event]:
    """The events in a file that a sheet names, in the time of the `opened` recording."""
    check_file(path)
    suffix = path.suffix.lower()
    is_mne_text = suffix == ".txt" and MNE_TEXT.match(path.read_bytes())
    if suffix in TABLE_SUFFIXES and not is_mne_text:
        table = read_event_table(path, reading, is_bids=False)
        is_dated = table.filled("onset").str.match(r"\d{4}-\d\d-\d\d").any()
        if not (is_dated and suffix == ".csv" and "description" in table.cells):
            return table_events(table, reading, is_bids=False)
    with as_input_error(path, reading.encoding):
        try:
            found = mne.read_annotations(path, opened.data.info["sfreq"], encoding=reading.encoding)
        except OSError as error:
            if "Unknown annotation file format" not in str(error):
                raise
            raise InputError(
                f"{path}: MNE reads no annotations from '{path.suffix}' files. Save them as a "
                "table with the columns onset, duration and label, in seconds."
            ) from None
    return from_annotations(found, _shift(path, found, opened))


def _shift(path: Path, found: mne.Annotations, opened: Opened) -> float:
    """Seconds from the recording's first sample to the time from which the file counts."""
    started, suffix = opened.data.info["meas_date"], path.suffix.lower()
    seconds = opened.data.n_times / opened.data.info["sfreq"]
    if suffix in (".edf", ".bdf"):
        own = edf.read_header(path).started
        if not (own and started) or own == started.replace(microsecond=0):
            return 0.0
        shift = (own - started).total_seconds() - opened.data.first_time
        if abs(shift) < seconds:
            outcome = "Its times count from its own start."
        else:
            outcome, shift = "Its times are taken to count from the recording's start.", 0.0
        message = (
            f"The file of annotations starts at another time than the recording in {{}}. {outcome}"
        )
        opened.notes.append(("shifted_annotations", message))
        return shift
    if found.orig_time is None or suffix in (".vmrk", ".amrk"):
        return 0.0
    if started and abs(shift := (found.orig_time - started).total_seconds()) < 1e7:
        return shift - opened.data.first_time
    # MNE saves annotations without a date as times on 1 January 1970.
    if found.orig_time.year == 1970:
        return found.orig_time.timestamp()
    raise InputError(
        f"{path}: its times are dates, and {opened.path} has {'another' if started else 'no'} "
        f"date. {IN_SECONDS}"
    )
