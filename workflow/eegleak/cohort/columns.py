"""Findings about a table's columns and rows: give-aways, gaps and copies."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from eegleak.core.design import codes
from eegleak.core.errors import listing
from eegleak.core.findings import Finding, finding

FEWEST_SHARED_ROWS = 3
SAME_WITHIN_SDS = 1e-6
Copy = tuple[tuple[str, str], tuple[str, str]]


def suspect_features(
    windows: pd.DataFrame, features: pd.DataFrame, remedy: str
) -> Iterator[Finding]:
    """Columns that describe a row's place in the table, and not its signal. Rows are as read."""
    recording = codes(windows["subject"], windows["recording"])
    label = codes(windows["label"])
    units = {
        "class": label,
        "subject": codes(windows["subject"]),
        "recording": recording,
        "class of a recording": codes(recording, label),
    }
    if windows["trial"].notna().all():
        units["trial"] = codes(recording, windows["trial"])
    if "stimulus" in windows:
        units["stimulus"] = codes(windows["stimulus"])
    distinct = {
        name: features.groupby(unit).nunique().max()
        for name, unit in units.items()
        if len(unit) >= 3 * (unit.max() + 1)  # with a row or two each, anything is constant
    }
    steps = features.groupby(recording).diff()
    for column in features:
        values = features[column].dropna()
        if values.nunique() < 2:
            continue
        within = [name for name, counts in distinct.items() if counts[column] == 1]
        if within:
            why = f"is constant within every {within[0]}, like an id or a second label"
        elif _counts_rows(values, steps[column].dropna()):
            why = "counts the rows, like a row number or a clock"
        else:
            continue
        yield finding(
            "suspect_feature",
            f"The column '{column}' {why}. It is used as a feature, and may give the label or "
            f"the person away. If it is no feature, {remedy}.",
            column=column,
        )


def _counts_rows(values: pd.Series, steps: pd.Series) -> bool:
    if len(steps) < 10:
        return False
    is_index = values.is_unique and (values % 1 == 0).all() and np.ptp(values) < 1.5 * len(values)
    return bool(is_index or (steps > 0).all() or (steps < 0).all())


def missing_values(features: pd.DataFrame) -> Iterator[Finding]:
    empty = features.isna().sum()
    if empty.any():
        columns = list(empty.index[empty > 0])
        yield finding(
            "missing_values",
            f"{empty.sum():,} cells are empty, in {listing(columns)}. Each is filled with the "
            "median of its column in the training fold.",
            columns=columns,
        )


def find_copies(windows: pd.DataFrame, features: pd.DataFrame) -> tuple[list[Copy], list[Finding]]:
    """Recordings that share rows, and rows repeated within a recording."""
    rows = np.zeros(len(features), dtype="uint64")
    for _, column in features.items():
        rounded = (column / (column.std() or 1) / SAME_WITHIN_SDS).round() + 0.0
        rows = rows * np.uint64(1_000_003) + pd.util.hash_array(rounded.to_numpy())
    table = windows[["subject", "recording"]].assign(row=rows)
    # With few features or coarse values, unrelated rows match by chance.
    by_chance = sum(
        np.log((c.value_counts(normalize=True) ** 2).sum() or 1) for _, c in features.items()
    )
    if by_chance + 2 * np.log(len(table)) > np.log(0.01):
        return _copied_whole(table)
    distinct = table.drop_duplicates()
    sizes = distinct.groupby(["subject", "recording"]).size()
    shared: Counter[Copy] = Counter()
    for _, holders in distinct[distinct.duplicated("row", keep=False)].groupby("row"):
        names = sorted(zip(holders["subject"], holders["recording"], strict=True))
        shared.update(combinations(names[:50], 2))
    copies = {
        pair: count
        for pair, count in sorted(shared.items())
        if count >= min(FEWEST_SHARED_ROWS, sizes[pair[0]], sizes[pair[1]])
        and (count > 1 or sum(pair[0] in other for other in shared) < 5)
    }
    findings = _copy_findings(copies)
    repeated = table[table.duplicated()]
    if len(repeated):
        message = (
            f"Windows that repeat another of their own recording: {len(repeated):,}, for "
            f"{listing(repeated['subject'].unique())}. A window split can put one and its copy "
            "on both sides."
        )
        findings.append(finding("duplicate_rows", message, repeated["subject"]))
    return list(copies), findings


def _copied_whole(table: pd.DataFrame) -> tuple[list[Copy], list[Finding]]:
    """Recordings whose rows are the same in the same order, and varied enough to mean it."""
    holders: dict[bytes, list[tuple[str, str]]] = {}
    for name, rows in table.groupby(["subject", "recording"])["row"]:
        if rows.nunique() >= 10:
            holders.setdefault(rows.to_numpy().tobytes(), []).append(name)
    copies = {
        pair: len(rows) // 8 for rows, names in holders.items() for pair in combinations(names, 2)
    }
    return list(copies), _copy_findings(copies)


def _copy_findings(copies: dict[Copy, int]) -> list[Finding]:
    by_people: dict[tuple[str, str], list[str]] = {}
    for ((a, first), (b, second)), count in copies.items():
        text = f"'{first}' of {a} and '{second}' of {b} ({count} identical windows)"
        by_people.setdefault((a, b), []).append(text)
    return [
        finding(
            "duplicate_recording",
            f"The same data stands in {listing(texts)}. "
            + (f"{a} and {b} are kept in one fold of every held-out split. " if a != b else "")
            + "Remove the copy if it is a mistake.",
            (a, b),
        )
        for (a, b), texts in by_people.items()
    ]
