"""EEGLAB, continuous or in epochs."""

import filecmp
from itertools import zip_longest
from pathlib import Path
from typing import Any

import mne
import numpy as np

from eegleak.config.reading import Reading
from eegleak.core.errors import InputError
from eegleak.signal.events.event import Event
from eegleak.signal.opened import Opened, open_with

NOT_LOCKED = "{} (not at time 0 of its epoch)"


def open_file(path: Path, reading: Reading) -> Opened:
    try:
        opened = open_with(path, lambda: mne.io.read_raw_eeglab(path), marks=path)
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
    opened = open_with(path, lambda: mne.read_epochs_eeglab(path, events, {"unknown": 1}))
    named = {key.rpartition("/")[2] for key in reading.events or ()}
    sample = 1 / opened.data.info["sfreq"]
    columns = (_field(fields.get("epoch", []), key) for key in ("eventtype", "eventlatency"))
    for index, (types, latencies) in enumerate(zip_longest(*columns, fillvalue=[])):
        names = [str(name).strip() for name in types]
        away = np.abs(np.array(latencies, float)) / 1000
        if len(away) != len(names):
            away = np.zeros(len(names))
        for name, seconds in zip(names, away, strict=True):
            event = Event(name, index * length * sample, length * sample, ("/".join(names),))
            if seconds > away.min() + sample / 2:
                event.name, event.aliases = NOT_LOCKED.format(name), ()
            if name in named or not event.is_mark:
                opened.events.append(event)
    return opened


def _field(structs: Any, key: str) -> list[list[str | float]]:
    """The cells of one field, for each struct. pymatreader may give one struct of lists."""
    is_one = isinstance(structs, dict)
    values = structs.get(key, []) if is_one else [struct.get(key, []) for struct in structs]
    return [value if isinstance(value, list) else np.ravel(value).tolist() for value in values]
