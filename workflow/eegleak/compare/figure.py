"""Each model's fall from the window split to new people, a row each."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from eegleak.compare.runs import Row
from eegleak.drawing import marks, style

LONGEST_NAME = 34


def falls(rows: Sequence[Row]) -> Figure:
    """The rows share a metric. Each has its own mark for chance, which depends on the classes."""
    figure, (axes,) = style.panels(height=1.15 + 0.25 * len(rows))
    for place, (run, claim, _, on_nothing) in enumerate(rows):
        if place and run is not rows[place - 1].run:
            axes.axhline(place - 0.5, color=style.PALE, linewidth=0.6, zorder=0)
        ends = place - 0.5, place + 0.5
        axes.plot([run.scale.chance] * 2, ends, ":", color=style.GREY, linewidth=1, label="Chance")
        if claim.new and claim.window_split is not None:
            fall = claim.new["value"], claim.window_split
            axes.plot(fall, [place] * 2, color=style.PALE, linewidth=4, zorder=1)
        if claim.new:
            look = {"color": style.BLUE, "marker": "s", "markersize": 5}
            marks.point(axes, place, claim.new, True, label="New people", **look)
        for value, label, colour, marker in (
            (claim.window_split, "Window split", style.ORANGE, "o"),
            (on_nothing, "Window split on nothing", style.GREY, "x"),
        ):
            if value is not None:
                axes.plot(value, place, marker, color=colour, markersize=5, label=label)
    names = (f"{style.short(r.run.title, LONGEST_NAME)}: {style.short(r.claim[0])}" for r in rows)
    axes.set_yticks(range(len(rows)), list(names))
    axes.set_ylim(len(rows) - 0.5, -0.5)
    lowest = min((row.run for row in rows), key=lambda run: run.scale.chance)
    marks.score_axis(axes, lowest.summary, "x")
    axes.set_xlabel(lowest.scale.title)
    style.legend(figure)
    return figure
