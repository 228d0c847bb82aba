"""Damage that MNE would read past in silence, and files that only look damaged."""

from pathlib import Path

from eegleak.core import limits
from eegleak.core.errors import InputError

COPY_AGAIN = "Copy it again from its source, in binary mode."
PLACEHOLDERS = (b"version https://git-lfs", b"/annex/objects/", b"../")


def check_file(path: Path) -> None:
    if not path.exists():
        raise InputError(f"{path}: there is no such file. Restore it, or correct the path.")
    if path.is_dir():
        return
    size = path.stat().st_size
    if not size:
        raise InputError(f"{path}: the file is empty. Fetch or copy it again from its source.")
    if size < 1000 and path.read_bytes().startswith(PLACEHOLDERS):
        raise InputError(
            f"{path}: this only points to the recording. Fetch the data set's files, with "
            "`datalad get` or `git lfs pull`."
        )
    if size > limits.LARGEST_RECORDING_BYTES:
        raise InputError(
            f"{path}: a recording may have up to {limits.LARGEST_RECORDING_BYTES / 1e9:g} GB. "
            "Cut it into several files, or lower its sampling rate."
        )
