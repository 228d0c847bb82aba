"""The script's score on each placebo, beside chance and its real score."""

import numpy as np
from matplotlib.figure import Figure

from eegleak.analyses.script import ScriptOnPlacebos
from eegleak.analyses.summary import Summary
from eegleak.drawing import style
from eegleak.drawing.scale import METRIC_NAMES


def draw(summary: Summary) -> dict[str, Figure]:
    assert summary.script
    return {"script": on_placebos(summary.script)}


def on_placebos(entry: ScriptOnPlacebos) -> Figure:
    figure, (axes,) = style.panels(height=2.0)
    heights = np.linspace(-0.25, 0.25, len(entry.values))
    axes.axvspan(*entry.placebo.ci or (), color=style.PALE, label="Their mean's 95% CI")
    axes.plot(entry.values, heights, "o", color=style.ORANGE, markersize=4, label="One placebo")
    axes.plot(entry.score, 1, "s", color=style.BLUE, label="Real labels")
    style.mark_chance(axes, entry.chance, vertical=True)
    axes.set_yticks([0, 1], ["Placebos", "Real labels"])
    axes.set(ylim=(-0.5, 1.4), xlabel=METRIC_NAMES.get(entry.metric, "R²"))
    return style.legend(figure)
