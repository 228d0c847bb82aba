"""The figures of the splits, their scores and their predictions, which no analysis owns."""

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from eegleak.analyses.summary import Summary, find
from eegleak.claims import NEW_PEOPLE
from eegleak.core.design import Design
from eegleak.core.folds import Folds
from eegleak.drawing import marks, style
from eegleak.drawing.scale import METRICS

MOST_DRAWN_PEOPLE = 12
MOST_DRAWN_SPLITS = 10


def split_scores(summary: Summary, subset: str) -> Figure:
    """Every split's score, by model and protocol."""
    figure, panels = style.panels(columns=2, height=3.2, sharey=True)
    entries, scale = [entry for entry in summary.scores if entry.subset == subset], summary.scale
    models = list(dict.fromkeys(entry.classifier for entry in entries))
    protocols = [name for name in style.PROTOCOL_NAMES if find(entries, protocol=name)]
    width = 0.76 / len(protocols)
    metrics = (scale.key, scale.chance), scale.companion
    for axes, (metric, chance) in zip(panels, metrics, strict=True):
        for entry in entries:
            if (overall := getattr(entry, metric)) is None:
                continue
            shift = protocols.index(entry.protocol) - (len(protocols) - 1) / 2
            centre = models.index(entry.classifier) + shift * width
            values = [v for split in entry.splits if (v := getattr(split, metric)) is not None]
            spread = (np.arange(len(values)) + 0.5) / max(len(values), 1) - 0.5
            name, look = style.PROTOCOL_NAMES[entry.protocol], style.PROTOCOL_LOOKS[entry.protocol]
            places, ends = centre + 0.6 * width * spread, centre + np.array([-0.45, 0.45]) * width
            axes.plot(places, values, linestyle="none", markersize=3.5, label=name, **look)
            axes.plot(ends, [overall] * 2, color="black", linewidth=1.4, label="Overall")
        style.mark_chance(axes, chance)
        slant = 30 if len(models) > 3 else 0
        axes.set_xticks(range(len(models)), map(style.short, models), rotation=slant)
        axes.set(title=METRICS[metric].title, xlim=(-0.5, len(models) - 0.5))
    marks.score_axis(panels[0], scale, "y")
    return style.legend(figure)


def predicted_against_true(summary: Summary) -> Figure | None:
    """For a numeric label: a row for each model, whose panels have one range on both axes."""
    protocols = "random_window", NEW_PEOPLE.protocol
    drawn: dict[str, dict[str, dict[str, list[float]]]] = {}
    for entry in summary.scores:
        if entry.subset == "all" and entry.protocol in protocols and entry.points:
            drawn.setdefault(entry.classifier, {})[entry.protocol] = entry.points
    if not drawn or not summary.data.label:
        return None
    figure, panels = style.panels(len(drawn), 2, height=0.3 + 3.0 * len(drawn))
    for row, (name, own) in enumerate(drawn.items()):
        values = [v for points in own.values() for v in (*points["true"], *points["predicted"])]
        margin = 0.04 * (max(values) - min(values))
        span = min(values) - margin, max(values) + margin
        for axes, protocol in zip(panels[2 * row : 2 * row + 2], protocols, strict=True):
            if protocol not in own:
                axes.remove()
                continue
            points = own[protocol]["true"], own[protocol]["predicted"]
            look, mean = style.PROTOCOL_LOOKS[protocol], summary.data.label["mean"]
            axes.plot(*points, linestyle="none", markersize=2.5, alpha=0.5, **look)
            axes.plot(span, span, color="black", linewidth=0.8, label="Perfect prediction")
            axes.axhline(mean, color=style.GREY, linestyle=":", label="Guessing the mean")
            axes.set(xlim=span, ylim=span, xlabel="True", ylabel="Predicted")
            axes.set_title(f"{style.short(name)}: {style.PROTOCOL_NAMES[protocol].lower()}")
    return style.legend(figure)


def split_roles(design: Design, folds: dict[str, Folds]) -> Figure:
    """Who is in training and test, under each protocol."""
    figure, panels = style.panels(len(folds), height=1.2 + 1.25 * len(folds), sharex=True)
    shown = np.flatnonzero(design.subject < MOST_DRAWN_PEOPLE)
    edges = np.r_[0, np.cumsum(np.bincount(design.subject[shown]))] - 0.5
    colours = {"Not used": "white", "Training": style.PALE, "Test": style.BLUE}
    palette = ListedColormap(list(colours.values()))
    for axes, (protocol, own) in zip(panels, folds.items(), strict=True):
        roles = (own.train + 2 * own.test)[:MOST_DRAWN_SPLITS, shown]
        axes.imshow(roles, palette, vmin=0, vmax=2, aspect="auto", interpolation="nearest")
        axes.hlines(np.arange(len(roles)) + 0.5, edges[0], edges[-1], color="white", linewidth=1.5)
        axes.vlines(edges, -0.5, len(roles) - 0.5, color="black", linewidth=0.6)
        axes.set(ylabel="Split", yticks=range(0, len(roles), 2 if len(roles) > 6 else 1))
        axes.set_title(style.PROTOCOL_NAMES[protocol], loc="left")
    panels[-1].set_xticks([])  # figures go to journals, so they name nobody
    whose = f" of {len(edges) - 1} of the {len(design.subjects)} people"
    panels[-1].set_xlabel("Windows" + whose * (len(design.subjects) > 1))
    if all((own.train | own.test).all() for own in folds.values()):
        del colours["Not used"]
    keys = [Patch(facecolor=c, edgecolor=style.GREY, label=role) for role, c in colours.items()]
    figure.legend(handles=keys, loc="outside lower center", ncols=3)
    return figure
