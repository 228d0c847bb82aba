"""Class-weighted logistic regression, by the scikit-learn solver that suits the data's shape."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression

MANY_ROWS = 10_000
ONE_ROW_IN = 10
MOST_WEIGHTS = 400  # the cost of a Newton step grows with their square


class Logistic(ClassifierMixin, BaseEstimator):
    """With many rows and few weights, Newton's method finds the minimum well before L-BFGS."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_, firsts = np.unique(y, return_index=True)
        self.model_ = LogisticRegression(class_weight="balanced", max_iter=5000)
        if len(y) >= MANY_ROWS and X.shape[1] * len(self.classes_) <= MOST_WEIGHTS:
            # A start from some of the rows halves the steps. There is only one minimum to end in.
            some = np.union1d(firsts, np.arange(0, len(y), ONE_ROW_IN))
            self.model_.set_params(solver="newton-cholesky", warm_start=True).fit(X[some], y[some])
            if len(self.classes_) > 2:  # scikit-learn 1.6 is wrong unless the last one starts at 0
                self.model_.intercept_ = self.model_.intercept_ - self.model_.intercept_[-1]
        self.model_.fit(X, y).set_params(warm_start=False)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.model_.predict_proba(X)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.model_.predict(X)
