"""The job that draws the figures and writes the report and its text. It computes nothing."""

import base64
import importlib
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import matplotlib
from markupsafe import Markup
from matplotlib.figure import Figure

from eegleak.analyses.declaration import FOLDER
from eegleak.analyses.registry import ANALYSES
from eegleak.cohort.loading import Cohort
from eegleak.core.files import Json, read_json
from eegleak.core.folds import Folds
from eegleak.drawing import style
from eegleak.drawing.predictions import predicted_against_true
from eegleak.drawing.scale import METRICS, scale_of
from eegleak.drawing.scores import split_scores
from eegleak.drawing.splits import split_roles
from eegleak.report import claims, threats
from eegleak.report.checklist import STATUS_NAMES, checklist
from eegleak.report.paper.methods import methods
from eegleak.report.paper.references import bibtex, cited_in
from eegleak.report.paper.results import results
from eegleak.report.private_paths import without_folders
from eegleak.report.templating import templates

HEADING = re.compile(r'<section id="(\w+)">\s*<h2>(.*?)</h2>')


def run(
    cohort: Cohort,
    summary: Path,
    masks: list[Path],
    page: Path,
    figures: Path,
    methods_text: Path,
    results_text: Path,
    references: Path,
) -> None:
    numbers = without_folders(read_json(summary))
    figures.mkdir()
    images = {}
    with matplotlib.rc_context(style.RC):
        for name, figure in (*_splits(cohort, masks), *draw(numbers)):
            if numbers["data"]["simulated"]:
                figure.suptitle("Simulated data", x=0.99, ha="right", fontsize=8, color=style.RED)
            figure.savefig(figures / f"{name}.png")
            figure.set_layout_engine("none")  # it is laid out now, and doing so takes the longest
            figure.savefig(figures / f"{name}.pdf", metadata={"CreationDate": None})
            images[name] = base64.b64encode((figures / f"{name}.png").read_bytes()).decode()
    page.write_text(render(numbers, images), encoding="utf-8")
    texts = {methods_text: methods(numbers), results_text: results(numbers)}
    for path, paragraphs in texts.items():
        path.write_text("\n\n".join(paragraphs) + "\n", encoding="utf-8")
    references.write_text(bibtex(cited_in(*texts.values())), encoding="utf-8")


def draw(summary: Json) -> Iterator[tuple[str, Figure]]:
    """The figures that need only the summary."""
    if summary.get("scores"):
        yield "scores", split_scores(summary, "all")
    if figure := predicted_against_true(summary):
        yield "predicted", figure
    for name, analysis in ANALYSES.items():
        if name in summary and analysis.figures:
            yield from importlib.import_module(f"eegleak.{analysis.figures}").draw(summary).items()


def render(summary: Json, images: dict[str, str]) -> str:
    """`images` has each figure as a PNG in base64."""
    environment = templates(FOLDER)
    paper = {"Methods": methods(summary), "Results": results(summary)}
    environment.globals |= {
        "s": summary,
        "images": images,
        "scale": scale_of(summary),
        "metrics": METRICS,
        "claims": claims.claims(summary),
        "has_window_split": threats.has_window_split(summary),
        "left_out": claims.left_out(summary),
        "causes": claims.causes,
        "from_splits": partial(claims.from_splits, summary),
        "score_of": partial(claims.score_of, summary),
        "threats": threats.threats(summary),
        "routine": threats.routine(summary),
        "checklist": checklist(summary),
        "statuses": STATUS_NAMES,
        "paper": paper,
        "references": cited_in(*paper.values()),
        "analyses": {
            part: [a.name for a in ANALYSES.values() if a.part == part]
            for part in ("audit", "study")
        },
    }
    body = environment.get_template("sections.html").render()
    contents = [(anchor, Markup(title)) for anchor, title in HEADING.findall(body)]
    return environment.get_template("report.html").render(body=Markup(body), contents=contents)


def _splits(cohort: Cohort, masks: list[Path]) -> Iterator[tuple[str, Figure]]:
    if made := {path.stem: folds for path in masks if len(folds := Folds.load(path))}:
        yield "splits", split_roles(cohort.design, made)
