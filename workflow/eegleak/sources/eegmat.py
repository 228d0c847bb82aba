"""EEG During Mental Arithmetic Tasks 1.0.0 (Zyma et al. 2019, PhysioNet, ODC-By 1.0)."""

from pathlib import Path

from eegleak.config.datasets import Eegmat
from eegleak.core.errors import InputError
from eegleak.files.paths import native_path
from eegleak.sources.manifest import Manifest
from eegleak.sources.recording import Recording

DOWNLOAD_FOLDER = Path("downloads/eegmat")
PEOPLE_SHEET = "subject-info.csv"
CHECKSUM_LIST_SHA256 = "85c71151495c8543e80fd48559cb62eca7b6c407ed5e96c8e490db7ecabf1fa0"
RECORDINGS_SHA256 = "7818eea01884db5661eae409d55ca081b9ecd8e515cff590032177ebb9174ab0"


def folder(dataset: Eegmat) -> Path:
    return native_path(dataset.path) if dataset.path else DOWNLOAD_FOLDER


def manifest(dataset: Eegmat, work: Path) -> Manifest:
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
        ],
        made_by=None if dataset.path else "download",
        people_sheet=str(folder(dataset) / PEOPLE_SHEET) if dataset.covariates else None,
        published_sha256=RECORDINGS_SHA256,
    )
