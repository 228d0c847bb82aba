"""Whose each row of a table is, for tables of features and of samples alike."""

from pathlib import Path

import pandas as pd

from eegleak.config.datasets import Table
from eegleak.core import limits
from eegleak.core.errors import InputError, listing
from eegleak.core.findings import Finding
from eegleak.core.spreadsheets import Sheet, header_key, read_sheet
from eegleak.core.unknown import unknown_among
from eegleak.core.window_table import WINDOW_COLUMNS, covariate_column
from eegleak.sources import sheet_columns
from eegleak.sources.column_names import DOUBTFUL, SPELLINGS, chooses_rows, groups_people, spelled
from eegleak.sources.ids import check_ids, check_joining, check_known, check_label_column, cut_ids
from eegleak.sources.parted_ids import pieces
from eegleak.sources.people import check_other_ids, families

TEXT_KEYS = ("subject", "label", "recording", "session", "site", "trial", "family", "stimulus")


def named_columns(dataset: Table) -> dict[str, str]:
    """The column that the config names for each key. Events take the place of the label."""
    without = {"label": bool(dataset.events), "subject": dataset.subject == "row"}
    keys = [key for key in TEXT_KEYS if not without.get(key)]
    return {key: getattr(dataset, key) for key in keys if getattr(dataset, key)}


def open_table(file: Path, dataset: Table, only: list[str] | None = None) -> Sheet:
    """With `only`, just those columns are read, and those that `describe_rows` finds itself."""
    if file.is_file() and file.stat().st_size > limits.LARGEST_TABLE_BYTES:
        raise InputError(
            f"{file}: tables may have up to {limits.LARGEST_TABLE_BYTES / 1e9:g} GB. "
            "Keep fewer rows or columns, or save it as Parquet."
        )
    expected = list(named_columns(dataset).values())
    if only is not None:
        top = read_sheet(file, expected, dataset.encoding, most_rows=1)
        keys = set(map(header_key, [*only, "row"]))
        only = [name for name in top.cells if header_key(name) in keys]
        only += [n for n in spelled("|".join(SPELLINGS.values()), top.cells) if n not in only]
    return read_sheet(file, expected, dataset.encoding, only=only)


def used_columns(sheet: Sheet, dataset: Table) -> tuple[dict[str, str], list[str]]:
    """The column for each key, and those that the config leaves to be features or channels.

    A site or a family is used even if the config does not name it, since the score would seem
    better without.
    """
    used = {key: sheet.column(name) for key, name in named_columns(dataset).items()}
    if dataset.subject == "row" and (column := sheet.find("row")):
        used["subject"] = column
    others = [dataset.time, dataset.duration, *dataset.ignore, *dataset.covariates]
    spoken_for = {*used.values(), *map(sheet.find, filter(None, others))}
    free = [name for name in sheet.cells if name not in spoken_for]
    subjects = sheet.filled(used["subject"]) if "subject" in used else sheet.cells.index.to_series()
    for name in spelled(SPELLINGS["family"], free):
        if groups_people(sheet, name, subjects):
            used.setdefault("family", name)
    for name in spelled(SPELLINGS["site"], [*free, *dataset.covariates]):
        if not (sites := sheet.known(name)).hasnans and 1 < sites.nunique() < subjects.nunique():
            used.setdefault("site", sheet.column(name))
    return used, [name for name in free if name not in used.values()]


def describe_rows(
    sheet: Sheet, dataset: Table, may_lack_labels: bool = False
) -> tuple[pd.DataFrame, list[Finding]]:
    """The window table's text columns and the covariates, for each row."""
    file, distinct = sheet.path, dataset.distinct_ids
    used, free = used_columns(sheet, dataset)
    rows = pd.DataFrame(index=sheet.cells.index, columns=WINDOW_COLUMNS)
    if "label" in used:
        rows["label"] = _labels(sheet, dataset, may_lack_labels)
    if "subject" in used:
        rows["subject"], typed = sheet.text(used["subject"]), sheet.as_typed(used["subject"])
    else:
        digits = len(str(rows.index[-1]))
        typed = rows["subject"] = pd.Series([f"row{n:0{digits}}" for n in rows.index], rows.index)
    if dataset.subject_pattern:
        whole = rows["subject"]
        typed = rows["subject"] = cut_ids(file, whole, dataset.subject_pattern)
        is_timed = dataset.has_signal or dataset.time not in (None, "row")
        if is_timed and not dataset.session and whole.duplicated(keep=False).all():
            rows["recording"] = whole  # each visit has a clock of its own
    findings = check_ids(file, typed.unique(), "subject", distinct)
    for key in ("recording", "session", "site", "trial"):
        if key in used and sheet.known(used[key]).notna().any():
            rows[key] = sheet.text(used[key])
            findings += check_known(file, key, rows[key].unique(), distinct)
    if "family" in used:
        cells = sheet.text(used["family"], required=False)
        rows["family"], noted = families(file, rows["subject"], cells, distinct)
        findings += noted
    else:
        findings += check_joining(file, pieces(rows["subject"], rows["label"]), distinct)
    if "stimulus" in used:
        rows["stimulus"] = sheet.text(used["stimulus"])
        findings += check_ids(file, rows["stimulus"].unique(), "stimulus", distinct)
    for name in dataset.covariates:
        rows[covariate_column(name)] = sheet.settled(name, dataset.decimal)
    _check_free_columns(sheet, dataset, free, rows)
    return rows, findings


def _labels(sheet: Sheet, dataset: Table, may_be_unknown: bool) -> pd.Series:
    labels = sheet.text(dataset.label, required=not may_be_unknown).fillna("")
    is_number = dataset.label_type == "number"
    if is_number:
        labels = sheet.settled(dataset.label, dataset.decimal).fillna("")
    unknown = unknown_among(labels.unique()) if may_be_unknown or not is_number else []
    check_label_column(sheet.path, labels[~labels.isin(unknown)], dataset.label_type)
    return labels


def _check_free_columns(sheet: Sheet, dataset: Table, free: list[str], rows: pd.DataFrame) -> None:
    """Stop at a column that is likely meant for something else than a feature or a channel."""
    check_other_ids(sheet, free, rows["subject"], "name that column in dataset.subject")
    for name in spelled(DOUBTFUL["family"], free if "family" not in rows else []):
        if groups_people(sheet, name, rows["subject"]):
            raise InputError(
                f"{sheet.path}: several subjects have the same '{name}'. If they are relatives, "
                "name that column in dataset.family. If not, list it in dataset.ignore."
            )
    for name in chooses_rows(sheet, free):
        raise InputError(
            f"{sheet.path}: the column '{name}' may say which rows to use, and eegleak uses them "
            "all. Remove the unwanted rows, and list the column in dataset.ignore."
        )
    for name in spelled(SPELLINGS["sampling_rate"], free if dataset.has_signal else []):
        rates = sheet_columns.sampling_rates(sheet, name, dataset.decimal).dropna().unique()
        if any(abs(rates / dataset.sampling_rate - 1) > 0.01):
            raise InputError(
                f"{sheet.path}: '{name}' holds {listing(f'{rate:g}' for rate in rates)}, and "
                f"dataset.sampling_rate is {dataset.sampling_rate:g}. Correct that. A table has "
                "one rate: for several, save each recording as a file, and list them in a sheet "
                f"with a column sampling_rate. {sheet_columns.OR_IGNORE}"
            )
