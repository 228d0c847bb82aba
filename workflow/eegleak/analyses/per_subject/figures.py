"""Each person's score, in order."""

from matplotlib.figure import Figure

from eegleak.core.files import Json
from eegleak.drawing import marks, style
from eegleak.drawing.scale import METRIC_NAMES, scale_of


def draw(summary: Json) -> dict[str, Figure]:
    entries = summary["per_subject"]
    figure, panels = style.panels(
        len(entries), height=1.3 + 1.25 * len(entries), sharex=True, sharey=True
    )
    order = sorted(entries[0]["values"], key=entries[0]["values"].get)
    for axes, entry in zip(panels, entries, strict=True):
        values = [entry["values"][person] for person in order]
        axes.plot(
            values,
            "o",
            color=style.BLUE,
            markersize=4 if len(order) < 100 else 2,
            label="One person",
            clip_on=False,
        )
        axes.axhline(entry["mean"], color="black", linewidth=1, label="Mean")
        axes.set_title(entry["classifier"], loc="left")
    if scale_of(summary).has_classes:
        for axes in panels:
            style.mark_chance(axes, marks.chance(summary))
        panels[0].set_ylim(0, 1)
    else:
        panels[0].set_ylim(bottom=0)
    panels[-1].set_xticks([])  # figures go to journals, so they name nobody
    panels[-1].set_xlabel(f"People, by their score with {style.short(entries[0]['classifier'])}")
    figure.supylabel(METRIC_NAMES.get(entries[0]["metric"], "Share of windows right"), fontsize=9)
    style.legend(figure)
    return {"per_subject": figure}
