"""What erasing identity costs, beyond erasing as much at random."""

from matplotlib.figure import Figure

from eegleak.analyses.summary import Summary
from eegleak.drawing import marks, style

PROTOCOLS = ("random_window", "subject_held_out")


def draw(summary: Summary) -> dict[str, Figure]:
    costs = {(e.classifier, e.protocol): e.beyond_random for e in summary.erasure}
    series = [
        marks.of_model(name, summary.models, [costs.get((name, p)) for p in PROTOCOLS])
        for name in summary.models
    ]
    label = f"Fall in {summary.scale.name} beyond the control"
    return {"erasure": marks.changes([style.PROTOCOL_NAMES[p] for p in PROTOCOLS], series, label)}
