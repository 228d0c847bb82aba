"""The job that writes `models/`: each model, its card, and the recipe for their input."""

import shutil
from pathlib import Path

import pyarrow.parquet as pq

from eegleak.analyses.saved_models import SavedModel
from eegleak.analyses.summary import Summary
from eegleak.config.built_in_models import entry_named
from eegleak.config.features import FEATURES
from eegleak.config.reading import Reading, Unit
from eegleak.config.signal import SignalSettings
from eegleak.core.window_table import feature_names
from eegleak.files.paths import native_path
from eegleak.files.writing import read_json, write_json
from eegleak.predict import recipe
from eegleak.predict.card import card
from eegleak.predict.recipe import KeptModel, Preparation, Recipe
from eegleak.runner.contents import content_digest

DESCRIBING = ("subject", "session", "recording", "trial", "time")


def run(
    table: Path,
    summary: Path,
    fitted: list[Path],
    reading: Reading,
    units: list[Unit],
    folder: Path,
) -> None:
    results = Summary.model_validate(read_json(summary))
    made = _recipe(results, feature_names(pq.read_schema(table).names), reading, units)
    folder.mkdir()
    write_json(folder / recipe.FILE, made)
    files = {file.stem: file for file in fitted}
    for model in made.models:
        name = model.classifier
        shutil.copyfile(files[name], folder / f"{name}.joblib")
        (folder / f"{name}.txt").write_text(card(results, made, model), encoding="utf-8")


def _recipe(summary: Summary, features: list[str], reading: Reading, units: list[Unit]) -> Recipe:
    dataset, signal = summary.settings.dataset, _preparation(summary, reading, units)
    models = [_kept(summary, saved) for saved in summary.saved_models]
    if reading.events and (kept := summary.settings.keep.classes):
        events = {name: label for name, label in reading.events.items() if label in kept}
        reading = reading.model_copy(update={"events": events or None})
    code, files = [reading.reader, *(model.factory for model in models)], []
    if signal:
        code += [name for name in signal.settings.features if name not in FEATURES]
        files += signal.settings.feature_reads
    files += [reference.rpartition(":")[0] for reference in code if reference]
    return Recipe(
        models=models,
        features=features,
        classes=sorted(summary.data.classes) if summary.scale.has_classes else None,
        reading=reading,
        signal=signal,
        columns={key: dataset[key] for key in DESCRIBING if dataset.get(key) not in (None, "row")},
        own_files={file: content_digest(native_path(file)) for file in files},
        versions=summary.versions,
    )


def _preparation(summary: Summary, reading: Reading, units: list[Unit]) -> Preparation | None:
    data, settings = summary.data, summary.settings
    if not (data.channels and data.sampling_rates and data.window_seconds):
        return None
    return Preparation(
        settings=SignalSettings(**settings.model_dump(include=set(SignalSettings.model_fields))),
        channels=data.channels,
        sampling_rates=data.sampling_rates,
        window_seconds=data.window_seconds,
        units=units,
        is_event_locked=bool(reading.epoch or (settings.baseline and data.events)),
        is_bids=settings.dataset.kind == "bids",
    )


def _kept(summary: Summary, saved: SavedModel) -> KeptModel:
    own = summary.settings.models.get(saved.classifier)
    entry = entry_named(saved.classifier, summary.design.label_type)
    code = own.model_dump(include={"factory", "estimator"}) if own and saved.own_modules else {}
    is_network = own and (own.estimator or "").startswith("eegleak.models.cnn")
    kind = "raw" if is_network else (own or entry).input
    return KeptModel.model_validate({**saved.model_dump(), **code, "input": kind})
