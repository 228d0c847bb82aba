"""The two ways in which work stops without being a bug."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Sequence


class InputError(ValueError):
    """Something the user can fix. The message names the file, the cause and the remedy."""


class NotApplicable(Exception):
    """The data or the model cannot answer an analysis. The message is the reason."""


def full_disk(folder: object) -> str:
    return (
        f"{folder} cannot be written: the disk is full, or a quota is reached. Free some space and "
        "run the same command again; finished jobs are kept."
    )


def listing(items: Iterable[object], most: int = 8) -> str:
    """Join items for a message, cutting a long list short."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def suggestion(name: str, valid: Iterable[str]) -> str:
    """Offer the nearest valid name, or else the valid names."""
    by_lower_case = {option.lower(): option for option in valid}
    nearest = difflib.get_close_matches(name.lower(), by_lower_case, n=1)
    if nearest:
        return f"Did you mean '{by_lower_case[nearest[0]]}'?"
    return f"Choose from: {listing(by_lower_case.values(), 30)}."


def raise_problems(problems: Sequence[str], where: str) -> None:
    """Raise one error that lists every problem, if there is any."""
    unique = list(dict.fromkeys(problems))
    if len(unique) == 1:
        raise InputError(f"{where}: {unique[0]}")
    if unique:
        lines = "".join(f"\n  - {problem}" for problem in unique)
        raise InputError(f"{where}: {len(unique)} problems:{lines}")
