"""Findings about a table's columns and rows: give-aways, gaps and copies."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from eegleak.core.design import codes
from eegleak.core.errors import listing
from eegleak.core.findings import Finding, finding
from eegleak.core.wording import counted

FEWEST_SHARED_ROWS = 3
SAME_WITHIN_SDS = 1e-6
VALUES_AT_ONCE = 4_000_000
PREDICTED = re.compile(
    r"\b(y? ?preds?|predict(ed|ions?)|y? ?prob(a|as|s|ability|abilities)?|y ?(hat|score)|logits?|"
    r"softmax|oof|decision (function|value|score))\b"
)
MEASURED = re.compile(
    r"delta|theta|alpha|beta|gamma|sigma|power|entropy|microstate|transition|latency|amplitude|"
    r"spindle|peak"
)
FEWEST_IN_A_CLASS = 8
AGREEING = 0.6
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
    # In blocks: a call to pandas for each column is slow, and one for all takes many copies.
    width = max(1, VALUES_AT_ONCE // len(features))
    for first in range(0, features.shape[1], width):
        yield from _suspects(features.iloc[:, first : first + width], units, remedy)


def _suspects(
    features: pd.DataFrame, units: dict[str, np.ndarray], remedy: str
) -> Iterator[Finding]:
    values = pd.DataFrame(features.to_numpy(float))
    constant = {
        name: ~(values.groupby(unit).max() > values.groupby(unit).min()).any().to_numpy()
        for name, unit in units.items()
        if len(unit) >= 3 * (unit.max() + 1)  # with a row or two each, anything is constant
    }
    counts_rows = _counts_rows(values, values.groupby(units["recording"]).diff())
    marks_a_class = _marks_a_class(values, units["class"])
    for place in np.flatnonzero(values.max() > values.min()):
        column = features.columns[place]
        if within := [name for name, is_constant in constant.items() if is_constant[place]]:
            why = f"is constant within every {within[0]}, like an id or a second label"
        elif counts_rows[place]:
            why = "counts the rows, like a row number or a clock"
        elif marks_a_class[place]:
            why = "has one value in a whole class and others elsewhere, like a dose or a symptom"
        else:
            continue
        yield finding(
            "suspect_feature",
            f"The column '{column}' {why}. It is used as a feature, and may give the label or "
            f"the person away. If it is no feature, {remedy}.",
            column=column,
        )


def _marks_a_class(values: pd.DataFrame, label: np.ndarray) -> np.ndarray:
    """For each column: whether a large class has one value, which few other rows share."""
    marks = np.zeros(values.shape[1], bool)
    for own in np.flatnonzero(np.bincount(label) >= max(FEWEST_IN_A_CLASS, len(label) / 10)):
        inside, outside = values[label == own], values[label != own]
        is_flat = (inside.max() == inside.min()) & (inside.count() >= FEWEST_IN_A_CLASS)
        marks |= (is_flat & ((outside == inside.max()).mean() < 0.25)).to_numpy()
    return marks


def _counts_rows(values: pd.DataFrame, steps: pd.DataFrame) -> np.ndarray:
    """For each column: whether it numbers the rows, or only ever rises or falls."""
    is_unique = (np.diff(np.sort(values, axis=0), axis=0) != 0).all(axis=0)
    is_dense = values.max() - values.min() < 1.5 * values.count()
    is_index = is_unique & is_dense & ~(values % 1 > 0).any()
    is_one_way = ~(steps <= 0).any() | ~(steps >= 0).any()
    return ((is_index | is_one_way) & (steps.count() >= 10)).to_numpy()


def predictions_among(
    windows: pd.DataFrame, features: pd.DataFrame, remedy: str
) -> Iterator[Finding]:
    """Columns that are named like a model's output or, in a narrow table, behave like it."""
    spaced = {c: re.sub(r"(?<=[a-z])(?=[A-Z])|[\W\d_]+", " ", c).lower() for c in features}
    measured = [c for c in features if MEASURED.search(spaced[c])]
    others = features.drop(columns=measured)
    found = [c for c in others if PREDICTED.search(spaced[c])]
    label, is_number = windows["label"], pd.api.types.is_float_dtype(windows["label"])
    if not (found or is_number) and features.shape[1] <= label.nunique() + 3:
        as_typed = pd.to_numeric(label, errors="coerce")
        numbered = as_typed.to_numpy() if as_typed.notna().all() else codes(label)
        named = [c for c in others if set(others[c]) == set(numbered)]
        found = [c for c in named if AGREEING < np.mean(others[c].to_numpy() == numbered) < 1]
        shares = others.drop(columns=named).loc[:, lambda t: (t.min() >= 0) & (t.max() <= 1)]
        if shares.shape[1] == label.nunique() and np.allclose(shares.sum(axis=1), 1, atol=0.011):
            found += list(shares)
    if found:
        yield finding(
            "table_of_predictions",
            f"What stands in {listing(found)} looks like another model's predictions, and is used "
            "as features. If that model saw these people, holding them out now undoes nothing. To "
            f"score a model of your own, make its predictions on eegleak's folds. Else {remedy}.",
            columns=found,
        )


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
    rows, by_chance = np.zeros(len(features), dtype="uint64"), 0.0
    for column in (cells.to_numpy(float) for _, cells in features.items()):
        known = column[~np.isnan(column)]
        spread = known.std(ddof=1) if len(known) > 1 else 1
        rounded = (column / (spread or 1) / SAME_WITHIN_SDS).round() + 0.0
        rows = rows * np.uint64(1_000_003) + pd.util.hash_array(rounded)
        # With few features or coarse values, unrelated rows match by chance.
        shares = np.unique(known, return_counts=True)[1] / max(len(known), 1)
        by_chance += float(np.log(shares @ shares or 1))
    table = windows[["subject", "recording"]].assign(row=rows)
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
        text = f"'{first}' of {a} and '{second}' of {b} ({counted(count, 'identical window')})"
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
