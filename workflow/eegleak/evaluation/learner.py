"""The one place where a model is fitted. It only ever sees a fold's training rows."""

import sys
import time
from collections.abc import Container
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import make_pipeline

from eegleak.cohort.loading import Cohort
from eegleak.core import limits
from eegleak.core.design import codes
from eegleak.core.errors import InputError, NotApplicable
from eegleak.core.files import Json
from eegleak.core.folds import Folds, hold_out
from eegleak.core.seeds import stream
from eegleak.evaluation.nesting import group_parameters, one_score_a_class
from eegleak.evaluation.scores import Predictions, recalls
from eegleak.models.building import Classifier, build, is_kernel_machine

INNER_FOLDS = 3
LONG_WORK_SECONDS = 600


@dataclass
class Learner:
    """An estimator with its data. `y` numbers the classes in the order of their names."""

    name: str
    estimator: Any
    X: Any
    y: np.ndarray
    seed: int
    grid: dict[str, list[Any]] = field(default_factory=dict)
    choices: list[Json] = field(default_factory=list, init=False)

    @classmethod
    def of(cls, classifier: Classifier, cohort: Cohort) -> Self:
        estimator = build(classifier)
        if is_kernel_machine(estimator):
            limits.check_kernel_size(classifier.name, len(cohort.design))
        return cls(
            classifier.name,
            estimator,
            cohort.model_input(),
            cohort.design.y,
            classifier.seed,
            classifier.model.tune,
        )

    def subset(self, rows: np.ndarray) -> Self:
        return replace(self, X=self.X[rows], y=self.y[rows])

    def predict(self, folds: Folds, with_scores: bool = False) -> Predictions:
        """Fit on each fold's training rows and predict its test rows."""
        predicted, scores = [], []
        for train, test in folds.rows():
            began = time.monotonic()
            if self.grid:
                self.choices.append(self._tuned(train, folds.units))
            model = self._fit(train, folds.units, self.choices[-1] if self.grid else {})
            outcome = self._apply(model, test, with_scores)
            predicted.append(outcome[0])
            scores.append(outcome[1])
            expected = (time.monotonic() - began) * len(folds)
            if len(predicted) == 1 and expected > LONG_WORK_SECONDS:
                notice = (
                    f"{self.name}: {len(folds)} fits will take about {expected / 60:.0f} minutes."
                )
                print(notice, file=sys.__stderr__, flush=True)
        return Predictions.of(
            folds.test, np.concatenate(predicted), np.vstack(scores) if with_scores else None
        )

    def predict_each(self, splits: list[Folds], scored: Container[int] = ()) -> list[Predictions]:
        """`scored` holds the places of the splits whose scores are needed too."""
        return [self.predict(folds, place in scored) for place, folds in enumerate(splits)]

    def candidates(self) -> list[tuple[Json, Self]]:
        """Each setting of the grid, with a learner that is fixed to it."""
        return [
            (setting, replace(self, estimator=clone(self.estimator).set_params(**setting), grid={}))
            for setting in ParameterGrid(self.grid)
        ]

    def _tuned(self, train: np.ndarray, units: np.ndarray) -> Json:
        y = self.y[train]
        inner = hold_out(codes(units[train]), y, INNER_FOLDS, stream(self.seed, "tuning"))
        if not inner.class_counts(y).all():
            raise NotApplicable(
                f"'{self.name}' cannot be tuned, since a class comes from only one person or "
                "stretch of a training set"
            )

        def score(candidate: Learner) -> float:
            made = candidate.subset(train).predict(inner)
            return recalls(y[made.row], made.predicted, y.max() + 1).mean()

        return max(self.candidates(), key=lambda pair: score(pair[1]))[0]

    def _input(self, rows: np.ndarray) -> Any:
        return (
            self.X[rows]
            if getattr(self.estimator, "reads_lazily", False)
            else np.asarray(self.X[rows])
        )

    def _fit(self, train: np.ndarray, units: np.ndarray, setting: Json) -> Any:
        model = one_score_a_class(clone(self.estimator).set_params(**setting))
        if isinstance(self.X, np.ndarray) and np.isnan(self.X).any():
            model = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), model)
        extra = dict.fromkeys(group_parameters(model), units[train])
        try:
            model.fit(self._input(train), self.y[train], **extra)
        except (MemoryError, InputError, NotApplicable):
            raise
        except Exception as error:  # the user's own code can raise anything
            raise self._failure("fitted", error) from error
        return model

    def _apply(
        self, model: Any, test: np.ndarray, with_scores: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        X = self._input(test)
        scores = np.full((len(test), self.y.max() + 1), np.nan)
        try:
            if with_scores and hasattr(model, "predict_proba"):
                scores = model.predict_proba(X)
            elif with_scores and hasattr(model, "decision_function"):
                scores = model.decision_function(X)
                scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
            # Asking such a model again would only repeat its work.
            known = with_scores and getattr(model, "predicts_most_probable", False)
            predicted = scores.argmax(axis=1) if known else np.asarray(model.predict(X)).ravel()
        except MemoryError:
            raise
        except Exception as error:
            raise self._failure("applied", error) from error
        if len(predicted) != len(test) or not np.isin(predicted, self.y).all():
            raise InputError(f"models.{self.name}: predict must return one class for each row.")
        if scores.shape != (len(test), self.y.max() + 1):
            raise InputError(f"models.{self.name}: it must give one score for each class.")
        # A model's scores come in the order of its own `classes_`.
        order = getattr(model, "classes_", None)
        if order is not None and len(order) == scores.shape[1]:
            scores = scores[:, np.argsort(order)]
        return predicted.astype(np.int64), scores

    def _failure(self, step: str, error: Exception) -> InputError:
        cause = " ".join(str(error).split())[:400]
        return InputError(
            f"The model '{self.name}' could not be {step} ({type(error).__name__}: {cause}). "
            "Check its parameters and its input."
        )
