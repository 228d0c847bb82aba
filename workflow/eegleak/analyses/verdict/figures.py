"""Each claim's score, with its interval."""

from matplotlib.figure import Figure

from eegleak.core.files import Json
from eegleak.drawing import marks, style


def draw(summary: Json) -> dict[str, Figure]:
    entries = summary["verdict"]
    figure, (axes,) = style.panels(height=1.2 + 0.45 * len(entries))
    for place, entry in enumerate(entries):
        for key, shift, colour, marker, label in (
            ("new_subjects", -0.14, style.BLUE, "s", "New people"),
            ("known_subjects", 0.14, style.GREEN, "^", "New data from known people"),
            ("new_stimuli", 0, style.RED, "X", "New people and new stimuli"),
        ):
            if entry.get(key):
                marks.point(
                    axes, place + shift, entry[key], True, color=colour, marker=marker, label=label
                )
    style.mark_chance(axes, marks.chance(summary), vertical=True)
    axes.set_yticks(range(len(entries)), [style.short(entry["classifier"]) for entry in entries])
    axes.set(ylim=(len(entries) - 0.5, -0.5), xlabel="Balanced accuracy, with its 95% interval")
    axes.set_xlim(right=1.005)
    style.legend(figure)
    return {"verdict": figure}
