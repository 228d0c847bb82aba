"""Class-weighted logistic regression, by the scikit-learn solver that suits the data's shape."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression

MANY_ROWS = 10_000
MOST_WEIGHTS = 400  # the cost of a Newton step grows with their square


class Logistic(ClassifierMixin, BaseEstimator):
    """With many rows and few weights, Newton's method finds the minimum well before L-BFGS."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        is_tall = len(y) >= MANY_ROWS and X.shape[1] * len(self.classes_) <= MOST_WEIGHTS
        solver = "newton-cholesky" if is_tall else "lbfgs"
        self.model_ = LogisticRegression(class_weight="balanced", max_iter=5000, solver=solver)
        self.model_.fit(X, y)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.model_.predict_proba(X)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.model_.predict(X)
