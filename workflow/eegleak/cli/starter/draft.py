"""The part of a starting config that depends on the data."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from eegleak.core.errors import InputError, listing
from eegleak.core.spreadsheets import Sheet

MOST_CLASSES = 12


@dataclass
class Draft:
    """`lines` stand under `dataset`. `to_do` is what the user must fill in or should know."""

    kind: str
    path: Path
    lines: list[str] = field(default_factory=list)
    to_do: list[str] = field(default_factory=list)
    has_signal: bool = True

    def ask(self, key: str, candidates: Iterable[str]) -> None:
        self.ask_in_words(key, f"Candidates: {names(candidates) or 'none found'}")

    def ask_in_words(self, key: str, hint: str) -> None:
        self.lines.append(f"{key}:   # FILL IN. {hint}")
        self.to_do.append(f"Fill in dataset.{key}. {hint}")


def few_valued(sheet: Sheet, most: int = MOST_CLASSES) -> list[str]:
    """The columns that could be a label, those with the fewest values first."""
    counts = {
        str(name): len(set(column.dropna().unique()) - {"n/a", ""})
        for name, column in sheet.cells.items()
    }
    few = (name for name, n in counts.items() if 1 < n <= most and n < len(sheet.cells))
    return sorted(few, key=counts.__getitem__)


def quantities(sheet: Sheet, columns: Iterable[str]) -> list[str]:
    """Those that hold more than two different numbers. Classes coded 0 and 1 are none."""
    return [c for c in columns if sheet.is_numeric(c) and sheet.filled(c).nunique() > 2]


def note_numeric_label(draft: Draft, sheet: Sheet, column: str) -> None:
    if not quantities(sheet, [column]):
        return
    count = sheet.filled(column).nunique()
    if count >= MOST_CLASSES:
        draft.lines.append("label_type: number   # remove this if the numbers name classes")
        advice = "so label_type is set to number. Remove that if they name classes"
    else:
        draft.lines.append("# label_type: number   # if the label is a quantity")
        advice = "taken for classes. If they are a quantity, set dataset.label_type: number"
    draft.to_do.append(f"The label has {count} different numbers, {advice}.")


def offer_quantities(draft: Draft, key: str, columns: list[str]) -> None:
    if columns:
        draft.lines.append(f"# label_type: number   # with {key} set to one of {names(columns)}")
        draft.to_do.append(
            f"For a label that is a quantity, set dataset.label_type: number, and dataset.{key} "
            f"to one of {names(columns)}."
        )


def check_is_new(file: Path) -> None:
    if file.exists():
        raise InputError(f"{file} exists already. Move it, or name another config with --output.")


def names(texts: Iterable[str]) -> str:
    return listing(map(quoted, texts), 20)


def quoted(text: str) -> str:
    """A JSON string is a YAML string, on one line."""
    return json.dumps(text, ensure_ascii=not text.isprintable())
