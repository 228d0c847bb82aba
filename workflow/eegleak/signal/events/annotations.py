"""Events from the file that a sheet names beside a recording, and the time that they count from."""

from pathlib import Path

import mne
import pandas as pd

from eegleak.config.reading import Reading
from eegleak.core.errors import InputError
from eegleak.files.paths import TABLE_SUFFIXES
from eegleak.signal.events import event_files, scorings
from eegleak.signal.events.event import Event, from_annotations, shifted
from eegleak.signal.file_errors import as_input_error, check_file
from eegleak.signal.formats import edf
from eegleak.signal.opened import Opened
from eegleak.sources.recording import Recording

MOST_STAGES = 12
TEXT_SUFFIXES = (".txt", ".csv", ".tsv", ".csv_bi", ".tse", ".tse_bi", ".hyp", ".eannot")


def annotation_events(recording: Recording, opened: Opened, reading: Reading) -> list[Event]:
    """The events in the recording's file of annotations, timed from its first sample."""
    check_file(path := Path(str(recording.annotations)))
    with as_input_error(path, reading.encoding):
        events = _undated_events(path, recording, opened, reading)
        if events is not None:
            return shifted(events, -_cut_off(events, opened, is_of_mne=False))
        try:
            found = mne.read_annotations(path, opened.data.info["sfreq"], encoding=reading.encoding)
        except OSError as error:
            if "Unknown annotation file format" not in str(error):
                raise
            remedy = (
                "Name the person's summary.txt in its place."
                if path.suffix == ".seizures"
                else "Save them as a table with the columns onset, duration and label, in seconds."
            )
            raise InputError(
                f"{path}: eegleak reads no annotations from '{path.suffix}' files. {remedy}"
            ) from None
    return from_annotations(found, _shift(path, found, opened))


def text_of(path: Path, encoding: str) -> str:
    """Nothing, for a format that is no text."""
    is_text = path.suffix.lower() in TEXT_SUFFIXES and not edf.kind_of(path)
    return path.read_text(encoding=encoding).removeprefix("\ufeff") if is_text else ""


def _undated_events(
    path: Path, recording: Recording, opened: Opened, reading: Reading
) -> list[Event] | None:
    """None for a file that is left to MNE."""
    suffix, text = path.suffix.lower(), text_of(path, reading.encoding)
    if suffix == ".xml":
        return scorings.xml_events(path, reading)
    if scorings.FILE_NAME.search(text):
        return scorings.listed_seizures(path, text, opened)
    if text.startswith(scorings.TSE):
        return scorings.tse_events(path, text)
    is_mne_text = suffix == ".txt" and event_files.MNE_TEXT.match(text.encode())
    if is_mne_text or not (text or suffix in TABLE_SUFFIXES):
        return None
    if reading.stage_seconds and suffix == ".xlsx":
        text = pd.read_excel(path, header=None, dtype="string").to_csv(header=False, index=False)
    if reading.stage_seconds and (stages := scorings.stage_lines(text)):
        return scorings.stage_events(path, stages, opened, reading.stage_seconds)
    if is_one_stage_a_line(text):
        raise InputError(
            f"{path}: this has one stage a line, and no times. Set dataset.stage_seconds to the "
            "length of one, which is most often 30."
        )
    table = event_files.read_event_table(path, reading, is_bids=False)
    column = event_files.name_column(table, reading, is_bids=False)
    if reading.stage_seconds and column and "onset" not in event_files.time_columns(table):
        numbers = table.filled("epoch").dropna().tolist()
        if numbers and not scorings.is_counting(numbers):
            raise InputError(
                f"{path}: its epochs do not count up from 0 or 1 without a gap. Add a row with "
                "the stage ? for each that is missing, or a column onset, in seconds."
            )
        stages = table.text(column).tolist()
        return scorings.stage_events(path, stages, opened, reading.stage_seconds)
    is_dated = table.filled("onset").str.match(r"\d{4}-\d\d-\d\d", na=False).any()
    if is_dated and suffix == ".csv" and "description" in table.cells:
        return None
    table = event_files.own_rows(table, recording, reading)
    return event_files.table_events(table, reading, False, opened.data.info["sfreq"])


def is_one_stage_a_line(text: str) -> bool:
    stages = scorings.stage_lines(text) or []
    if len(set(stages)) <= min(MOST_STAGES, len(stages) / 2):
        return bool(stages)
    return len(stages) > 1 and all(map(scorings.STAGE.fullmatch, stages))


def _shift(path: Path, found: mne.Annotations, opened: Opened) -> float:
    """Seconds from the recording's first sample to the time from which the file counts."""
    started, suffix = opened.data.info["meas_date"], path.suffix.lower()
    first = opened.data.first_time
    if suffix in (".edf", ".bdf"):
        own = edf.read_header(path).started
        if not (own and started) or own == started.replace(microsecond=0):
            return -first
        shift = (own - started).total_seconds() - first
        if abs(shift) < opened.data.duration + first:
            outcome = "Its times count from its own start."
        else:
            outcome, shift = "Its times are taken to count from the recording's start.", -first
        message = (
            f"The file of annotations starts at another time than the recording in {{}}. {outcome}"
        )
        opened.notes.append(("shifted_annotations", message))
        return shift
    if suffix not in (".txt", ".csv", ".fif", ".gz"):  # a recorder's own markers
        return -first
    if started and found.orig_time:
        shift = (found.orig_time - started).total_seconds()
        if abs(shift) < 1e7:
            return shift - first
    # MNE saves annotations without a date as times on 1 January 1970.
    if found.orig_time is None or found.orig_time.year == 1970:
        shift = found.orig_time.timestamp() if found.orig_time else 0.0
        return shift - _cut_off(from_annotations(found, shift), opened, is_of_mne=True)
    raise InputError(
        f"{path}: its times are dates, and {opened.path} has {'another' if started else 'no'} "
        f"date. {event_files.IN_SECONDS}"
    )


def _cut_off(events: list[Event], opened: Opened, is_of_mne: bool) -> float:
    """Seconds that times without a date count before the first sample of a cropped recording.

    They count from the first sample of the file, unless they show that they count from before that
    was cropped. MNE saves a cropped recording's annotations so.
    """
    before = opened.data.first_time - opened.cropped
    if not events or before <= 0:
        return opened.cropped
    overrun = max(e.end for e in events) - opened.cropped - opened.data.duration
    is_earlier = overrun > before / 2 or (is_of_mne and min(e.onset for e in events) >= before)
    origin = "from before the cut, as they fit that" if is_earlier else "from the first sample left"
    message = f"The start of {{}} was cut off. Times in the annotations are counted {origin}."
    opened.notes.append(("shifted_annotations", message))
    return opened.cropped + before if is_earlier else opened.cropped
