"""The fall at each step."""

from matplotlib.figure import Figure

from eegleak.core.files import Json
from eegleak.drawing import marks, style
from eegleak.drawing.scale import scale_of

STEPS = {"time": "Nearness\nin time", "session": "The session", "identity": "The person"}


def draw(summary: Json) -> dict[str, Figure]:
    entries = summary["ladder"]
    steps = {part: name for part, name in STEPS.items() if any(entry[part] for entry in entries)}
    if len(steps) == 1:  # that step is the gap, which has one interval wherever it stands
        gaps = {entry["classifier"]: entry["gap"] for entry in summary.get("verdict", ())}
        entries = [e | {"identity": gaps.get(e["classifier"], e["identity"])} for e in entries]
        steps = {"identity": "The whole gap"}
    series = [
        marks.Series(e["classifier"], marks.look(summary, e["classifier"]), [e[p] for p in steps])
        for e in entries
    ]
    figure, axes = marks.rows(list(steps.values()), series)
    marks.change_axis(axes, "x")
    axes.set_xlabel(f"Fall in {scale_of(summary).name}, with its 95% interval")
    style.legend(figure)
    return {"ladder": figure}
