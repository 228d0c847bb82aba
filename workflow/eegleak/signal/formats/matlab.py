"""MATLAB files. MNE opens FieldTrip's, and plain arrays need a reader of the user's."""

from contextlib import suppress
from functools import partial
from pathlib import Path

import mne
import numpy as np
from scipy.io import whosmat

from eegleak.config.reading import Reading
from eegleak.core.errors import InputError, listing
from eegleak.signal.formats.own_reader import HOW_TO_READ
from eegleak.signal.formats.samples import VOLTS
from eegleak.signal.opened import Opened, open_with

SPELLED_OUT = {"microv": "uV", "microvolt": "uV", "millivolt": "mV", "volt": "V"}
LARGEST_SD_VOLTS = 1e-3


def open_file(path: Path, reading: Reading) -> Opened:
    variables, is_average = [], False
    with suppress(Exception):  # SciPy cannot list version 7.3
        variables = whosmat(path)
    structs = [name for name, _, kind in variables if kind == "struct"]
    for name in structs if variables else ["data"]:
        for reader in (mne.read_epochs_fieldtrip, mne.io.read_raw_fieldtrip):
            with suppress(Exception):  # they raise every kind on what is not theirs
                opened = open_with(path, partial(reader, path, None, name))
                if not isinstance(opened.data, mne.BaseEpochs) or len(opened.data) > 1:
                    opened.types = dict.fromkeys(opened.types, "eeg")  # the file has no types
                    _to_volts(opened, name, reading)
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


def _to_volts(opened: Opened, name: str, reading: Reading) -> None:
    """MNE takes FieldTrip's numbers for volts, and FieldTrip keeps the unit of the recorder.

    Where the structure names none it is the config's, unless the numbers are too small for µV.
    """
    from pymatreader import read_mat

    struct = read_mat(opened.path, [name], ignore_fields=["previous", "trial", "time"])[name]
    stated: dict[str, str] = {}
    for part in (struct.get("hdr"), struct):
        if isinstance(part, dict):
            labels, units = (np.ravel(part.get(key, [])) for key in ("label", "chanunit"))
            stated |= dict(zip(labels, units, strict=False))
    volts = {unit.lower(): scale for unit, scale in VOLTS.items()}
    volts |= {word: VOLTS[unit] for word, unit in SPELLED_OUT.items()}
    spread = np.nanmedian(opened.data.get_data().std(axis=-1))
    usual = 1.0 if reading.unit == "uV" and spread < LARGEST_SD_VOLTS else VOLTS[reading.unit]

    def scaled(values: np.ndarray, ch_name: str) -> np.ndarray:
        return values * volts.get(str(stated.get(ch_name)).lower().rstrip("s"), usual)

    opened.data.apply_function(scaled, picks="all")
