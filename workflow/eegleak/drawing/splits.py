"""Who is in training and test, under each protocol."""

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from eegleak.core.design import Design
from eegleak.core.folds import Folds
from eegleak.drawing import style

MOST_DRAWN_PEOPLE = 12
MOST_DRAWN_SPLITS = 10


def split_roles(design: Design, folds: dict[str, Folds]) -> Figure:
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
    panels[-1].set_xticks([])  # figures go to journals, so they name nobody
    panels[-1].set_xlabel(f"Windows of {len(edges) - 1} of the {len(design.subjects)} people")
    keys = [
        Patch(facecolor=colour, edgecolor=style.GREY, label=role)
        for role, colour in colours.items()
    ]
    is_all_used = all((own.train | own.test).all() for own in folds.values())
    figure.legend(handles=keys[is_all_used:], loc="outside lower center", ncols=3)
    return figure
