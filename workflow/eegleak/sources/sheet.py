"""A sheet that lists recordings, or stretches of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from eegleak.config.datasets import Recordings
from eegleak.core.errors import InputError, listing
from eegleak.core.findings import Finding, finding
from eegleak.core.paths import native_path
from eegleak.core.spreadsheets import Sheet, read_sheet
from eegleak.core.unknown import unknown_among
from eegleak.sources import sheet_columns
from eegleak.sources.ids import (
    check_ids,
    check_joining,
    check_known,
    check_labels,
    cut_ids,
    number_problem,
)
from eegleak.sources.manifest import LabelOrigin, Manifest
from eegleak.sources.parted_ids import pieces
from eegleak.sources.people import check_other_ids, families
from eegleak.sources.pooled_epochs import by_person
from eegleak.sources.recording import Recording, Stretch

OF_A_FILE = ("session", "run", "site", "family", "sampling_rate", "unit", "annotations")
Row = dict[str, Any]


def manifest(dataset: Recordings, work: Path) -> Manifest:
    path = native_path(dataset.path)
    sheet = read_sheet(path, ["subject", "path"])
    table, findings = read_columns(sheet, dataset)
    rows: dict[tuple[str, Path], list[Row]] = defaultdict(list)
    for number, cells in table.iterrows():
        row = {**cells.dropna(), "number": number}
        row["file"] = path.parent / native_path(row["path"])
        rows[row["subject"], row["file"].resolve()].append(row)

    by_file = defaultdict(list)
    for (_, file), own in sorted(rows.items()):
        recording, repeats = _recording(path, own, dataset)
        by_file[file].append(recording)
        if repeats:
            message = (
                f"{recording.name} has {repeats} repeated {'row' if repeats == 1 else 'rows'} for "
                f"{recording.subject}, and is used once."
            )
            findings.append(finding("duplicate_recording", message, [recording.subject]))
    listed = _with_short_names([r for own in by_file.values() for r in own])
    recordings = [r for own in by_file.values() for r in by_person([next(listed) for _ in own])]
    if any(r.epochs_with for r in recordings):
        findings += _check_people(path, recordings, dataset.distinct_ids)

    labels = LabelOrigin(kind="events", column=dataset.event_column)
    if "label" in table:
        kind: Any = "stretches" if any(r.stretches for r in recordings) else "sheet"
        labels = LabelOrigin(kind=kind, file=str(path), column=sheet.column("label"))
    return Manifest(
        recordings=recordings, labels=labels, findings=findings, renames_labels=bool(dataset.events)
    )


def read_columns(sheet: Sheet, dataset: Recordings) -> tuple[pd.DataFrame, list[Finding]]:
    """The columns that are used, under their own names."""
    path, distinct = sheet.path, dataset.distinct_ids
    found, unused = sheet_columns.find_columns(sheet, dataset)
    table = pd.DataFrame({name: sheet.text(name) for name in ("subject", "path")})
    typed = sheet.as_typed("subject")
    if dataset.subject_pattern:
        typed = table["subject"] = cut_ids(path, table["subject"], dataset.subject_pattern)
    findings = check_ids(path, typed, "subject", distinct)
    sheet_columns.check_unused(sheet, found, unused, table["subject"])
    check_other_ids(sheet, unused, table["subject"], "make that the column subject")

    for key in ("session", "site"):
        if key in found:
            table[key] = sheet.text(found[key])
            findings += check_known(path, key, table[key], distinct)
    if "stimulus" in found:
        table["stimulus"] = sheet.text(found["stimulus"])
        findings += check_ids(path, table["stimulus"], "stimulus", distinct)
    for key in {"run", "annotations"} & found.keys():
        table[key] = sheet.known(found[key])
    if "sampling_rate" in found:
        rates = sheet_columns.sampling_rates(sheet, found["sampling_rate"], dataset.decimal)
        table["sampling_rate"] = rates
    if "unit" in found:
        table["unit"] = sheet_columns.units(sheet, found["unit"])
    if "onset" in found:
        table = table.join(sheet_columns.stretch_times(sheet, found, dataset))
    if _uses_labels(sheet, dataset, found):
        table["label"] = _labels(sheet, dataset, table.get("onset"))
    elif "label" in found:
        unused.append(found["label"])
    for name in dataset.covariates:
        table[f"covariate:{name}"] = sheet.settled(name, dataset.decimal)

    if "family" in found:
        cells = sheet.filled(found["family"])
        table["family"], noted = families(path, table["subject"], cells, distinct)
        findings += noted
    else:
        joining = pieces(table["subject"], table.get("label"), are_windows=False)
        findings += check_joining(path, joining, distinct)
    if unused:
        why = " The events give the labels." if found.get("label") in unused else ""
        message = (
            f"The sheet's columns {listing(unused, 20)} are not used.{why} eegleak reads "
            f"{listing(sheet_columns.COLUMNS, 20)}, and the columns in dataset.covariates."
        )
        findings.append(finding("unused_column", message, columns=unused))
    return table, findings


def _uses_labels(sheet: Sheet, dataset: Recordings, found: dict[str, str]) -> bool:
    """`events` take the place of the column, unless they rename the labels of its stretches."""
    if dataset.events:
        names = {*dataset.events, *(name.rpartition("/")[2] for name in dataset.events)}
        return {"label", "onset"} <= found.keys() and sheet.filled("label").isin(names).any()
    return "label" in found or not ("annotations" in found or dataset.event_column)


def _labels(sheet: Sheet, dataset: Recordings, onsets: pd.Series | None) -> pd.Series:
    labels = sheet.text("label", required=onsets is None or not dataset.unlabelled)
    if dataset.label_type == "number":
        return sheet.settled("label", dataset.decimal)
    unknown = unknown_among(labels.dropna())
    check_labels(sheet.path, set(labels.dropna()) - set(unknown))
    if onsets is None:
        return labels
    if dataset.unlabelled:  # R writes NA for a file without events
        labels = labels.mask(labels.isin(unknown) & onsets.isna())
    is_mostly_timed = onsets.notna().groupby(labels).transform("mean") > 0.5
    if (lacking := labels[is_mostly_timed & onsets.isna() & (labels != dataset.unlabelled)]).size:
        raise InputError(
            f"{sheet.path}: row {listing(lacking.index)} has no onset, and most rows labelled "
            f"'{lacking.iloc[0]}' have one. Fill in its times. For the whole file, give 0 and the "
            "file's length."
        )
    return labels


def _recording(sheet: Path, rows: list[Row], dataset: Recordings) -> tuple[Recording, int]:
    """One person's rows for one file, and how many of them repeat another."""
    first = rows[0]
    varying = ("label", "stimulus", "onset", "duration")
    distinct = list({tuple(row.get(key) for key in varying): row for row in rows}.values())
    repeats, timed = len(rows) - len(distinct), [row for row in distinct if "onset" in row]
    if any("label" in row for row in timed):  # an empty row beside them only lists the file
        distinct = [row for row in distinct if any(key in row for key in varying)]
    annotations = first.get("annotations")
    if not timed and "label" in first and dataset.events:
        timed = [first | {"onset": 0}]  # so that its label is renamed like the others
    recording = Recording(
        subject=first["subject"],
        name=native_path(first["path"]).as_posix(),
        path=str(first["file"]),
        **{key: first.get(key) for key in OF_A_FILE if key != "annotations"},
        label=None if timed else first.get("label"),
        stimulus=None if timed else first.get("stimulus"),
        annotations=annotations and str(sheet.parent / native_path(annotations)),
        covariates={name: first.get(f"covariate:{name}") for name in dataset.covariates},
        stretches=[
            Stretch(**{key: row[key] for key in varying if key in row})
            for row in sorted(timed, key=lambda row: (row["onset"], row.get("label", "")))
        ],
    )
    recording.problems = list(_problems(recording, rows, distinct, bool(dataset.epoch)))
    if dataset.label_type == "number" and not dataset.events:
        wrong = (number_problem(r["label"], f"row {r['number']}") for r in rows if "label" in r)
        recording.problems += filter(None, wrong)
    return recording, repeats


def _problems(
    recording: Recording, rows: list[Row], distinct: list[Row], has_epoch: bool
) -> Iterator[str]:
    numbers = listing(row["number"] for row in rows)
    for file in filter(None, (recording.path, recording.annotations)):
        if Path(file).is_symlink() and not Path(file).exists():
            yield f"row {numbers}: {file} is a link to nothing. Fetch the data set's files."
        elif not Path(file).exists():
            yield (
                f"row {numbers}: there is no file {file}. Correct the path; a relative one starts "
                "at the sheet's folder."
            )
    if len(distinct) > 1 and any("onset" not in row for row in distinct):
        yield (
            f"rows {numbers} list {recording.name} for {recording.subject} under several labels "
            "or stimuli, and one of them stands for the whole file. Give each its stretch in the "
            "columns onset and duration, in seconds. dataset.unlabelled labels the time between."
        )
    for name in OF_A_FILE if recording.stretches else ("sampling_rate", "unit"):
        if len({row.get(name) for row in rows}) > 1:
            yield f"rows {numbers} are one recording, and differ in {name}. Give them the same."
    for row in rows:
        is_half = ("onset" in row) != ("duration" in row) and not (has_epoch and "onset" in row)
        if row.get("duration", 0) < 0 or is_half:
            yield (
                f"row {row['number']}: a stretch needs an onset, and a duration of 0 or more or a "
                "later offset."
            )
        elif "onset" in row and "label" not in row and any("label" in other for other in rows):
            yield f"row {row['number']}: the stretch has no label. Fill it in."


def _check_people(path: Path, recordings: list[Recording], distinct: bool) -> list[Finding]:
    """The checks of the sheet's own ids, for those that came from metadata."""
    subjects = pd.Series([r.subject for r in recordings], dtype="str")
    cells = pd.Series([r.family for r in recordings], dtype="str")
    named, findings = families(path, subjects, cells, distinct)
    for recording, family in zip(recordings, named.fillna(""), strict=True):
        recording.family = family or None
    return check_ids(path, subjects, "subject", distinct) + findings


def _with_short_names(recordings: list[Recording]) -> Iterator[Recording]:
    """Name a recording by its session and run, or its file's stem, or else by its path."""
    short = [
        "/".join(filter(None, [r.session, r.run])) if r.run else Path(r.name).stem
        for r in recordings
    ]
    uses = Counter(zip((r.subject for r in recordings), short, strict=True))
    for recording, name in zip(recordings, short, strict=True):
        is_free = uses[recording.subject, name] == 1
        yield recording.model_copy(update={"name": name if is_free else recording.name})
