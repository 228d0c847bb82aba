"""The part of a starting config that depends on the data."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from eegleak.core.errors import InputError, listing
from eegleak.core.spreadsheets import FIRST_ROWS, Sheet

MOST_CLASSES = 12


@dataclass
class Draft:
    """`lines` stand under `dataset`. `to_do` is what the user must fill in or should know."""

    kind: str
    path: Path
    lines: list[str] = field(default_factory=list)
    to_do: list[str] = field(default_factory=list)
    has_signal: bool = True
    guesses: list[str] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)
    """The classes to keep, where some labels are not known."""
    sheet: pd.DataFrame | None = None
    """The rows to save at `path`."""

    def guess(self, key: str, value: str | float | list[str], why: str) -> None:
        written = f"[{', '.join(map(quoted, value))}]" if isinstance(value, list) else quoted(value)
        self.lines.append(f"{key}: {written}   # GUESS: {why}")
        self.guesses.append(
            f"{key}: {f'[{names(value)}]' if isinstance(value, list) else written}, {why}"
        )

    def guess_in_words(self, text: str) -> None:
        self.lines.append(f"# GUESS: {' '.join(text.split())}")
        self.guesses.append(text)

    def keep_known(self, labels: pd.Series) -> None:
        """`labels` are missing where they are not known."""
        if labels.hasnans:
            self.classes = sorted(labels.dropna().unique())
            self.guesses.append(
                f"keep.classes leaves out {labels.isna().sum():,} without a known label."
            )

    def ask(self, key: str, candidates: Iterable[str]) -> None:
        self.ask_in_words(key, f"Candidates: {names(candidates) or 'none found'}")

    def ask_in_words(self, key: str, hint: str) -> None:
        self.lines.append(f"{key}:   # FILL IN. {hint}")
        self.to_do.append(f"Fill in dataset.{key}. {hint}")


def few_valued(sheet: Sheet, most: int = MOST_CLASSES) -> list[str]:
    """The columns that could be a label, those with the fewest values first."""
    counts = {
        str(name): sheet.known(name).nunique()
        for name, first in sheet.cells.head(FIRST_ROWS).items()
        if first.nunique() <= 2 * most
    }
    few = (name for name, n in counts.items() if 1 < n <= most and n < len(sheet.cells))
    return sorted(few, key=counts.__getitem__)


def quantities(sheet: Sheet, columns: Iterable[str]) -> list[str]:
    """Those that hold more than two different numbers. Classes coded 0 and 1 are none."""
    return [c for c in columns if sheet.is_numeric(c) and sheet.known(c).nunique() > 2]


def note_label(draft: Draft, sheet: Sheet, column: str) -> bool:
    """Say whether the label is a number, which is returned, and leave out unknown classes."""
    count = sheet.known(column).nunique()
    if quantities(sheet, [column]):
        if count >= MOST_CLASSES:
            draft.guess("label_type", "number", f"as the label has {count} different numbers")
            return True
        draft.lines.append("# label_type: number   # if the label is a quantity")
        draft.to_do.append(
            f"The label has {count} different numbers, taken for classes. If they are a quantity, "
            "set dataset.label_type: number."
        )
    draft.keep_known(sheet.known(column))
    return False


def offer_quantities(draft: Draft, key: str, columns: list[str]) -> None:
    if columns:
        draft.lines.append(f"# label_type: number   # with {key} set to one of {names(columns)}")
        draft.to_do.append(
            f"For a label that is a quantity, set dataset.label_type: number, and dataset.{key} "
            f"to one of {names(columns)}."
        )


def check_is_new(file: Path) -> None:
    if file.exists() or file.is_symlink():
        raise InputError(f"{file} exists already. Move it, or name another config with --output.")


def names(texts: Iterable[str]) -> str:
    return listing(map(quoted, texts), 20)


def quoted(text: str | float) -> str:
    """A JSON string is a YAML string, on one line."""
    return json.dumps(text, ensure_ascii=not str(text).isprintable())
