"""Gather a recording's events from wherever they are, and give them their labels."""

from pathlib import Path

import mne
import numpy as np

from eegleak.config.event_names import scopes
from eegleak.config.reading import Reading
from eegleak.core.errors import InputError
from eegleak.signal import bids_sidecars, epoched
from eegleak.signal.events import annotations, event_files
from eegleak.signal.events.event import SURELY_BAD, Event, give_labels, shifted
from eegleak.signal.events.triggers import PASSING, trigger_events
from eegleak.signal.formats.eeglab import NOT_LOCKED
from eegleak.signal.opened import Opened
from eegleak.signal.recorded import Signal
from eegleak.sources.ids import number_problem
from eegleak.tables.typed_numbers import EMPTY_NUMBERS


def add_events(signal: Signal, opened: Opened) -> None:
    """Stretches in the sheet, or else a file of events, take the place of the recording's own.

    Breaks and bad stretches count wherever they are marked. Without `events` in the config, the
    names in such a list, or in `event_column`, are themselves the labels.
    """
    recording, reading = signal.recording, signal.reading
    stretches = _stretches(signal, opened)
    listed = [stretch for stretch in stretches if stretch.name]
    signal.bounds = [stretch for stretch in stretches if not stretch.name]
    beside = _beside(signal, opened)
    own = _own(signal, opened, Reading() if beside else reading)
    own_scopes = scopes(recording.session, recording.run)
    if reading.events and not recording.label:
        give_labels([*listed, *beside, *own], reading.events, own_scopes)

    used = listed or (own if all(event.is_mark for event in beside) else beside)
    if not recording.label:
        names_are_labels = not reading.events and (used is not own or reading.event_column)
        if used is own and not signal.epoching:
            used = _with_triggers(own, opened, reading, own_scopes)
        if names_are_labels:
            is_epoch = used is own and isinstance(opened.data, mne.BaseEpochs)
            for event in used:
                if listed or _names_a_label(event, signal, opened, is_epoch):
                    _label_by_name(event, signal)
        if used is beside and not signal.epoching:
            _check_rows(beside, signal)
    signal.events = [event for event in used if not event.is_mark] + _marks(signal, own, beside)


def _stretches(signal: Signal, opened: Opened) -> list[Event]:
    recording = signal.recording
    if isinstance(signal.data, mne.BaseEpochs) and (recording.stretches or recording.annotations):
        raise InputError(
            f"{opened.path}: this is cut into epochs, so times within it mean nothing. Remove its "
            "onset and annotations from the sheet, and label it by dataset.events."
        )
    events = []
    for stretch in recording.stretches:
        rest = max(0, opened.cropped + signal.seconds - stretch.onset)
        seconds = rest if stretch.duration is None else stretch.duration
        events.append(Event(stretch.label or "", stretch.onset, seconds, stimulus=stretch.stimulus))
    return shifted(events, -opened.cropped)


def _beside(signal: Signal, opened: Opened) -> list[Event]:
    """The events of the sheet's file of annotations, or of BIDS's events.tsv."""
    recording, reading = signal.recording, signal.reading
    if recording.annotations:
        return annotations.annotation_events(recording, opened, reading)
    if not (file := _events_file(signal)):
        return []
    try:
        table = event_files.read_event_table(Path(file), reading, True)
        events = event_files.table_events(table, reading, True, signal.sfreq)
    except InputError:
        if not recording.label and Path(file).stat().st_size:
            raise
        said = "events.tsv cannot be read for {}, so breaks and bad stretches in it are not used."
        signal.notes.append(("unused_sidecar", said))
        return []
    for column in table.cells.columns.difference(["onset", "duration", "sample"]):
        cells = set(table.filled(column).dropna())
        signal.elsewhere |= {key: column for key in reading.events or () if key in cells}
    if signal.epoching:
        return epoched.lock_to_epochs(events, signal.epoching, signal.sfreq)
    return shifted(events, -opened.cropped)


def _events_file(signal: Signal) -> str | None:
    sidecars = signal.recording.sidecars
    return signal.recording.annotations or (sidecars.events if sidecars else None)


def _own(signal: Signal, opened: Opened, reading: Reading) -> list[Event]:
    if not signal.epoching:
        return opened.events
    if not isinstance(opened.data, mne.BaseEpochs):
        return epoched.lock_to_epochs(opened.events, signal.epoching, signal.sfreq)
    return opened.events or epoched.epoch_events(opened, reading)


def _with_triggers(
    own: list[Event], opened: Opened, reading: Reading, own_scopes: list[str]
) -> list[Event]:
    triggers = trigger_events(opened, reading, own_scopes)
    if opened.table:
        return own + triggers
    names = {event.name for event in own}  # some recorders store each trigger as an annotation too
    return triggers if reading.event_column else own + [e for e in triggers if e.name not in names]


def _names_a_label(event: Event, signal: Signal, opened: Opened, is_epoch: bool) -> bool:
    name = event.name.lower()
    missing = EMPTY_NUMBERS if signal.reading.label_type == "number" else [event_files.UNNAMED]
    if name in missing or event.name.endswith((NOT_LOCKED.format(""), PASSING.format(""))):
        return False
    # Only EEGLAB gives a boundary a length, and MNE calls an edge `EDGE boundary`.
    is_typed = (event.row and signal.recording.annotations) or opened.table
    if name == "edge" or (name == "boundary" and is_typed and event.duration * signal.sfreq > 1.5):
        return True
    return is_epoch or not (name.startswith(SURELY_BAD) or event.is_break)


def _label_by_name(event: Event, signal: Signal) -> None:
    event.key = event.label = event.name
    place = f"row {event.row}" if event.row else f"the event at {event.onset:g} s"
    is_number = signal.reading.label_type == "number"
    if event.name and is_number and (problem := number_problem(event.name, place)):
        raise InputError(f"{_events_file(signal) or signal.recording.path}: {problem}")


def _check_rows(events: list[Event], signal: Signal) -> None:
    """An event that cannot be placed would pass for the time between events."""
    recording, reading, file = signal.recording, signal.reading, _events_file(signal)
    if not (recording.annotations or reading.unlabelled):
        return  # BIDS allows n/a, and such events are counted among the dropped
    for event in filter(lambda event: event.row, events):
        is_unnamed = event.name == event_files.UNNAMED and not event.label
        for is_wrong, what in (
            ((event.label or event.is_bad) and np.isnan(event.onset), "onset"),
            (event.label and event.lacks_end and not reading.epoch, "duration or end"),
            (is_unnamed and recording.annotations and reading.unlabelled, "label"),
        ):
            if is_wrong:
                raise InputError(f"{file}: row {event.row} has no {what}. Fill it in.")
    first = min((event.onset for event in events if event.label), default=0)
    if reading.unlabelled and first >= signal.seconds:
        raise InputError(
            f"{file}: its first event is at {first:,g} s, and {recording.path} lasts "
            f"{signal.seconds:,g} s. Check that they belong together. If the times are not in "
            "seconds, say so in the header, as in 'onset (ms)' or 'onset (samples)'."
        )


def _marks(signal: Signal, own: list[Event], beside: list[Event]) -> list[Event]:
    """The breaks and bad stretches."""
    marks = [event for event in own if event.is_mark]
    marks += [Event("boundary", time) for time in signal.recording.breaks]
    cuts = np.array([mark.onset for mark in marks if mark.is_break])
    for mark in filter(lambda event: event.is_mark, beside):
        # A sidecar repeats the file's breaks with rounded times.
        if mark.is_bad or not (np.abs(cuts - mark.onset) * signal.sfreq < 1.5).any():
            marks.append(mark)
    return marks + bids_sidecars.unmarked_breaks(signal, beside, marks)
