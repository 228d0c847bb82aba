"""A sheet that lists recordings, or stretches of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from eegleak.config.datasets import Recordings
from eegleak.core.errors import InputError, listing
from eegleak.core.findings import Finding, finding
from eegleak.core.window_table import covariate_column
from eegleak.core.wording import counted
from eegleak.files.paths import native_path
from eegleak.sources import sheet_columns
from eegleak.sources.column_names import check_unused
from eegleak.sources.ids import check_labels, cut_ids, number_problem
from eegleak.sources.manifest import LabelOrigin, Manifest
from eegleak.sources.people import identify, settle_people
from eegleak.sources.pooled_epochs import by_person
from eegleak.sources.recording import Recording, Stretch
from eegleak.tables.spreadsheets import Sheet, read_sheet
from eegleak.tables.unknown import unknown_among

OF_A_FILE = ("session", "run", "site", "family", "sampling_rate", "unit", "annotations")


class SheetRow(Recording):
    """A whole file or, with an onset, a stretch of it."""

    number: int
    onset: float | None = None
    duration: float | None = None

    @property
    def event(self) -> tuple[str | float | None, ...]:
        """What may differ between the rows of one recording."""
        return self.label, self.stimulus, self.onset, self.duration


def manifest(dataset: Recordings, work: Path) -> Manifest:
    path = native_path(dataset.path)
    sheet = read_sheet(path, ["subject", "path"])
    table, findings = read_columns(sheet, dataset)
    rows: dict[tuple[str, Path], list[SheetRow]] = defaultdict(list)
    for number, cells in table.to_dict("index").items():
        filled = {key: cell for key, cell in cells.items() if pd.notna(cell)}
        covariates = {name: filled.get(covariate_column(name)) for name in dataset.covariates}
        row = SheetRow(number=number, covariates=covariates, **filled)
        rows[row.subject, Path(row.path).resolve()].append(row)

    by_file = defaultdict(list)
    for (subject, file), own in sorted(rows.items()):
        by_file[file].append(_recording(own, dataset))
        if repeats := len(own) - len({row.event for row in own}):
            repeated = counted(repeats, "repeated row")
            message = f"{own[0].name} has {repeated} for {subject}, and is used once."
            findings.append(finding("duplicate_recording", message, [subject]))
    _shorten_names([r for own in by_file.values() for r in own])
    recordings = [r for own in by_file.values() for r in by_person(own)]
    if any(r.epochs_with for r in recordings):
        findings += settle_people(path, recordings, dataset.distinct_ids)

    labels = LabelOrigin(kind="events", column=dataset.event_column)
    if "label" in table:
        labels = LabelOrigin(kind="sheet", file=str(path), column=sheet.column("label"))
        if any(r.stretches for r in recordings):
            labels.kind = "stretches"
    return Manifest(
        recordings=recordings, labels=labels, findings=findings, renames_labels=bool(dataset.events)
    )


def read_columns(sheet: Sheet, dataset: Recordings) -> tuple[pd.DataFrame, list[Finding]]:
    """The columns that are used, under the names that `SheetRow` has for them."""
    found, unused = sheet_columns.find_columns(sheet, dataset)
    subjects = cut_ids(sheet.path, sheet.text("subject"), dataset.subject_pattern)
    lacking = [key for key in ("family", "sampling_rate", "onset") if key not in found]
    check_unused(sheet, unused, subjects, ["subject", *lacking], "make it the column {}")

    table = pd.DataFrame({key: sheet.known(found.get(key, "")) for key in ("run", "annotations")})
    table["name"] = table["path"] = sheet.text("path").map(
        lambda cell: native_path(cell).as_posix()
    )
    for key in ("path", "annotations"):
        table[key] = (
            table[key].dropna().map(lambda cell: str(sheet.path.parent / native_path(cell)))
        )
    if "sampling_rate" in found:
        rates = sheet_columns.sampling_rates(sheet, found["sampling_rate"], dataset.decimal)
        table["sampling_rate"] = rates
    if "unit" in found:
        table["unit"] = sheet_columns.units(sheet, found["unit"])
    if "onset" in found:
        table = table.join(sheet_columns.stretch_times(sheet, found, dataset))
    if _uses_labels(sheet, dataset, found):
        table["label"] = _labels(sheet, dataset, table.get("onset"))

    ids, findings = identify(sheet, found | {"subject": "subject"}, table.get("label"), dataset)
    why = ""
    if "label" in found and "label" not in table:
        unused.append(found["label"])
        why = " The events give the labels."
    if unused:
        message = (
            f"The sheet's columns {listing(unused, 20)} are not used.{why} eegleak reads "
            f"{listing(sheet_columns.COLUMNS, 20)}, and the columns in dataset.covariates."
        )
        findings.append(finding("unused_column", message, columns=unused))
    return table.join(ids), findings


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


def _recording(rows: list[SheetRow], dataset: Recordings) -> Recording:
    """One person's rows for one file."""
    recording = Recording(**dict(rows[0]))
    distinct = list({row.event: row for row in rows}.values())
    stretches = [Stretch(**dict(row)) for row in distinct if row.onset is not None]
    if any(stretch.label for stretch in stretches):  # an empty row beside them only lists the file
        distinct = [row for row in distinct if set(row.event) != {None}]
    if not stretches and recording.label and dataset.events:  # its label is renamed like the others
        stretches = [Stretch(**dict(rows[0]) | {"onset": 0})]
    if stretches:
        recording.stretches = sorted(stretches, key=lambda s: (s.onset, s.label or ""))
        recording.label = recording.stimulus = None
    recording.problems = list(_problems(recording, rows, distinct, dataset))
    return recording


def _problems(
    recording: Recording, rows: list[SheetRow], distinct: list[SheetRow], dataset: Recordings
) -> Iterator[str]:
    numbers = listing(row.number for row in rows)
    for file in filter(None, (recording.path, recording.annotations)):
        if Path(file).is_symlink() and not Path(file).exists():
            yield f"row {numbers}: {file} is a link to nothing. Fetch the data set's files."
        elif not Path(file).exists():
            yield (
                f"row {numbers}: there is no file {file}. Correct the path; a relative one starts "
                "at the sheet's folder."
            )
    if len(distinct) > 1 and any(row.onset is None for row in distinct):
        yield (
            f"rows {numbers} list {recording.name} for {recording.subject} under several labels "
            "or stimuli, and one of them stands for the whole file. Give each its stretch in the "
            "columns onset and duration, in seconds. dataset.unlabelled labels the time between."
        )
    for name in OF_A_FILE if recording.stretches else ("sampling_rate", "unit"):
        if len({getattr(row, name) for row in rows}) > 1:
            yield f"rows {numbers} are one recording, and differ in {name}. Give them the same."
    for row in rows:
        starts, lasts = row.onset is not None, row.duration is not None
        if (row.duration or 0) < 0 or (starts != lasts and not (starts and dataset.epoch)):
            yield (
                f"row {row.number}: a stretch needs an onset, and a duration of 0 or more or a "
                "later offset."
            )
        elif starts and not row.label and any(other.label for other in rows):
            yield f"row {row.number}: the stretch has no label. Fill it in."
        if row.label and dataset.label_type == "number" and not dataset.events:
            yield from filter(None, [number_problem(row.label, f"row {row.number}")])


def _shorten_names(recordings: list[Recording]) -> None:
    """Name a recording by its session and run, or its file's stem. Its path stays if two clash."""
    short = [
        (r.subject, "/".join(filter(None, [r.session, r.run])) if r.run else Path(r.name).stem)
        for r in recordings
    ]
    uses = Counter(short)
    for recording, (subject, name) in zip(recordings, short, strict=True):
        if uses[subject, name] == 1:
            recording.name = name
