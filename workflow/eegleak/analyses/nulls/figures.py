"""The scores on permuted labels, beside that on the true ones."""

import numpy as np
from matplotlib.figure import Figure

from eegleak.core.files import Json
from eegleak.drawing import style


def draw(summary: Json) -> dict[str, Figure]:
    classifiers = list(dict.fromkeys(entry["classifier"] for entry in summary["nulls"]))
    figure, panels = style.panels(
        len(classifiers), height=0.9 + 1.3 * len(classifiers), sharex=True
    )
    every = [value for entry in summary["nulls"] for value in (*entry["values"], entry["observed"])]
    bins = np.linspace(min(every) - 0.01, max(every) + 0.01, 70)
    for entry in summary["nulls"]:
        axes = panels[classifiers.index(entry["classifier"])]
        colour, marker = style.PROTOCOL_LOOKS[entry["protocol"]]
        name = style.PROTOCOL_NAMES[entry["protocol"]]
        counts, _ = np.histogram(entry["values"], bins)
        axes.stairs(counts, bins, fill=True, color=colour, alpha=0.5, label=f"{name}: permuted")
        axes.axvline(
            entry["observed"],
            color=colour,
            marker=marker,
            markevery=[1],
            clip_on=False,
            label=f"{name}: true",
        )
        axes.set(ylabel="Permutations")
        axes.set_title(entry["classifier"], loc="left")
    panels[-1].set_xlabel("Balanced accuracy")
    style.legend(figure)
    return {"nulls": figure}
