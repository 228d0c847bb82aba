"""Each source's score alone, beside the models' and what remains of theirs."""

from matplotlib.figure import Figure

from eegleak.analyses.summary import Summary
from eegleak.drawing import marks, style


def draw(summary: Summary) -> dict[str, Figure]:
    scored = [row for row in summary.artefacts if row.new_subjects]
    if not scored:
        return {}
    names = ["Main score", *(row.source.capitalize() for row in scored)]
    alone = [None, *(row.new_subjects for row in scored)]
    series = [marks.Series("The artefact alone", style.Look(color=style.GREY, marker="X"), alone)]
    for entry in summary.verdict:
        remaining = [
            next((own.remaining for own in row.models if own.classifier == entry.classifier), None)
            for row in scored
        ]
        scores = [entry.new_subjects, *remaining]
        series.append(marks.of_model(entry.classifier, summary.models, scores))
    return {"artefacts": marks.scores(names, series, summary.scale)}
