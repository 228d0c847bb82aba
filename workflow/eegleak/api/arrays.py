"""One cohort's arrays, checked as the workflow checks a table, and put in its order."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from eegleak.api.arguments import window_table
from eegleak.cohort import numeric_labels
from eegleak.cohort.accounting import EVERY_VALUE
from eegleak.core.errors import InputError, listing
from eegleak.core.findings import Finding
from eegleak.sources import ids, people
from eegleak.sources.parted_ids import pieces
from eegleak.tables.unknown import check_no_codes, unknown_among

SAMPLES_FOR_CHECKS = 1000


class Arrays(NamedTuple):
    """`X` is the model's input, and `table` what the checks see of it.

    `dropped` counts the rows without any feature, by subject and label.
    """

    windows: pd.DataFrame
    X: np.ndarray
    table: pd.DataFrame
    dropped: pd.DataFrame
    findings: list[Finding]
    has_names: bool


def read_arrays(
    features: ArrayLike,
    columns: Mapping[str, ArrayLike | None],
    label_type: str,
    distinct_ids: bool,
) -> Arrays:
    """`columns` are those of the window table."""
    X = np.asarray(features, dtype=float)
    if X.ndim < 2 or np.isinf(X).any():
        raise InputError("features: give one row of finite numbers for each window.")
    windows = window_table(len(X), columns)
    is_empty = np.isnan(X).reshape(len(X), -1).all(axis=1)[windows["row"]]
    if is_empty.all():
        raise InputError("features: every value is NaN. Give the windows' features.")
    lost, windows = windows[is_empty], windows[~is_empty].reset_index(drop=True)
    findings = _check_ids(windows, distinct_ids)
    if label_type == "number":
        windows = numeric_labels.with_numbers("labels", windows, ".")
        lost = lost.assign(label=EVERY_VALUE)
    elif unknown := unknown_among(windows["label"].unique()):
        raise InputError(
            f"labels: {listing(map(repr, unknown))} usually means that the label is not known. "
            "Leave those rows out or, if it is a class, rename it."
        )
    else:
        ids.check_labels("labels", windows["label"].unique())
    X = X[windows["row"]]

    table = pd.DataFrame(X if X.ndim == 2 else X.reshape(len(X), -1)[:, :SAMPLES_FOR_CHECKS])
    names = features.columns if isinstance(features, pd.DataFrame) else None
    if has_names := names is not None and names.is_unique:
        table.columns = names
    table = table.rename(columns=str)
    check_no_codes("features", table)
    dropped = lost.groupby(["subject", "label"], as_index=False).agg(windows=("row", "size"))
    dropped["reason"] = "without any feature"
    return Arrays(windows, X, table, dropped, findings, has_names)


def _check_ids(windows: pd.DataFrame, distinct: bool) -> list[Finding]:
    """Refuse what the workflow refuses, and tidy the ids in place as it does."""
    declaration = "pass distinct_ids=True"
    findings = []
    for column, argument in (("subject", "subjects"), ("stimulus", "stimuli")):
        if column in windows:
            findings += ids.check_ids(argument, windows[column], column, distinct, declaration)
            windows[column] = windows[column].str.strip().str.normalize("NFC")
    for column in ("site", "session"):
        named = windows[column].dropna().unique()
        findings += ids.check_known(f"{column}s", column, named, distinct, declaration)
    if "family" not in windows:
        joining = pieces(windows["subject"], windows["label"])
        findings += ids.check_joining("subjects", joining, distinct, declaration)
    else:
        cells = windows["family"].str.strip().replace("", None)
        ids.check_ids("families", cells.dropna(), "family", distinct, declaration)
        windows["family"], noted = people.families("families", windows["subject"], cells, distinct)
        findings += noted
    return findings
