"""How numbers read in sentences."""

import math
from collections.abc import Callable, Iterable

from eegleak.core.results import Estimate

Show = Callable[[float | None], str]

NO_WINDOW_SPLIT = "Each person has one row, so no window split exists here."


def number(value: float | None) -> str:
    return "–" if value is None else f"{round(value, 3) + 0.0:.3f}".replace("-", "−")


def amount(value: float | None) -> str:
    """For a number in the label's own unit, which may be tiny or huge."""
    if value is None:
        return number(None)
    return (f"{value:,.0f}" if abs(value) >= 999.5 else f"{value:.3g}").replace("-", "−")


def interval(bounds: list[float] | None, show: Show = number) -> str:
    return "–" if bounds is None else f"{show(bounds[0])} to {show(bounds[1])}"


def with_interval(estimate: Estimate | None, note: str = "", show: Show = number) -> str:
    if estimate is None:
        return "–"
    details = [f"95% CI {interval(estimate.ci, show)}"] if estimate.ci else []
    details += [note] if note else []
    return show(estimate.value) + (f" ({'; '.join(details)})" if details else "")


def percent(share: float) -> str:
    """To a tenth, and never rounded into none or all."""
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.999 < share < 1:
        return "over 99.9%"
    return f"{round(100 * share, 1):g}%"


def p_value(value: float) -> str:
    """Rounded up, so that it never looks smaller than it is."""
    digits = max(3, 1 - math.floor(math.log10(value)))
    return f"{math.ceil(round(value * 10**digits, 6)) / 10**digits:.{digits}f}"


def in_words(items: Iterable[object]) -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last


def counted(count: int, one: str, several: str = "") -> str:
    return f"{count:,} {one if count == 1 else several or f'{one}s'}"


def to_beat(score: float | None) -> str:
    if score is None:
        return ""
    return (
        f"Relabellings keep what a site gives away, and scored {number(score)} on average, which "
        "is the score to beat."
    )
