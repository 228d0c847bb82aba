"""The built-in SVM for many label vectors. Its kernel matrix does not depend on the labels.

Computing it for each fit, as scikit-learn does, makes the test against chance take nearly four
times as long, and a default run on EEGMAT more than a tenth longer.
"""

import numpy as np
import sklearn
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

MOST_ROWS = 8_000  # a kernel matrix of 512 MB


def predict_all(
    train: np.ndarray, labels: np.ndarray, test: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Predictions as (label vectors, test rows), and the classes' margins on a third axis.

    The predictions are all -1 where the matrix would be too large.
    """
    predicted = np.full((len(labels), len(test)), -1)
    margins = np.zeros((*predicted.shape, labels.max() + 1))
    if len(train) > MOST_ROWS:
        return predicted, margins
    gamma = 1 / (train.shape[1] * train.var()) if train.var() else 1.0  # what "scale" means
    kernel, to_test = rbf_kernel(train, gamma=gamma), rbf_kernel(test, train, gamma=gamma)
    model = SVC(kernel="precomputed", class_weight="balanced", shrinking=False)
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        for index, y in enumerate(labels):
            own = model.fit(kernel, y).decision_function(to_test)
            margins[index] = np.column_stack([-own, own]) if own.ndim == 1 else own
            # With more classes, the SVM breaks ties between its votes in a way of its own.
            predicted[index] = own > 0 if own.ndim == 1 else model.predict(to_test)
    return predicted, margins
