"""The built-in SVM for many label vectors. Its kernel matrix does not depend on the labels."""

import numpy as np
import sklearn
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

MOST_ROWS = 8_000  # a kernel matrix of 512 MB


def predict_all(train: np.ndarray, labels: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Predictions as (label vectors, test rows); all -1 where the matrix would be too large."""
    if len(train) > MOST_ROWS:
        return np.full((len(labels), len(test)), -1)
    gamma = 1 / (train.shape[1] * train.var()) if train.var() else 1.0  # what "scale" means
    kernel, to_test = rbf_kernel(train, gamma=gamma), rbf_kernel(test, train, gamma=gamma)
    model = SVC(kernel="precomputed", class_weight="balanced", shrinking=False)
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        return np.array([model.fit(kernel, y).predict(to_test) for y in labels])
