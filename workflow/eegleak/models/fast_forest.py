"""scikit-learn's random forest, tree for tree, without the checks that it repeats for each."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array

from eegleak.models.sklearn_internals import grow_tree, tree_chances


class BalancedForest(ClassifierMixin, BaseEstimator):
    """The same as RandomForestClassifier(n_estimators, class_weight="balanced_subsample").

    Since scikit-learn 1.9, "balanced" resamples the classes, which is not the study's forest.
    A test compares the two, and pyproject.toml caps scikit-learn at the version that it passed on.
    """

    predicts_most_probable = True

    def __init__(self, n_estimators: int = 300, random_state: int | None = None) -> None:
        self.n_estimators = n_estimators
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        X = check_array(X, dtype="float32", order="F")  # a split reads one column at a time
        self.classes_, y = np.unique(y, return_inverse=True)
        classes, column = len(self.classes_), y[:, None].astype(float)
        seeds, rng = np.random.RandomState(self.random_state), np.random.RandomState()
        self.trees_ = []
        for _ in range(self.n_estimators):
            seed = seeds.randint(np.iinfo(np.int32).max)
            rng.seed(seed)
            drawn = rng.randint(0, len(y), len(y), dtype=np.int32)
            sizes = np.bincount(y[drawn], minlength=classes)
            class_weight = len(y) / (np.count_nonzero(sizes) * np.maximum(sizes, 1))
            weight = np.bincount(drawn, minlength=len(y)) * class_weight[y]
            rng.seed(seed)
            self.trees_.append(grow_tree(X, column, classes, weight, rng))
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        X = check_array(X, dtype="float32")
        votes = np.zeros((len(X), len(self.classes_)))
        for tree in self.trees_:
            votes += tree_chances(tree, X)
        return votes / len(self.trees_)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
