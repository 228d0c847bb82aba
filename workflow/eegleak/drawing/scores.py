"""Every split's score, by classifier and protocol."""

import numpy as np
from matplotlib.figure import Figure

from eegleak.core.files import Json
from eegleak.drawing import marks, style
from eegleak.drawing.scale import METRIC_NAMES, scale_of


def split_scores(summary: Json, subset: str) -> Figure:
    figure, panels = style.panels(columns=2, height=3.2, sharey=True)
    entries = [entry for entry in summary["scores"] if entry["subset"] == subset]
    classifiers = list(dict.fromkeys(entry["classifier"] for entry in entries))
    protocols = [p for p in style.PROTOCOL_NAMES if any(e["protocol"] == p for e in entries)]
    by_names = {(entry["classifier"], entry["protocol"]): entry for entry in entries}
    width = 0.76 / len(protocols)
    scale = scale_of(summary)
    metrics = (scale.key, scale.chance), scale.companion
    for axes, (metric, chance) in zip(panels, metrics, strict=True):
        for place, classifier in enumerate(classifiers):
            for index, protocol in enumerate(protocols):
                entry = by_names.get((classifier, protocol), {})
                if entry.get(metric) is None:
                    continue
                centre = place + (index - (len(protocols) - 1) / 2) * width
                values = [split[metric] for split in entry["splits"] if split[metric] is not None]
                colour, marker = style.PROTOCOL_LOOKS[protocol]
                spread = (np.arange(len(values)) + 0.5) / max(len(values), 1) - 0.5
                name = style.PROTOCOL_NAMES[protocol]
                axes.plot(
                    centre + 0.6 * width * spread,
                    values,
                    marker,
                    color=colour,
                    markersize=3.5,
                    label=name,
                )
                mean = [centre - width * 0.45, centre + width * 0.45], [entry[metric]] * 2
                axes.plot(*mean, color="black", linewidth=1.4, label="Overall")
        style.mark_chance(axes, chance)
        axes.set_xticks(
            range(len(classifiers)),
            map(style.short, classifiers),
            rotation=30 * (len(classifiers) > 3),
        )
        axes.set(title=METRIC_NAMES[metric], xlim=(-0.5, len(classifiers) - 0.5))
    marks.score_axis(panels[0], summary, "y")
    style.legend(figure)
    return figure
