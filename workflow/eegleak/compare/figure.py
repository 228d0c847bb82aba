"""Each model's fall from the window split to its claim, a row each."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from eegleak.compare.runs import Row
from eegleak.core.results import untested
from eegleak.drawing import marks, style

LONGEST_NAME = 34
ON_NOTHING = style.Look(color=style.GREY, marker="x")


def falls(rows: Sequence[Row]) -> Figure:
    """The rows share a metric. Each has its own mark for chance, which depends on the classes."""
    figure, (axes,) = style.panels(height=1.15 + 0.25 * len(rows))
    for place, (run, scores, _, on_nothing) in enumerate(rows):
        if place and run is not rows[place - 1].run:
            axes.axhline(place - 0.5, color=style.PALE, linewidth=0.6, zorder=0)
        ends = place - 0.5, place + 0.5
        axes.plot([run.scale.chance] * 2, ends, ":", color=style.GREY, linewidth=1, label="Chance")
        if scores.score and scores.window_split is not None:
            fall = scores.score.value, scores.window_split
            axes.plot(fall, [place] * 2, color=style.PALE, linewidth=4, zorder=1)
        split = [untested(scores.window_split)]
        for label, look, (estimate,) in (
            marks.of_claim(scores.claim, [scores.score]),
            ("Window split", style.PROTOCOL_LOOKS["random_window"], split),
            ("Window split on nothing", ON_NOTHING, [untested(on_nothing)]),
        ):
            if estimate:
                marks.point(axes, place, estimate, label, look)
    names = [
        f"{style.short(row.run.title, LONGEST_NAME)}: {style.short(row.scores.classifier)}"
        for row in rows
    ]
    axes.set_yticks(range(len(rows)), names)
    lowest = min((row.run.scale for row in rows), key=lambda scale: scale.chance)
    marks.score_axis(axes, lowest, "x")
    axes.set(xlabel=lowest.title, ylim=(len(rows) - 0.5, -0.5))
    return style.legend(figure)
