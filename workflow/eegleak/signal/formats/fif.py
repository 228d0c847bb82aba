"""MNE's own format, continuous or in epochs, in one file or in parts."""

import re
from pathlib import Path

import mne

from eegleak.config.reading import Reading
from eegleak.core.errors import InputError
from eegleak.signal.file_errors import COPY_AGAIN
from eegleak.signal.opened import Opened, RawOrEpochs, open_with
from eegleak.sources.fif import later_parts, outline


def open_file(path: Path, reading: Reading) -> Opened:
    if path.suffix.lower() == ".fif":
        _check_parts(path)

    def read() -> RawOrEpochs:
        try:
            return mne.io.read_raw_fif(path, allow_maxshield="yes")
        except ValueError as error:
            if "No raw data in" not in str(error):
                raise
        try:
            return mne.read_epochs(path, proj=False, preload=False)
        except ValueError as error:
            if "Could not find" not in str(error):
                raise
            raise InputError(
                f"{path}: this holds neither a recording nor epochs, but something such as "
                "averages or events. List the recording instead."
            ) from None

    return open_with(path, read)


def _check_parts(path: Path) -> None:
    # Only a continuous recording's parts name the one before.
    first = path.with_stem(re.sub(r"-\d+$", "", path.stem))
    is_numbered = first != path and path in later_parts(first)
    if earlier := first.name if is_numbered else outline(path).previous_part:
        raise InputError(
            f"{path}: this is a later part of {earlier}. List only the first part, with which the "
            "others are read."
        )
    for part in (path, *later_parts(path)):
        if not part.is_file():
            raise InputError(
                f"{path}: it goes on in {part.name}, which is missing. Put it beside this file, "
                "under that name if it was renamed."
            )
        # MNE stops at the first broken tag, and keeps the rest.
        if not outline(part).is_whole:
            raise InputError(f"{part}: the file is cut short or damaged. {COPY_AGAIN}")
