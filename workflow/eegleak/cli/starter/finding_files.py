"""Which files in a folder are recordings, and which hold their events."""

import re
from contextlib import suppress
from os.path import commonprefix
from pathlib import Path

from eegleak.config.reading import Reading
from eegleak.core.errors import InputError
from eegleak.core.paths import TABLE_SUFFIXES
from eegleak.core.spreadsheets import read_sheet
from eegleak.signal import event_files
from eegleak.signal.eeg_channels import scalp_eeg
from eegleak.signal.formats import edf
from eegleak.signal.formats.any_file import has_reader
from eegleak.sources.parts import data_files

# Of several files that belong together, the one to list.
FIRST_CHOICE = (".vhdr", ".ahdr", ".set", ".lay", ".cnt", ".cdt", ".dat", ".eeg")
EVENTS_OF_MNE = re.compile(r"[-_.]annot\.fif(\.gz)?$")
OTHER_FILES_OF_MNE = re.compile(r"[-_.](ave|cov|eve|ica|fwd|inv|proj|trans|src|bem)\.fif(\.gz)?$")
FEWEST_SAMPLES = 200


def find_recordings(folder: Path) -> dict[Path, Path | None]:
    """Each recording under the folder, with its file of events if one goes with it."""
    found = sorted(
        path
        for path in folder.rglob("*")
        if not any(
            part.startswith(".") or part == "preprocessed"
            for part in path.relative_to(folder).parts
        )
    )
    folders = [path for path in found if path.is_dir() and has_reader(path)]
    files = [p for p in found if p.is_file() and not any(map(p.is_relative_to, folders))]
    events = [file for file in files if _holds_events(file)]
    others = [f for f in files if f not in events and not OTHER_FILES_OF_MNE.search(f.name)]
    tables = [file for file in others if file.suffix.lower() in TABLE_SUFFIXES]
    known = _without_parts([file for file in others if file not in tables and has_reader(file)])
    # MATLAB files and tables beside real recordings hold something else.
    recordings = (
        [*folders, *(file for file in known if file.suffix.lower() != ".mat")]
        or known
        or [file for file in tables if _holds_samples(file)]
    )
    return _paired(sorted(recordings), events)


def _without_parts(files: list[Path]) -> list[Path]:
    def rank(file: Path) -> tuple[int, int]:
        suffix = file.suffix.lower()
        return FIRST_CHOICE.index(suffix) if suffix in FIRST_CHOICE else len(FIRST_CHOICE), len(
            file.name
        )

    listed, parts = [], set()
    for file in sorted(files, key=rank):
        if file not in parts:
            listed.append(file)
            parts.update(data_files(file))
    return listed


def _holds_events(file: Path) -> bool:
    suffix = file.suffix.lower()
    with suppress(InputError):
        if suffix in (".edf", ".bdf"):
            return edf.read_header(file).holds_only_annotations
        if suffix in TABLE_SUFFIXES and file.stat().st_size < 5e6:
            if event_files.MNE_TEXT.match(file.read_bytes()):
                return file.read_bytes().startswith(b"#")
            table = event_files.read_event_table(file, Reading(), is_bids=False)
            return any(map(table.find, event_files.ONSETS)) and len(table.cells.columns) < 10
    return bool(EVENTS_OF_MNE.search(file.name))


def _holds_samples(file: Path) -> bool:
    with suppress(InputError):
        sheet = read_sheet(file, most_rows=FEWEST_SAMPLES, may_be_ragged=True)
        numeric = [name for name in sheet.cells.columns[:300] if sheet.is_numeric(name)]
        has_eeg = bool(scalp_eeg(dict.fromkeys(numeric, "eeg")).eeg)
        is_one_person = sheet.filled("subject").nunique() < 2
        return has_eeg and is_one_person and len(sheet.cells) >= FEWEST_SAMPLES
    return False


def _paired(recordings: list[Path], events: list[Path]) -> dict[Path, Path | None]:
    """Pair files whose names start more alike than either's does with any other.

    So SC4001E0-PSG.edf goes with SC4001EC-Hypnogram.edf. Names that part within a number, as those
    of p1 and p12 do, are no pair.
    """

    def likeness(a: Path, b: Path) -> tuple[int, int]:
        shared = commonprefix([a.stem, b.stem])  # noqa: RUF071, since these are no paths
        rests = a.stem[len(shared) :], b.stem[len(shared) :]
        goes_on = [rest[:1].isdigit() for rest in rests]
        is_other_number = all(goes_on) or (
            any(goes_on) and shared[-1:].isdigit() and not all(r[:1].isalnum() for r in rests)
        )
        if is_other_number or (len(shared) < 2 and a.parent != b.parent):
            return 0, 0
        return len(shared), sum(x == y for x, y in zip(a.parts, b.parts, strict=False))

    def nearest(path: Path, candidates: list[Path]) -> Path | None:
        scores = sorted(((likeness(path, other), other) for other in candidates), reverse=True)
        is_clear = scores and scores[0][0] > max([(0, 0), *(score for score, _ in scores[1:2])])
        return scores[0][1] if is_clear else None

    chosen = {recording: nearest(recording, events) for recording in recordings}
    return {
        r: file if file and nearest(file, recordings) == r else None for r, file in chosen.items()
    }
