"""Apply a run's saved models to files that have no labels."""

import re
import warnings
from collections.abc import Iterator, Mapping
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import joblib
import mne
import numpy as np
import pandas as pd
from sklearn.exceptions import InconsistentVersionWarning

from eegleak import __version__
from eegleak.core.errors import InputError, listing, raise_problems
from eegleak.core.wording import counted
from eegleak.files.paths import TABLE_SUFFIXES, native_path
from eegleak.files.user_code import import_current, load_function
from eegleak.predict.recipe import KeptModel, Recipe
from eegleak.predict.recordings import from_recording
from eegleak.predict.tables import Prepared, from_table, holds_features
from eegleak.runner.contents import content_digest

NO_RATE = re.compile(r"Set dataset\.sampling_rate.*")


def predict(
    folder: Path, recipe: Recipe, files: Mapping[Path, Path | None]
) -> tuple[pd.DataFrame, list[str]]:
    """One row a window and model, and notes. `files` gives each file's events, if it has any."""
    _check_own_files(recipe)
    models = [(kept, _load(folder, kept)) for kept in recipe.models]
    parts, notes, problems = [], list(_other_versions(recipe)), []
    for path, events in files.items():
        with TemporaryDirectory(prefix="eegleak-") as scratch, mne.use_log_level("error"):
            try:
                prepared = _prepare(path, events, recipe, Path(scratch))
            except InputError as error:
                # The readers name the setting of a config, and here there is none.
                problems.append(NO_RATE.sub("Give --sampling-rate.", str(error)))
                continue
            notes += prepared.notes
            if lost := prepared.dropped:
                reasons = listing(f"{count:,} {reason}" for reason, count in lost.items())
                total = counted(lost.total() + len(prepared.windows), "window")
                notes.append(f"{path}: dropped {lost.total():,} of {total} ({reasons}).")
            for kept, model in models if len(prepared.windows) else ():
                answers = [_answers(kept, model, X, recipe) for X in prepared.batches(kept.input)]
                where = prepared.windows.reset_index(drop=True).assign(classifier=kept.classifier)
                where.insert(0, "file", str(path))
                parts.append(where.join(pd.concat(answers, ignore_index=True)))
    raise_problems(problems, "Nothing was written")
    if not parts:
        raise InputError(" ".join(["No window is left to predict. Check the files.", *notes]))
    return pd.concat(parts, ignore_index=True), notes


def _prepare(path: Path, events: Path | None, recipe: Recipe, scratch: Path) -> Prepared:
    is_table = path.suffix.lower() in TABLE_SUFFIXES
    if not recipe.signal and not is_table:
        raise InputError(
            f"{path}: the models were trained on a table of features, so eegleak cannot compute "
            "those from a recording. Give a table with the same columns."
        )
    if not recipe.signal or (is_table and holds_features(path, recipe)):
        return from_table(path, recipe)
    return from_recording(path, events, recipe, scratch)


def _answers(kept: KeptModel, model: Any, X: Any, recipe: Recipe) -> pd.DataFrame:
    X = X if hasattr(model, "feature_names_in_") else np.asarray(X)
    try:
        answers = pd.DataFrame({"predicted": np.ravel(model.predict(X))})
        scoring = getattr(model, "predict_proba", None) or getattr(model, "decision_function", None)
        scores = np.asarray(scoring(X)) if scoring and recipe.classes else None
    except Exception as error:  # the user's own code can raise anything
        raise InputError(
            f"The model '{kept.classifier}' could not be applied ({type(error).__name__}: {error})."
            " Check its input, and the versions on its card."
        ) from error
    if not recipe.classes:
        return answers
    classes = np.array(recipe.classes, dtype=object)
    order = getattr(model, "classes_", np.arange(len(classes)))
    if not kept.predicts_labels:
        answers["predicted"] = classes[answers["predicted"].astype(int)]
        order = classes[np.asarray(order, int)]
    if scores is not None:
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        answers[[f"score_{label}" for label in order]] = scores
    return answers


def _load(folder: Path, kept: KeptModel) -> Any:
    file = folder / f"{kept.classifier}.joblib"
    try:
        if kept.factory:
            load_function(kept.factory)
        elif kept.estimator:
            import_current(kept.estimator.replace(":", ".").rpartition(".")[0])
        # The notes say this once, and in plain words.
        with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
            return joblib.load(file)
    except Exception as error:  # loading runs the code of other packages
        raise InputError(
            f"{file}: cannot be loaded ({type(error).__name__}: {error}). Its card, "
            f"{kept.classifier}.txt, says what that needs. If you have all that, copy it again."
        ) from error


def _check_own_files(recipe: Recipe) -> None:
    for typed, digest in recipe.own_files.items():
        if not (file := native_path(typed)).exists():
            raise InputError(
                f"{typed}: the run used this file of yours, and the models need it too. Work in "
                "the folder where the run was made, or copy the file to the same place here."
            )
        if content_digest(file) != digest:
            raise InputError(
                f"{typed}: this has changed since the run, so the models might get another input "
                "than they were trained on. Restore it, or run the config again."
            )


def _other_versions(recipe: Recipe) -> Iterator[str]:
    for name in ("eegleak", "scikit-learn", *(["mne"] if recipe.signal else [])):
        now = __version__ if name == "eegleak" else metadata.version(name)
        if (then := recipe.versions.get(name, now)) != now:
            yield f"The run used {name} {then}, and this is {now}, so predictions may differ."
