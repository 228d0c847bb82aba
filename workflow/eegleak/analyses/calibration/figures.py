"""The score against the amount of a new person's own data."""

from matplotlib.figure import Figure

from eegleak.core.files import Json
from eegleak.drawing import marks, style


def draw(summary: Json) -> dict[str, Figure]:
    figure, (left, right) = style.panels(columns=2, sharey=True, width_ratios=[3, 1])
    for index, entry in enumerate(summary["calibration"]):
        look = marks.look(summary, entry["classifier"])
        marks.curve(left, entry["labelled"], "windows", label=entry["classifier"], **look)
        if entry["standardised"]:
            marks.point(right, index, entry["standardised"], **look)
    for axes in (left, right):
        style.mark_chance(axes, marks.chance(summary))
    left.set(xlabel="Labelled windows a class from the new person", ylabel="Balanced accuracy")
    right.set(
        xlabel="Standardised by\ntheir own windows",
        xticks=[],
        xlim=(-1, len(summary["calibration"])),
    )
    style.legend(figure)
    return {"calibration": figure}
