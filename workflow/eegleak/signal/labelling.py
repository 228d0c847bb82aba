"""Gather a recording's events from wherever they are, and give them their labels."""

from pathlib import Path

import mne
import numpy as np

from eegleak.config.event_names import scopes
from eegleak.config.reading import Reading
from eegleak.core.errors import InputError
from eegleak.core.typed_numbers import EMPTY_NUMBERS
from eegleak.signal import annotations, bids_sidecars, epoched, event_files
from eegleak.signal.events import Event, give_labels, shifted
from eegleak.signal.formats.eeglab import NOT_LOCKED
from eegleak.signal.opened import Opened
from eegleak.signal.recorded import Signal
from eegleak.signal.triggers import PASSING, trigger_events
from eegleak.sources.ids import number_problem
from eegleak.sources.recording import Recording


def add_events(signal: Signal, opened: Opened, recording: Recording, reading: Reading) -> None:
    """Stretches in the sheet, or else a file of events, take the place of the recording's own.

    Breaks and bad stretches count wherever they are marked. Without `events` in the config, the
    names in such a list, or in `event_column`, are themselves the labels.
    """
    stretches = _listed(signal, opened, recording)
    listed = [stretch for stretch in stretches if stretch.name]
    signal.bounds = [stretch for stretch in stretches if not stretch.name]
    beside = _beside(signal, opened, recording, reading)
    own = _own(signal, opened, reading if not beside else Reading())
    labels = {} if recording.label else reading.events or {}
    own_scopes = scopes(recording.session, recording.run)
    give_labels([*listed, *beside, *own], labels, own_scopes)

    is_beside = any(not event.is_mark for event in beside)
    used = listed or (beside if is_beside else own)
    if used is own and not recording.label and not signal.epoching:
        triggers = trigger_events(opened, reading, own_scopes)
        # Some recorders store each trigger as an annotation too.
        names = set() if opened.table else {event.name for event in own}
        others = [event for event in triggers if event.name not in names]
        used = triggers if reading.event_column and not opened.table else own + others
    if not recording.label and not labels and (listed or is_beside or reading.event_column):
        is_own_epochs = used is own and isinstance(opened.data, mne.BaseEpochs)
        for event in used:
            name = event.name.lower()
            # Only EEGLAB gives a boundary a length, and MNE calls an edge `EDGE boundary`.
            is_typed = (event.row and recording.annotations) or opened.table
            has_length = is_typed and event.duration * signal.sfreq > 1.5
            is_class = name == "edge" or (name == "boundary" and has_length)
            is_sure_mark = name.startswith(("bad_", "bad ")) or (event.is_break and not is_class)
            is_missing = name in (
                EMPTY_NUMBERS if reading.label_type == "number" else [event_files.UNNAMED]
            )
            is_aside = event.name.endswith((NOT_LOCKED.format(""), PASSING.format("")))
            if listed or not (is_missing or is_aside or (is_sure_mark and not is_own_epochs)):
                event.key = event.label = event.name
        if reading.label_type == "number":
            _check_numbers(used, recording)
    if used is beside and not recording.label:
        _check_rows(beside, signal, recording, reading)

    marks = [e for e in own if e.is_mark] + [Event("boundary", time) for time in recording.breaks]
    cuts = np.array([mark.onset for mark in marks if mark.is_break])
    for mark in filter(lambda event: event.is_mark, beside):
        # A sidecar repeats the file's breaks with rounded times.
        if mark.is_bad or not (np.abs(cuts - mark.onset) * signal.sfreq < 1.5).any():
            marks.append(mark)
    if recording.sidecars and not signal.epoching:
        marks += bids_sidecars.unmarked_breaks(recording.sidecars, signal, beside, marks)
    signal.events = [event for event in used if not event.is_mark] + marks


def _check_rows(
    events: list[Event], signal: Signal, recording: Recording, reading: Reading
) -> None:
    """An event that cannot be placed would pass for the time between events."""
    file = recording.annotations or (recording.sidecars and recording.sidecars.events)
    if not (recording.annotations or reading.unlabelled) or signal.epoching:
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
    onsets, end = [e.onset for e in events if e.label], signal.samples / signal.sfreq
    if reading.unlabelled and onsets and min(onsets) >= end:
        raise InputError(
            f"{file}: its first event is at {min(onsets):,g} s, and {signal.path} lasts {end:,g} "
            "s. Check that they belong together. If the times are not in seconds, say so in the "
            "header, as in 'onset (ms)' or 'onset (samples)'."
        )


def _check_numbers(events: list[Event], recording: Recording) -> None:
    beside = recording.annotations or (recording.sidecars and recording.sidecars.events)
    for event in events:
        place = f"row {event.row}" if event.row else f"the event at {event.onset:g} s"
        if event.label and (problem := number_problem(event.label, place)):
            raise InputError(f"{beside or recording.path}: {problem}")


def _listed(signal: Signal, opened: Opened, recording: Recording) -> list[Event]:
    if isinstance(signal.data, mne.BaseEpochs) and (recording.stretches or recording.annotations):
        raise InputError(
            f"{signal.path}: this is cut into epochs, so times within it mean nothing. Remove its "
            "onset and annotations from the sheet, and label it by dataset.events."
        )
    end = opened.cropped + signal.samples / signal.sfreq
    return [
        Event(
            s.label or "",
            s.onset - opened.cropped,
            max(0, end - s.onset) if s.duration is None else s.duration,
            stimulus=s.stimulus,
        )
        for s in recording.stretches
    ]


def _own(signal: Signal, opened: Opened, reading: Reading) -> list[Event]:
    if not signal.epoching:
        return opened.events
    if not isinstance(opened.data, mne.BaseEpochs):
        return epoched.lock_to_epochs(opened.events, signal.epoching, signal.sfreq)
    return opened.events or epoched.epoch_events(opened, reading)


def _beside(signal: Signal, opened: Opened, recording: Recording, reading: Reading) -> list[Event]:
    if recording.annotations:
        return annotations.annotation_events(recording, opened, reading)
    if not recording.sidecars or not recording.sidecars.events:
        return []
    try:
        table = event_files.read_event_table(Path(recording.sidecars.events), reading, True)
        events = event_files.table_events(table, reading, True, signal.sfreq)
    except InputError:
        if not recording.label and Path(recording.sidecars.events).stat().st_size:
            raise
        message = (
            "events.tsv cannot be read for {}, so breaks and bad stretches in it are not used."
        )
        signal.notes.append(("unused_sidecar", message))
        return []
    for column in table.cells.columns.difference(["onset", "duration", "sample"]):
        cells = set(table.filled(column).dropna())
        signal.elsewhere |= {key: column for key in reading.events or () if key in cells}
    if signal.epoching:
        return epoched.lock_to_epochs(events, signal.epoching, signal.sfreq)
    return shifted(events, -opened.cropped)
