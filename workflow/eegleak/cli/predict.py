"""`eegleak predict`: find the files, apply a run's models to them, and write one table."""

import argparse
import io
from pathlib import Path

import pandas as pd

from eegleak.cli.starter.finding_files import Paired, find_recordings, survey_folder
from eegleak.cli.starter.recognising import recognise
from eegleak.core.errors import InputError, listing, suggestion
from eegleak.core.wording import counted, in_words
from eegleak.files.paths import TABLE_SUFFIXES
from eegleak.files.writing import FORMULA
from eegleak.predict.apply import predict
from eegleak.predict.recipe import Recipe
from eegleak.predict.tables import holds_features
from eegleak.signal.formats.any_file import has_reader

OUTPUTS = (".csv", ".tsv", ".parquet")


def write_predictions(given: argparse.Namespace) -> None:
    results, output = given.results, given.output
    if output.suffix.lower() not in OUTPUTS or not output.parent.is_dir():
        raise InputError(
            f"{output}: cannot be written. Name a file that ends in one of {listing(OUTPUTS)}, in "
            "a folder that exists."
        )
    if output.exists():
        raise InputError(f"{output}: this file exists. Give -o another name, or remove the file.")
    folder = results / "models" if (results / "models").is_dir() else results
    recipe = Recipe.read(folder)
    _choose_models(recipe, given.model, folder)
    if given.event:
        if not recipe.signal:
            raise InputError("--event: the models were trained on a table of features. Remove it.")
        recipe.reading.events = {name: name for name in given.event}
        recipe.reading.unlabelled, recipe.signal.is_event_locked = None, True
    files: Paired = {}
    for path in given.paths:
        files |= _files(path, recipe)
    _settle_samples(recipe, files, given)

    table, notes = predict(folder, recipe, files)
    _write(table, output)
    for note in dict.fromkeys(notes):
        print(f"Note: {note}")
    names = [model.classifier for model in recipe.models]
    print(
        f"Wrote {output}: {counted(len(table) // len(names), 'window')} of "
        f"{counted(table['file'].nunique(), 'file')}, predicted by {in_words(names)}.\n"
        f"The cards in {folder} say how far to trust each model."
    )


def _choose_models(recipe: Recipe, names: list[str] | None, folder: Path) -> None:
    saved = {model.classifier: model for model in recipe.models}
    if not saved:
        raise InputError(f"{folder}: none of the run's models could be saved. Its report says why.")
    for name in names or ():
        if name not in saved:
            raise InputError(f"--model: '{name}' was not saved. {suggestion(name, saved)}")
    recipe.models = [saved[name] for name in dict.fromkeys(names or saved)]


def _files(path: Path, recipe: Recipe) -> Paired:
    """The recordings or tables at a path, each with the file of events that goes with it."""
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder. Check the path.")
    if path.is_file() or has_reader(path):
        needs_events = recipe.signal and recipe.signal.is_event_locked
        return {path: _beside(path) if needs_events else None}
    held = survey_folder(path)
    found = find_recordings(held) if recipe.signal else {}
    tables = [file for file, own in held.items() if own and own.holds == "samples"]
    if not found or any(holds_features(file, recipe) for file in found if file in tables):
        tables = [file for file in held if file.suffix.lower() in TABLE_SUFFIXES]
        found = dict.fromkeys(file for file in tables if holds_features(file, recipe))
    if not found:
        kind = "recording" if recipe.signal else "table with the run's features"
        raise InputError(f"{path}: eegleak finds no {kind} in this folder. Name the files.")
    if unused := [file for file in tables if file not in found]:
        print(f"Note: these tables are not used, unless you name them: {listing(unused)}.")
    return found


def _beside(path: Path) -> Path | None:
    files = (file for file in sorted(path.parent.glob("[!.]*")) if file.is_file())
    return find_recordings({file: recognise(file) for file in files}).get(path)


def _settle_samples(recipe: Recipe, files: Paired, given: argparse.Namespace) -> None:
    """Samples in text do not say their rate and unit. A run's sheet may have given several."""
    if not (signal := recipe.signal):
        return
    reading = recipe.reading
    is_bare = any(file.suffix.lower() in (*TABLE_SUFFIXES, ".mat") for file in files)
    if len(signal.units) > 1 and is_bare and not given.unit:
        raise InputError(
            f"The run's samples were in {in_words(signal.units)}. Give that of these with --unit."
        )
    if given.sampling_rate is not None and not given.sampling_rate > 0:
        raise InputError("--sampling-rate: this must be above 0. Correct it.")
    reading.unit = given.unit or signal.units[0]
    reading.sampling_rate = given.sampling_rate or reading.sampling_rate


def _write(table: pd.DataFrame, output: Path) -> None:
    def as_text(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell

    content = io.BytesIO()
    if (suffix := output.suffix.lower()) == ".parquet":
        table.to_parquet(content, index=False)
    else:
        table.map(as_text).to_csv(content, sep="\t" if suffix == ".tsv" else ",", index=False)
    with output.open("xb") as file:
        file.write(content.getvalue())
