"""The score on new people, before and after the adjustment for covariates."""

from matplotlib.figure import Figure

from eegleak.core.files import Json
from eegleak.drawing import marks, style
from eegleak.drawing.scale import scale_of


def draw(summary: Json) -> dict[str, Figure]:
    after = {e["classifier"]: e["new_subjects"] for e in summary["adjusted"] if e["new_subjects"]}
    if not after:
        return {}
    before = {entry["classifier"]: entry["new_subjects"] for entry in summary["verdict"]}
    series = [
        marks.Series(label, {"color": colour, "marker": marker}, [scores[name] for name in after])
        for label, colour, marker, scores in (
            ("New people", style.BLUE, "s", before),
            ("Adjusted", style.PINK, "D", after),
        )
    ]
    figure, axes = marks.rows([style.short(name) for name in after], series)
    style.mark_chance(axes, marks.chance(summary), vertical=True)
    marks.score_axis(axes, summary, "x")
    axes.set_xlabel(f"{scale_of(summary).title}, with its 95% interval")
    style.legend(figure)
    return {"adjusted": figure}
