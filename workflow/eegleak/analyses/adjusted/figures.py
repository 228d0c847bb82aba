"""The score on new people, before and after the adjustment for covariates."""

from matplotlib.figure import Figure

from eegleak.analyses.summary import Summary
from eegleak.claims import NEW_PEOPLE
from eegleak.drawing import marks, style


def draw(summary: Summary) -> dict[str, Figure]:
    after = {e.classifier: e.new_subjects for e in summary.adjusted if e.new_subjects}
    if not after:
        return {}
    before = {entry.classifier: entry.new_subjects for entry in summary.verdict}
    series = [
        marks.of_claim(NEW_PEOPLE, [before[name] for name in after]),
        marks.Series("Adjusted", style.Look(color=style.PINK, marker="D"), list(after.values())),
    ]
    return {"adjusted": marks.scores([style.short(name) for name in after], series, summary.scale)}
