"""Which files in a folder are recordings, and which hold their events."""

import re
from os.path import commonprefix
from pathlib import Path

from eegleak.cli.starter.recognising import Recognised, recognise
from eegleak.signal.formats.any_file import has_reader
from eegleak.sources.parts import data_files

SKIPPED = re.compile(r"\..*|preprocessed|__MACOSX")
# Of several files that belong together, the one to list.
FIRST_CHOICE = (".vhdr", ".ahdr", ".set", ".lay", ".cnt", ".cdt", ".dat", ".eeg")
# Each recording, with its file of events if one goes with it.
Paired = dict[Path, Path | None]


def survey_folder(folder: Path) -> dict[Path, Recognised | None]:
    """What each file under the folder holds. A folder that is one recording counts as a file."""
    every = sorted(folder.rglob("*"))
    found = [p for p in every if not any(map(SKIPPED.fullmatch, p.relative_to(folder).parts))]
    folders = [path for path in found if path.is_dir() and has_reader(path)]
    files = [p for p in found if p.is_file() and not any(map(p.is_relative_to, folders))]
    return {path: recognise(path) for path in (*folders, *files)}


def find_recordings(held: dict[Path, Recognised | None]) -> Paired:
    known = {path: found for path, found in held.items() if found}
    samples, events = (
        [path for path in known if known[path].holds == kind] for kind in ("samples", "events")
    )
    signals = _without_parts([path for path in known if known[path].holds == "recording"])
    # MATLAB files and tables beside real recordings hold something else.
    recordings = [path for path in signals if path.suffix.lower() != ".mat"] or signals or samples
    lists = {(file.parent, name.lower()): file for file in events for name in known[file].lists}
    pairs = _paired(sorted(recordings), [file for file in events if not known[file].lists])
    return {r: lists.get((r.parent, r.name.lower()), file) for r, file in pairs.items()}


def _without_parts(files: list[Path]) -> list[Path]:
    ranks = {suffix: rank for rank, suffix in enumerate(FIRST_CHOICE)}
    listed, parts = [], set()
    for file in sorted(files, key=lambda f: (ranks.get(f.suffix.lower(), len(ranks)), len(f.name))):
        if file not in parts:
            listed.append(file)
            parts.update(data_files(file))
    return listed


def _paired(recordings: list[Path], events: list[Path]) -> Paired:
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
    return {r: own if own and nearest(own, recordings) == r else None for r, own in chosen.items()}
