"""The job that describes the participants, and accounts for everything that was listed."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from eegleak.analyses.cohort import Characteristic, Group, Participants, Results, Spread, Step
from eegleak.analyses.cohort.characteristics import characteristics
from eegleak.analyses.cohort.flow import UNREAD, flow
from eegleak.analyses.cohort.listing import Listed
from eegleak.cohort.loading import Cohort
from eegleak.config.datasets import Table
from eegleak.core.findings import Finding
from eegleak.core.results import Skipped
from eegleak.core.window_table import numbered
from eegleak.core.wording import counted
from eegleak.files.writing import read_json, write_tsv
from eegleak.signal.results import Survey, WindowNotes
from eegleak.sources.table_rows import describe_rows, named_columns, open_table

RECORDING = ["subject", "recording"]


def run(
    cohort: Cohort,
    listed: list[Listed],
    notes: list[Path],
    survey: Path | None,
    features: tuple[Path, Table] | None,
    is_simulated: bool,
    table: Path,
) -> Results:
    """Recordings are `listed` and have a `survey`. A table of `features` has neither."""
    windows, findings = cohort.windows, cohort.described.findings
    analysed = windows.groupby(RECORDING).size().to_dict()
    dropped = [e for path in notes for e in WindowNotes.model_validate(read_json(path)).dropped]
    if features:
        listed = _recordings_in(_every_row(*features) if dropped else windows)
    used = Survey.model_validate(read_json(survey)).recordings if survey else listed
    without_events = {s for found in findings if found.code == "no_events" for s in found.subjects}
    steps = flow(listed, {(r.subject, r.name) for r in used}, dropped, analysed, without_events)

    columns, reasons = characteristics(cohort)
    classes = cohort.design.classes
    if cohort.design.values is not None:
        columns, classes = {"Label": windows["label"], **columns}, []
    found = Participants(
        by_class=[_group(windows[windows["label"] == name], columns, name) for name in classes],
        overall=_group(windows, columns, None),
        flow=steps,
        notes=list(_notes(steps, findings)),
    )
    header, *rows = found.as_rows()
    header[0] += " (simulated data)" * is_simulated
    write_tsv(table, pd.DataFrame(rows, columns=header))
    return Results(cohort=found, skipped=[Skipped(analysis="cohort", reason=r) for r in reasons])


def _every_row(file: Path, dataset: Table) -> pd.DataFrame:
    """Nothing else records which recordings the dropped rows were of."""
    sheet = open_table(file, dataset, only=[*named_columns(dataset).values(), *dataset.covariates])
    return numbered(str(file), describe_rows(sheet, dataset, may_lack_labels=True)[0])


def _recordings_in(rows: pd.DataFrame) -> list[Listed]:
    labels = rows.groupby(RECORDING)["label"].agg(["first", "nunique"])
    return [
        Listed(subject=subject, name=name, label=str(label) if count == 1 else None)
        for (subject, name), label, count in labels.itertuples()
    ]


def _group(windows: pd.DataFrame, columns: dict[str, pd.Series], label: str | None) -> Group:
    return Group(
        label=label,
        people=windows["subject"].nunique(),
        recordings=windows.groupby(RECORDING).ngroups,
        windows=len(windows),
        covariates=[_described(name, own, windows["subject"]) for name, own in columns.items()],
    )


def _described(name: str, values: pd.Series, subjects: pd.Series) -> Characteristic:
    """For the windows that `subjects` has. Someone whose category changes counts in each."""
    own, spread, levels = values[subjects.index], None, None
    if not pd.api.types.is_float_dtype(values):
        people = subjects.groupby(own).nunique()
        levels = {level: people.get(level, 0) for level in sorted(values.dropna().unique())}
    elif len(means := own.groupby(subjects).mean().dropna()):
        usual = means.agg(["mean", "median", "min", "max"])
        spread = Spread(**usual, sd=means.std() if len(means) > 1 else None)
    missing = subjects.nunique() - subjects[own.notna()].nunique()
    return Characteristic(name=name, spread=spread, levels=levels, missing=missing)


def _notes(steps: list[Step], findings: list[Finding]) -> Iterator[str]:
    if any(step.reason in UNREAD for step in steps):
        yield "Recordings that were left out whole were not cut into windows, so none are counted."
    if any(found.code == "dropped_recordings" and not found.subjects for found in findings):
        yield (
            "Files of other tasks, sessions or acquisitions, and processed copies, were never "
            "listed, and are not counted."
        )
    for found in findings:
        if found.code == "dropped_channels" and found.channels:
            channels = counted(len(found.channels), "channel")
            yield f"Leaving out {channels} for everyone cost no recording and no window."
