"""What each amount of a new person's own data adds to the score."""

from matplotlib.figure import Figure

from eegleak.core.files import Json
from eegleak.drawing import marks, style
from eegleak.drawing.scale import scale_of


def draw(summary: Json) -> dict[str, Figure]:
    entries = summary["calibration"]
    sizes = sorted({step["windows"] for entry in entries for step in entry["labelled"]} - {0})
    series = []
    for entry in entries:
        gains = {step["windows"]: step["gain"] for step in entry["labelled"]}
        estimates = [*map(gains.get, sizes), (entry["standardised"] or {}).get("gain")]
        name = entry["classifier"]
        series.append(marks.Series(name, marks.look(summary, name), estimates))
    names = [*(f"{size} labelled" for size in sizes), "Standardised,\nwithout labels"]
    figure, axes = marks.rows(names, series)
    marks.change_axis(axes, "x")
    axes.set_xlabel(f"Gain in {scale_of(summary).name}, with its 95% interval")
    style.legend(figure)
    return {"calibration": figure}
