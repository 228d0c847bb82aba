"""Read the score that the user's command prints."""

import math
import re
from contextlib import suppress
from itertools import accumulate


def printed_score(output: str, pattern: str, is_signed: bool = False) -> str | None:
    """The last match, without the colours of a terminal.

    A score that `is_signed` keeps its minus, even where the pattern has no place for one.
    """
    output = re.sub(r"\x1b\[[0-9;]*m", "", output)
    parts = re.split(r"(?<!\w)[-−](?=[\d.])", output) if is_signed else [output]
    matches = list(re.finditer(pattern, "".join(parts), re.MULTILINE))
    if not matches or matches[-1][1] is None:
        return None
    is_negative = matches[-1].start(1) in accumulate(map(len, parts[:-1]))
    return f"-{matches[-1][1]}" if is_negative else matches[-1][1]


def as_number(text: str | None, is_signed: bool = False) -> float | None:
    """A share or a percentage or, if it `is_signed`, an R². A full stop may follow it."""
    with suppress(ValueError):
        number = float((text or "").strip().rstrip(".,%").replace(",", "."))
        is_possible = -math.inf < number <= 1 if is_signed else 0 <= number <= 100
        return number if is_possible else None
    return None
