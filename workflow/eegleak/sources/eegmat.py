"""EEG During Mental Arithmetic Tasks 1.0.0 (Zyma et al. 2019, PhysioNet, ODC-By 1.0)."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from eegleak.config.datasets import Eegmat
from eegleak.core.errors import InputError
from eegleak.core.paths import native_path
from eegleak.sources.manifest import Manifest, Recording

DOWNLOAD_FOLDER = Path("downloads/eegmat")
CHECKSUM_LIST = "SHA256SUMS.txt"
CHECKSUM_LIST_SHA256 = "85c71151495c8543e80fd48559cb62eca7b6c407ed5e96c8e490db7ecabf1fa0"
# The digest of the 72 recordings' own digests, in the order of their names.
RECORDINGS_SHA256 = "7818eea01884db5661eae409d55ca081b9ecd8e515cff590032177ebb9174ab0"


def folder(dataset: Eegmat) -> Path:
    return native_path(dataset.path) if dataset.path else DOWNLOAD_FOLDER


def manifest(dataset: Eegmat) -> Manifest:
    if dataset.path and not folder(dataset).is_dir():
        raise InputError(
            f"dataset.path: there is no folder {dataset.path}. Point it at a copy of EEGMAT, "
            "or remove it to download one."
        )
    return Manifest(
        recordings=[
            Recording(
                subject=f"Subject{number:02}",
                name=f"Subject{number:02}_{run}",
                path=str(folder(dataset) / f"Subject{number:02}_{run}.edf"),
                label=label,
            )
            for number in range(36)
            for run, label in ((1, "rest"), (2, "arithmetic"))
        ]
    )


def listed_checksums(path: Path) -> dict[str, str]:
    lines = (line.split() for line in path.read_text(errors="replace").splitlines())
    return {words[1].lstrip("*"): words[0] for words in lines if len(words) == 2}


def damaged_files(checksums: Mapping[str, str]) -> list[str]:
    """Problems with files that differ from the checksum list in their own folder."""
    problems = []
    for parent in {Path(path).parent for path in checksums}:
        if (parent / CHECKSUM_LIST).is_file():
            listed = listed_checksums(parent / CHECKSUM_LIST)
            problems += [
                f"{path} is damaged: it does not match {CHECKSUM_LIST} beside it. Copy or "
                "download it again. If you changed it on purpose, remove its line from that list."
                for path, checksum in checksums.items()
                if listed.get(Path(path).name, checksum) != checksum
            ]
    return problems


def is_published(checksums: Mapping[str, str]) -> bool:
    joined = "".join(checksums[path] for path in sorted(checksums))
    return hashlib.sha256(joined.encode()).hexdigest() == RECORDINGS_SHA256
