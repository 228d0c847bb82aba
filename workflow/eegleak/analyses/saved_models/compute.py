"""The job that fits one model on everyone, and saves it."""

import io
import pickle
import platform
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Ridge
from sklearn.pipeline import Pipeline

from eegleak.analyses.saved_models import Results, SavedModel
from eegleak.cohort.loading import Cohort
from eegleak.config.built_in_models import BUILT_IN_FOR
from eegleak.config.models import Params
from eegleak.core.errors import NotApplicable
from eegleak.files.seen_files import is_installed
from eegleak.fitting.learner import Learner
from eegleak.models.building import Classifier
from eegleak.models.forest import Forest
from eegleak.models.logistic import Logistic
from eegleak.models.ridge import GroupRidge
from eegleak.models.seeding import repeatably


@dataclass
class OnEveryone(Learner):
    """With `features`, the model learns their names, and so refuses columns in another order."""

    features: list[str] | None = None

    def on_all_rows(self, units: np.ndarray) -> tuple[Any, Params]:
        rows = np.arange(len(self.y))
        choice = self._tuned(rows, units) if self.grid else {}
        return self._fit(rows, units, choice), choice

    def _input(self, rows: np.ndarray) -> Any:
        given = super()._input(rows)
        return pd.DataFrame(given, columns=self.features, copy=False) if self.features else given


def run(cohort: Cohort, classifier: Classifier, file: Path) -> Results:
    file.touch()  # the workflow expects it even of a model that cannot be saved
    if classifier.model.predictions:
        raise NotApplicable("it was trained elsewhere")
    design, learner = cohort.design, OnEveryone.of(classifier, cohort)
    # A user's model is promised plain arrays, and classes that are numbered.
    is_built_in = classifier.name in BUILT_IN_FOR[classifier.label_type]
    if is_built_in and design.values is None:
        learner.y = np.array(design.classes, dtype=object)[design.y]
    if is_built_in and classifier.model.input == "features":
        learner.features = list(cohort.features)
    units = design.group if design.group.any() else design.label_unit
    model, choice = repeatably(classifier.seed, lambda: learner.on_all_rows(units))
    packages, own_modules = _save(_portable(model), file)
    saved = SavedModel(
        classifier=classifier.name,
        packages=packages,
        own_modules=own_modules,
        predicts_labels=is_built_in or design.values is not None,
        fills_empty=isinstance(learner.X, np.ndarray) and bool(np.isnan(learner.X.min())),
        tuned={key: repr(value) for key, value in choice.items()},
    )
    return Results(saved_models=[saved])


def _portable(model: Any) -> Any:
    """The same predictions, from scikit-learn's classes in place of ours, and without a GPU."""
    if type(model) is Pipeline:
        model.steps = [(name, _portable(step)) for name, step in model.steps]
    elif isinstance(model, Logistic):
        return model.model_
    elif isinstance(model, Forest):
        model.__class__ = RandomForestClassifier  # the two differ only in how they are fitted
    elif isinstance(model, GroupRidge):
        ridge = Ridge(alpha=model.alpha_.item())
        ridge.coef_, ridge.intercept_ = model.coef_.ravel(), model.intercept_.item()
        ridge.n_features_in_ = len(ridge.coef_)
        return ridge
    elif type(model).__module__ == "eegleak.models.cnn":  # importing it takes PyTorch
        model.network_, model.device_ = model.network_.cpu(), "cpu"
    return model


def _save(model: Any, file: Path) -> tuple[dict[str, str], list[str]]:
    """Return what loading will import: packages with their versions, and the user's modules."""
    names, packages, own = {"joblib"}, {}, []

    class Noting(pickle.Pickler):
        def reducer_override(self, part: Any) -> Any:
            names.add(str(getattr(part, "__module__", "builtins")).partition(".")[0])
            if "<" not in str(getattr(part, "__qualname__", "")):
                return NotImplemented
            # A lambda or a local class is saved as its bytecode, which suits only this Python.
            packages["python"] = platform.python_version()
            return str, ()

    try:
        Noting(io.BytesIO()).dump(model)
        if "python" in packages:
            model = joblib.wrap_non_picklable_objects(model, keep_wrapper=False)
        joblib.dump(model, file)
    except (OSError, MemoryError):
        raise
    except Exception as error:  # the user's own objects can raise anything
        file.write_bytes(b"")
        raise NotApplicable(f"joblib cannot save it ({type(error).__name__}: {error})") from None
    for name in sorted(names & sys.modules.keys() - sys.stdlib_module_names):
        module = sys.modules[name]
        if name == "eegleak" or is_installed(getattr(module, "__file__", None) or ""):
            packages[name] = str(getattr(module, "__version__", ""))
        else:
            own.append(name)
    return packages, own
