"""The fall at each step."""

from matplotlib.figure import Figure

from eegleak.analyses.summary import Summary
from eegleak.drawing import marks

STEPS = {"time": "Nearness\nin time", "session": "The session", "identity": "The person"}


def draw(summary: Summary) -> dict[str, Figure]:
    parts = [part for part in STEPS if any(getattr(entry, part) for entry in summary.ladder)]
    names = [STEPS[part] for part in parts]
    falls = {entry.classifier: [getattr(entry, part) for part in parts] for entry in summary.ladder}
    if parts == ["identity"]:  # that step is the gap, which has one interval wherever it stands
        names = ["The whole gap"]
        falls |= {v.classifier: [v.gap] for v in summary.verdict if v.classifier in falls}
    series = [marks.of_model(name, summary.models, own) for name, own in falls.items()]
    label = f"Fall in {summary.scale.name}, with its 95% interval"
    return {"ladder": marks.changes(names, series, label)}
