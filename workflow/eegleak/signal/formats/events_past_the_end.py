"""MNE omits annotations outside the data. They are read again, so that they are counted."""

import re
import warnings
from collections.abc import Callable
from pathlib import Path

import mne

from eegleak.core.errors import InputError
from eegleak.signal.events import from_annotations
from eegleak.signal.integrity import COPY_AGAIN
from eegleak.signal.opened import Opened

DAMAGE = re.compile(r"Invalid tag|tag directory missing")
OMITTED = re.compile(r"Omitted \d+ annotation")
LOST = "lost_annotations", "Annotations lie outside the data, so these files may be cut short: {}."


def read_with_all_events(
    path: Path,
    read: Callable[[], mne.io.BaseRaw | mne.BaseEpochs],
    read_annotations: Callable[[mne.io.BaseRaw], mne.Annotations] | None = None,
) -> Opened:
    # MNE gives no warnings while it logs only errors.
    with warnings.catch_warnings(record=True) as caught, mne.use_log_level("warning"):
        warnings.simplefilter("always")
        data = read()
    said = " ".join(str(warning.message) for warning in caught)
    if DAMAGE.search(said):
        raise InputError(f"{path}: the file is cut short or damaged. {COPY_AGAIN}")
    opened = Opened(path, data)
    if isinstance(data, mne.BaseEpochs):
        return opened
    opened.events = from_annotations(data.annotations, -data.first_time)
    if OMITTED.search(said) and read_annotations:
        end = data.n_times / data.info["sfreq"]
        every = from_annotations(read_annotations(data))
        outside = [e for e in every if e.onset > end + 1e-6 or e.onset + e.duration < 0]
        opened.events += outside
        opened.notes += [LOST] * any(not event.is_break for event in outside)
    elif OMITTED.search(said):
        opened.notes.append(LOST)
    return opened
