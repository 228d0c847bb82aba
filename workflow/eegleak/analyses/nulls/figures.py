"""The scores on permuted labels, beside that on the true ones."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from eegleak.core.files import Json
from eegleak.drawing import marks, style
from eegleak.drawing.scale import scale_of


def draw(summary: Json) -> dict[str, Figure]:
    classifiers = list(dict.fromkeys(entry["classifier"] for entry in summary["nulls"]))
    figure, panels = style.panels(
        len(classifiers), height=1.2 + 1.3 * len(classifiers), sharex=True
    )
    every = [value for entry in summary["nulls"] for value in (*entry["values"], entry["observed"])]
    scale = scale_of(summary)
    bins = np.linspace(min(*every, scale.chance - marks.LEAST_REACH) - 0.01, scale.highest, 80)
    for entry in summary["nulls"]:
        axes = panels[classifiers.index(entry["classifier"])]
        colour, marker = style.PROTOCOL_LOOKS[entry["protocol"]]
        name = style.PROTOCOL_NAMES[entry["protocol"]]
        counts, _ = np.histogram(entry["values"], bins)
        axes.stairs(
            counts, bins, fill=True, color=colour, alpha=0.5, label=f"{name}: shuffled labels"
        )
        axes.axvline(
            entry["observed"],
            color=colour,
            marker=marker,
            markevery=[1],
            clip_on=False,
            label=f"{name}: true labels",
        )
        style.mark_chance(axes, scale.chance, vertical=True)
        axes.set(ylabel="Shuffles")
        axes.yaxis.set_major_locator(MaxNLocator(3, integer=True))
        axes.set_title(entry["classifier"], loc="left")
    panels[-1].set_xlabel(scale.title)
    style.legend(figure)
    return {"nulls": figure}
