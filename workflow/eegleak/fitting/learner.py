"""The one place where a model is fitted. It only ever sees a fold's training rows."""

import warnings
from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import make_pipeline

from eegleak.cohort.loading import Cohort
from eegleak.config.models import Params
from eegleak.core import limits
from eegleak.core.design import codes
from eegleak.core.errors import InputError, NotApplicable
from eegleak.core.folds import Folds
from eegleak.core.seeds import stream
from eegleak.fitting.inner_splits import bind_groups, group_parameters
from eegleak.fitting.side_by_side import each
from eegleak.models.building import Classifier, build, is_kernel_machine
from eegleak.models.seeding import repeatably
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.targets import target_of

INNER_FOLDS = 3


class Fit(NamedTuple):
    """What one fold's model said of its test rows, and the setting that tuning chose for it."""

    predicted: np.ndarray
    scores: np.ndarray
    choice: Params
    converged: bool
    model: Any = None


@dataclass
class Learner:
    """An estimator with its data.

    `y` holds numeric labels as floats, or numbers the classes in the order of their names. `weight`
    is each window's in the baseline of numeric labels, and never reaches the estimator.
    """

    name: str
    estimator: Any
    X: Any
    y: np.ndarray
    seed: int
    grid: dict[str, list[Any]] = field(default_factory=dict)
    weight: np.ndarray | None = None
    choices: list[Params] = field(default_factory=list, init=False)
    converged: bool = field(default=True, init=False)

    @classmethod
    def of(cls, classifier: Classifier, cohort: Cohort) -> Self:
        if classifier.left_out:
            raise NotApplicable(classifier.left_out)
        estimator = build(classifier)
        if is_kernel_machine(estimator):
            limits.check_kernel_size(classifier.name, len(cohort.design))
        return cls(
            classifier.name,
            estimator,
            cohort.model_input(),
            cohort.design.truth,
            classifier.seed,
            classifier.model.tune,
            cohort.design.weight,
        )

    def subset(self, rows: np.ndarray) -> Self:
        weight = None if self.weight is None else self.weight[rows]
        return replace(self, X=self.X[rows], y=self.y[rows], weight=weight)

    def predict(
        self, folds: Folds, with_scores: bool = False, done: Mapping[int, Fit] | None = None
    ) -> Predictions:
        """Fit on each fold's training rows and predict its test rows, unless that is `done`."""
        known = dict(done or {})
        left = [fold for fold in range(len(folds)) if fold not in known]
        known |= zip(left, each(lambda k: self.fit_fold(folds, k, with_scores), left), strict=True)
        fits = [known[fold] for fold in range(len(folds))]
        self.choices += [fit.choice for fit in fits if self.grid]
        self.converged &= all(fit.converged for fit in fits)
        predicted = np.concatenate([fit.predicted for fit in fits])
        scores = np.vstack([fit.scores for fit in fits]) if with_scores else None
        return target_of(self.y).collect(folds, predicted, scores, self.y, self.weight)

    def fit_fold(self, folds: Folds, fold: int, with_scores: bool, with_model: bool = False) -> Fit:
        fit = repeatably(self.seed, lambda: self._fit_fold(folds, fold, with_scores))
        return fit if with_model else fit._replace(model=None)

    def _fit_fold(self, folds: Folds, fold: int, with_scores: bool) -> Fit:
        train, test = np.flatnonzero(folds.train[fold]), np.flatnonzero(folds.test[fold])
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ConvergenceWarning)
            choice = self._tuned(train, folds.units) if self.grid else {}
            model = self._fit(train, folds.units, choice)
        for warning in caught:
            warnings.warn_explicit(
                warning.message, warning.category, warning.filename, warning.lineno
            )
        converged = not any(warning.category is ConvergenceWarning for warning in caught)
        return Fit(*self._apply(model, test, with_scores), choice, converged, model)

    def predict_each(self, splits: list[Folds], scored: Container[int] = ()) -> list[Predictions]:
        """`scored` holds the places of the splits whose scores are needed too."""
        places = list(enumerate(splits))
        every = [(folds, k, place in scored) for place, folds in places for k in range(len(folds))]
        fits = iter(each(lambda given: self.fit_fold(*given), every))
        return [
            self.predict(folds, place in scored, {k: next(fits) for k in range(len(folds))})
            for place, folds in places
        ]

    def candidates(self) -> list[tuple[Params, Self]]:
        """Each setting of the grid, with a learner that is fixed to it."""
        return [
            (setting, replace(self, estimator=clone(self.estimator).set_params(**setting), grid={}))
            for setting in ParameterGrid(self.grid)
        ]

    def _tuned(self, train: np.ndarray, units: np.ndarray) -> Params:
        y, target = self.y[train], target_of(self.y)
        inner = target.hold_out(codes(units[train]), y, INNER_FOLDS, stream(self.seed, "tuning"))
        if not target.can_learn(inner, y):
            raise NotApplicable(
                f"'{self.name}' cannot be tuned, since a class comes from only one person or "
                "stretch of a training set"
            )

        def score(candidate: Learner) -> float:
            made = candidate.subset(train).predict(inner)
            return target.tuning_score(y[made.row], made.predicted)

        return max(self.candidates(), key=lambda pair: score(pair[1]))[0]

    def _input(self, rows: np.ndarray) -> Any:
        is_lazy = getattr(self.estimator, "reads_lazily", False)
        return self.X[rows] if is_lazy else np.asarray(self.X[rows])

    def _fit(self, train: np.ndarray, units: np.ndarray, setting: Params) -> Any:
        model = clone(self.estimator).set_params(**setting)
        # An SVM set to "ovo" scores pairs of classes. "ovr" predicts the same, and scores classes.
        for key, value in model.get_params().items():
            if key.endswith("decision_function_shape") and value == "ovo":
                model.set_params(**{key: "ovr"})
        if isinstance(self.X, np.ndarray) and np.isnan(self.X.min()):
            model = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), model)
        try:
            bind_groups(model, [(self.y[train], units[train])])
            extra = dict.fromkeys(group_parameters(model), units[train])
            model.fit(self._input(train), self.y[train], **extra)
        except (MemoryError, InputError, NotApplicable):
            raise
        except Exception as error:  # the user's own code can raise anything
            raise self._failure("fitted", error) from error
        return model

    def _apply(
        self, model: Any, test: np.ndarray, with_scores: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        try:
            return target_of(self.y).apply(model, self._input(test), self.y, with_scores)
        except MemoryError:
            raise
        except InputError as error:
            raise InputError(f"models.{self.name}: {error}") from None
        except Exception as error:
            raise self._failure("applied", error) from error

    def _failure(self, step: str, error: Exception) -> InputError:
        cause = " ".join(str(error).split())[:400]
        return InputError(
            f"The model '{self.name}' could not be {step} ({type(error).__name__}: {cause}). "
            "Check its parameters and its input."
        )
