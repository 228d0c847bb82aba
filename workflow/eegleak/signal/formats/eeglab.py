"""EEGLAB, continuous or in epochs."""

import filecmp
from pathlib import Path
from typing import Any

import mne
import numpy as np

from eegleak.config.reading import Reading
from eegleak.core.errors import InputError
from eegleak.signal.events import Event
from eegleak.signal.formats.events_past_the_end import read_with_all_events
from eegleak.signal.opened import Opened

NOT_LOCKED = "{} (not at time 0 of its epoch)"


def open_file(path: Path, reading: Reading) -> Opened:
    try:
        opened = read_with_all_events(
            path, lambda: mne.io.read_raw_eeglab(path), lambda _: mne.read_annotations(path)
        )
    except TypeError as error:
        if "The number of trials is" not in str(error):
            raise
        return _epochs(path, reading)
    read, beside = Path(opened.data.filenames[0]), path.with_suffix(".fdt")
    if read.suffix == ".fdt" and beside.is_file() and not filecmp.cmp(read, beside):
        raise InputError(
            f"{path}: it names {read.name}, but {beside.name} lies beside it and differs, so the "
            "files were renamed. Move each pair to a folder of its own."
        )
    return opened


def _epochs(path: Path, reading: Reading) -> Opened:
    """MNE names an epoch by all events in it, as in target/rt. The one at time 0 counts."""
    from pymatreader import read_mat

    fields = read_mat(path, variable_names=["EEG", "epoch", "trials", "pnts"])
    fields = fields.get("EEG", fields)
    count, length = int(fields["trials"]), int(fields["pnts"])
    # The file keeps the epochs' order, and not the time between them.
    events = np.column_stack([np.arange(count), np.zeros(count, int), np.ones(count, int)])
    opened = read_with_all_events(
        path, lambda: mne.read_epochs_eeglab(path, events, {"unknown": 1})
    )
    named = {key.rpartition("/")[2] for key in reading.events or ()}
    sample = 1 / opened.data.info["sfreq"]
    for index, epoch in enumerate(_structs(fields.get("epoch", []))):
        names = [str(name).strip() for name in _cells(epoch.get("eventtype", []))]
        away = np.abs(np.array(_cells(epoch.get("eventlatency", [])), float)) / 1000
        if len(away) != len(names):
            away = np.zeros(len(names))
        for name, seconds in zip(names, away, strict=True):
            event = Event(name, index * length * sample, length * sample, ("/".join(names),))
            if seconds > away.min() + sample / 2:
                event.name, event.aliases = NOT_LOCKED.format(name), ()
            opened.events += [event] * (name in named or not event.is_mark)
    return opened


def _structs(value: Any) -> list[dict[str, Any]]:
    """pymatreader gives an array of structs as one struct of lists, or as a list of structs."""
    if not isinstance(value, dict):
        return list(value)
    keys = [key for key in ("eventtype", "eventlatency") if key in value]
    return [dict(zip(keys, row, strict=True)) for row in zip(*map(value.get, keys), strict=True)]


def _cells(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list) else np.ravel(value).tolist()
