"""The script's score on each placebo, beside chance and its real score."""

import numpy as np
from matplotlib.figure import Figure

from eegleak.core.files import Json
from eegleak.drawing import style


def draw(summary: Json) -> dict[str, Figure]:
    entry = summary["script"]
    figure, (axes,) = style.panels(height=2.0)
    values = entry["values"]
    heights = np.linspace(-0.25, 0.25, len(values))
    axes.axvspan(*entry["placebo"]["ci"], color=style.PALE, label="Their mean's 95% CI")
    axes.plot(values, heights, "o", color=style.ORANGE, markersize=4, label="One placebo")
    axes.plot(entry["score"], 1, "s", color=style.BLUE, label="Real labels")
    style.mark_chance(axes, entry["chance"], vertical=True)
    axes.set_yticks([0, 1], ["Placebos", "Real labels"])
    axes.set(ylim=(-0.5, 1.4), xlabel=style.METRIC_NAMES.get(entry["metric"], "R²"))
    style.legend(figure)
    return {"script": figure}
