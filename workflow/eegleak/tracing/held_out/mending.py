"""The few lines that would make a script hold people out, in its own names where they show."""

from __future__ import annotations

import ast
import linecache
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypedDict

import numpy as np

from eegleak.harness import inside
from eegleak.tracing import scope
from eegleak.tracing.labels import translation
from eegleak.tracing.people.names import column_certainty
from eegleak.tracing.record.rows import is_frame, is_series

IMPORT = "from sklearn.model_selection import "
UNNAMED = "people = ...  # each row's person, collected where the rows are made"


class Mending(TypedDict):
    where: str
    lines: list[str]


def mend(kind: str, arrays: Sequence[Any], people: np.ndarray, splits: list[Any]) -> Mending:
    place, sides = scope.here(), splits[0]
    targets, names = _statement(place, kind)
    names = names if len(names) >= len(arrays) else [_name_of(array) for array in arrays]
    share = round(len(sides[-1]) / len(people), 2)
    lines = [
        IMPORT + "GroupShuffleSplit",
        _people(people),
        f"by_person = GroupShuffleSplit(test_size={share}, random_state=0)",
        "train_rows, test_rows = next(by_person.split(people, groups=people))",
    ]
    if kind == "folds":
        count = min(len(splits), len(set(people)))
        lines[0] = IMPORT + "GroupKFold"
        lines[2:] = [
            f"folds = list(GroupKFold({count}).split(people, groups=people))",
            "# Then pass cv=folds, or loop over folds in place of split(...).",
        ]
    elif kind == "train_test_split":
        picks = [
            ", ".join(_picking(name, array, rows) for rows in ("train_rows", "test_rows"))
            for name, array in zip(names, arrays)
        ]
        if len(targets) != 2 * len(picks):
            targets = [f"{side}_{n + 1}" for n in range(len(picks)) for side in ("train", "test")]
        pairs = zip(targets[::2], targets[1::2], picks)
        lines += [f"{train}, {test} = {pick}" for train, test, pick in pairs]
    elif kind == "random_split":
        train, test = (targets[0], targets[-1]) if targets[1:] else ("train_set", "test_set")
        lines.insert(0, "from torch.utils.data import Subset")
        subsets = f"Subset({names[0]}, train_rows), Subset({names[0]}, test_rows)"
        lines.append(f"{train}, {test} = {subsets}")
        if len(sides) > 2:
            lines.append("# Split the training people again for validation.")
    else:
        lines.append(
            "# Fit on train_rows, with test_rows as validation_data and no validation_split."
        )
    return {"where": inside.place(place.file, place.line), "lines": lines}


def _picking(name: str, array: Any, rows: str) -> str:
    if isinstance(array, (list, tuple, range)):
        return f"[{name}[row] for row in {rows}]"
    return f"{name}.iloc[{rows}]" if hasattr(array, "iloc") else f"{name}[{rows}]"


def _statement(place: scope.Place, function: str) -> tuple[list[str], list[str]]:
    """What the call at this line assigns to, and its positional arguments."""
    source = "".join(linecache.getlines(place.file))

    def text(node: ast.AST) -> str:
        found = ast.get_source_segment(source, node) or ""
        is_whole = isinstance(node, (ast.Name, ast.Attribute, ast.Subscript, ast.Call))
        return found if is_whole else f"({found})"

    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            if (
                isinstance(node, ast.Assign)
                and isinstance(node.value, ast.Call)
                and node.lineno <= place.line <= (node.end_lineno or 0)
                and text(node.value.func).endswith(function)
            ):
                targets = getattr(node.targets[0], "elts", [])
                return list(map(text, targets)), list(map(text, node.value.args))
    return [], []


def _name_of(value: Any) -> str:
    return next((name for name, it in scope.named_values().items() if it is value), "X")


def _people(people: np.ndarray) -> str:
    """A variable or a column of the script's that tells these people apart."""
    found = {}
    for name, value in scope.named_values().items():
        if is_frame(value) and len(value) == len(people):
            found.update({f"{name}[{key!r}]": (key, value[key]) for key in value.columns})
        elif isinstance(value, (list, np.ndarray)) or is_series(value):
            found[name] = name, value
    for code, (_, ids) in sorted(found.items(), key=lambda it: -column_certainty(it[1][0])):
        with suppress(Exception):
            is_alike = len(ids) == len(people) and np.ndim(ids) == 1
            if is_alike and translation(np.asarray(ids), people):
                return f"people = {code}"
    return UNNAMED
