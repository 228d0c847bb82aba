"""Damage that MNE would read past in silence."""

import re
import struct
from pathlib import Path

import edfio
import mne
from mne.io.constants import FIFF

from eegleak.core import limits
from eegleak.core.errors import InputError
from eegleak.sources.manifest import data_files

COPY_AGAIN = "Copy it again from its source, in binary mode."
SAMPLE_BYTES = {".edf": 2, ".bdf": 3, "short": 2, "int": 4, "single": 4}


def check_file(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Restore it, or correct the path.")
    if not path.stat().st_size:
        raise InputError(f"{path}: the file is empty. {COPY_AGAIN}")
    if sum(f.stat().st_size for f in (path, *data_files(path))) > limits.LARGEST_RECORDING_BYTES:
        raise InputError(
            f"{path}: a recording may have up to {limits.LARGEST_RECORDING_BYTES / 1e9:g} GB. "
            "Cut it into several files, or lower its sampling rate."
        )


def check_edf(path: Path) -> dict[str, int]:
    """Check an EDF or BDF file against its header. Return each signal's samples a record."""
    with path.open("rb") as file:
        try:
            head = file.read(256)
            count, records = int(head[252:256]), int(head[236:244])
            fields = file.read(256 * count)
            samples = [int(fields[216 * count + 8 * i :][:8]) for i in range(count)]
        except ValueError:
            raise InputError(f"{path}: the header is damaged. {COPY_AGAIN}") from None
    record_bytes = sum(samples) * SAMPLE_BYTES[path.suffix.lower()]
    body = path.stat().st_size - 256 * (count + 1)
    # A recorder that was never stopped leaves -1 as the number of records.
    expected = (records if records >= 0 else body // max(record_bytes, 1)) * record_bytes
    if body != expected:
        cause = "cut short" if body < expected else "too long, as after line-end conversion"
        raise InputError(
            f"{path}: the file is {cause}. Its header promises {expected:,} bytes of data, and "
            f"it has {body:,}. {COPY_AGAIN}"
        )
    if head[192:197] in (b"EDF+D", b"BDF+D"):
        read = edfio.read_edf if path.suffix.lower() == ".edf" else edfio.read_bdf
        if not read(path).is_continuous:
            raise InputError(
                f"{path}: this EDF+D recording has gaps, which windows would span. Export each "
                "continuous stretch as its own file, and list them all."
            )
    labels = [fields[16 * i :][:16].decode("latin-1").strip() for i in range(count)]
    return dict(zip(labels, samples, strict=True))


def check_fif(path: Path) -> None:
    """Every block that opens must close. MNE stops at the first broken tag, and keeps the rest."""
    depth, place = 0, 0
    with path.open("rb") as file:
        while len(tag := file.read(16)) == 16:
            kind, _, size, following = struct.unpack(">iiii", tag)
            depth += (kind == FIFF.FIFF_BLOCK_START) - (kind == FIFF.FIFF_BLOCK_END)
            if size < 0 or (following and following <= place):
                break
            place = file.seek(following or place + 16 + size)
    if depth:
        raise InputError(f"{path}: the file is cut short or damaged. {COPY_AGAIN}")


def check_brainvision(path: Path, raw: mne.io.BaseRaw) -> None:
    header = path.read_bytes()
    if re.search(rb"^DataFormat=ASCII", header, re.MULTILINE):
        return
    promised = re.search(rb"^DataPoints=(\d+)", header, re.MULTILINE)
    samples = int(promised[1]) if promised else raw.n_times
    data = Path(raw.filenames[0])
    if data.stat().st_size != samples * len(raw.ch_names) * SAMPLE_BYTES[raw.orig_format]:
        raise InputError(
            f"{data}: its size does not fit {path.name}, so it is damaged. {COPY_AGAIN}"
        )
