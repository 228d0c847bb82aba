"""A saved model's card: what it was trained on, which score may be quoted, and what it needs."""

import textwrap
from collections.abc import Iterator

from eegleak.analyses.summary import Summary
from eegleak.claims import EXTERNAL, NEW_PEOPLE
from eegleak.config.built_in_models import entry_named
from eegleak.core.wording import amount, counted, in_words, number
from eegleak.predict.recipe import KeptModel, Preparation, Recipe
from eegleak.report.quoted import quote
from eegleak.report.sentences import in_full
from eegleak.report.threats import clauses_of

WIDTH = 100
INPUTS = {
    "features": "a table with one row a window, and the features below in their order",
    "covariances": "each window's covariance in µV², shrunk by OAS: (windows, channels, channels)",
    "raw": "cleaned windows in µV: (windows, channels, samples)",
}
INSTALLED_AS = {"sklearn": "scikit-learn", "imblearn": "imbalanced-learn"}


def card(summary: Summary, recipe: Recipe, model: KeptModel) -> str:
    parts = {
        f"{model.classifier}.joblib": _training(summary, model),
        "The score to quote": _score(summary, model.classifier),
        "Loading it": _loading(model),
        "What it takes and gives": _use(recipe, model),
        "Preprocessing": _preprocessing(recipe, recipe.signal, model) if recipe.signal else (),
    }
    lines = []
    for title, sentences in parts.items():
        if text := " ".join(sentences):
            lines += [
                title,
                "-" * len(title),
                textwrap.fill(text, WIDTH, break_on_hyphens=False),
                "",
            ]
    if model.input == "features":
        lines += ["Features", "--------", *recipe.features, ""]
    return "\n".join(lines)


def _training(summary: Summary, model: KeptModel) -> Iterator[str]:
    data = summary.data
    described = entry_named(model.classifier, summary.design.label_type).described(data.windows)
    yield f"This is {described or 'your own model'}."
    yield (
        f"It was trained on all of the run '{summary.settings.name}': "
        f"{counted(data.windows, 'window')} of {counted(data.subjects, 'person', 'people')}."
    )
    if data.simulated:
        yield "The data were simulated, so it says nothing about real EEG."
    if summary.scale.has_classes:
        sizes = (f"{label} ({counted(size, 'window')})" for label, size in data.classes.items())
        yield f"The classes are {in_words(sizes)}."
    elif data.label:
        yield f"The label ran from {amount(data.label['min'])} to {amount(data.label['max'])}."
    if model.tuned:
        chosen = in_words(f"{key} = {value}" for key, value in model.tuned.items())
        yield f"Tuning within that data chose {chosen}."
    made_with = in_words(f"{name} {version}" for name, version in summary.versions.items())
    yield f"The run used {made_with}."


def _score(summary: Summary, name: str) -> Iterator[str]:
    claim, scale = summary.claim, summary.scale
    if claim.is_within_person and summary.data.subjects > 1:
        yield (
            f"The report leads with the score on {claim.title}. That is for a model of each "
            "person's own, so it may not be quoted for this one."
        )
        claim = NEW_PEOPLE
    yield from in_full(row := quote(summary, name, claim), scale)
    if not row.score:
        return
    yield f"Chance is {number(scale.chance)}."
    if claim is not EXTERNAL:
        yield "That score comes from models that were made in the same way from parts of the data."
    if clauses := clauses_of(summary, name, [claim, NEW_PEOPLE]):
        named = "; ".join(f"{clause} ({code})" for code, clause in clauses.items())
        yield f"Quote it only with these warnings: {named}."
    yield "Never quote the window split, or what this file scores on the data it was trained on."


def _loading(model: KeptModel) -> Iterator[str]:
    needed = (
        f"{INSTALLED_AS.get(p, p)} {version}".strip() for p, version in model.packages.items()
    )
    yield f"joblib.load needs {in_words(needed)}."
    if model.own_modules:
        yield (
            f"It also imports your own {in_words(model.own_modules)}, so keep the code of "
            f"{model.factory or model.estimator} with it."
        )
    yield "Loading such a file runs code, so load one only if you trust where it came from."


def _use(recipe: Recipe, model: KeptModel) -> Iterator[str]:
    yield f"Its predict takes {INPUTS[model.input]}."
    if model.input == "features":
        filled = "gets the median of the training data" if model.fills_empty else "is not allowed"
        yield f"An empty value {filled}."
    if not recipe.classes:
        yield "It gives a number in the label's own unit."
    elif model.predicts_labels:
        yield "It gives the name of a class, as text."
    else:
        numbered = in_words(f"{place} for {label}" for place, label in enumerate(recipe.classes))
        yield f"It gives {numbered}."
    yield "The command eegleak predict RESULTS PATH -o FILE does all of this for you."


def _preprocessing(recipe: Recipe, signal: Preparation, model: KeptModel) -> Iterator[str]:
    own, rates = signal.settings, in_words(f"{rate:g}" for rate in signal.sampling_rates)
    yield f"The channels are, in this order, {', '.join(signal.channels)}, recorded at {rates} Hz."
    yield f"The reference is {in_words(own.reference or ['as recorded'])}."
    for kind, edges in (
        ("high-pass filter", [own.filter.low]),
        ("low-pass filter", [own.filter.high]),
        ("notch", own.notch or []),
        ("resampling", [own.resample]),
    ):
        if any(edges):
            yield f"The {kind} is at {in_words(f'{edge:g}' for edge in edges)} Hz."
    yield f"Windows last {signal.window_seconds:g} s."
    for what, span in (("Trials run", recipe.reading.epoch), ("The baseline runs", own.baseline)):
        if span:
            yield f"{what} from {span.start:g} to {span.stop:g} s after an event."
    if own.reject_uv:
        yield f"Windows that span more than {own.reject_uv:g} µV are dropped."
    bands = [f"{name} {low:g}–{high:g} Hz" for name, (low, high) in own.used_bands.items()]
    if model.input == "features":
        yield f"The features are {in_words(own.features)}."
        yield from [f"The bands are {in_words(bands)}."] if bands else []
    yield "recipe.json has every setting."
