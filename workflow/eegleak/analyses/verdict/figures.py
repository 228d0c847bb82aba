"""Each claim's score with its interval, and the confusion matrices and ROC curves behind it."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eegleak.core.files import Json
from eegleak.drawing import marks, style
from eegleak.drawing.scale import scale_of

MOST_NUMBERED_CLASSES = 10


def draw(summary: Json) -> dict[str, Figure]:
    figures = {"verdict": _claims(summary)}
    for key in ("confusion", "confusion_by_person"):
        if entries := [entry for entry in summary["verdict"] if entry.get(key)]:
            figures[key] = _confusion(entries, key)
    if entries := [entry for entry in summary["verdict"] if entry.get("roc")]:
        figures["roc"] = _roc(summary, entries)
    return figures


def _claims(summary: Json) -> Figure:
    entries = summary["verdict"]
    series = [
        marks.Series(label, {"color": colour, "marker": marker}, [e.get(key) for e in entries])
        for key, colour, marker, label in (
            ("new_subjects", style.BLUE, "s", "New people"),
            ("new_sites", style.PINK, "D", "New sites"),
            ("new_stimuli", style.RED, "X", "New people and new stimuli"),
            ("known_subjects", style.GREEN, "^", "New data from known people"),
        )
    ]
    split = [entry.get("window_split") for entry in entries]
    points = [None if value is None else {"value": value, "ci": None} for value in split]
    series.append(marks.Series("Window split", {"color": style.ORANGE, "marker": "o"}, points))
    figure, axes = marks.rows([style.short(entry["classifier"]) for entry in entries], series)
    style.mark_chance(axes, marks.chance(summary), vertical=True)
    marks.score_axis(axes, summary, "x")
    axes.set_xlabel(f"{scale_of(summary).title}, with its 95% interval")
    style.legend(figure)
    return figure


def _grid(count: int, most_columns: int, most_height: float) -> tuple[Figure, list[Axes]]:
    columns = min(count, most_columns)
    lines = -(-count // columns)
    height = min(most_height, 0.4 + style.WIDTH_INCHES / columns)
    figure, panels = style.panels(lines, columns, lines * height)
    for unused in panels[count:]:
        unused.remove()
    return figure, panels[:count]


def _confusion(entries: list[Json], key: str) -> Figure:
    classes = list(entries[0][key])
    is_small = len(classes) <= 3
    figure, panels = _grid(len(entries), 3 if is_small else 2, 2.4 if is_small else 3.6)
    names = [style.short(label, 12) for label in classes]
    for axes, entry in zip(panels, entries, strict=True):
        shares = np.array([[entry[key][true][said] for said in classes] for true in classes])
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for cell in np.ndindex(shares.shape) if len(classes) <= MOST_NUMBERED_CLASSES else ():
            axes.text(
                cell[1],
                cell[0],
                f"{shares[cell]:.2f}",
                ha="center",
                va="center",
                fontsize=9 if len(classes) <= 5 else 6,
                color="white" if shares[cell] > 0.6 else "black",
            )
        is_crowded = len(classes) * max(map(len, names)) > 40 // min(len(entries), 3)
        slanted: Json = {"rotation": 35, "ha": "right"} if is_crowded else {}
        axes.set_xticks(range(len(classes)), names, **slanted)
        axes.set(title=style.short(entry["classifier"]), xlabel="Predicted", yticks=[])
        if (spec := axes.get_subplotspec()) and spec.is_first_col():
            axes.set_yticks(range(len(classes)), names)
            axes.set_ylabel("True")
    return figure


def _roc(summary: Json, entries: list[Json]) -> Figure:
    classes = list(entries[0]["roc"])
    figure, panels = _grid(len(classes), 3, 3.4)
    for axes, label in zip(panels, classes, strict=True):
        for entry in entries:
            curve, name = entry["roc"][label], entry["classifier"]
            rates = curve["false_positive_rate"], curve["true_positive_rate"]
            axes.plot(*rates, label=style.short(name), markevery=0.2, **marks.look(summary, name))
        axes.plot([0, 1], [0, 1], ":", color=style.GREY, linewidth=1, label="Chance")
        axes.set(aspect="equal", xlim=(-0.01, 1), ylim=(0, 1.01), title=style.short(label))
        axes.set(xlabel="False positive rate", xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
        if (spec := axes.get_subplotspec()) and spec.is_first_col():
            axes.set_ylabel("True positive rate")
    style.legend(figure)
    return figure
