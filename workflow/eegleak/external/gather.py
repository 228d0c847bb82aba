"""The job that makes the external cohort's window table, under the training cohort's names."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

import pandas as pd

from eegleak.cohort import checks, columns, losses, numeric_labels
from eegleak.cohort.copies import find_copies
from eegleak.cohort.covariates import covariates_in
from eegleak.cohort.gather import RECORDING, joined_parts, origins_of, unusual_amplitudes
from eegleak.cohort.loading import Cohort
from eegleak.cohort.results import Timing
from eegleak.config.external import in_external_terms
from eegleak.core.design import Design
from eegleak.core.errors import InputError
from eegleak.core.findings import Finding, finding
from eegleak.core.window_table import KEY, covariate_column, feature_names, write_window_table
from eegleak.external.matching import matched, same_classes, same_columns
from eegleak.external.overlap import Sample, compared
from eegleak.external.recordings import Wanted
from eegleak.external.run import Gathered
from eegleak.signal.results import LostWindows, Survey, WindowNotes
from eegleak.sources.recording import RecordingCovariates


def run(
    training: Cohort,
    features: list[Path],
    notes: list[Path],
    survey: Path | None,
    wanted: Path | None,
    source: str,
    findings: list[Finding],
    routine: list[str],
    covariates: list[RecordingCovariates],
    rename_classes: dict[str, str],
    are_classes_chosen: bool,
    decimal: str | None,
    table: Path,
    keys: Path,
) -> Gathered:
    """Unlike a training cohort, it may have one person or one class.

    `routine` are the codes of the findings that do not threaten a score. `keys` lists the
    windows of `table` and then those that are left out here, since `features.stack` places all.
    """
    noted = [WindowNotes.model_validate_json(path.read_bytes()) for path in notes]
    lost = [entry.model_dump() for own in noted for entry in own.dropped]
    dropped = pd.DataFrame(lost, columns=list(LostWindows.model_fields))
    surveyed, matches = Survey.model_validate_json(survey.read_bytes()) if survey else None, []
    if surveyed and wanted:
        matches += Wanted.model_validate_json(wanted.read_bytes()).check(surveyed)

    windows = joined_parts(source, features, dropped)
    every = windows[KEY]
    if training.design.values is None:
        classes = training.design.classes
        labels, said = same_classes(windows["label"], classes, rename_classes, are_classes_chosen)
        dropped["label"] = dropped["label"].replace(
            dict(zip(windows["label"], labels, strict=True))
        )
        windows = windows.assign(label=labels)[labels.notna()].reset_index(drop=True)
        matches += said
    else:
        windows = numeric_labels.with_numbers(source, windows, decimal)
    names = feature_names(windows.columns)
    values, said = same_columns(windows[names], list(training.features.columns))
    about = windows.drop(columns=names)
    if covariates:
        index = pd.MultiIndex.from_tuples([(own.subject, own.recording) for own in covariates])
        known = pd.DataFrame([own.values for own in covariates], index, dtype="str")
        about = about.join(known.rename(columns=covariate_column), on=RECORDING)
    write_window_table(pd.concat([about, values], axis=1), table)
    pd.concat([about[KEY], every]).drop_duplicates().to_parquet(keys, index=False)

    copies, copied = find_copies(about, values)
    has_time = bool(about["onset"].notna().all())
    timing = Timing(has_time=has_time, gap_seconds=0, gap_windows=0, copies=copies)
    design = Design.of(about, **dict(timing))
    gone = {own.subject for own in noted if own.subject} - {*design.subjects}
    findings = [
        *findings,
        *(surveyed.findings if surveyed else ()),
        *(found for own in noted for found in own.findings),
        *copied,
        *columns.missing_values(values),
        *unusual_amplitudes(noted),
    ]
    if _can_be_screened(design):
        origins = origins_of(about, surveyed) if surveyed else None
        screened = checks.screen(about, design, values, covariates_in(about), dropped, origins)
        timing.together, design = screened.together, screened.design
        findings += [*screened.findings, *losses.findings(design, dropped, gone)]
    elif len(dropped):
        matches.append(matched(losses.described(dropped), cause="dropped_windows"))

    trained_on = Sample(training.windows, training.design, training.features)
    overlap, of_overlap = compared(trained_on, Sample(about, design, values))
    return Gathered(
        classes=training.design.classes,
        timing=timing,
        compared=overlap,
        findings=[*of_overlap, *matches, *said, *_as_external(findings, routine)],
    )


def _can_be_screened(design: Design) -> bool:
    with suppress(InputError):
        design.check_people_can_be_held_out("")
        return True
    return False


def _as_external(findings: list[Finding], routine: Collection[str]) -> Iterator[Finding]:
    """Under their own codes, they would be taken for the training cohort's."""
    for found in findings:
        message = in_external_terms(found.message)
        if found.code == "overlapping_windows":  # that harms only a window split
            continue
        if found.code in routine:
            yield matched(message, found.subjects, cause=found.code)
        else:
            message = f"In the external cohort: {message}"
            yield finding("external_doubt", message, found.subjects, cause=found.code)
