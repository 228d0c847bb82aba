"""Whose each row of a table is, for tables of features and of samples alike."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from eegleak.config.datasets import Table
from eegleak.core import limits
from eegleak.core.errors import InputError, listing
from eegleak.core.findings import Finding
from eegleak.core.window_table import WINDOW_COLUMNS
from eegleak.sources.column_names import (
    ANY_ID,
    MAY_NAME_PEOPLE,
    OR_IGNORE,
    SPELLINGS,
    check_unused,
    grouping,
    spelled,
)
from eegleak.sources.ids import check_label_column
from eegleak.sources.people import identify
from eegleak.sources.sheet_columns import sampling_rates
from eegleak.tables.spreadsheets import Sheet, header_key, read_sheet
from eegleak.tables.unknown import unknown_among

TEXT_KEYS = ("subject", "label", "recording", "session", "site", "trial", "family", "stimulus")
THE_ONE_PERSON = "person"


def named_columns(dataset: Table) -> dict[str, str]:
    """The column that the config names for each key. Events take the place of the label."""
    may_lack_subject = dataset.subject == "row" or dataset.may_lack_subject
    without = {"label": bool(dataset.events), "subject": may_lack_subject}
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
        known = spelled("|".join([*SPELLINGS.values(), ANY_ID]), top.cells)
        only = [name for name in top.cells if header_key(name) in keys or name in known]
    return read_sheet(file, expected, dataset.encoding, only=only)


def used_columns(sheet: Sheet, dataset: Table) -> tuple[dict[str, str], list[str]]:
    """The column for each key, and those that the config leaves to be features or channels.

    A site or a family is used even if the config does not name it, since the score would seem
    better without.
    """
    used = {key: sheet.column(name) for key, name in named_columns(dataset).items()}
    if (dataset.subject == "row" or dataset.may_lack_subject) and (
        column := sheet.find(dataset.subject)
    ):
        used["subject"] = column
    others = [dataset.time, dataset.duration, *dataset.ignore, *dataset.covariates]
    spoken_for = {*used.values(), *map(sheet.find, filter(None, others))}
    free = [name for name in sheet.cells if name not in spoken_for]
    subjects = sheet.filled(used["subject"]) if "subject" in used else sheet.cells.index.to_series()
    for name in grouping(sheet, SPELLINGS["family"], free, subjects):
        used.setdefault("family", name)
    for name in spelled(SPELLINGS["site"], [*free, *dataset.covariates]):
        if not (sites := sheet.known(name)).hasnans and 1 < sites.nunique() < subjects.nunique():
            used.setdefault("site", sheet.column(name))
    return used, [name for name in free if name not in used.values()]


def describe_rows(
    sheet: Sheet, dataset: Table, may_lack_labels: bool = False
) -> tuple[pd.DataFrame, list[Finding]]:
    """The window table's text columns and the covariates, for each row."""
    used, free = used_columns(sheet, dataset)
    rows = pd.DataFrame(index=sheet.cells.index, columns=WINDOW_COLUMNS)
    if "label" in used:
        rows["label"] = _labels(sheet, dataset, may_lack_labels)
    if "subject" not in used and dataset.may_lack_subject:
        sheet, used["subject"] = as_one_persons(sheet, used.values()), "subject"
    elif "subject" not in used:
        digits = len(str(rows.index[-1]))
        numbered = sheet.cells.assign(row=[f"row{number:0{digits}}" for number in rows.index])
        sheet, used["subject"] = Sheet(sheet.path, numbered, sheet.delimiter), "row"
    is_timed = dataset.has_signal or dataset.time not in (None, "row")
    if dataset.subject_pattern and is_timed and not dataset.session:
        whole = sheet.text(used["subject"])
        if whole.duplicated(keep=False).all():
            rows["recording"] = whole  # each visit has a clock of its own
    ids, findings = identify(sheet, used, rows["label"], dataset)
    keys = ["subject"] if "family" in used else ["subject", "family"]
    check_unused(sheet, free, ids["subject"], keys, "name it in dataset.{}")
    if dataset.sampling_rate:
        _check_rates(sheet, free, dataset.sampling_rate, dataset.decimal)
    return rows.assign(**ids), findings


def as_one_persons(sheet: Sheet, used: Collection[str]) -> Sheet:
    """With a column subject. Several people who are taken for one would be in training and test."""
    others = [name for name in sheet.cells if name not in used]
    for name in spelled(MAY_NAME_PEOPLE, others):
        if 1 < (count := sheet.known(name).nunique()) < len(sheet.cells):
            raise InputError(
                f"{sheet.path}: with no column 'subject', this claim takes all rows for one "
                f"person's, but '{name}' has {count} different values. If those are people, name "
                "the column in dataset.subject. If not, give it another name."
            )
    return Sheet(sheet.path, sheet.cells.assign(subject=THE_ONE_PERSON), sheet.delimiter)


def _labels(sheet: Sheet, dataset: Table, may_be_unknown: bool) -> pd.Series:
    labels = sheet.text(dataset.label, required=not may_be_unknown).fillna("")
    is_number = dataset.label_type == "number"
    if is_number:
        labels = sheet.settled(dataset.label, dataset.decimal).fillna("")
    unknown = unknown_among(labels.unique()) if may_be_unknown or not is_number else []
    check_label_column(sheet.path, labels[~labels.isin(unknown)], dataset.label_type)
    return labels


def _check_rates(sheet: Sheet, free: list[str], rate: float, decimal: str | None) -> None:
    for name in spelled(SPELLINGS["sampling_rate"], free):
        rates = sampling_rates(sheet, name, decimal).dropna().unique()
        if any(abs(rates / rate - 1) > 0.01):
            raise InputError(
                f"{sheet.path}: '{name}' holds {listing(f'{own:g}' for own in rates)}, and "
                f"dataset.sampling_rate is {rate:g}. Correct that. A table has one rate: for "
                "several, save each recording as a file, and list them in a sheet with a column "
                f"sampling_rate. {OR_IGNORE}"
            )
