"""The flow diagram: what was left runs down the left, and each loss stands to its right."""

import textwrap

from matplotlib.figure import Figure

from eegleak.analyses.summary import Summary
from eegleak.drawing import style

LEFT, RIGHT = 0.02, 0.46
STEM = 0.08
LINE_CHARACTERS = 50


def draw(summary: Summary) -> dict[str, Figure]:
    assert summary.cohort
    first, *losses = summary.cohort.flow
    stages = [first, *losses[:-1], summary.cohort.flow[-1]]
    titles = ["Listed", *["Remaining"] * (len(stages) - 2), "Analysed"]
    figure, (axes,) = style.panels(height=0.95 + 1.05 * (len(stages) - 1))
    axes.set(xlim=(0, 1), ylim=(len(stages) - 0.6, -0.4))
    axes.set_axis_off()

    def box(x: float, y: float, text: str, colour: str) -> None:
        frame = {"boxstyle": "square,pad=0.45", "facecolor": "white", "edgecolor": colour}
        axes.text(x, y, text, va="center", bbox=frame, fontsize=8.5, in_layout=False)

    def arrow(start: tuple[float, float], end: tuple[float, float]) -> None:
        look = {"arrowstyle": "-|>", "color": style.GREY, "shrinkA": 0, "shrinkB": 5}
        axes.annotate("", end, start, arrowprops=look, zorder=1)

    for place, (title, stage) in enumerate(zip(titles, stages, strict=True)):
        box(LEFT, place, f"{title}\n{', '.join(stage.left.in_words())}", style.BLUE)
        if place:
            arrow((STEM, place - 1), (STEM, place - 0.12))
    for place, step in enumerate(losses):
        why = textwrap.fill(f"Left out: {step.why}", LINE_CHARACTERS)
        box(RIGHT, place + 0.5, f"{why}\n{', '.join(step.lost.in_words())}", style.GREY)
        arrow((STEM, place + 0.5), (RIGHT, place + 0.5))
    return {"flow": figure}
