"""What erasing identity costs, beyond erasing as much at random."""

from matplotlib.figure import Figure

from eegleak.core.files import Json
from eegleak.drawing import marks, style
from eegleak.drawing.scale import scale_of

PROTOCOLS = ("random_window", "subject_held_out")


def draw(summary: Json) -> dict[str, Figure]:
    costs = {(e["classifier"], e["protocol"]): e["beyond_random"] for e in summary["erasure"]}
    series = [
        marks.Series(name, marks.look(summary, name), [costs.get((name, p)) for p in PROTOCOLS])
        for name in dict.fromkeys(name for name, _ in costs)
    ]
    figure, axes = marks.rows([style.PROTOCOL_NAMES[p] for p in PROTOCOLS], series)
    marks.change_axis(axes, "x")
    axes.set_xlabel(f"Fall in {scale_of(summary).name} beyond the control")
    style.legend(figure)
    return {"erasure": figure}
