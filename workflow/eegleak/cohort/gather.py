"""The job that joins everyone's features into the window table, and says what to know about it."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from eegleak.cohort import checks, losses, numeric_labels
from eegleak.cohort.accounting import EVERY_VALUE, account_for_events, pooled
from eegleak.core import limits
from eegleak.core.design import Design
from eegleak.core.errors import InputError, listing
from eegleak.core.files import Json, read_json, write_json
from eegleak.core.findings import Finding, finding
from eegleak.core.window_table import (
    covariate_column,
    feature_names,
    in_order,
    typed,
    write_window_table,
)

USUAL_SD_UV = (0.1, 5000)


def run(
    features: list[Path],
    notes: list[Path],
    source: str,
    findings: list[Finding],
    covariates: list[Json],
    rows_in_time_order: bool,
    time_gap: int | None,
    table: Path,
    description: Path,
    survey: Path | None = None,
    people: Path | None = None,
    label_type: str = "class",
    decimal: str | None = None,
) -> None:
    noted = [read_json(path) for path in notes]
    surveyed = read_json(survey) if survey else {}
    dropped = pd.DataFrame(
        [entry for note in noted for entry in note["dropped"]],
        columns=["subject", "label", "reason", "windows"],
    )
    if is_number := label_type == "number":
        dropped["label"] = EVERY_VALUE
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
    windows = in_order(typed(pd.concat(parts, ignore_index=True)))
    events = account_for_events(surveyed.get("events"), noted, windows["label"])
    if is_number:
        events = pooled(events)
        windows = numeric_labels.with_numbers(source, windows, decimal)
    if covariates := read_json(people) if people else covariates:
        index = pd.MultiIndex.from_tuples([(c["subject"], c["recording"]) for c in covariates])
        known = pd.DataFrame([c["values"] for c in covariates], index, dtype="str")
        windows = windows.join(known.rename(columns=covariate_column), on=["subject", "recording"])
    names = feature_names(windows.columns)
    limits.check_table_size(source, len(windows), len(names))
    if empty := [name for name in names if windows[name].isna().all()]:
        raise InputError(f"{source}: {listing(empty)} has no value. List it in dataset.ignore.")

    described = windows.drop(columns=names)
    remedy = None if survey else "list it in dataset.ignore"
    copies, feature_findings = checks.of_features(described, windows[names], remedy)
    timing = {
        "has_time": rows_in_time_order or bool(windows["onset"].notna().all()),
        "gap_seconds": surveyed.get("filter_seconds", 0.0),
        "gap_windows": (0 if survey else checks.TABLE_GAP_WINDOWS)
        if time_gap is None
        else time_gap,
        "copies": copies,
    }
    design = Design.of(windows, **timing)
    try:
        findings = [*numeric_labels.check_classes(source, design), *findings]
    except InputError as error:
        raise InputError(f"{error} {losses.described(dropped)}".strip()) from None

    files = pd.DataFrame(surveyed["recordings"]) if survey else None
    typed_covariates = described.filter(regex=f"^{covariate_column('')}").rename(
        columns=lambda name: name.removeprefix(covariate_column(""))
    )
    origins = None if files is None else _origins(described, files, surveyed["findings"])
    screened = checks.screen(described, design, windows[names], typed_covariates, dropped, origins)
    timing["together"] = screened.together
    gone = {note["subject"] for note in noted if "subject" in note} - {*design.subjects}
    findings = [
        *feature_findings,
        *screened.findings,
        *findings,
        *(f for note in (surveyed, *noted) for f in note.get("findings", ())),
        *losses.findings(design, dropped, gone),
        *_amplitudes(noted),
    ]
    write_window_table(windows, table)
    data = {
        "subjects": len(design.subjects),
        "recordings": int(design.recording.max()) + 1,
        "windows": len(windows),
        "features": len(names),
        "classes": dict(zip(design.classes, design.counts.sum(axis=0), strict=True)),
        "subjects_by_class": dict(
            zip(design.classes, (design.counts > 0).sum(axis=0), strict=True)
        ),
        "dropped": dropped.groupby(["reason", "label"], as_index=False)["windows"]
        .sum()
        .to_dict("records"),
        "channels": surveyed.get("channels"),
        "window_seconds": surveyed.get("window_seconds"),
        "sampling_rates": None if files is None else sorted(files["sfreq"].unique()),
        "is_published_eegmat": surveyed.get("is_published_eegmat", False),
        "events": events,
    }
    if is_number:
        data |= {"classes": {}, "subjects_by_class": {}, "label": numeric_labels.describe(design)}
    about_design = {
        "label_type": label_type,
        "label_level": design.level,
        "families": int(windows["family"].nunique()) if "family" in windows else None,
        "units": int(screened.design.group.max()) + 1,
        "stimuli": int(windows["stimulus"].nunique()) if "stimulus" in windows else None,
        "time_order": timing["has_time"],
        "time_gap": design.gap if timing["has_time"] else None,
        "time_unit": "s" if windows["onset"].notna().all() else "rows",
        "covariates": list(typed_covariates),
    }
    looked = {"findings": findings, "links": screened.links}
    write_json(description, {"data": data, "design": about_design, "timing": timing, **looked})


def _origins(windows: pd.DataFrame, files: pd.DataFrame, surveyed: list[Json]) -> pd.DataFrame:
    """For each window, its file's particulars and the share of its channels filled in."""
    of_file = files.set_index(["subject", "name"])[["sfreq", "seconds", "started"]].astype(float)
    origins = windows[["subject", "recording"]].join(of_file, on=["subject", "recording"])
    origins["interpolated"] = 0.0
    for found in surveyed:
        for subject, recording, share in found.get("interpolated", ()):
            is_own = (windows["subject"] == subject) & (windows["recording"] == recording)
            origins.loc[is_own, "interpolated"] = share
    return origins


def _amplitudes(noted: list[Json]) -> Iterator[Finding]:
    unusual = [
        (note["subject"], f"{name} ({spread:.2g} µV)")
        for note in noted
        for name, spread in note.get("amplitude_uv", {}).items()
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
