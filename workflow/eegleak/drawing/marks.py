"""What many figures draw from the summary, on axes that never make nothing look like something."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eegleak.core.files import Json
from eegleak.drawing import style
from eegleak.drawing.scale import scale_of

LEAST_REACH = 0.1
Direction = Literal["x", "y"]


class Series(NamedTuple):
    """One estimate for each row of a figure, or None where there is none."""

    label: str
    look: Json
    estimates: Sequence[Json | None]


def chance(summary: Json) -> float:
    return scale_of(summary).chance


def look(summary: Json, classifier: str) -> Json:
    """A model has the same colour and marker in every figure."""
    return style.series(summary["settings"]["classifiers"].index(classifier))


def point(axes: Axes, place: float, estimate: Json, sideways: bool = False, **look: Any) -> None:
    """An estimate with its interval, if it has one."""
    step = -1 if sideways else 1
    axes.plot(*([place], [estimate["value"]])[::step], linestyle="none", **look)
    if estimate["ci"]:
        axes.plot(*([place, place], estimate["ci"])[::step], color=look["color"], linewidth=1.4)


def rows(names: Sequence[str], series: Sequence[Series]) -> tuple[Figure, Axes]:
    """A row for each name, with each series' estimate and interval side by side."""
    series = [one for one in series if any(one.estimates)]
    figure, (axes,) = style.panels(height=1.15 + len(names) * (0.2 + 0.13 * len(series)))
    for index, one in enumerate(series):
        shift = 0.7 * (index - (len(series) - 1) / 2) / len(series)
        for place, estimate in enumerate(one.estimates):
            if estimate:
                point(axes, place + shift, estimate, True, label=one.label, **one.look)
    for place in range(1, len(names)):
        axes.axhline(place - 0.5, color=style.PALE, linewidth=0.6, zorder=0)
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    return figure, axes


def score_axis(axes: Axes, summary: Json, direction: Direction) -> None:
    """Run from below chance to a perfect score. Call it once the marks are drawn."""
    scale = scale_of(summary)
    low = min(getattr(axes, f"get_{direction}lim")()[0], scale.chance - LEAST_REACH)
    axes.set(**{f"{direction}lim": (max(low, scale.lowest - 0.01), scale.highest + 0.01)})


def change_axis(axes: Axes, direction: Direction) -> None:
    """Mark 0, and reach well to both sides of it. Call it once the marks are drawn."""
    low, high = getattr(axes, f"get_{direction}lim")()
    axes.set(**{f"{direction}lim": (min(low, -LEAST_REACH), max(high, LEAST_REACH))})
    line = axes.axvline if direction == "x" else axes.axhline
    line(0, color=style.GREY, linewidth=0.8, zorder=1)
