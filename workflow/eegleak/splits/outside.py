"""Splits and predictions that were made elsewhere, matched to the windows."""

from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.core.design import Design
from eegleak.core.errors import InputError, listing, raise_problems
from eegleak.core.folds import Folds
from eegleak.core.window_table import KEY
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.targets import target_of
from eegleak.splits.split_check import read_roles
from eegleak.tables.spreadsheets import Sheet, read_sheet

AS_TEXT = "Read and write ids as text, so that 001 does not become 1."


def own_folds(path: Path, windows: pd.DataFrame, design: Design) -> Folds:
    """A row names a window, or with fewer columns a whole recording or person."""
    sheet = read_sheet(path, ["subject", "role"])
    key = [column for column in KEY if sheet.find(column)]
    if key == ["subject", "window"] and design.recording.max() > design.subject.max():
        raise InputError(f"{path}: a window's number needs its recording. Add that column.")
    for column in ("onset", "session", "trial"):
        if sheet.find(column) and key != KEY:
            raise InputError(
                f"{path}: rows are matched by subject, recording and window, not by {column}. "
                "Give those columns, as in the exported folds, or remove this one."
            )
    listed = _keys(sheet, key).assign(split=_splits(sheet), role=read_roles(sheet))
    listed = listed.drop_duplicates()
    _check_known(path, listed, windows, key)
    if (twice := listed.duplicated([*key, "split"])).any():
        raise InputError(
            f"{path}: row {twice.idxmax()} gives a second role to the same {key[-1]} in one "
            f"split. Give each one role, or tell the rows apart by {listing(['split', *KEY])}."
        )
    matched = listed.merge(windows[key].reset_index(names="row"), on=key)
    masks = {
        role: np.zeros((listed["split"].max() + 1, len(windows)), bool)
        for role in ("train", "test")
    }
    for role, mask in masks.items():
        rows = matched[matched["role"] == role]
        mask[rows["split"], rows["row"]] = True
        if not mask.any(axis=1).all():
            raise InputError(f"{path}: a split has no row with the role {role}. Add some.")
    folds = Folds(masks["train"], masks["test"], design.group)
    if any(np.isin(design.group[test], design.group[train]).any() for train, test in folds.rows()):
        folds.units = np.arange(len(design))
    return folds


def imported_predictions(
    path: Path, windows: pd.DataFrame, design: Design, folds: Folds, folds_id: str
) -> Predictions:
    """Those of each test row, split after split."""
    sheet = read_sheet(path, ["split", *KEY, "predicted", "folds_id"])
    if others := sorted(set(sheet.text("folds_id")) - {folds_id}):
        raise InputError(
            f"{path}: these predictions were made for other folds ({listing(others)}, and the "
            f"current ones are {folds_id}). Train again on the current file in folds/."
        )
    key = ["split", *KEY]
    given = _keys(sheet, key)
    split, row = np.nonzero(folds.test)
    expected = windows.iloc[row].assign(split=split)
    place = pd.MultiIndex.from_frame(expected[key]).get_indexer(pd.MultiIndex.from_frame(given))
    absent = expected.iloc[np.setdiff1d(np.arange(len(expected)), place)]
    problems = [
        f"{len(rows):,} rows are {what}, such as {_name(rows.iloc[0], key)}. {remedy}"
        for rows, what, remedy in (
            (given[place < 0], "no test windows of their split", f"Remove them. {AS_TEXT}"),
            (given[given.duplicated()], "repeated", "Keep one prediction for each."),
            (absent, "missing", "Predict every row whose role is test."),
        )
        if len(rows)
    ]
    raise_problems(problems, str(path))
    target = target_of(design.truth)
    predicted, scores, labels_agree = target.imported(design, sheet, design.truth[row][place])
    if not labels_agree:
        raise InputError(
            f"{path}: the column label differs from the windows' labels, so rows and keys may "
            "have been mixed up. Check how the file was put together."
        )
    order = np.argsort(place)
    scores = None if scores is None else scores[order]
    return target.collect(folds, predicted[order], scores, design.truth, design.weight)


def _keys(sheet: Sheet, key: list[str]) -> pd.DataFrame:
    columns = {}
    for name in key:
        if name in ("split", "window"):
            numbers = sheet.numbers([name])[name]
            if (broken := numbers % 1 != 0).any():
                raise InputError(
                    f"{sheet.path}: {name} is no whole number in row {broken.idxmax()}. Correct it."
                )
            columns[name] = numbers.astype("int64")
        else:
            columns[name] = sheet.text(name)
    return pd.DataFrame(columns)


def _splits(sheet: Sheet) -> np.ndarray | int:
    if not sheet.find("split"):
        return 0
    return pd.factorize(sheet.text("split").str.zfill(20), sort=True)[0]


def _check_known(path: Path, listed: pd.DataFrame, windows: pd.DataFrame, key: list[str]) -> None:
    known = pd.MultiIndex.from_frame(listed[key]).isin(pd.MultiIndex.from_frame(windows[key]))
    if not known.all():
        first = listed[~known].iloc[0]
        raise InputError(
            f"{path}: {(~known).sum():,} rows name nothing in the data, such as row {first.name} "
            f"({_name(first, key)}). Correct or remove them. {AS_TEXT}"
        )


def _name(row: pd.Series, key: list[str]) -> str:
    return ", ".join(f"{column} {row[column]}" for column in key)
