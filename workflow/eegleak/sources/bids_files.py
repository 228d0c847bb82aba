"""Which files of a BIDS data set are EEG recordings, and which sidecars apply to each.

mne-bids could say so, but it imports MNE, which would add over a second to every start of a run.
"""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

from eegleak.core.errors import InputError
from eegleak.sources.recording import Sidecars

# Beside a file in one of these, other files of that name are its parts or its original.
STANDARD_SUFFIXES = (".edf", ".bdf", ".vhdr", ".set")
NEVER_A_RECORDING = (".json", ".tsv", ".lock")
TABLES = ("channels", "events", "scans")


def entities_of(path: Path) -> dict[str, str]:
    return dict(re.findall(r"([a-z]+)-([^_]+)_", path.name))


def eeg_files(root: Path) -> dict[str, list[Path]]:
    """Each recording's name, with its file. It has several if it is stored in several formats."""
    found = [*root.glob("sub-*/eeg/sub-*_eeg.*"), *root.glob("sub-*/ses-*/eeg/sub-*_eeg.*")]
    by_name = defaultdict(list)
    for path in sorted(found):
        is_later_part = entities_of(path).get("split", "1").lstrip("0") not in ("", "1")
        if path.suffix.lower() not in NEVER_A_RECORDING and not is_later_part:
            by_name[path.name.rsplit("_eeg.", 1)[0]].append(path)
    if not by_name:
        raise InputError(
            f"{root}: no file is named like sub-*/[ses-*/]eeg/*_eeg.edf (or .bdf, .vhdr, .set). "
            "Set dataset.path to the root of a BIDS data set with EEG."
        )
    return {
        name: [path for path in paths if path.suffix.lower() in STANDARD_SUFFIXES] or paths[:1]
        for name, paths in by_name.items()
    }


def find_sidecars(root: Path, recordings: list[Path]) -> list[Sidecars]:
    """By BIDS's rule of inheritance, the nearest and most particular file applies."""
    files_in = cache(lambda folder: sorted(folder.glob("[!.]*.*s*")))

    def applying(recording: Path, ending: str) -> list[str]:
        own, found = _comparable(recording), []
        for folder in (f for f in reversed(recording.parents) if f.is_relative_to(root)):
            named = (file for file in files_in(folder) if f"_{file.name}".endswith(f"_{ending}"))
            found += sorted(named, key=lambda file: len(entities_of(file)))
        return [str(file) for file in found if _comparable(file) <= own]

    return [
        Sidecars(
            descriptions=applying(path, "eeg.json"),
            **{kind: file for kind in TABLES for file in applying(path, f"{kind}.tsv")[-1:]},
        )
        for path in recordings
    ]


def _comparable(path: Path) -> set[tuple[str, str]]:
    """run-01 is run-1."""
    return {(k, v.lstrip("0") if k == "run" else v) for k, v in entities_of(path).items()}
