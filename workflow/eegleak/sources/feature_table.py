"""The job that turns a user's feature table into the window table's form."""

import re
from pathlib import Path

import pandas as pd

from eegleak.config.datasets import Keep, Table
from eegleak.core import limits
from eegleak.core.errors import InputError, listing
from eegleak.core.files import file_stems, write_json
from eegleak.core.findings import Finding, finding
from eegleak.core.spreadsheets import Sheet, header_key, read_sheet
from eegleak.core.window_table import (
    OPTIONAL_COLUMNS,
    WINDOW_COLUMNS,
    covariate_column,
    in_order,
    numbered,
    typed,
)
from eegleak.sources.ids import check_ids, check_labels
from eegleak.sources.manifest import check_kept
from eegleak.sources.people import families

TEXT_KEYS = ("subject", "label", "recording", "session", "site", "trial", "family", "stimulus")


def run(file: Path, dataset: Table, keep: Keep, features: Path, rows: Path, notes: Path) -> None:
    table, findings = read_table(file, dataset)
    check_kept("subjects", keep.subjects, table["subject"])
    check_kept("classes", keep.classes, table["label"])
    kept = table["subject"].isin(keep.subjects or table["subject"])
    kept &= table["label"].isin(keep.classes or table["label"])
    dropped = [
        {"subject": subject, "label": label, "reason": "keep", "windows": count}
        for (subject, label), count in table[~kept].groupby(["subject", "label"]).size().items()
    ]
    table = in_order(table[kept])
    table.to_parquet(rows, index=False)
    features.mkdir()
    stems = file_stems(table["subject"].unique())
    exported = table.drop(columns=[covariate_column(name) for name in dataset.covariates])
    for subject, windows in exported.groupby("subject"):
        windows.to_parquet(features / f"{stems[str(subject)]}.parquet", index=False)
    write_json(notes, {"findings": findings, "dropped": dropped})


def read_table(file: Path, dataset: Table) -> tuple[pd.DataFrame, list[Finding]]:
    if file.is_file() and file.stat().st_size > limits.LARGEST_TABLE_BYTES:
        raise InputError(
            f"{file}: tables may have up to {limits.LARGEST_TABLE_BYTES / 1e9:g} GB. "
            "Keep fewer rows or columns, or save it as Parquet."
        )
    sheet = read_sheet(file, [dataset.subject, dataset.label], dataset.encoding)
    named = {key: getattr(dataset, key) for key in TEXT_KEYS if getattr(dataset, key)}
    timing = {
        "onset": None if dataset.time == "row" else dataset.time,
        "duration": dataset.duration,
    }
    timing = {key: name for key, name in timing.items() if name}
    spoken_for = [*named.values(), *timing.values(), *dataset.ignore, *dataset.covariates]
    others = sheet.cells.columns.drop([sheet.column(str(name)) for name in spoken_for])
    describing = [*WINDOW_COLUMNS, *OPTIONAL_COLUMNS]
    reserved = [c for c in others if header_key(c) in describing or c.startswith("covariate:")]
    names = list(others.drop(reserved))
    if not names:
        raise InputError(f"{file}: no column is left as a feature. Check dataset.ignore.")
    limits.check_table_size(str(file), len(sheet.cells), len(names))

    windows = pd.DataFrame(index=sheet.cells.index, columns=WINDOW_COLUMNS)
    for key, name in named.items():
        text = sheet.text(name, required=False)
        if key == "family":
            windows[key] = text
        elif key in ("subject", "label", "stimulus") or text.notna().any():
            windows[key] = sheet.text(name)
    as_typed = sheet.cells[sheet.column(dataset.subject)].astype("str")
    if dataset.subject_pattern:
        as_typed = windows["subject"] = _cut_ids(sheet, windows["subject"], dataset.subject_pattern)
    check_labels(file, windows["label"].unique())
    findings = check_ids(file, as_typed.unique(), "subject", dataset.distinct_ids)
    if dataset.family:
        windows["family"], noted = families(
            file, windows["subject"], windows["family"], dataset.distinct_ids
        )
        findings += noted
    if dataset.stimulus:
        findings += check_ids(file, windows["stimulus"].unique(), "stimulus", dataset.distinct_ids)

    remedy = "Correct the cell or, if this is no feature, list the column in dataset.ignore."
    values = sheet.numbers([*names, *map(str, timing.values())], dataset.decimal, remedy)
    for key, column in timing.items():
        windows[key] = values[column]
        if windows[key].isna().any():
            row = windows[key].isna().idxmax()
            raise InputError(f"{file}: '{column}' is empty in row {row}. Fill it in.")
    for name in dataset.covariates:
        windows[covariate_column(name)] = sheet.text(name, required=False)
    windows = numbered(str(file), windows)

    if unused := [c for c in reserved if sheet.text(c, required=False).notna().any()]:
        message = (
            f"The columns {listing(unused)} describe windows, so they are no features. The config "
            "does not name them (dataset.recording, session, site, trial, family, stimulus, time "
            "or duration), so they are not used."
        )
        findings.append(finding("unused_column", message, columns=unused))
    return pd.concat([typed(windows), values[names]], axis=1), findings


def _cut_ids(sheet: Sheet, cells: pd.Series, pattern: str) -> pd.Series:
    ids = cells.map(lambda cell: match[1] or None if (match := re.search(pattern, cell)) else None)
    if ids.isna().any():
        row = ids.isna().idxmax()
        raise InputError(
            f"{sheet.path}: dataset.subject_pattern finds no id in '{cells[row]}' (row {row}). "
            "Correct the pattern or the cell."
        )
    return ids
