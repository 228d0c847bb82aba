"""An estimator that notes whose rows it is fitted on and asked about. Column 0 is the person."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

SEEN = []


class Spy(ClassifierMixin, BaseEstimator):
    def __init__(self, answer=0):
        self.answer = answer

    def fit(self, X, y):
        self.people_ = set(X[:, 0])
        return self

    def predict(self, X):
        SEEN.append((self.people_, set(X[:, 0])))
        return np.full(len(X), self.answer)
