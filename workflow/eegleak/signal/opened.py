"""A file as its format's reader gives it."""

import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import mne

from eegleak.core.errors import InputError
from eegleak.signal.events.event import Event, from_annotations
from eegleak.signal.file_errors import COPY_AGAIN
from eegleak.tables.spreadsheets import Sheet

RawOrEpochs: TypeAlias = mne.io.BaseRaw | mne.BaseEpochs
Note = tuple[str, str]
"""The code and the message of a finding. The message has {} for the files that it is about."""

DAMAGE = re.compile(r"Invalid tag|tag directory missing")
OMITTED = re.compile(r"Omitted \d+ annotation")
LOST = "lost_annotations", "Annotations lie outside the data, so these files may be cut short: {}."


@dataclass
class Opened:
    """`types` has MNE's type of each channel, and `rates` an EDF file's samples a record of each.

    `table` holds the cells of a file of text. `cropped` is how many seconds a reader of the user's
    cut from the start of the file.
    """

    path: Path
    data: RawOrEpochs
    events: list[Event] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    rates: dict[str, int] = field(default_factory=dict)
    table: Sheet | None = None
    cropped: float = 0.0

    def __post_init__(self) -> None:
        kinds = self.data.get_channel_types()
        self.types: dict[str, str] = dict(zip(self.data.ch_names, kinds, strict=True))
        self.bads: list[str] = list(self.data.info["bads"])


def open_with(
    path: Path, read: Callable[[], RawOrEpochs], marks: Path | None = None, encoding: str = "utf-8"
) -> Opened:
    """Call a reader of MNE's, which only warns of damage, and omits annotations outside the data.

    Damage stops the run. Such annotations are read again from the file `marks`, to be counted.
    """
    # MNE gives no warnings while it logs only errors.
    with warnings.catch_warnings(record=True) as caught, mne.use_log_level("warning"):
        warnings.simplefilter("always")
        data = read()
    said = " ".join(str(warning.message) for warning in caught)
    if DAMAGE.search(said):
        raise InputError(f"{path}: the file is cut short or damaged. {COPY_AGAIN}")
    if isinstance(data, mne.BaseEpochs):
        return Opened(path, data)
    opened = Opened(path, data, from_annotations(data.annotations, -data.first_time))
    if OMITTED.search(said):
        outside = []
        if marks:
            every = mne.read_annotations(marks, data.info["sfreq"], encoding=encoding)
            end = data.duration + 1e-6
            outside = [e for e in from_annotations(every) if e.onset > end or e.end < 0]
        opened.events += outside
        if not marks or not all(event.is_break for event in outside):
            opened.notes.append(LOST)
    return opened
