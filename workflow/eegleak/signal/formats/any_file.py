"""Choose the reader for a file. Whatever has no module here is left to MNE."""

from pathlib import Path

import mne

from eegleak.config.reading import Reading
from eegleak.core.errors import InputError
from eegleak.files.paths import TABLE_SUFFIXES
from eegleak.signal.file_errors import check_file
from eegleak.signal.formats import brainvision, edf, eeglab, fif, matlab, own_reader, samples
from eegleak.signal.opened import Opened, open_with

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
# `init` looks for these too. MNE does not publish its list, and a run tries any suffix.
LEFT_TO_MNE = (
    *(".cdt", ".cdt.dpa", ".cef", ".cnt", ".dap", ".dat", ".data", ".eeg", ".gdf", ".lay", ".mefd"),
    *(".mff", ".nedf", ".ns3", ".nxe", ".raw", ".rs3", ".bin", ".con", ".ds", ".sqd"),
)
HEADERS = (".vhdr", ".ahdr", ".set", ".lay")
PARTS = (".eeg", ".dat", ".fdt", ".vmrk")


def open_file(path: Path, reading: Reading, asked_for: list[str]) -> Opened:
    """`asked_for` are the channels that the config names."""
    check_file(path)
    name = path.name.lower()
    if reading.reader:
        return own_reader.open_file(path, reading)
    if name.endswith(TABLE_SUFFIXES):
        return samples.open_file(path, reading, asked_for)
    for suffix, module in MODULES.items():
        if name.endswith(suffix):
            return module.open_file(path, reading)
    if edf.kind_of(path):
        return edf.open_file(path, reading)
    for header in map(path.with_suffix, HEADERS):
        if name.endswith(PARTS) and header.is_file():
            raise InputError(f"{path}: this is a part of {header.name}. List that file instead.")
    try:
        return open_with(path, lambda: _read_raw(path))
    except (ValueError, RuntimeError) as error:
        if "automatically compute" in str(error):
            raise InputError(
                f"{path}: its header does not show whether a sample has 16 or 32 bits. Set "
                "dataset.reader: reader.py:read, where read(path) returns mne.io.read_raw_cnt("
                'path, data_format="int16"), or "int32" if your amplifier wrote that.'
            ) from None
        if str(error).startswith(("Unsupported file type", "Could not read file using any")):
            kind = f"'{path.suffix}' file" if path.suffix else "file or folder without a suffix"
            cause = f"MNE has no reader that opens this {kind}"
            raise InputError(f"{path}: {cause}. {own_reader.HOW_TO_READ}") from None
        raise


def has_reader(path: Path) -> bool:
    """Whether files of this name are recordings in a format that is known."""
    return path.name.lower().endswith((*MODULES, *LEFT_TO_MNE))


def _read_raw(path: Path) -> mne.io.BaseRaw:
    """`mne.io.read_raw`, but for the formats that it gets wrong."""
    suffix = path.suffix.lower()
    if suffix == ".raw":  # it does not know this one of EGI's
        return mne.io.read_raw_egi(path)
    if suffix == ".data":  # it lacks an argument
        return mne.io.read_raw_nicolet(path, ch_type="eeg")
    if suffix == ".dat" and path.with_suffix(".dap").is_file():  # it hides a missing package
        return mne.io.read_raw_curry(path)
    if suffix == ".cnt":  # one maker's reader can crash on the other's files
        with path.open("rb") as file:
            is_ant = file.read(4) in (b"RIFF", b"RF64")
        return mne.io.read_raw_ant(path) if is_ant else mne.io.read_raw_cnt(path)
    return mne.io.read_raw(path)
