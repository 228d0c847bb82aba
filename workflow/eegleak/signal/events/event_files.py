"""Events from a table of times: a scorer's, or BIDS's events.tsv."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from eegleak.config.event_names import plain_id
from eegleak.config.reading import Reading
from eegleak.core.errors import InputError, listing
from eegleak.files.paths import native_path
from eegleak.signal.events.event import BREAK, SURELY_BAD, Event
from eegleak.sources.recording import Recording
from eegleak.tables.spreadsheets import Sheet, read_sheet

ONSETS = ("onset", "start", "begin")
TIMES = {
    "onset": ONSETS,
    "duration": ("duration", "dur", "length"),
    "end": ("stop", "end", "offset"),
}
# Seconds in each unit. A sample's length comes from the recording.
UNITS = {"s|secs?|seconds?": 1, "ms|msecs?|milliseconds?": 1e-3, "mins?|minutes?": 60}
IN_SAMPLES = "samples?"
TIME_COLUMN = re.compile(
    rf"(?P<of>[a-z]+ )??(?P<word>{'|'.join(word for own in TIMES.values() for word in own)})"
    rf"( ?time)?( in)?( ?(?P<unit>{'|'.join(UNITS)}|{IN_SAMPLES}))?"
)
BIDS_NAMES = ("trial_type", "stim_type", "value")
NAMES = ("label", "description", *BIDS_NAMES, "annotation", "stage", "event", "event_type", "type")
FILES = ("file", "filename", "file_name", "path", "recording")
PEOPLE = ("subject", "subject_id", "patient", "patient_id", "participant", "participant_id")
STIMULI = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".wav", ".mp3", ".mp4", ".avi", ".mov")
UNNAMED = "n/a"
IN_SECONDS = "Give seconds from the start of the recording."
MNE_TEXT = re.compile(rb"# MNE-Annotations|[\d.]+ *, *[\d.]+ *,")


class TimeColumn(NamedTuple):
    """`of` is the word before it, as in `Seizure start (ms)`."""

    name: str
    of: str
    unit: str


def read_event_table(path: Path, reading: Reading, is_bids: bool) -> Sheet:
    words = [word + more for own in TIMES.values() for word in own for more in ("", "_time")]
    likely = ["onset", "duration"] if is_bids else [*words, *NAMES]
    encoding = "utf-8" if is_bids else reading.encoding
    return read_sheet(path, encoding=encoding, likely=likely, may_be_empty=True, is_sidecar=is_bids)


def time_columns(table: Sheet) -> dict[str, TimeColumn]:
    """The columns of the onset, the duration and the end, of those that the table has."""
    matches = {
        name: match
        for name in table.cells
        if (match := TIME_COLUMN.fullmatch(" ".join(re.findall(r"[^\W_]+", name.lower()))))
    }
    found: dict[str, TimeColumn] = {}
    for kind, words in TIMES.items():
        columns = [
            TimeColumn(name, (match["of"] or "").strip(), match["unit"] or "s")
            for word in words
            for name, match in matches.items()
            if match["word"] == word
        ]
        if "onset" in found:  # `file_duration` does not go with `seizure_start`
            of = found["onset"].of
            columns = [c for c in columns if c.of == of] or [c for c in columns if not c.of]
        columns = [c for c in columns if not c.of] or columns
        if len({c.of for c in columns}) > 1:
            raise InputError(
                f"{table.path}: the events could start at {listing(c.name for c in columns)}. "
                "Rename the right column to onset, and that of its length to duration."
            )
        if columns:
            found[kind] = min(columns, key=lambda c: bool(re.fullmatch(IN_SAMPLES, c.unit)))
    return found


def name_column(table: Sheet, reading: Reading, is_bids: bool) -> str | None:
    """The column that the config names, or else the first of the usual ones that is filled."""
    if reading.event_column:
        return table.find(reading.event_column)
    usual = BIDS_NAMES if is_bids else NAMES
    return next((table.find(name) for name in usual if table.filled(name).notna().any()), None)


def own_rows(table: Sheet, recording: Recording, reading: Reading) -> Sheet:
    """Of a table for several files, people, sessions or runs, the rows of this recording."""
    is_own = pd.Series(True, table.cells.index)
    taken = {table.find(name) for name in (reading.stimulus, reading.event_column) if name}

    def column(names: Sequence[str]) -> pd.Series:
        found = [name for name in map(table.find, names) if name and name not in taken]
        return table.filled(found[0] if found else "").astype("string").ffill().dropna()

    files = column(FILES).map(lambda cell: native_path(cell.lower()))
    if len(files) and not any(file.suffix in STIMULI for file in files):
        own = Path(recording.path.lower()).with_suffix("").as_posix()
        is_named = files.map(
            lambda file: any(f"/{own}".endswith(f"/{f}") for f in (file, file.parent / file.stem))
        )
        if not is_named.any():  # the files were moved since
            is_named = files.map(lambda file: file.stem == Path(own).name)
        if is_named.any() or files.nunique() > 1:
            is_own &= is_named.reindex(is_own.index, fill_value=True)
    ids = {PEOPLE: recording.subject, ("session",): recording.session, ("run",): recording.run}
    for names, own_id in ids.items():
        cells = column(names).map(plain_id)
        # Files that are named tell the people apart, whatever their ids are in this table.
        if own_id and cells.nunique() > 1 and (is_own.all() or plain_id(own_id) in set(cells)):
            is_own &= (cells == plain_id(own_id)).reindex(is_own.index, fill_value=True)
    return Sheet(table.path, table.cells[is_own], table.delimiter)


def table_events(table: Sheet, reading: Reading, is_bids: bool, sfreq: float = 1) -> list[Event]:
    """One event a row, under the name that the table has, and any marks in its other columns."""
    columns, column = time_columns(table), name_column(table, reading, is_bids)
    # A table with only `seizure start` and `seizure end` is one of seizures.
    known = [*(c.name for c in columns.values()), *map(table.find, (*FILES, *PEOPLE))]
    is_all = "onset" in columns and set(table.cells) <= set(known) and not reading.event_column
    name = columns["onset"].of if is_all else ""
    if "onset" not in columns or not (column or name or is_bids or table.cells.empty):
        raise InputError(
            f"{table.path}: events need the filled columns onset, duration and "
            f"{reading.event_column or 'label'}, and this has {listing(table.cells)}. Rename or "
            "add them, or name the column of labels in dataset.event_column. If each row is one "
            "sleep stage, set dataset.stage_seconds."
        )
    onsets, durations = _times(table, columns, reading, is_bids, sfreq)
    names = table.filled(column).fillna(UNNAMED) if column else [name or UNNAMED] * len(onsets)
    stimuli, trials, values, kinds = (
        table.filled(own or "").fillna("")
        for own in (reading.stimulus, reading.trial, "value", "trial_type")
    )
    events, marks = [], []
    for row, name, onset, seconds, stimulus, trial, value, kind in zip(
        onsets.index, names, onsets, durations, stimuli, trials, values, kinds, strict=True
    ):
        length = seconds if seconds > 0 else 0.0  # also for NaN
        event = Event(name, onset, length, (), stimulus or None, trial or None, row)
        event.lacks_end = np.isnan(seconds) and len(columns) > 1
        events.append(event)
        if is_bids:
            # mne-bids names a trial_type that has several values like this.
            event.aliases = (f"{name}/{value or 'na'}",)
            marks += [
                Event(cell, onset, length)
                for cell in {value, kind} - {name}
                if BREAK.fullmatch(cell) or cell.lower().startswith(SURELY_BAD)
            ]
    return events + marks


def _times(
    table: Sheet, columns: dict[str, TimeColumn], reading: Reading, is_bids: bool, sfreq: float
) -> tuple[pd.Series, pd.Series]:
    """Onsets and durations in seconds, NaN where empty."""
    if is_bids and "duration" in columns:
        columns = {kind: columns[kind] for kind in ("onset", "duration")}
    decimal = reading.decimal or ("." if is_bids else None)
    values = table.numbers([c.name for c in columns.values()], decimal, IN_SECONDS)
    times = pd.DataFrame(np.nan, values.index, list(TIMES))
    for kind, (name, _, unit) in columns.items():
        scales = (scale for spelling, scale in UNITS.items() if re.fullmatch(spelling, unit))
        times[kind] = values[name] * next(scales, 1 / sfreq)
    if "duration" in columns and (times["end"] == 0).all():  # some other offset, and no end
        times["end"] = np.nan
    until_end = times["end"] - times["onset"]
    durations = times["duration"].fillna(until_end)
    if len(columns) == 1 and reading.stage_seconds:
        durations = durations.fillna(reading.stage_seconds)
    if (durations < 0).any() and not is_bids:
        raise InputError(
            f"{table.path}: row {durations.idxmin()} ends before it starts. Correct it."
        )
    if (apart := (durations - until_end).abs()).max() > 1:  # more than rounding
        raise InputError(
            f"{table.path}: in row {apart.idxmax()}, '{columns['duration'].name}' and "
            f"'{columns['end'].name}' disagree. Correct the row, or remove the column that does "
            "not say how long the event lasts in seconds."
        )
    return times["onset"], durations
