"""Ridge regression whose penalty is chosen by holding out whole groups."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

PENALTIES = np.logspace(-1, 7, 9)
INNER_FOLDS = 5


def ridge() -> Pipeline:
    return make_pipeline(StandardScaler(), GroupRidge())


class GroupRidge(RegressorMixin, BaseEstimator):
    """RidgeCV(PENALTIES, cv=GroupKFold(5), scoring="neg_mean_squared_error"), for many labels.

    `y` may be (rows, labels), and each label then gets its own penalty. One decomposition for each
    inner fold serves every penalty and label. A permutation takes RidgeCV hundreds of times as
    long, and a default run has hundreds of them.
    """

    def fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        X, Y = np.asarray(X, float), np.reshape(y, (len(y), -1))
        groups = np.arange(len(X)) if groups is None else groups
        mean, self.intercept_ = X.mean(axis=0), Y.mean(axis=0)
        X, Y = X - mean, Y - self.intercept_
        if X.shape[1] > len(X):  # the rows span fewer dimensions than the features
            basis = np.linalg.qr(X.T)[0]
            self.coef_ = basis @ self._coefficients(X @ basis, Y, groups)
        else:
            self.coef_ = self._coefficients(X, Y, groups)
        self.intercept_ = self.intercept_ - mean @ self.coef_
        self.shape_ = np.shape(y)[1:]
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return (np.asarray(X) @ self.coef_ + self.intercept_).reshape(len(X), *self.shape_)

    def _coefficients(self, X: np.ndarray, Y: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """For centred X and Y. A single group cannot be held out, and gets the largest penalty."""
        gram, cross = X.T @ X, X.T @ Y
        errors = np.zeros((len(PENALTIES), Y.shape[1]))
        count = min(INNER_FOLDS, len(np.unique(groups)))
        for train, test in GroupKFold(count).split(X, groups=groups) if count > 1 else ():
            own_x, own_y = X[test], Y[test]
            x_mean, y_mean = -own_x.sum(axis=0) / len(train), -own_y.sum(axis=0) / len(train)
            own_cross = own_x.T @ own_y
            values, axes = np.linalg.eigh(
                gram - own_x.T @ own_x - len(train) * np.outer(x_mean, x_mean)
            )
            along = axes.T @ (cross - own_cross - len(train) * np.outer(x_mean, y_mean))
            tested = (own_x - x_mean) @ axes
            tested_gram, tested_cross = tested.T @ tested, tested.T @ (own_y - y_mean)
            for error, penalty in zip(errors, PENALTIES, strict=True):
                # The squared error, less the labels' own squares, which no penalty changes.
                weights = along / (values + penalty)[:, None]
                squares = weights * (tested_gram @ weights - 2 * tested_cross)
                error += squares.sum(axis=0) / len(test)
        self.alpha_ = PENALTIES[errors.argmin(axis=0) if count > 1 else [-1] * Y.shape[1]]
        values, axes = np.linalg.eigh(gram)
        return axes @ (axes.T @ cross / (values[:, None] + self.alpha_))
