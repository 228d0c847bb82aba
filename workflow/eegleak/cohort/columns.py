"""Findings about a table's columns: those that give the label away, and those with gaps."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype

from eegleak.core.design import codes
from eegleak.core.errors import listing
from eegleak.core.findings import Finding, finding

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
SAME_AS_LABEL = 0.999


def suspect_features(
    windows: pd.DataFrame, features: pd.DataFrame, remedy: str
) -> Iterator[Finding]:
    """Columns that give the label or a row's place, and not its signal. Rows are as read."""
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
    number = windows["label"].to_numpy() if is_float_dtype(windows["label"]) else None
    # In blocks: a call to pandas for each column is slow, and one for all takes many copies.
    width = max(1, VALUES_AT_ONCE // len(features))
    for first in range(0, features.shape[1], width):
        for column, why in _suspects(features.iloc[:, first : first + width], units, number):
            message = (
                f"The column '{column}' {why}. It is used as a feature, and may give the label or "
                f"the person away. If it is no feature, {remedy}."
            )
            yield finding("suspect_feature", message, column=column)


def _suspects(
    features: pd.DataFrame, units: dict[str, np.ndarray], number: np.ndarray | None
) -> Iterator[tuple[str, str]]:
    """Each with the reason. `number` is the label, where it is one."""
    values = pd.DataFrame(features.to_numpy(float))
    signs = {}
    for name, unit in units.items():
        if len(unit) >= 3 * (unit.max() + 1):  # with a row or two each, anything is constant
            changes = (values.groupby(unit).max() > values.groupby(unit).min()).any()
            signs[f"is constant within every {name}, like an id or a second label"] = ~changes
    steps = values.groupby(units["recording"]).diff()
    signs["counts the rows, like a row number or a clock"] = _counts_rows(values, steps)
    marks = _marks_a_class(values, units["class"])
    signs["has one value in a whole class and others elsewhere, like a dose or a symptom"] = marks
    varies = values.max() > values.min()
    if number is not None:
        r = values.loc[:, varies].corrwith(pd.Series(number)).reindex(values.columns)
        signs["rises and falls exactly with the label"] = r.abs() > SAME_AS_LABEL
    shown = pd.DataFrame(signs)[varies]
    for place, why in shown[shown.any(axis=1)].idxmax(axis=1).items():
        yield features.columns[place], why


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
    label, is_number = windows["label"], is_float_dtype(windows["label"])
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
            f"score those predictions, run eegleak check-predictions on the table. Else {remedy}.",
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
