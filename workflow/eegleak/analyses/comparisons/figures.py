"""The difference between each pair of models."""

from matplotlib.figure import Figure

from eegleak.core.files import Json
from eegleak.drawing import marks, style
from eegleak.drawing.scale import scale_of


def draw(summary: Json) -> dict[str, Figure]:
    pairs = summary["comparisons"]
    names = [f"{style.short(pair['a'])} − {style.short(pair['b'])}" for pair in pairs]
    differences = [pair["difference"] for pair in pairs]
    figure, axes = marks.rows(names, [marks.Series("", style.series(0), differences)])
    marks.change_axis(axes, "x")
    axes.set_xlabel(f"Difference in {scale_of(summary).name}")
    return {"comparisons": figure}
