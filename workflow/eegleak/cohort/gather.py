"""The job that joins everyone's features into the window table, and says what to know about it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import pandas as pd

from eegleak.cohort import checks, losses, numeric_labels
from eegleak.cohort.accounting import EVERY_VALUE, account_for_events
from eegleak.cohort.covariates import covariates_in
from eegleak.cohort.results import CohortData, Description, StudyDesign, Timing
from eegleak.core import limits
from eegleak.core.design import Design
from eegleak.core.errors import InputError, listing
from eegleak.core.findings import Finding, finding
from eegleak.core.window_table import (
    covariate_column,
    feature_names,
    in_order,
    typed,
    write_window_table,
)
from eegleak.files.writing import read_json, write_json
from eegleak.signal.results import LostWindows, Survey, WindowNotes
from eegleak.sources.recording import RecordingCovariates

USUAL_SD_UV = (0.1, 5000)
RECORDING = ["subject", "recording"]


def run(
    features: list[Path],
    notes: list[Path],
    source: str,
    findings: list[Finding],
    covariates: list[RecordingCovariates],
    rows_in_time_order: bool,
    time_gap: int | None,
    table: Path,
    description: Path,
    survey: Path | None = None,
    people: Path | None = None,
    label_type: Literal["class", "number"] = "class",
    decimal: str | None = None,
    may_be_alone: bool = True,
) -> None:
    """A table of features has no `survey`. The file `people` takes the place of `covariates`.

    One person is refused unless the claim is one for which they `may_be_alone`.
    """
    noted = [WindowNotes.model_validate(read_json(path)) for path in notes]
    surveyed = Survey.model_validate(read_json(survey)) if survey else None
    if people:
        covariates = list(map(RecordingCovariates.model_validate, read_json(people)))
    lost = [entry.model_dump() for own in noted for entry in own.dropped]
    dropped = pd.DataFrame(lost, columns=list(LostWindows.model_fields))
    if is_number := label_type == "number":
        dropped["label"] = EVERY_VALUE

    windows, events = joined_parts(source, features, dropped), None
    if surveyed and surveyed.events:
        events = account_for_events(surveyed.events, noted, windows["label"], is_number)
    if is_number:
        windows = numeric_labels.with_numbers(source, windows, decimal)
    if covariates:
        index = pd.MultiIndex.from_tuples([(own.subject, own.recording) for own in covariates])
        known = pd.DataFrame([own.values for own in covariates], index, dtype="str")
        windows = windows.join(known.rename(columns=covariate_column), on=RECORDING)
    names = feature_names(windows.columns)
    limits.check_table_size(source, len(windows), len(names))
    if empty := [name for name in names if windows[name].isna().all()]:
        raise InputError(f"{source}: {listing(empty)} has no value. List it in dataset.ignore.")

    about, values = windows.drop(columns=names), windows[names]
    remedy = None if survey else "list it in dataset.ignore"
    copies, feature_findings = checks.of_features(about, values, remedy)
    if time_gap is None:
        time_gap = 0 if survey else checks.TABLE_GAP_WINDOWS
    timing = Timing(
        has_time=rows_in_time_order or bool(about["onset"].notna().all()),
        gap_seconds=surveyed.filter_seconds if surveyed else 0.0,
        gap_windows=time_gap,
        copies=copies,
    )
    design = Design.of(about, **dict(timing))
    try:
        findings = [
            *numeric_labels.check_classes(source, design, may_be_alone=may_be_alone),
            *findings,
        ]
    except InputError as error:
        raise InputError(f"{error} {losses.described(dropped)}".strip()) from None

    origins = origins_of(about, surveyed) if surveyed else None
    screened = checks.screen(about, design, values, covariates_in(about), dropped, origins)
    timing.together = screened.together
    gone = {own.subject for own in noted if own.subject} - {*design.subjects}
    findings = [
        *feature_findings,
        *screened.findings,
        *findings,
        *(surveyed.findings if surveyed else ()),
        *(found for own in noted for found in own.findings),
        *losses.findings(design, dropped, gone),
        *unusual_amplitudes(noted),
    ]
    data = _data(design, len(names), dropped, surveyed)
    data.events = events
    study = _study_design(screened.design, about, label_type)
    write_window_table(windows, table)
    write_json(
        description,
        Description(
            data=data, design=study, timing=timing, findings=findings, links=screened.links
        ),
    )


def joined_parts(source: str, features: list[Path], dropped: pd.DataFrame) -> pd.DataFrame:
    parts = [part for part in map(pd.read_parquet, features) if len(part)]
    if not parts:
        raise InputError(
            f"{source}: no window is left. {losses.described(dropped)} Change the settings."
        )
    if odd := [part for part in parts if set(part) != set(parts[0])]:
        raise InputError(
            f"features: {parts[0]['subject'].iloc[0]} and {odd[0]['subject'].iloc[0]} have other "
            "columns. Make your function return the same ones for everyone, or set resample."
        )
    return in_order(typed(pd.concat(parts, ignore_index=True)))


def origins_of(windows: pd.DataFrame, survey: Survey) -> pd.DataFrame:
    """For each window, the particulars of its file."""
    files = pd.DataFrame(map(dict, survey.recordings)).set_index(["subject", "name"])
    return windows[RECORDING].join(files.astype(float), on=RECORDING)


def unusual_amplitudes(noted: list[WindowNotes]) -> Iterator[Finding]:
    unusual = [
        (str(own.subject), f"{name} ({spread:.2g} µV)")
        for own in noted
        for name, spread in own.amplitude_uv.items()
        if not USUAL_SD_UV[0] <= spread <= USUAL_SD_UV[1]
    ]
    if unusual:
        yield finding(
            "unusual_amplitude",
            f"The median channel's SD is not that of EEG in {listing(t for _, t in unusual)}, "
            "so the unit in the file is likely wrong. Relative power and coherence do not depend "
            "on it. Log power, covariances, raw windows and reject_uv do.",
            (subject for subject, _ in unusual),
        )


def _data(
    design: Design, features: int, dropped: pd.DataFrame, survey: Survey | None
) -> CohortData:
    counts = pd.DataFrame(design.counts, columns=design.classes)
    totals = dropped.groupby(["reason", "label"], as_index=False)["windows"].sum()
    data = CohortData(
        subjects=len(design.subjects),
        recordings=int(design.recording.max()) + 1,
        windows=len(design),
        features=features,
        classes=counts.sum().to_dict(),
        subjects_by_class=(counts > 0).sum().to_dict(),
        dropped=totals.to_dict("records"),
        channels=survey.channels if survey else None,
        window_seconds=survey.window_seconds if survey else None,
        sampling_rates=sorted({own.sfreq for own in survey.recordings}) if survey else None,
        is_published_eegmat=bool(survey and survey.is_published_eegmat),
    )
    if design.values is not None:
        data.classes, data.subjects_by_class, data.label = {}, {}, numeric_labels.describe(design)
    return data


def _study_design(design: Design, windows: pd.DataFrame, label_type: str) -> StudyDesign:
    return StudyDesign(
        label_type=label_type,
        label_level=design.level,
        families=windows["family"].nunique() if "family" in windows else None,
        units=int(design.group.max()) + 1,
        stimuli=windows["stimulus"].nunique() if "stimulus" in windows else None,
        time_order=design.start is not None,
        time_gap=None if design.start is None else design.gap,
        time_unit="s" if windows["onset"].notna().all() else "rows",
        covariates=list(covariates_in(windows)),
    )
