"""Each subgroup's score, in the order of the levels and never in that of the scores."""

from matplotlib.figure import Figure

from eegleak.analyses.summary import Summary
from eegleak.drawing import marks, style

MOST_ROWS = 40


def draw(summary: Summary) -> dict[str, Figure]:
    scored = [entry for entry in summary.subgroups if entry.new_subjects]
    people = {(entry.column, entry.level): entry.people for entry in scored}
    if not 0 < len(people) <= MOST_ROWS:
        return {}
    scores = {(e.classifier, e.column, e.level): e.new_subjects for e in scored}
    series = [
        marks.of_model(model, summary.models, [scores.get((model, *key)) for key in people])
        for model in summary.models
    ]
    names = [f"{': '.join(map(style.short, key))} (n = {count})" for key, count in people.items()]
    return {"subgroups": marks.scores(names, series, summary.scale)}
