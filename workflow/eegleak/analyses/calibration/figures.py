"""What each amount of a new person's own data adds to the score."""

from matplotlib.figure import Figure

from eegleak.analyses.summary import Summary
from eegleak.drawing import marks


def draw(summary: Summary) -> dict[str, Figure]:
    sizes = sorted({step.windows for entry in summary.calibration for step in entry.labelled} - {0})
    series = []
    for entry in summary.calibration:
        gains = {step.windows: step.gain for step in entry.labelled}
        estimates = [
            *map(gains.get, sizes),
            entry.standardised.gain if entry.standardised else None,
        ]
        series.append(marks.of_model(entry.classifier, summary.models, estimates))
    names = [*(f"{size} labelled" for size in sizes), "Standardised,\nwithout labels"]
    label = f"Gain in {summary.scale.name}, with its 95% interval"
    return {"calibration": marks.changes(names, series, label)}
