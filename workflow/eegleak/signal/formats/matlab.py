"""MATLAB files. MNE opens FieldTrip's, and plain arrays need a reader of the user's."""

from contextlib import suppress
from functools import partial
from pathlib import Path

import mne
from scipy.io import whosmat

from eegleak.config.reading import Reading
from eegleak.core.errors import InputError, listing
from eegleak.signal.formats.events_past_the_end import read_with_all_events
from eegleak.signal.formats.own_reader import HOW_TO_READ
from eegleak.signal.opened import Opened


def open_file(path: Path, reading: Reading) -> Opened:
    variables, is_average = [], False
    with suppress(Exception):  # SciPy cannot list version 7.3
        variables = whosmat(path)
    structs = [name for name, _, kind in variables if kind == "struct"]
    for name in structs if variables else ["data"]:
        for reader in (mne.read_epochs_fieldtrip, mne.io.read_raw_fieldtrip):
            with suppress(Exception):  # they raise every kind on what is not theirs
                opened = read_with_all_events(path, partial(reader, path, None, name))
                if not isinstance(opened.data, mne.BaseEpochs) or len(opened.data) > 1:
                    opened.types = dict.fromkeys(opened.types, "eeg")  # the file has no types
                    return opened
        with suppress(Exception):
            is_average = bool(mne.read_evoked_fieldtrip(path, None, data_name=name))
    if is_average:
        raise InputError(
            f"{path}: this is an average over trials, so it has no windows to split. Save the "
            "single trials from FieldTrip, as they are before ft_timelockanalysis."
        )
    held = listing(f"{name} {shape}" for name, shape, _ in variables)
    raise InputError(
        f"{path}: this MATLAB file{f' holds {held}, and' if held else ''} is no FieldTrip "
        f"recording, so MNE cannot tell its channels and sampling rate. {HOW_TO_READ}"
    )
