"""A sheet that lists recordings."""

from collections import Counter
from pathlib import Path

from eegleak.config.datasets import Recordings
from eegleak.core.errors import listing, raise_problems
from eegleak.core.findings import finding
from eegleak.core.paths import native_path
from eegleak.core.spreadsheets import read_sheet
from eegleak.sources.ids import check_ids, check_labels
from eegleak.sources.manifest import RECORDING_SUFFIXES, Manifest, Recording
from eegleak.sources.people import families


def manifest(dataset: Recordings) -> Manifest:
    path = native_path(dataset.path)
    required = ["subject", "path"] + ([] if dataset.events else ["label"])
    sheet = read_sheet(path, required)
    columns = {name: sheet.text(name) for name in required}
    for name in ("session", "site", "stimulus"):
        if sheet.find(name) and sheet.text(name, required=False).notna().any():
            columns[name] = sheet.text(name)
    covariates = {name: sheet.text(name, required=False).fillna("") for name in dataset.covariates}
    check_labels(path, columns.get("label", ()))
    as_typed = sheet.cells[sheet.column("subject")].astype("str")
    findings = check_ids(path, as_typed, "subject", dataset.distinct_ids)
    findings += check_ids(path, columns.get("stimulus", ()), "stimulus", dataset.distinct_ids)
    if sheet.find("family"):
        family, noted = families(
            path, columns["subject"], sheet.text("family", required=False), dataset.distinct_ids
        )
        columns["family"] = family.astype(object).where(family.notna(), None)
        findings += noted

    listed, problems = [], []
    for row in sheet.cells.index:
        cells = {name: column[row] for name, column in columns.items()}
        typed = native_path(cells.pop("path"))
        file = path.parent / typed
        if not file.is_file():
            problems.append(
                f"row {row}: there is no file {file}. Correct the path; a relative one starts "
                "at the sheet's folder."
            )
        elif not file.name.lower().endswith(RECORDING_SUFFIXES):
            problems.append(
                f"row {row}: {file} is none of {listing(RECORDING_SUFFIXES)}. List one."
            )
        known = {name: column[row] or None for name, column in covariates.items()}
        listed.append(Recording(name=typed.as_posix(), path=str(file), covariates=known, **cells))
    raise_problems(problems, str(path))

    repeats = Counter(recording.model_dump_json() for recording in listed)
    recordings = [Recording.model_validate_json(row) for row in sorted(repeats)]
    for recording in recordings:
        if (count := repeats[recording.model_dump_json()]) > 1:
            message = (
                f"{recording.name} is listed {count} times for {recording.subject}, "
                "and is used once."
            )
            findings.append(finding("duplicate_recording", message, [recording.subject]))
    return Manifest(recordings=_with_short_names(recordings), findings=findings)


def _with_short_names(recordings: list[Recording]) -> list[Recording]:
    """Name a recording by its file's stem; by its path, or a number too, where that is taken."""
    stems = Counter((r.subject, Path(r.name).stem) for r in recordings)
    seen: Counter[tuple[str, str]] = Counter()
    named = []
    for recording in recordings:
        stem = Path(recording.name).stem
        name = stem if stems[recording.subject, stem] == 1 else recording.name
        seen[recording.subject, name] += 1
        count = seen[recording.subject, name]
        named.append(
            recording.model_copy(update={"name": f"{name} ({count})" if count > 1 else name})
        )
    return named
