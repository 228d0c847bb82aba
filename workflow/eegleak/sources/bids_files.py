"""Which files of a BIDS data set are EEG recordings, and which sidecars apply to each."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

from eegleak.core.errors import InputError
from eegleak.sources.recording import Sidecars

# Beside a file in one of these, other files of that name are its parts or its original.
STANDARD_SUFFIXES = (".edf", ".bdf", ".vhdr", ".set")
NEVER_A_RECORDING = (".json", ".tsv", ".lock")
Entities = dict[str, str]


def entities_of(path: Path) -> Entities:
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


class SidecarFinder:
    """By BIDS's rule of inheritance, the nearest and most particular file applies."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files_in = cache(lambda folder: sorted(folder.glob("*.*s*")))

    def of(self, recording: Path) -> Sidecars:
        channels, events, scans = (
            next(reversed(self._applying(recording, f"{kind}.tsv")), None)
            for kind in ("channels", "events", "scans")
        )
        descriptions = self._applying(recording, "eeg.json")
        return Sidecars(channels=channels, events=events, scans=scans, descriptions=descriptions)

    def _applying(self, recording: Path, ending: str) -> list[str]:
        own = _comparable(recording)
        return [
            str(file)
            for folder in reversed(recording.parents)
            if folder.is_relative_to(self.root)
            for file in sorted(
                (f for f in self.files_in(folder) if f"_{f.name}".endswith(f"_{ending}")),
                key=lambda f: len(entities_of(f)),
            )
            if _comparable(file) <= own and not file.name.startswith(".")
        ]


def _comparable(path: Path) -> set[tuple[str, str]]:
    """run-01 is run-1."""
    return {(k, v.lstrip("0") if k == "run" else v) for k, v in entities_of(path).items()}
