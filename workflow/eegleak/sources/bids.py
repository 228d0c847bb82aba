"""A BIDS data set. Files are listed by name here, and read through mne-bids in the jobs."""

import re
from pathlib import Path

from eegleak.config.datasets import Bids
from eegleak.core.errors import InputError, listing, raise_problems, suggestion
from eegleak.core.findings import finding
from eegleak.core.paths import native_path
from eegleak.core.spreadsheets import read_sheet
from eegleak.sources.ids import check_ids, check_labels
from eegleak.sources.manifest import RECORDING_SUFFIXES, Manifest, Recording


def eeg_files(root: Path) -> dict[Path, dict[str, str]]:
    """Each EEG recording under the root, with the entities in its name."""
    found = [*root.glob("sub-*/eeg/sub-*_eeg.*"), *root.glob("sub-*/ses-*/eeg/sub-*_eeg.*")]
    files = {
        path: dict(re.findall(r"([a-z]+)-([^_]+)_", path.name))
        for path in sorted(found)
        if path.name.lower().endswith(RECORDING_SUFFIXES)
    }
    if not files:
        raise InputError(
            f"{root}: no file is named like sub-*/[ses-*/]eeg/*_eeg.edf (or .bdf, .vhdr, .set). "
            "Set dataset.path to the root of a BIDS data set with EEG."
        )
    return files


def manifest(dataset: Bids) -> Manifest:
    root = native_path(dataset.path)
    files = eeg_files(root)
    every_file = len(files)
    for entity, key, chosen in (
        ("task", "tasks", dataset.tasks),
        ("ses", "sessions", dataset.sessions),
    ):
        present = sorted({entities[entity] for entities in files.values() if entity in entities})
        for name in chosen or ():
            if name not in present:
                raise InputError(
                    f"dataset.{key}: {root} has no '{name}'. {suggestion(name, present)}"
                )
        files = {p: e for p, e in files.items() if chosen is None or e.get(entity) in chosen}

    label_column = None if dataset.label == "task" else dataset.label
    people = _participants(
        root, [c for c in (label_column, dataset.site, dataset.family, *dataset.covariates) if c]
    )
    recordings, problems = [], []
    for path, entities in files.items():
        subject = entities["sub"]
        known = people.get(subject, {})
        if not path.is_file():
            problems.append(f"{path} is a link to nothing. Fetch the data set's files.")
        for column in (label_column, dataset.site):
            if column and not known.get(column):
                problems.append(
                    f"participants.tsv has no '{column}' for sub-{subject}. Fill it in."
                )
        if dataset.label == "task" and "task" not in entities:
            problems.append(f"{path} names no task. Rename it, or label by something else.")
        recordings.append(
            Recording(
                subject=subject,
                name=path.name.rsplit("_eeg.", 1)[0],
                path=str(path),
                label=entities.get("task") if dataset.label == "task" else known.get(label_column),
                session=entities.get("ses"),
                site=known.get(dataset.site),
                family=known.get(dataset.family),
                covariates={name: known.get(name) for name in dataset.covariates},
                bids_root=str(root),
                sidecars=_sidecars(root, path, entities),
            )
        )
    names = [recording.name for recording in recordings]
    if len(set(names)) < len(names):
        twice = sorted({name for name in names if names.count(name) > 1})
        problems.append(f"{listing(twice)} is stored in two formats. Keep one.")
    raise_problems(problems, str(root))
    check_labels(root, (r.label for r in recordings if r.label))
    findings = check_ids(root, (r.subject for r in recordings), "subject", dataset.distinct_ids)
    relatives = (r.family for r in recordings if r.family)
    findings += check_ids(root, relatives, "family", dataset.distinct_ids)
    if len(files) < every_file:
        message = f"The chosen tasks and sessions leave out {every_file - len(files)} recordings."
        findings.append(finding("dropped_recordings", message))
    return Manifest(recordings=recordings, findings=findings)


def _participants(root: Path, columns: list[str]) -> dict[str, dict[str | None, str | None]]:
    if not columns:
        return {}
    sheet = read_sheet(root / "participants.tsv", ["participant_id", *columns])
    ids = sheet.text("participant_id").str.removeprefix("sub-")
    if ids.duplicated().any():
        raise InputError(f"{sheet.path}: {listing(ids[ids.duplicated()])} has two rows. Keep one.")
    values = {c: sheet.text(c, required=False).fillna("").replace("n/a", "") for c in columns}
    return {
        subject: {name: column[row] or None for name, column in values.items()}
        for row, subject in ids.items()
    }


def _sidecars(root: Path, path: Path, entities: dict[str, str]) -> list[str]:
    """The files that mne-bids reads beside a recording, inherited ones included."""
    folders = [folder for folder in path.parents if folder.is_relative_to(root)]
    return [
        str(file)
        for folder in folders
        for ending in ("channels.tsv", "events.tsv", "events.json", "eeg.json")
        for file in sorted(folder.glob(f"*{ending}"))
        if set(re.findall(r"([a-z]+)-([^_]+)_", file.name)) <= entities.items()
    ]
