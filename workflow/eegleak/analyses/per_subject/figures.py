"""Each person's score, in order."""

from matplotlib.figure import Figure

from eegleak.analyses.summary import Summary
from eegleak.drawing import style
from eegleak.drawing.scale import METRIC_NAMES


def draw(summary: Summary) -> dict[str, Figure]:
    first, count, scale = summary.per_subject[0], len(summary.per_subject), summary.scale
    figure, panels = style.panels(count, height=1.3 + 1.25 * count, sharex=True, sharey=True)
    order = sorted(first.values, key=lambda person: first.values[person])
    size = 4 if len(order) < 100 else 2
    for axes, entry in zip(panels, summary.per_subject, strict=True):
        values = [entry.values[person] for person in order]
        axes.plot(values, "o", color=style.BLUE, markersize=size, label="One person", clip_on=False)
        axes.axhline(entry.mean, color="black", linewidth=1, label="Mean")
        axes.set_title(entry.classifier, loc="left")
        if scale.has_classes:
            style.mark_chance(axes, scale.chance)
    panels[0].set_ylim(0, 1 if scale.has_classes else None)
    panels[-1].set_xticks([])  # figures go to journals, so they name nobody
    panels[-1].set_xlabel(f"People, by their score with {style.short(first.classifier)}")
    figure.supylabel(METRIC_NAMES.get(first.metric, "Share of windows right"), fontsize=9)
    return {"per_subject": style.legend(figure)}
