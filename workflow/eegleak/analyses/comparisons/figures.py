"""The difference between each pair of models."""

from matplotlib.figure import Figure

from eegleak.analyses.summary import Summary
from eegleak.drawing import marks, style


def draw(summary: Summary) -> dict[str, Figure]:
    names = [f"{style.short(pair.a)} − {style.short(pair.b)}" for pair in summary.comparisons]
    series = marks.Series("", style.LOOKS[0], [pair.difference for pair in summary.comparisons])
    return {"comparisons": marks.changes(names, [series], f"Difference in {summary.scale.name}")}
