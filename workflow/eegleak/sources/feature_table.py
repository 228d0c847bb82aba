"""The job that turns a user's feature table into the window table's form."""

import re
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from eegleak.config.datasets import Keep, Table
from eegleak.core import limits, window_table
from eegleak.core.errors import InputError, listing
from eegleak.core.findings import Finding, finding
from eegleak.core.window_table import OPTIONAL_COLUMNS, WINDOW_COLUMNS, covariate_column
from eegleak.files.writing import file_stems, write_json
from eegleak.sources.manifest import check_kept
from eegleak.sources.sample_columns import why_samples
from eegleak.sources.table_rows import describe_rows, open_table, used_columns
from eegleak.sources.table_size import parquet_shape
from eegleak.tables.spreadsheets import header_key
from eegleak.tables.unknown import check_known_labels, check_no_codes, unknown_among

DESCRIBING = [*WINDOW_COLUMNS, *OPTIONAL_COLUMNS]
FEWEST_SAMPLES = 32
SMOOTH = 0.7
PLAIN = {"use_dictionary": False, "write_statistics": False, "compression": "none"}


def run(file: Path, dataset: Table, keep: Keep, features: Path, rows: Path, notes: Path) -> None:
    table, findings = read_table(file, dataset)
    reasons = _why_left_out(file, table, dataset, keep)
    lost = table.loc[reasons.notna(), ["subject", "label"]].assign(reason=reasons.dropna())
    dropped = lost.replace({"label": {"": "empty"}}).value_counts(sort=False)
    kept = reasons.isna()
    if gone := set(lost.query("reason != 'keep'")["subject"]) - set(table.loc[kept, "subject"]):
        message = f"No row is left of {listing(sorted(gone))}."
        findings.append(finding("dropped_subjects", message, gone))
    table = window_table.in_order(table if kept.all() else table[kept])
    window_table.write_window_table(table, rows)
    exported = table.drop(columns=[covariate_column(name) for name in dataset.covariates])
    _write_each_subject(exported, features)
    counts = dropped.rename("windows").reset_index().to_dict("records")
    write_json(notes, {"findings": findings, "dropped": counts})


def _why_left_out(file: Path, table: pd.DataFrame, dataset: Table, keep: Keep) -> pd.Series:
    """For each row, why it is not used. It is missing for those that are."""
    reasons = pd.Series(None, table.index, dtype="str")
    features = window_table.feature_names(table.columns)
    reasons[table[features].isna().all(axis=1)] = "without any feature"
    labels = table["label"]
    if dataset.label_type == "number":
        reasons[labels.isin(unknown_among(labels.unique()))] = "without a label"
    for key, column in (("subjects", "subject"), ("classes", "label")):
        chosen = getattr(keep, key)
        check_kept(key, chosen, table[column])
        if chosen:
            reasons[~table[column].isin(chosen)] = "keep"
    if not keep.classes:
        kept = labels[reasons.isna()]
        if (empty := kept[kept == ""]).size:
            raise InputError(
                f"{file}: '{dataset.label}' is empty in row {listing(empty.index)}. Fill it in or, "
                "to leave those rows out, list the classes in keep.classes."
            )
        check_known_labels(file, kept.tolist(), (f"row {number}" for number in kept.index))
    return reasons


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
    """Every row as a window, in the file's order."""
    if shape := parquet_shape(file):  # too large a one is refused unread
        most_others = len(DESCRIBING + dataset.ignore + dataset.covariates)
        _check_size(file, shape[0], shape[1] - most_others)
    sheet = open_table(file, dataset)
    onset = None if dataset.time == "row" else dataset.time
    timing = {key: name for key, name in (("onset", onset), ("duration", dataset.duration)) if name}
    for name in (*timing.values(), *dataset.ignore):
        sheet.column(name)  # it must exist
    _, others = used_columns(sheet, dataset)
    reserved = [c for c in others if header_key(c) in DESCRIBING or c.startswith("covariate:")]
    if not (names := [name for name in others if name not in reserved]):
        raise InputError(f"{file}: no column is left as a feature. Check dataset.ignore.")

    windows, findings = describe_rows(sheet, dataset, may_lack_labels=True)
    advice = ""
    if why := why_samples(sheet, windows["subject"].nunique()):
        advice = (
            f" The rows look like samples of a signal, not windows: {why}. If so, set "
            "dataset.sampling_rate, and eegleak filters them and cuts them into windows."
        )
        findings.append(finding("rows_look_like_samples", advice.strip()))

    try:
        _check_size(file, len(sheet.cells), len(names))
        remedy = "Correct the cell or, if this is no feature, list the column in dataset.ignore."
        values = sheet.numbers([*names, *timing.values()], dataset.decimal, remedy)
    except InputError as error:
        raise InputError(f"{error}{advice}") from None
    for key, column in timing.items():
        windows[key] = values[column]
        for row in windows.index[windows[key].isna()]:
            raise InputError(f"{file}: '{column}' is empty in row {row}. Fill it in.")
    windows = window_table.numbered(str(file), windows)

    values, noted = _screened(file, values[names])
    findings += noted
    if unused := [c for c in reserved if sheet.text(c, required=False).notna().any()]:
        message = (
            f"The columns {listing(unused)} describe windows, so they are no features. The config "
            "does not name them (dataset.recording, session, site, trial, family, stimulus, time "
            "or duration), so they are not used."
        )
        findings.append(finding("unused_column", message, columns=unused))
    return pd.concat([window_table.typed(windows), values], axis=1), findings


def _screened(file: Path, features: pd.DataFrame) -> tuple[pd.DataFrame, list[Finding]]:
    """The features that hold a value, and what stands out among them."""
    findings = []
    if empty := [name for name, count in features.count().items() if not count]:
        if (features := features.drop(columns=empty)).empty:
            raise InputError(f"{file}: every feature is empty in every row. Check the file.")
        message = f"The columns {listing(empty)} hold no value, so they are not used."
        findings.append(finding("unused_column", message, columns=empty))
    check_no_codes(file, features)
    return features, findings + _traces(features)


def _check_size(file: Path, rows: int, features: int) -> None:
    try:
        limits.check_table_size(str(file), rows, features)
    except InputError as error:
        cause = str(error).partition(" Use ")[0]  # its remedies are those for recordings
        raise InputError(
            f"{cause} Save a table with fewer rows or columns. If the rows are samples of a "
            "signal, set dataset.sampling_rate."
        ) from None


def _traces(features: pd.DataFrame) -> list[Finding]:
    """Numbered columns along which the rows run smoothly, with no shared shape as spectra have."""
    stems = {re.sub(r"\d+", "#", name) for name in features}
    if features.shape[1] < FEWEST_SAMPLES or len(stems) > 1:
        return []
    rows = features.iloc[:: max(1, len(features) // 200)].dropna().to_numpy()
    if len(rows) < 20:
        return []
    rows = rows - rows.mean(axis=1, keepdims=True)
    power = np.square(rows).sum()
    is_smooth = (rows[:, 1:] * rows[:, :-1]).sum() > SMOOTH * power
    if not is_smooth or len(rows) * np.square(rows.mean(axis=0)).sum() > 0.2 * power:
        return []
    message = (
        f"The columns {features.columns[0]} to {features.columns[-1]} look like the samples of a "
        "trace, since each follows on from the one before. Each is used as a feature, which says "
        "little unless the rows are locked to an event. To have eegleak compute features, give the "
        "rows to eegleak.run as (windows, channels, samples)."
    )
    return [finding("rows_look_like_samples", message)]
