"""The scores on permuted labels, beside that on the true ones."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from eegleak.analyses.summary import Summary
from eegleak.drawing import marks, style


def draw(summary: Summary) -> dict[str, Figure]:
    models, scale = list(dict.fromkeys(entry.classifier for entry in summary.nulls)), summary.scale
    figure, panels = style.panels(len(models), height=1.2 + 1.3 * len(models), sharex=True)
    every = [value for entry in summary.nulls for value in (*entry.values, entry.observed)]
    bins = np.linspace(min(*every, scale.chance - marks.LEAST_REACH) - 0.01, 1, 80)
    for entry in summary.nulls:
        axes = panels[models.index(entry.classifier)]
        name, look = style.PROTOCOL_NAMES[entry.protocol], style.PROTOCOL_LOOKS[entry.protocol]
        counts, _ = np.histogram(entry.values, bins)
        shuffled, true = f"{name}: shuffled labels", f"{name}: true labels"
        axes.stairs(counts, bins, fill=True, color=look["color"], alpha=0.5, label=shuffled)
        axes.axvline(entry.observed, markevery=[1], clip_on=False, label=true, **look)
        style.mark_chance(axes, scale.chance, vertical=True)
        axes.set(ylabel="Shuffles")
        axes.yaxis.set_major_locator(MaxNLocator(3, integer=True))
        axes.set_title(entry.classifier, loc="left")
    panels[-1].set_xlabel(scale.title)
    return {"nulls": style.legend(figure)}
