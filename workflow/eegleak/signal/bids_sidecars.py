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
from eegleak.signal.opened import Opened
from eegleak.sources.recording import Sidecars

TYPES = {"EEG": "eeg", "TRIG": "stim"}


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


def epoch_seconds(sidecars: Sidecars) -> float | None:
    """The length of the epochs that a continuous format holds end to end, if it is said to."""
    described: Json = {}
    for file in sidecars.descriptions:
        with suppress(OSError, ValueError, TypeError):
            described |= json.loads(Path(file).read_text("utf-8-sig", "replace"))
    length = described.get("EpochLength")
    is_epoched = described.get("RecordingType") == "epoched" and isinstance(length, int | float)
    return length if is_epoched and length else None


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
