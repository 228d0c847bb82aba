"""Estimates with their intervals, on axes that never make nothing look like something."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eegleak.claims import Claim
from eegleak.core.results import Estimate
from eegleak.drawing import style
from eegleak.drawing.scale import Scale

LEAST_REACH = 0.1
Direction = Literal["x", "y"]


class Series(NamedTuple):
    """One estimate for each row of a figure, or None where there is none."""

    label: str
    look: style.Look
    estimates: Sequence[Estimate | None]


def of_model(model: str, models: list[str], estimates: Sequence[Estimate | None]) -> Series:
    return Series(model, style.look_of(model, models), estimates)


def of_claim(claim: Claim, estimates: Sequence[Estimate | None]) -> Series:
    look = style.PROTOCOL_LOOKS.get(claim.protocol, style.PROTOCOL_LOOKS["own"])
    return Series(claim.title.capitalize(), look, estimates)


def scores(names: Sequence[str], series: Sequence[Series], scale: Scale) -> Figure:
    """A row of scores for each name, beside chance."""
    figure, axes = _rows(names, series)
    style.mark_chance(axes, scale.chance, vertical=True)
    score_axis(axes, scale, "x")
    axes.set_xlabel(f"{scale.title}, with its 95% interval")
    return style.legend(figure)


def changes(names: Sequence[str], series: Sequence[Series], label: str) -> Figure:
    """A row of differences for each name, beside 0."""
    figure, axes = _rows(names, series)
    change_axis(axes, "x")
    axes.set_xlabel(label)
    return style.legend(figure)


def point(axes: Axes, height: float, estimate: Estimate, label: str, look: style.Look) -> None:
    axes.plot(estimate.value, height, linestyle="none", label=label, **look)
    if estimate.ci:
        axes.plot(estimate.ci, [height, height], color=look["color"], linewidth=1.4)


def score_axis(axes: Axes, scale: Scale, direction: Direction) -> None:
    """Run from below chance to a perfect score. Call it once the marks are drawn."""
    low = min(getattr(axes, f"get_{direction}lim")()[0], scale.chance - LEAST_REACH)
    axes.set(**{f"{direction}lim": (max(low, scale.lowest - 0.01), 1.01)})


def change_axis(axes: Axes, direction: Direction) -> None:
    """Mark 0, and reach well to both sides of it. Call it once the marks are drawn."""
    low, high = getattr(axes, f"get_{direction}lim")()
    axes.set(**{f"{direction}lim": (min(low, -LEAST_REACH), max(high, LEAST_REACH))})
    line = axes.axvline if direction == "x" else axes.axhline
    line(0, color=style.GREY, linewidth=0.8, zorder=1)


def _rows(names: Sequence[str], series: Sequence[Series]) -> tuple[Figure, Axes]:
    series = [one for one in series if any(one.estimates)]
    figure, (axes,) = style.panels(height=1.15 + len(names) * (0.2 + 0.13 * len(series)))
    for index, one in enumerate(series):
        shift = 0.7 * (index - (len(series) - 1) / 2) / len(series)
        for place, estimate in enumerate(one.estimates):
            if estimate:
                point(axes, place + shift, estimate, one.label, one.look)
    for place in range(1, len(names)):
        axes.axhline(place - 0.5, color=style.PALE, linewidth=0.6, zorder=0)
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    return figure, axes
