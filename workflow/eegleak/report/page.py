"""The job that draws the figures and writes the report and its text. It computes nothing."""

import base64
import importlib
from collections.abc import Iterator
from pathlib import Path

import matplotlib
import pandas as pd
from matplotlib.figure import Figure

from eegleak.analyses.declaration import FOLDER
from eegleak.analyses.registry import ANALYSES
from eegleak.analyses.summary import Summary
from eegleak.claims import CLAIMS
from eegleak.cohort.loading import Cohort
from eegleak.core.folds import Folds
from eegleak.drawing import style
from eegleak.drawing.scale import METRICS
from eegleak.files.writing import read_json, write_tsv
from eegleak.report import first_screen, quoted, sentences, threats
from eegleak.report.claim_figures import all_claims, by_unit
from eegleak.report.figures import predicted_against_true, split_roles, split_scores
from eegleak.report.paper.methods import methods
from eegleak.report.paper.references import cited_in
from eegleak.report.paper.results import results
from eegleak.report.private_paths import without_folders
from eegleak.report.templating import templates
from eegleak.report.tripod import STATUS_WORDS, tripod

# These share a line of the closed page: the first that has a result holds the sections of the rest.
TOGETHER = (
    ("verdict", "per_subject"),
    ("adjusted", "covariates"),
    ("ladder", "identity_map", "erasure"),
    ("planning", "subject_curve", "calibration"),
)


def run(
    cohort: Cohort,
    summary: Path,
    masks: list[Path],
    page: Path,
    figures: Path,
    methods_text: Path,
    results_text: Path,
    references: Path,
    tripod_table: Path,
) -> None:
    shown = Summary.model_validate(without_folders(read_json(summary)))
    figures.mkdir()
    images = {}
    with matplotlib.rc_context(style.RC):
        drawn = dict(draw(shown))
        if made := {path.stem: folds for path in masks if len(folds := Folds.load(path))}:
            drawn["splits"] = split_roles(cohort.design, made)
        for name, figure in drawn.items():
            if shown.data.simulated:
                figure.suptitle("Simulated data", x=0.99, ha="right", fontsize=8, color=style.RED)
            figure.savefig(figures / f"{name}.png")
            figure.set_layout_engine("none")  # it is laid out now, and doing so takes the longest
            figure.savefig(figures / f"{name}.pdf", metadata={"CreationDate": None})
            images[name] = base64.b64encode((figures / f"{name}.png").read_bytes()).decode()
    page.write_text(render(shown, images), encoding="utf-8")
    for path, paragraphs in ((methods_text, methods(shown)), (results_text, results(shown))):
        path.write_text("\n\n".join(paragraphs) + "\n", encoding="utf-8")
    works = cited_in(methods(shown) + results(shown))
    references.write_text("\n".join(work.bibtex for work in works), encoding="utf-8")
    items = (
        (i.number, i.topic, STATUS_WORDS[i.status], i.note, ", ".join(i.sections))
        for i in tripod(shown)
    )
    columns = ["item", "topic", "status", "note", "sections"]
    write_tsv(tripod_table, pd.DataFrame(items, columns=columns))


def draw(summary: Summary) -> Iterator[tuple[str, Figure]]:
    """The figures that need only the summary."""
    if figure := all_claims(summary):
        yield "verdict", figure
    for claim in CLAIMS.values():
        if figure := by_unit(summary, claim):
            yield claim.name, figure
    for subset in dict.fromkeys(entry.subset for entry in summary.scores):
        yield "scores" if subset == "all" else subset, split_scores(summary, subset)
    if figure := predicted_against_true(summary):
        yield "predicted", figure
    for name, analysis in ANALYSES.items():
        if getattr(summary, name) and analysis.figures:
            yield from importlib.import_module(f"eegleak.{analysis.figures}").draw(summary).items()


def render(summary: Summary, images: dict[str, str]) -> str:
    """`images` has each figure as a PNG in base64."""
    environment = templates(FOLDER)
    paper = {"Methods": methods(summary), "Results": results(summary)}
    skipped = {entry.analysis for entry in summary.skipped}
    present = {n: a for n, a in ANALYSES.items() if getattr(summary, n) or n in skipped}
    held = {}
    for names in TOGETHER:
        if first := next((name for name in names if getattr(summary, name)), None):
            held[first] = [name for name in names if name != first and name in present]
    environment.filters |= {"spread": first_screen.spread, "tally": first_screen.tally}
    environment.tests["has_result"] = lambda name: bool(getattr(summary, name))
    environment.globals |= {
        "s": summary,
        "images": images,
        "scale": summary.scale,
        "metrics": METRICS,
        "rows": quoted.quoted(summary),
        "quoted": quoted,
        "sentences": sentences,
        "threats": threats.threats(summary),
        "threats_to": lambda claim: threats.threats(summary, [claim]),
        "tripod": tripod(summary),
        "tripod_words": STATUS_WORDS,
        "routine": threats.routine(summary),
        "paper": paper,
        "references": cited_in(paper["Methods"] + paper["Results"]),
        "claims": CLAIMS,
        "words": first_screen,
        "held": held,
        "analyses": {n: a for n, a in present.items() if not any(n in h for h in held.values())},
    }
    return environment.get_template("report.html").render()
