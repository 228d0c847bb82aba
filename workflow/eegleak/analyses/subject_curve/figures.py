"""The score against the number of people in training."""

from matplotlib.figure import Figure

from eegleak.core.files import Json
from eegleak.drawing import marks, style


def draw(summary: Json) -> dict[str, Figure]:
    figure, (axes,) = style.panels()
    for entry in summary["subject_curve"]:
        marks.curve(
            axes,
            entry["points"],
            "subjects",
            label=entry["classifier"],
            **marks.look(summary, entry["classifier"]),
        )
    style.mark_chance(axes, marks.chance(summary))
    axes.set(xlabel="People in training", ylabel="Balanced accuracy on new people")
    style.legend(figure)
    return {"subject_curve": figure}
