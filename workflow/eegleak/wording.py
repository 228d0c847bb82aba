"""How numbers read in sentences."""

import math
from collections.abc import Iterable

from eegleak.files import Json


def number(value: float | None) -> str:
    return "–" if value is None else f"{round(value, 3) + 0.0:.3f}".replace("-", "−")


def interval(bounds: list[float] | None) -> str:
    return "–" if bounds is None else f"{number(bounds[0])} to {number(bounds[1])}"


def with_interval(estimate: Json | None, note: str = "") -> str:
    if estimate is None:
        return "–"
    details = [f"95% CI {interval(estimate['ci'])}"] if estimate["ci"] else []
    details += [note] if note else []
    return number(estimate["value"]) + (f" ({'; '.join(details)})" if details else "")


def p_value(value: float) -> str:
    """Rounded up, so that it never looks smaller than it is."""
    digits = max(3, 1 - math.floor(math.log10(value)))
    return f"{math.ceil(round(value * 10**digits, 6)) / 10**digits:.{digits}f}"


def in_words(items: Iterable[object]) -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last
