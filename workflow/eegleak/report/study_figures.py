"""Figures of the comparison and of the study's analyses."""

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from eegleak.core.design import Design
from eegleak.core.files import Json
from eegleak.core.folds import Folds
from eegleak.drawing import style
from eegleak.report.headline import score_of

MOST_DRAWN_PEOPLE = 12
MOST_DRAWN_SPLITS = 10
MOST_NAMED_PEOPLE = 40
METRICS = {"balanced_accuracy": "Balanced accuracy", "roc_auc": "ROC-AUC"}


def splits(design: Design, folds: dict[str, Folds]) -> Figure:
    figure, panels = style.panels(len(folds), height=1.2 + 1.25 * len(folds), sharex=True)
    shown = np.flatnonzero(design.subject < MOST_DRAWN_PEOPLE)
    people = design.subject[shown]
    edges = np.r_[0, np.cumsum(np.bincount(people))]
    colours = {"Not used": "white", "Training": style.PALE, "Test": style.BLUE}
    for axes, (protocol, own) in zip(panels, folds.items(), strict=True):
        roles = (own.train + 2 * own.test)[:MOST_DRAWN_SPLITS, shown]
        axes.imshow(
            roles,
            cmap=ListedColormap(list(colours.values())),
            vmin=0,
            vmax=2,
            aspect="auto",
            interpolation="nearest",
            extent=(0, len(shown), len(roles) - 0.5, -0.5),
        )
        axes.hlines(np.arange(len(roles)) + 0.5, 0, len(shown), color="white", linewidth=1.5)
        axes.vlines(edges, -0.5, len(roles) - 0.5, color="black", linewidth=0.6)
        axes.set(ylabel="Split", yticks=range(0, len(roles), 1 + (len(roles) > 6)))
        axes.set_title(style.PROTOCOL_NAMES[protocol], loc="left")
    names = [style.short(name, 12) for name in design.subjects[:MOST_DRAWN_PEOPLE]]
    panels[-1].set_xticks((edges[1:] + edges[:-1]) / 2, names, rotation=30, ha="right", fontsize=8)
    panels[-1].set_xlabel(f"Windows of {len(names)} of the {len(design.subjects)} people")
    keys = [
        Patch(facecolor=colour, edgecolor=style.GREY, label=role)
        for role, colour in colours.items()
    ]
    is_all_used = all((own.train | own.test).all() for own in folds.values())
    figure.legend(handles=keys[is_all_used:], loc="outside lower center", ncols=3)
    return figure


def scores(summary: Json, subset: str) -> Figure:
    figure, panels = style.panels(columns=2, height=3.2, sharey=True)
    entries = [entry for entry in summary["scores"] if entry["subset"] == subset]
    classifiers = list(dict.fromkeys(entry["classifier"] for entry in entries))
    protocols = [p for p in style.PROTOCOL_NAMES if any(e["protocol"] == p for e in entries)]
    width = 0.76 / len(protocols)
    for axes, (metric, title) in zip(panels, METRICS.items(), strict=True):
        for place, classifier in enumerate(classifiers):
            for index, protocol in enumerate(protocols):
                entry = score_of(summary, classifier, protocol, subset)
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
                axes.plot(*mean, color="black", linewidth=1.4, label="Mean")
        style.mark_chance(axes, 0.5 if metric == "roc_auc" else 1 / len(summary["data"]["classes"]))
        axes.set_xticks(
            range(len(classifiers)),
            map(style.short, classifiers),
            rotation=30 * (len(classifiers) > 4),
        )
        axes.set(title=title, xlim=(-0.5, len(classifiers) - 0.5))
    panels[0].set_ylim(top=1.01)
    style.legend(figure)
    return figure


def identity(summary: Json) -> Figure:
    entries = summary["identity"]
    figure, panels = style.panels(columns=len(entries), height=3.6 if len(entries) > 1 else 4.6)
    for axes, entry in zip(panels, entries, strict=True):
        people = entry["subjects"]
        counts = np.zeros((len(people), len(people)))
        for truth, predicted, count in entry["confusion"]:
            counts[truth, predicted] = count
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="nearest")
        ticks = range(0, len(people), -(-len(people) // 12))
        names = [style.short(people[tick], 12) for tick in ticks]
        axes.set_xticks(ticks, names, rotation=90, fontsize=7)
        axes.set_yticks(ticks, names, fontsize=7)
        title = "All windows" if entry["subset"] == "all" else "Balanced subset"
        axes.set(title=title, xlabel="Predicted person", ylabel="True person")
    figure.colorbar(image, ax=panels, shrink=0.7, label="Share of the person's windows")
    return figure


def per_subject(summary: Json) -> Figure:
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
        axes.axhspan(*entry["ci"], color=style.PALE, label="95% bootstrap interval", zorder=0)
        style.mark_chance(axes, 1 / len(summary["data"]["classes"]))
        axes.set(ylim=(0, 1))
        axes.set_title(entry["classifier"], loc="left")
    named = order if len(order) <= MOST_NAMED_PEOPLE else []
    panels[-1].set_xticks(
        range(len(named)), [style.short(n, 12) for n in named], rotation=90, fontsize=7
    )
    panels[-1].set_xlabel(f"People, in the order of their {entries[0]['classifier']} score")
    figure.supylabel(METRICS.get(entries[0]["metric"], "Share of windows right"), fontsize=9)
    style.legend(figure)
    return figure
