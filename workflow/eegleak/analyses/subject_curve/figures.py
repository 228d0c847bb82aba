"""How the score changes with the number of people in training."""

from matplotlib.figure import Figure

from eegleak.core.files import Json
from eegleak.drawing import marks, style
from eegleak.drawing.scale import scale_of


def draw(summary: Json) -> dict[str, Figure]:
    figure, (axes,) = style.panels()
    for index, entry in enumerate(summary["subject_curve"]):
        scores = {point["subjects"]: point["value"] for point in entry["points"]}
        look = marks.look(summary, entry["classifier"])
        places = [size + 0.012 * index * max(scores) for size in scores]  # or bars would overlap
        changes = [score - scores[entry["gain_from"]] for score in scores.values()]
        axes.plot(places, changes, label=entry["classifier"], **look)
        marks.point(axes, places[-1], entry["gain"], **look)
        axes.set_xticks(list(scores))
    marks.change_axis(axes, "y")
    axes.set(xlabel="People in training", ylabel=f"Change in {scale_of(summary).name}")
    style.legend(figure)
    return {"subject_curve": figure}
