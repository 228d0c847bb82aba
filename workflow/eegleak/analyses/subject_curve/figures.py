"""How the score changes with the number of people in training."""

from matplotlib.figure import Figure

from eegleak.analyses.summary import Summary
from eegleak.drawing import marks, style


def draw(summary: Summary) -> dict[str, Figure]:
    figure, (axes,) = style.panels()
    for index, entry in enumerate(summary.subject_curve):
        scores = {point.subjects: point.value for point in entry.points}
        look = style.look_of(entry.classifier, summary.models)
        places = [size + 0.012 * index * max(scores) for size in scores]  # or bars would overlap
        changes = [score - scores[entry.gain_from] for score in scores.values()]
        axes.plot(places, changes, label=entry.classifier, **look)
        if entry.gain.ci:
            axes.plot([places[-1]] * 2, entry.gain.ci, color=look["color"], linewidth=1.4)
        axes.set_xticks(list(scores))
    marks.change_axis(axes, "y")
    axes.set(xlabel="People in training", ylabel=f"Change in {summary.scale.name}")
    return {"subject_curve": style.legend(figure)}
