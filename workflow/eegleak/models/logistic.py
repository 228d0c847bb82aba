"""Class-weighted logistic regression, by the solver that suits the shape of the data."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression

from eegleak.models.newton import softmax_weights

MANY_ROWS = 10_000
MOST_WEIGHTS = 400  # the cost of a Newton step grows with their square


class Logistic(ClassifierMixin, BaseEstimator):
    """LogisticRegression(class_weight="balanced", max_iter=5000).

    With many rows and few weights, Newton's method finds the same minimum much sooner than L-BFGS.
    """

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_, numbered = np.unique(y, return_inverse=True)
        self.model_ = model = LogisticRegression(class_weight="balanced", max_iter=5000)
        is_tall = len(y) >= MANY_ROWS and X.shape[1] * len(self.classes_) <= MOST_WEIGHTS
        weights = softmax_weights(np.asarray(X), numbered) if is_tall else None
        if weights is None:
            model.fit(X, y)
        else:
            weights = weights[1:] - weights[:1] if len(weights) == 2 else weights
            model.coef_, model.intercept_ = weights[:, :-1], weights[:, -1]
            model.classes_ = self.classes_
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.model_.predict_proba(X)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.model_.predict(X)
