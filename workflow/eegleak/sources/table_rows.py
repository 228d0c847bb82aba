"""Whose each row of a table is, for tables of features and of samples alike."""

from pathlib import Path

import pandas as pd

from eegleak.config.datasets import Table
from eegleak.core import limits
from eegleak.core.errors import InputError
from eegleak.core.findings import Finding
from eegleak.core.spreadsheets import Sheet, read_sheet
from eegleak.core.window_table import WINDOW_COLUMNS, covariate_column
from eegleak.sources.ids import check_ids, check_label_column, cut_ids
from eegleak.sources.people import families

TEXT_KEYS = ("subject", "label", "recording", "session", "site", "trial", "family", "stimulus")


def named_columns(dataset: Table) -> dict[str, str]:
    """The column that the config names for each key. Events take the place of the label."""
    keys = [key for key in TEXT_KEYS if key != "label" or not dataset.events]
    return {key: getattr(dataset, key) for key in keys if getattr(dataset, key)}


def open_table(file: Path, dataset: Table, only: list[str] | None = None) -> Sheet:
    if file.is_file() and file.stat().st_size > limits.LARGEST_TABLE_BYTES:
        raise InputError(
            f"{file}: tables may have up to {limits.LARGEST_TABLE_BYTES / 1e9:g} GB. "
            "Keep fewer rows or columns, or save it as Parquet."
        )
    return read_sheet(file, list(named_columns(dataset).values()), dataset.encoding, only=only)


def describe_rows(sheet: Sheet, dataset: Table) -> tuple[pd.DataFrame, list[Finding]]:
    """The window table's text columns and the covariates, for each row."""
    file, distinct = sheet.path, dataset.distinct_ids
    rows = pd.DataFrame(index=sheet.cells.index, columns=WINDOW_COLUMNS)
    for key, name in named_columns(dataset).items():
        text = sheet.text(name, required=False)
        if key == "family":
            rows[key] = text
        elif key in ("subject", "label", "stimulus") or text.notna().any():
            rows[key] = sheet.text(name)
    as_typed = sheet.as_typed(dataset.subject)
    if dataset.subject_pattern:
        as_typed = rows["subject"] = cut_ids(file, rows["subject"], dataset.subject_pattern)
    check_label_column(file, rows["label"], dataset.label_type)
    findings = check_ids(file, as_typed.unique(), "subject", distinct)
    if dataset.family:
        rows["family"], noted = families(file, rows["subject"], rows["family"], distinct)
        findings += noted
    if dataset.stimulus:
        findings += check_ids(file, rows["stimulus"].unique(), "stimulus", distinct)
    for name in dataset.covariates:
        rows[covariate_column(name)] = sheet.text(name, required=False)
    return rows, findings
