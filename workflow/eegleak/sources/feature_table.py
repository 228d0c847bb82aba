"""The job that turns a user's feature table into the window table's form."""

from itertools import pairwise
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from eegleak.config.datasets import Keep, Table
from eegleak.core import limits
from eegleak.core.errors import InputError, listing
from eegleak.core.files import file_stems, write_json
from eegleak.core.findings import Finding, finding
from eegleak.core.spreadsheets import header_key
from eegleak.core.window_table import (
    OPTIONAL_COLUMNS,
    WINDOW_COLUMNS,
    covariate_column,
    in_order,
    numbered,
    typed,
    write_window_table,
)
from eegleak.sources.manifest import check_kept
from eegleak.sources.sample_columns import why_samples
from eegleak.sources.table_rows import describe_rows, named_columns, open_table

PLAIN = {"use_dictionary": False, "write_statistics": False, "compression": "none"}


def run(file: Path, dataset: Table, keep: Keep, features: Path, rows: Path, notes: Path) -> None:
    table, findings = read_table(file, dataset)
    check_kept("subjects", keep.subjects, table["subject"])
    check_kept("classes", keep.classes, table["label"])
    kept = pd.Series(True, table.index)
    for column, chosen in (("subject", keep.subjects), ("label", keep.classes)):
        kept &= table[column].isin(chosen) if chosen else True
    dropped = [
        {"subject": subject, "label": label, "reason": "keep", "windows": count}
        for (subject, label), count in table[~kept].groupby(["subject", "label"]).size().items()
    ]
    table = in_order(table if kept.all() else table[kept])
    write_window_table(table, rows)
    exported = table.drop(columns=[covariate_column(name) for name in dataset.covariates])
    _write_each_subject(exported, features)
    write_json(notes, {"findings": findings, "dropped": dropped})


def _write_each_subject(table: pd.DataFrame, folder: Path) -> None:
    """A subject's rows follow each other, so one conversion serves thousands of small files."""
    folder.mkdir()
    # pandas' notes on each column would be most of a small file. Only `trial` needs them.
    notes = pa.Schema.from_pandas(table[["trial"]], preserve_index=False).metadata
    whole = pa.Table.from_pandas(table, preserve_index=False).replace_schema_metadata(notes)
    starts = table["subject"].drop_duplicates()
    stems = file_stems(starts)
    for subject, (start, stop) in zip(starts, pairwise([*starts.index, len(table)]), strict=True):
        buffer = pa.BufferOutputStream()  # else each column is several writes to the disk
        pq.write_table(whole[start:stop], buffer, **PLAIN)
        (folder / f"{stems[subject]}.parquet").write_bytes(buffer.getvalue())


def read_table(file: Path, dataset: Table) -> tuple[pd.DataFrame, list[Finding]]:
    sheet = open_table(file, dataset)
    timing = {
        "onset": None if dataset.time == "row" else dataset.time,
        "duration": dataset.duration,
    }
    timing = {key: name for key, name in timing.items() if name}
    named = named_columns(dataset)
    spoken_for = [*named.values(), *timing.values(), *dataset.ignore, *dataset.covariates]
    others = sheet.cells.columns.drop([sheet.column(str(name)) for name in spoken_for])
    describing = [*WINDOW_COLUMNS, *OPTIONAL_COLUMNS]
    reserved = [c for c in others if header_key(c) in describing or c.startswith("covariate:")]
    names = list(others.drop(reserved))
    if not names:
        raise InputError(f"{file}: no column is left as a feature. Check dataset.ignore.")
    windows, findings = describe_rows(sheet, dataset)
    advice = ""
    if why := why_samples(sheet, windows["subject"].nunique()):
        advice = (
            f" The rows look like samples of a signal, not windows: {why}. If so, set "
            "dataset.sampling_rate, and eegleak filters them and cuts them into windows."
        )
        findings.append(finding("rows_look_like_samples", advice.strip()))

    try:
        limits.check_table_size(str(file), len(sheet.cells), len(names))
        remedy = "Correct the cell or, if this is no feature, list the column in dataset.ignore."
        values = sheet.numbers([*names, *map(str, timing.values())], dataset.decimal, remedy)
    except InputError as error:
        raise InputError(f"{error}{advice}") from None
    for key, column in timing.items():
        windows[key] = values[column]
        if windows[key].isna().any():
            row = windows[key].isna().idxmax()
            raise InputError(f"{file}: '{column}' is empty in row {row}. Fill it in.")
    windows = numbered(str(file), windows)

    if unused := [c for c in reserved if sheet.text(c, required=False).notna().any()]:
        message = (
            f"The columns {listing(unused)} describe windows, so they are no features. The config "
            "does not name them (dataset.recording, session, site, trial, family, stimulus, time "
            "or duration), so they are not used."
        )
        findings.append(finding("unused_column", message, columns=unused))
    return pd.concat([typed(windows), values[names]], axis=1), findings
