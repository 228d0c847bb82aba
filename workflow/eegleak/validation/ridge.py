"""Linear models that skip the work around each fit, so that cohorts can be many."""

from collections.abc import Container

import numpy as np

from eegleak.core.folds import Folds
from eegleak.fitting.refits import Predictor
from eegleak.models import fast_logistic
from eegleak.models.ridge import GroupRidge
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.targets import target_of


class QuickRidge:
    """It predicts as scikit-learn's RidgeClassifier(class_weight="balanced") does."""

    def __init__(self, X: np.ndarray, y: np.ndarray) -> None:
        self.X = np.column_stack([X, np.ones(len(X))]).astype("float32")
        self.member = (y[:, None] == np.arange(y.max() + 1)).astype("float32")
        self.upper = np.triu_indices(self.X.shape[1])
        columns, signs = np.ascontiguousarray(self.X.T), 2 * self.member.T - 1
        squares = [column * columns[index:] for index, column in enumerate(columns)]
        self.products = np.vstack([*squares, *(column * signs for column in columns)]).T

    def coefficients(self, masks: np.ndarray) -> np.ndarray:
        """For masks of training rows, as (masks, features + 1, classes). The intercept is last."""
        train, width = masks.astype("float32"), self.X.shape[1]
        counts = train @ self.member
        weights = train * ((counts.mean(axis=1, keepdims=True) / counts) @ self.member.T)
        squares, targets = np.split(weights @ self.products, [len(self.upper[0])], axis=1)
        gram = np.empty((len(masks), width, width))
        gram[:, self.upper[0], self.upper[1]] = gram[:, self.upper[1], self.upper[0]] = squares
        gram += np.diag(np.r_[np.ones(width - 1), 0])
        return np.linalg.solve(gram, targets.reshape(len(masks), width, -1)).astype("float32")

    def predict(self, splits: list[Folds], scored: Container[int] = ()) -> list[Predictions]:
        """The more splits at once, the fewer passes over the data."""
        fitted = iter(self.coefficients(np.vstack([folds.train for folds in splits])))
        made = []
        for folds in splits:
            scores = np.vstack([self.X[test] @ next(fitted) for test in folds.test])
            made.append(Predictions.of(folds.test, scores.argmax(axis=1), scores))
        return made


class QuickLogistic(QuickRidge):
    """The built-in logistic regression, for features that are standardised already."""

    def __init__(self, X: np.ndarray, y: np.ndarray) -> None:
        self.X, self.y = np.column_stack([X, np.ones(len(X))]), y

    def coefficients(self, masks: np.ndarray) -> np.ndarray:
        weights, _ = fast_logistic.fit_all(self.X[:, :-1], np.where(masks, self.y, -1))
        weights = np.concatenate([-weights, weights]) if len(weights) == 1 else weights
        return weights.transpose(1, 2, 0)


def predict_numbers(X: np.ndarray, truth: np.ndarray, weight: np.ndarray | None) -> Predictor:
    """By the built-in ridge regression, on the features as they are."""

    def predict(splits: list[Folds], scored: Container[int] = ()) -> list[Predictions]:
        collect, made = target_of(truth).collect, []
        for folds in splits:
            parts = [
                GroupRidge().fit(X[train], truth[train], folds.units[train]).predict(X[test])
                for train, test in folds.rows()
            ]
            made.append(collect(folds, np.concatenate(parts), None, truth, weight))
        return made

    return predict
