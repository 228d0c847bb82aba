"""What a BIDS recording's sidecars say about its channels, its epochs and its start.

mne-bids is not used for this: it renames events, discards a file's own marks, takes the channel
type n/a for no EEG, and stops at sidecars that do not matter here.
"""

import json
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from eegleak.core.errors import InputError
from eegleak.core.files import Json
from eegleak.core.spreadsheets import read_sheet
from eegleak.signal import channels
from eegleak.signal.events import Event
from eegleak.signal.opened import Opened
from eegleak.signal.recorded import Signal
from eegleak.sources.recording import Sidecars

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


def _described(sidecars: Sidecars) -> Json:
    described: Json = {}
    for file in sidecars.descriptions:
        with suppress(OSError, ValueError, TypeError):
            described |= json.loads(Path(file).read_text("utf-8-sig", "replace"))
    return described


def epoch_seconds(sidecars: Sidecars) -> float | None:
    """The length of the epochs that a continuous format holds end to end, if it is said to."""
    described = _described(sidecars)
    length = described.get("EpochLength")
    is_epoched = described.get("RecordingType") == "epoched" and isinstance(length, int | float)
    return length if is_epoched and length else None


def unmarked_breaks(
    sidecars: Sidecars, signal: Signal, events: list[Event], marks: list[Event]
) -> list[Event]:
    """The breaks of a discontinuous recording that marks none: the ends of trials that fill it."""
    is_marked = any(mark.is_break and mark.onset * signal.sfreq > 1.5 for mark in marks)
    if is_marked or _described(sidecars).get("RecordingType") != "discontinuous":
        return []
    trials = {(e.onset, e.onset + e.duration) for e in events if e.duration and not e.is_mark}
    filled = sum(stop - start for start, stop in trials) * signal.sfreq / signal.samples
    if not filled > FILLED_BY_TRIALS:
        raise InputError(
            f"{signal.path}: its eeg.json calls it discontinuous, and nothing says where the "
            "breaks are, so windows would span them. Add a row with the trial_type boundary to "
            "events.tsv for each or, if it has none, set its RecordingType to continuous."
        )
    return [Event("boundary", time) for trial in trials for time in trial]


def started(sidecars: Sidecars, recording: Path) -> datetime | None:
    """The recording's time in scans.tsv, if that gives one."""
    with suppress(InputError, ValueError, StopIteration):
        table = read_sheet(Path(sidecars.scans or ""), ["filename", "acq_time"], is_sidecar=True)
        rows = zip(
            table.filled("filename").fillna(""), table.filled("acq_time").fillna(""), strict=True
        )
        time = datetime.fromisoformat(
            next(t for name, t in rows if Path(name).stem == recording.stem)
        )
        return time.replace(tzinfo=time.tzinfo or UTC)
    return None
