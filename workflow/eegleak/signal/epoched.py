"""Recordings that are cut into epochs already: whose they are, when, and locked to what."""

from dataclasses import replace

import mne
import numpy as np

from eegleak.config.reading import Reading
from eegleak.core.errors import InputError, listing
from eegleak.signal.events.event import Event
from eegleak.signal.formats.eeglab import NOT_LOCKED
from eegleak.signal.opened import Opened
from eegleak.signal.recorded import Epoching
from eegleak.sources.pooled_epochs import metadata_sheet, person_column
from eegleak.sources.recording import Recording


def keep_own_epochs(opened: Opened, recording: Recording) -> None:
    """Of a file with several people's epochs, keep those of this recording."""
    metadata = metadata_sheet(opened.path, opened.data.metadata)
    wanted = recording.epochs_with
    if not wanted and (column := person_column(metadata)):
        # Only a reader of the user's gets here: listing a sheet does not run it.
        people = metadata.text(column).unique()
        if recording.subject not in people:
            raise InputError(
                f"{opened.path}: its metadata names several people ({listing(people)}), and the "
                f"sheet has it as {recording.subject}. Give it one row for each, under those ids."
            )
        wanted = {column: recording.subject}
        message = "These files hold several people, of whom only those in the sheet are used: {}."
        opened.notes.append(("dropped_subjects", message))
    if wanted:
        is_own = [metadata.text(column) == value for column, value in wanted.items()]
        opened.data = opened.data[np.flatnonzero(np.all(is_own, axis=0))]
    if not len(opened.data):
        raise InputError(f"{opened.path}: every epoch in it was dropped. Leave the file out.")


def epoching_of(epochs: mne.BaseEpochs) -> Epoching:
    samples = epochs.events[:, 0]
    steps = np.diff(np.sort(samples))
    # An EpochsArray without events numbers its epochs 0, 1, 2, which are no times.
    is_numbered = len(steps) and (
        np.quantile(steps, 0.25) <= 1 or (samples == epochs.selection).all()
    )
    rate = np.nan if is_numbered or not len(samples) else _event_rate(epochs)
    return Epoching(len(epochs.times), -epochs.tmin, samples / rate + epochs.tmin)


def _event_rate(epochs: mne.BaseEpochs) -> float:
    """The rate at which `epochs.events` counts samples, which is that before any resampling.

    MNE shows it only in how long before an epoch it places an annotation that starts at time 0.
    """
    probe = epochs[:1].set_annotations(mne.Annotations(0, 1e9, "everything"))
    probe.events[0, 0] = sample = 2**24
    ((onset, _, _),) = probe.get_annotations_per_epoch()[0]
    return sample / -float(onset)


def epoch_events(opened: Opened, reading: Reading) -> list[Event]:
    """Each epoch as an event, named as MNE names it or by a column of its metadata."""
    epochs = opened.data
    metadata = metadata_sheet(opened.path, epochs.metadata)
    seconds = len(epochs.times) / epochs.info["sfreq"]
    by_code = {code: name.strip() for name, code in epochs.event_id.items()}
    names = [by_code[code] for code in epochs.events[:, 2]]
    if reading.event_column:
        names = metadata.filled(metadata.column(reading.event_column)).fillna("n/a").tolist()
    stimuli, trials = (
        metadata.text(column).tolist() if column else [None] * len(epochs)
        for column in (reading.stimulus, reading.trial)
    )
    return [
        Event(name, index * seconds, seconds, (), stimuli[index], trials[index], index + 1)
        for index, name in enumerate(names)
    ]


def laid_end_to_end(raw: mne.io.BaseRaw, seconds: float) -> Epoching | None:
    """The epochs in a continuous format, if they fill it. Some say 1 s for 1 s and a sample."""
    nominal = round(seconds * raw.info["sfreq"])
    for length in (nominal, nominal + 1) if nominal > 1 else ():
        if raw.n_times > length and not raw.n_times % length:
            return Epoching(length, np.nan, np.full(raw.n_times // length, np.nan))
    return None


def lock_to_epochs(events: list[Event], epoching: Epoching, sfreq: float) -> list[Event]:
    """Turn events that are timed in the epochs laid end to end into the epochs that they start.

    Time 0 is the place in an epoch that most events have, unless the file gives it.
    """
    timed = [e for e in events if not e.is_mark and np.isfinite(e.onset)]
    if not timed:
        return events
    index, place = np.divmod(np.round([e.onset * sfreq for e in timed]), epoching.samples)
    if np.isnan(epoching.zero):
        epoching.zero = np.bincount(place.astype(int)).argmax() / sfreq
    is_locked = np.abs(place - epoching.zero * sfreq) <= 1.5
    if len(timed) == len(epoching.onsets) and is_locked.mean() < 0.9:
        # One row an epoch, timed in the recording that they were cut from.
        index, is_locked = np.arange(len(timed)), np.ones(len(timed), bool)
    seconds = epoching.samples / sfreq
    return [e for e in events if e.is_mark or not np.isfinite(e.onset)] + [
        replace(event, onset=number * seconds, duration=seconds)
        if locked
        else replace(event, name=NOT_LOCKED.format(event.name), aliases=())
        for event, number, locked in zip(timed, index, is_locked, strict=True)
    ]
