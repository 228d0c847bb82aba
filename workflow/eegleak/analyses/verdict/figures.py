"""The confusion matrices, and the ROC and reliability curves, behind the score on new people."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eegleak.analyses.summary import Summary
from eegleak.analyses.verdict import Curve, CurvePoint
from eegleak.drawing import style

MOST_NUMBERED_CLASSES = 10


def draw(summary: Summary) -> dict[str, Figure]:
    figures = {}
    for key in ("confusion", "confusion_by_person"):
        if matrices := {e.classifier: getattr(e, key) for e in summary.verdict if getattr(e, key)}:
            figures[key] = _confusion(matrices)
    if curves := {entry.classifier: entry.roc for entry in summary.verdict if entry.roc}:
        figures["roc"] = _roc(curves, summary.models)
    rated = {e.classifier: e.reliability.curve for e in summary.verdict if e.reliability}
    if any(rated.values()):
        figures["reliability"] = _reliability(rated, summary.models)
    return figures


def _grid(count: int, most_columns: int, most_height: float) -> tuple[Figure, list[Axes]]:
    columns = min(count, most_columns)
    lines = -(-count // columns)
    height = min(most_height, 0.4 + style.WIDTH_INCHES / columns)
    figure, panels = style.panels(lines, columns, lines * height)
    for unused in panels[count:]:
        unused.remove()
    return figure, panels[:count]


def _confusion(matrices: dict[str, dict[str, dict[str, float]]]) -> Figure:
    """Each model's matrix is by the true class, then by the predicted one."""
    classes = list(next(iter(matrices.values())))
    is_small, size = len(classes) <= 3, 9 if len(classes) <= 5 else 6
    figure, panels = _grid(len(matrices), 3 if is_small else 2, 2.4 if is_small else 3.6)
    names = [style.short(label, 12) for label in classes]
    is_crowded = len(classes) * max(map(len, names)) > 40 // min(len(matrices), 3)
    slant, side = (35, "right") if is_crowded else (0, "center")
    for axes, (model, matrix) in zip(panels, matrices.items(), strict=True):
        shares = np.array([[matrix[true][said] for said in classes] for true in classes])
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        if len(classes) <= MOST_NUMBERED_CLASSES:
            for (y, x), share in np.ndenumerate(shares):
                ink = "white" if share > 0.6 else "black"
                axes.text(x, y, f"{share:.2f}", ha="center", va="center", size=size, color=ink)
        axes.set_xticks(range(len(classes)), names, rotation=slant, ha=side)
        axes.set(title=style.short(model), xlabel="Predicted", yticks=[])
        if (spec := axes.get_subplotspec()) and spec.is_first_col():
            axes.set(yticks=range(len(classes)), yticklabels=names, ylabel="True")
    return figure


def _roc(curves: dict[str, dict[str, Curve]], models: list[str]) -> Figure:
    """The curves are by model, then by class."""
    classes = list(next(iter(curves.values())))
    figure, panels = _grid(len(classes), 3, 3.4)
    for axes, label in zip(panels, classes, strict=True):
        for name, own in curves.items():
            rates = own[label].false_positive_rate, own[label].true_positive_rate
            axes.plot(*rates, label=style.short(name), markevery=0.2, **style.look_of(name, models))
        axes.plot([0, 1], [0, 1], ":", color=style.GREY, linewidth=1, label="Chance")
        axes.set(aspect="equal", xlim=(-0.01, 1), ylim=(0, 1.01), title=style.short(label))
        axes.set(xlabel="False positive rate", xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
        if (spec := axes.get_subplotspec()) and spec.is_first_col():
            axes.set_ylabel("True positive rate")
    return style.legend(figure)


def _reliability(curves: dict[str, list[CurvePoint]], models: list[str]) -> Figure:
    classes = list(dict.fromkeys(point.label for curve in curves.values() for point in curve))
    figure, panels = _grid(len(classes), 3, 3.4)
    for axes, label in zip(panels, classes, strict=True):
        for name, curve in curves.items():
            own, look = [p for p in curve if p.label == label], style.look_of(name, models)
            shares = [p.predicted for p in own], [p.observed.value for p in own]
            axes.plot(*shares, label=style.short(name), linewidth=1, markersize=4, **look)
            bars = np.array([(p.predicted, *p.observed.ci) for p in own if p.observed.ci])
            axes.vlines(*bars.reshape(-1, 3).T, color=look["color"], linewidth=0.8)
        axes.plot([0, 1], [0, 1], ":", color=style.GREY, linewidth=1, label="Ideal")
        axes.set(aspect="equal", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), title=style.short(label))
        axes.set(xlabel="Probability given", xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
        if (spec := axes.get_subplotspec()) and spec.is_first_col():
            axes.set_ylabel("Share that was so")
    return style.legend(figure)
