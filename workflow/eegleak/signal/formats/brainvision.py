"""BrainVision: a header that names a file of samples and a file of markers."""

import filecmp
import re
from functools import partial
from pathlib import Path

import mne

from eegleak.config.reading import Reading
from eegleak.core.errors import InputError
from eegleak.signal.events.event import SURELY_BAD
from eegleak.signal.file_errors import COPY_AGAIN, check_file
from eegleak.signal.opened import Opened, open_with
from eegleak.sources.parts import named_files

SAMPLE_BYTES = {"short": 2, "int": 4, "single": 4}
OPTIONS = {"DataFile": "data_fname", "MarkerFile": "marker_fname"}
RENAMED = (
    "These files were renamed, and their headers still name the old ones. The files of the same "
    "name as the header are used: {}."
)


def open_file(path: Path, reading: Reading) -> Opened:
    named = named_files(path)
    found = {key: _locate(path, key, file) for key, file in named.items()}
    if "DataFile" in found:
        check_file(found["DataFile"])
    overrides = {
        OPTIONS[key]: str(file.absolute()) for key, file in found.items() if file != named[key]
    }
    read = partial(mne.io.read_raw_brainvision, path, overrides=overrides)
    opened = open_with(path, read, found.get("MarkerFile"))
    _check_length(path, opened.data)
    for event in opened.events:
        # MNE puts the marker's type first, as in `Stimulus/S  1`.
        event.aliases = (event.name, description := event.name.partition("/")[2])
        if description.lower().startswith((*SURELY_BAD, "boundary", "edge ")):
            event.name = description
    if overrides:
        opened.notes.append(("file_repaired", RENAMED))
    return opened


def _locate(header: Path, key: str, named: Path) -> Path:
    beside = header.with_suffix(named.suffix)
    if named.is_file() and beside.is_file() and not filecmp.cmp(named, beside):
        raise InputError(
            f"{header}: it names {named.name}, but {beside.name} lies beside it and differs, so "
            f"the files were renamed. Correct its line {key}=, or remove the wrong file."
        )
    if not named.is_file() and not beside.is_file():
        without = " If there were no markers, delete that line." if key == "MarkerFile" else ""
        raise InputError(
            f"{header}: its line {key}= names {named.name}, which is missing. Put it beside the "
            f"header or, if it was renamed, correct that line.{without}"
        )
    return named if named.is_file() else beside


def _check_length(path: Path, raw: mne.io.BaseRaw) -> None:
    """MNE counts the samples from the size of the file, and so reads past one that is cut short."""
    header = path.read_bytes()
    if re.search(rb"^DataFormat=ASCII", header, re.MULTILINE):
        return
    promised = re.search(rb"^DataPoints=(\d+)", header, re.MULTILINE)
    samples = int(promised[1]) if promised else raw.n_times
    width = len(raw.ch_names) + (path.suffix.lower() == ".ahdr")
    data = Path(raw.filenames[0])
    if data.stat().st_size != samples * width * SAMPLE_BYTES[raw.orig_format]:
        raise InputError(
            f"{data}: its size does not fit {path.name}, so it is damaged. {COPY_AGAIN}"
        )
