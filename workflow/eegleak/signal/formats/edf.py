"""EDF and BDF.

MNE and edfio read past a file that is cut short or too long, and neither shows the header as it is
stored. So the few fields that its length must fit are read here.
"""

from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

import edfio
import mne

from eegleak.config.reading import Reading
from eegleak.core.errors import InputError
from eegleak.signal.file_errors import COPY_AGAIN
from eegleak.signal.opened import Note, Opened, RawOrEpochs, open_with

SAMPLE_BYTES = {".edf": 2, ".bdf": 3}
VERSIONS = {b"0       ": ".edf", b"\xffBIOSEMI": ".bdf"}
ANNOTATIONS = ("EDF Annotations", "BDF Annotations")


class EdfHeader(NamedTuple):
    """`signals` has each one's label and samples a record."""

    signals: list[tuple[str, int]]
    records: int
    may_have_gaps: bool
    started: datetime | None

    @property
    def holds_only_annotations(self) -> bool:
        return all(label in ANNOTATIONS for label, _ in self.signals)


def kind_of(path: Path) -> str | None:
    """.edf or .bdf, by its suffix or else by its first bytes. ISRUC's end in .rec."""
    if path.suffix.lower() in SAMPLE_BYTES:
        return path.suffix.lower()
    if not path.is_file():
        return None
    with path.open("rb") as file:
        head = file.read(256)
    return VERSIONS.get(head[:8]) if head[252:].strip(b" \0").isdigit() else None


def read_header(path: Path) -> EdfHeader:
    with path.open("rb") as file:
        head = file.read(256).replace(b"\0", b" ")
        try:
            count, records = int(head[252:256]), int(head[236:244])
            fields = file.read(256 * count).replace(b"\0", b" ")
            samples = [int(fields[216 * count + 8 * i :][:8]) for i in range(count)]
        except ValueError:
            if not head.startswith((b"0 ", b"\xffBIOSEMI")):
                raise InputError(
                    f"{path}: this is no {path.suffix[1:].upper()} file, whatever its name says. "
                    "Give it the suffix of its format, or replace it."
                ) from None
            raise InputError(f"{path}: the header is damaged. {COPY_AGAIN}") from None
    labels = [fields[16 * i :][:16].decode("latin-1").strip() for i in range(count)]
    try:
        started = datetime.strptime(head[168:184].decode(), "%d.%m.%y%H.%M.%S").replace(tzinfo=UTC)
    except ValueError:
        started = None
    signals = list(zip(labels, samples, strict=True))
    return EdfHeader(signals, records, head[192:197] in (b"EDF+D", b"BDF+D"), started)


def open_file(path: Path, reading: Reading) -> Opened:
    header = read_header(path)
    if header.holds_only_annotations:
        raise InputError(
            f"{path}: this holds annotations and no signal. Name it in the sheet's column "
            "annotations, in the row of its recording."
        )
    notes = _check_length(path, header)
    read_records = edfio.read_edf if kind_of(path) == ".edf" else edfio.read_bdf
    if header.may_have_gaps and not read_records(path).is_continuous:
        raise InputError(
            f"{path}: this EDF+D recording has gaps, which windows would span. Export each "
            "continuous stretch as its own file, and list them all."
        )
    marks = path if path.suffix in SAMPLE_BYTES else None  # MNE reads those by the suffix alone
    opened = open_with(path, lambda: read(path, reading.encoding), marks, reading.encoding)
    rates = [samples for label, samples in header.signals if label not in ANNOTATIONS]
    opened.rates = dict(zip(opened.data.ch_names, rates, strict=True))
    opened.notes += notes
    return opened


def read(path: Path, encoding: str, names: list[str] | None = None) -> mne.io.BaseRaw:
    """All channels, or those of these `names`, at the rate of the fastest among them."""
    reader = mne.io.read_raw_edf if kind_of(path) == ".edf" else mne.io.read_raw_bdf
    if names:
        # MNE rightly ignores the scale of BDF's triggers, but rounds those of EDF down.
        stim = "auto" if kind_of(path) == ".bdf" else None
        reader = partial(reader, include=names, exclude_after_unique=True, stim_channel=stim)
    if path.suffix.lower() in SAMPLE_BYTES:
        return reader(path, encoding=encoding)
    with path.open("rb") as file:  # under another suffix, MNE reads it only whole
        return reader(file, encoding=encoding, preload=True)


def at_own_rate(opened: Opened, names: list[str], encoding: str) -> RawOrEpochs:
    """MNE would resample an EDF file's EEG to the fastest signal in it, piece by piece."""
    rates = {opened.rates[name] for name in names if opened.rates}
    if len(rates) > 1:
        raise InputError(
            f"{opened.path}: its EEG channels differ in sampling rate. List those of one rate in "
            "channels."
        )
    is_slower = rates and rates != {max(opened.rates.values())}
    return read(opened.path, encoding, names) if is_slower else opened.data


def _check_length(path: Path, header: EdfHeader) -> list[Note]:
    samples, suffix = sum(samples for _, samples in header.signals), str(kind_of(path))
    record_bytes = max(1, samples * SAMPLE_BYTES[suffix])
    body = path.stat().st_size - 256 * (len(header.signals) + 1)
    expected = header.records * record_bytes
    if body == expected > 0:
        return []
    # A recorder that was never stopped leaves -1 or 0 as the number of records.
    if header.records <= 0 and body >= record_bytes:
        lost = "The recorder was not stopped, and an unfinished last record is left out in {}."
        return [("file_repaired", lost)] if body % record_bytes else []
    other = ".bdf" if suffix == ".edf" else ".edf"
    if body == header.records * samples * SAMPLE_BYTES[other] > 0:
        raise InputError(
            f"{path}: this is a {other[1:].upper()} file. Rename it to end in {other}."
        )
    if body > expected and not body % record_bytes:
        more = "There are more records than the header says in {}. All are used."
        return [("file_repaired", more)]
    cause = "too long, as after line-end conversion" if body > expected > 0 else "cut short"
    raise InputError(
        f"{path}: the file is {cause}. Its header promises {max(expected, record_bytes):,} bytes "
        f"of data, and it has {body:,}. {COPY_AGAIN}"
    )
