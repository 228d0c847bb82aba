"""What a BIDS recording's sidecars say about its channels, its epochs and its start.

mne-bids is not used for this: it renames events, discards a file's own marks, takes the channel
type n/a for no EEG, and stops at sidecars that do not matter here.
"""

import json
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from eegleak.core.errors import InputError
from eegleak.signal import channels
from eegleak.signal.events.event import Event
from eegleak.signal.opened import Opened
from eegleak.signal.recorded import Signal
from eegleak.sources.recording import Sidecars
from eegleak.tables.spreadsheets import read_sheet

TYPES = {"EEG": "eeg", "TRIG": "stim"}
FILLED_BY_TRIALS = 0.95


def apply_channels(sidecars: Sidecars, opened: Opened) -> None:
    """Take types and bad channels from channels.tsv. Its rows are matched by name, in any order."""
    if not sidecars.channels:
        return
    try:
        table = read_sheet(Path(sidecars.channels), ["name"], is_sidecar=True)
    except InputError:
        message = "channels.tsv names no channels for {}, so it is not used."
        opened.notes.append(("unused_sidecar", message))
        return
    stored = list(opened.types)
    by_site = {channels.canonical(name).lower(): name for name in reversed(stored)}
    names = [
        name if name in stored else by_site.get(channels.canonical(name).lower())
        for name in table.filled("name").fillna("")
    ]
    kinds, states = (table.filled(c).fillna("").str.upper() for c in ("type", "status"))
    if not any(names) and len(names) == len(stored):
        names = list(stored)
        message = "channels.tsv has other names than the file in {}. Its rows are taken in order."
        opened.notes.append(("unused_sidecar", message))
    if table.find("status"):
        opened.bads = [name for name in opened.bads if name not in names]
    for name, kind, state in zip(names, kinds, states, strict=True):
        if name and kind not in ("", "N/A"):
            opened.types[name] = TYPES.get(kind, "misc")
        if name and state == "BAD":
            opened.bads.append(name)
        elif state == "BAD" and set(stored) - set(names):
            message = "channels.tsv marks as bad a channel that it names unlike the file, in {}."
            opened.notes.append(("unused_sidecar", message))


def _described(sidecars: Sidecars | None) -> tuple[str, float]:
    """The RecordingType and the EpochLength of the nearest eeg.json that gives each."""
    kind, length = "", 0.0
    for file in sidecars.descriptions if sidecars else ():
        with suppress(OSError, ValueError, AttributeError):
            fields = json.loads(Path(file).read_text("utf-8-sig", "replace"))
            kind, length = fields.get("RecordingType", kind), fields.get("EpochLength", length)
    return kind, length if isinstance(length, int | float) else 0.0


def epoch_seconds(sidecars: Sidecars) -> float:
    """The length of the epochs that a continuous format is said to hold end to end, or else 0."""
    kind, length = _described(sidecars)
    return length if kind == "epoched" else 0.0


def unmarked_breaks(signal: Signal, events: list[Event], marks: list[Event]) -> list[Event]:
    """The breaks of a discontinuous recording that marks none: the ends of trials that fill it."""
    is_marked = any(mark.is_break and mark.onset * signal.sfreq > 1.5 for mark in marks)
    if is_marked or signal.epoching or _described(signal.recording.sidecars)[0] != "discontinuous":
        return []
    trials = {(e.onset, e.end) for e in events if e.duration and not e.is_mark}
    if not sum(stop - start for start, stop in trials) > FILLED_BY_TRIALS * signal.seconds:
        raise InputError(
            f"{signal.recording.path}: its eeg.json calls it discontinuous, and nothing says where "
            "the breaks are, so windows would span them. Add a row with the trial_type boundary to "
            "events.tsv for each or, if it has none, set its RecordingType to continuous."
        )
    return [Event("boundary", time) for trial in trials for time in trial]


def started(sidecars: Sidecars, recording: Path) -> datetime | None:
    """The recording's time in scans.tsv, if that gives one."""
    with suppress(InputError, ValueError):
        table = read_sheet(Path(sidecars.scans or ""), ["filename", "acq_time"], is_sidecar=True)
        for row, name in table.filled("filename").dropna().items():
            if Path(name).stem == recording.stem:
                time = datetime.fromisoformat(str(table.filled("acq_time")[row]))
                return time.replace(tzinfo=time.tzinfo or UTC)
    return None
