"""Class-weighted logistic regression, by the solver that suits the shape of the data."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression

MANY_ROWS = 10_000
MOST_WEIGHTS = 500  # the cost of a Newton step grows with their square
ROWS_TO_START_FROM = 4_000


class Logistic(ClassifierMixin, BaseEstimator):
    """LogisticRegression(class_weight="balanced", max_iter=5000).

    With many rows and few weights, Newton's method reaches the same minimum several times as fast
    as L-BFGS. Most of its steps are taken on a sample of the same training rows. The loss is
    convex, so where the last steps start from does not change where they end.
    """

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.model_ = model = LogisticRegression(class_weight="balanced", max_iter=5000)
        if len(y) >= MANY_ROWS:
            classes, first = np.unique(y, return_index=True)
            if X.shape[1] * (len(classes) if len(classes) > 2 else 1) <= MOST_WEIGHTS:
                drawn = np.random.default_rng(0).choice(len(y), ROWS_TO_START_FROM, replace=False)
                sample = np.union1d(drawn, first)
                model.set_params(solver="newton-cholesky", warm_start=True)
                model.fit(X[sample], y[sample])
        self.classes_ = model.fit(X, y).classes_
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.model_.predict_proba(X)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.model_.predict(X)
