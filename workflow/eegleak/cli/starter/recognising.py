"""What a file holds, judged as a run would read it. `init` uses this to fill in a sheet."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from eegleak.config.reading import Reading
from eegleak.core.errors import InputError
from eegleak.files.paths import TABLE_SUFFIXES
from eegleak.signal.events import annotations, event_files, scorings
from eegleak.signal.formats import edf, samples
from eegleak.signal.formats.any_file import has_reader
from eegleak.sources.sample_columns import clock_column, clock_rate, read_clock
from eegleak.sources.sample_files import read_sample_file

EVENTS_OF_MNE = re.compile(r"[-_.]annot\.fif(\.gz)?$")
OTHER_FILES_OF_MNE = re.compile(r"[-_.](ave|cov|eve|ica|fwd|inv|proj|trans|src|bem)\.fif(\.gz)?$")
LARGEST_EVENTS_BYTES = 5e6
MOST_COLUMNS_OF_EVENTS = 9
ROWS_READ = 2000
FEWEST_SAMPLES = 200


@dataclass
class Recognised:
    """`needs` has the keys of `dataset` that it cannot be read without, and why.

    `sampling_rate` is stated above the samples, or counted by their clock. `lists` names the
    recordings that a person's list of seizures is about.
    """

    holds: Literal["recording", "samples", "events"]
    sampling_rate: float | None = None
    rate_is_stated: bool = False
    needs: dict[str, str] = field(default_factory=dict)
    lists: list[str] = field(default_factory=list)


def recognise(path: Path) -> Recognised | None:
    """None for what is no recording and no annotations, or cannot be read."""
    suffix = path.suffix.lower()
    with suppress(InputError, OSError, UnicodeError):
        if suffix in (*TABLE_SUFFIXES, *annotations.TEXT_SUFFIXES, ".xml"):
            return _events(path) or _samples(path)
        if edf.kind_of(path):
            is_events = edf.read_header(path).holds_only_annotations
            return Recognised("events" if is_events else "recording")
    if EVENTS_OF_MNE.search(path.name):
        return Recognised("events")
    is_other = OTHER_FILES_OF_MNE.search(path.name)
    return Recognised("recording") if has_reader(path) and not is_other else None


def _events(path: Path) -> Recognised | None:
    if path.stat().st_size > LARGEST_EVENTS_BYTES:
        return None
    if path.suffix.lower() == ".xml":
        is_scored = any(f"<{root}".encode() in path.read_bytes() for root in scorings.XML_ROOTS)
        return Recognised("events") if is_scored else None
    text = annotations.text_of(path, "utf-8")
    names = list(dict.fromkeys(scorings.FILE_NAME.findall(text)))
    if names or text.startswith((scorings.TSE, "# MNE-Annotations")):
        return Recognised("events", lists=names)
    if annotations.is_one_stage_a_line(text):
        why = "The annotations have one stage a line. Give the length of one, most often 30."
        return Recognised("events", needs={"stage_seconds": why})
    with suppress(InputError):
        table = event_files.read_event_table(path, Reading(), is_bids=False)
        is_narrow = len(table.cells.columns) <= MOST_COLUMNS_OF_EVENTS
        times = event_files.time_columns(table)
        says_more = len(times) > 1 or event_files.name_column(table, Reading(), is_bids=False)
        if is_narrow and "onset" in times and says_more and not table.find("path"):
            return Recognised("events")
    return None


def _samples(path: Path) -> Recognised | None:
    file = read_sample_file(path, Reading(), ROWS_READ)
    sheet = file.sheet
    if len(sheet.cells) < FEWEST_SAMPLES or sheet.filled("subject").nunique() > 1:
        return None
    if not (eeg := samples.eeg_columns(sheet)):
        return None
    found = Recognised("samples", file.stated_rate, bool(file.stated_rate))
    if not file.has_names:
        found.needs["columns"] = f"There is no header. Name the {sheet.cells.shape[1]} columns."
    sheet.cells = sheet.cells[sheet.filled(eeg[0]).notna()]
    name = clock_column(sheet.cells.columns)
    if not file.stated_rate and name and (clock := read_clock(sheet, name, None)) is not None:
        found.sampling_rate = clock_rate(clock)
    return found
