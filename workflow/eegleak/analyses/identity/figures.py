"""Who the probe takes each person for."""

import numpy as np
from matplotlib.figure import Figure

from eegleak.analyses.summary import Summary
from eegleak.drawing import style


def draw(summary: Summary) -> dict[str, Figure]:
    entries = summary.identity
    figure, panels = style.panels(columns=len(entries), height=3.6 if len(entries) > 1 else 4.6)
    for axes, entry in zip(panels, entries, strict=True):
        people = entry.subjects
        counts = np.zeros((len(people), len(people)))
        for truth, predicted, count in entry.confusion:
            counts[truth, predicted] = count
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="nearest")
        ticks = range(0, len(people), -(-len(people) // 12))
        names = [style.short(people[tick], 12) for tick in ticks]
        axes.set_xticks(ticks, names, rotation=90, fontsize=7)
        axes.set_yticks(ticks, names, fontsize=7)
        title = "All windows" if entry.subset == "all" else "Balanced subset"
        axes.set(title=title, xlabel="Predicted person", ylabel="True person")
    figure.colorbar(image, ax=panels, shrink=0.7, label="Share of the person's windows")
    return {"identity": figure}
