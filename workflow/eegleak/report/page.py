"""The job that draws the figures and writes the report. It computes nothing."""

import base64
import importlib
from collections.abc import Iterator
from pathlib import Path

import jinja2
import matplotlib
from matplotlib.figure import Figure

from eegleak.analyses.declaration import FOLDER
from eegleak.analyses.registry import ANALYSES
from eegleak.cohort.loading import Cohort
from eegleak.config.built_in_models import BUILT_IN_MODELS
from eegleak.config.features import FEATURES
from eegleak.core import wording
from eegleak.core.files import Json, read_json
from eegleak.core.folds import Folds
from eegleak.drawing import style
from eegleak.drawing.scores import split_scores
from eegleak.drawing.splits import split_roles
from eegleak.report.headline import comparison, score_of


def run(cohort: Cohort, summary: Path, masks: list[Path], page: Path, figures: Path) -> None:
    results = read_json(summary)
    figures.mkdir()
    images = {}
    with matplotlib.rc_context(style.RC):
        for name, figure in _figures(results, cohort, masks):
            if results["data"]["simulated"]:
                figure.suptitle("Simulated data", x=0.99, ha="right", fontsize=8, color=style.RED)
            figure.savefig(figures / f"{name}.png")
            figure.set_layout_engine("none")  # it is laid out now, and doing so takes the longest
            figure.savefig(figures / f"{name}.pdf", metadata={"CreationDate": None})
            images[name] = base64.b64encode((figures / f"{name}.png").read_bytes()).decode()
    page.write_text(render(results, images), encoding="utf-8")


def _feature_in_words(name: str, settings: Json) -> str:
    if name not in FEATURES:
        return f"the output of our own function {name}"
    return FEATURES[name].description.format(**settings)


def render(summary: Json, images: dict[str, str]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([Path(__file__).with_name("templates"), FOLDER]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "feature": _feature_in_words,
        "number": wording.number,
        "interval": wording.interval,
        "with_interval": wording.with_interval,
        "p_value": wording.p_value,
        "in_words": wording.in_words,
        "count": "{:,.0f}".format,
        "plain": "{:g}".format,
        "percent": wording.percent,
        "protocol": style.PROTOCOL_NAMES.get,
    }
    environment.tests["above_zero"] = lambda part: bool(part and part["ci"] and part["ci"][0] > 0)
    environment.tests["below_zero"] = lambda part: bool(part and part["ci"] and part["ci"][1] < 0)
    environment.globals |= {
        "band_features": [name for name, feature in FEATURES.items() if feature.uses_bands],
        "s": summary,
        "images": images,
        "built_in": {name: model.description for name, model in BUILT_IN_MODELS.items()},
        "sections": {
            part: [f"{a.name}/{a.section.name}" for a in ANALYSES.values() if a.part == part]
            for part in ("audit", "study")
        },
        "chance": 1 / len(summary["data"]["classes"]),
        "comparison": lambda subset="all": comparison(summary, subset),
        "score_of": lambda *names: score_of(summary, *names),
    }
    return environment.get_template("report.html").render()


def _figures(summary: Json, cohort: Cohort, masks: list[Path]) -> Iterator[tuple[str, Figure]]:
    made = {path.stem: folds for path in masks if len(folds := Folds.load(path))}
    yield "splits", split_roles(cohort.design, made)
    if summary["scores"]:
        yield "scores", split_scores(summary, "all")
    for name, analysis in ANALYSES.items():
        if name in summary and analysis.figures:
            yield from importlib.import_module(f"eegleak.{analysis.figures}").draw(summary).items()
