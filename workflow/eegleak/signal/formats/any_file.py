"""Choose the reader for a file. Whatever has no module here is left to MNE."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import mne

from eegleak.config.reading import Reading
from eegleak.core.errors import InputError
from eegleak.core.paths import TABLE_SUFFIXES
from eegleak.signal import mne_internals
from eegleak.signal.formats import brainvision, edf, eeglab, fif, matlab, own_reader, samples
from eegleak.signal.formats.events_past_the_end import read_with_all_events
from eegleak.signal.integrity import check_file
from eegleak.signal.opened import Opened, as_input_error, missing_package

MODULES = {
    ".edf": edf,
    ".bdf": edf,
    ".vhdr": brainvision,
    ".ahdr": brainvision,
    ".set": eeglab,
    ".fif": fif,
    ".fif.gz": fif,
    ".mat": matlab,
}
HEADERS = (".vhdr", ".ahdr", ".set", ".lay")


def open_file(path: Path, reading: Reading, asked_for: list[str]) -> Opened:
    check_file(path)
    name = path.name.lower()
    with as_input_error(path, reading.encoding):
        if reading.reader:
            return own_reader.open_file(path, reading)
        if name.endswith(TABLE_SUFFIXES):
            if has_reader(path) and not reading.sampling_rate:
                with suppress(Exception):  # then it is a table like any other
                    return _left_to_mne(path)
            return samples.open_file(path, reading, asked_for)
        for suffix, module in MODULES.items():
            if name.endswith(suffix):
                return module.open_file(path, reading)
        return edf.open_file(path, reading) if edf.kind_of(path) else _left_to_mne(path)


def has_reader(path: Path) -> bool:
    """Whether MNE has a reader for files of this name."""
    return path.suffix.lower() == ".raw" or bool(mne_internals.readers_for(path))


def _readers(path: Path) -> list[Callable[..., mne.io.BaseRaw]]:
    """Those of `mne.io.read_raw`, but for three formats that it gets wrong."""
    suffix = path.suffix.lower()
    if suffix == ".raw":  # it does not know this one of EGI's
        return [mne.io.read_raw_egi]
    if suffix == ".data":  # it lacks an argument
        return [partial(mne.io.read_raw_nicolet, ch_type="eeg")]
    if suffix == ".cnt":  # one maker's reader can crash on the other's files
        with path.open("rb") as file:
            is_ant = file.read(4) in (b"RIFF", b"RF64")
        return [mne.io.read_raw_ant if is_ant else _read_neuroscan]
    return mne_internals.readers_for(path)


def _read_neuroscan(path: Path) -> mne.io.BaseRaw:
    try:
        return mne.io.read_raw_cnt(path)
    except RuntimeError as error:
        if "automatically compute" not in str(error):
            raise
        raise InputError(
            f"{path}: its header does not show whether a sample has 16 or 32 bits. Set "
            "dataset.reader: reader.py:read, where read(path) returns mne.io.read_raw_cnt(path, "
            'data_format="int16"), or "int32" if your amplifier wrote that.'
        ) from None


def _left_to_mne(path: Path) -> Opened:
    for header in map(path.with_suffix, HEADERS):
        if (
            header != path
            and header.is_file()
            and path.suffix.lower() in (".eeg", ".dat", ".fdt", ".vmrk")
        ):
            raise InputError(f"{path}: this is a part of {header.name}. List that file instead.")
    errors = []
    for reader in _readers(path):
        try:
            return read_with_all_events(path, partial(reader, path))
        except Exception as error:  # another reader of this suffix may do
            errors.append(error)
    if len(errors) == 1:
        raise errors[0]
    tried = "; ".join(
        " ".join(str(error).split())[:80] for error in errors if not missing_package(error)
    )
    needs = "".join(
        f" One of them needs a package: pip install {package}."
        for package in filter(None, map(missing_package, errors))
    )
    kind = f"'{path.suffix}' files" if path.suffix else "files or folders without a suffix"
    lacks = "has no" if path.suffix else "cannot choose a"
    cause = (
        f"none of MNE's readers for {kind} opens it ({tried}).{needs}"
        if errors
        else f"MNE {lacks} reader for {kind}."
    )
    raise InputError(f"{path}: {cause} {own_reader.HOW_TO_READ}")
