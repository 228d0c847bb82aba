"""The built-in SVM for many label vectors. Its kernel matrix does not depend on the labels.

With two classes and enough vectors, all are solved together by ADMM (Boyd et al. 2011), whose steps
are products with one matrix. scikit-learn fits the rest, on the shared kernel matrix. Fitting each
from the start would make a default run on EEGMAT take about half as long again.
"""

import numpy as np
import sklearn
from scipy import linalg
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

MOST_ROWS = 8_000  # a kernel matrix of 512 MB
# Inverting the matrix pays only for enough vectors, and its time grows with the cube of the rows.
FEWEST_TOGETHER, MOST_ROWS_TOGETHER = 25, 4_000
STIFFNESS, RELAXATION = 0.5, 1.6
MOST_ITERATIONS = 200
TOLERANCE = 1e-4  # on the weights, which leaves the margins about as exact as scikit-learn's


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
    solved = np.zeros(len(labels), dtype=bool)
    if labels.max() == 1 and len(labels) >= FEWEST_TOGETHER and len(train) <= MOST_ROWS_TOGETHER:
        weights, intercepts, solved = _fit_together(kernel, labels == 1)
        own = weights @ to_test.T + intercepts[:, None]
        predicted[:], margins[:] = own > 0, np.stack([-own, own], axis=2)
    model = SVC(kernel="precomputed", class_weight="balanced", shrinking=False)
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        for index in np.flatnonzero(~solved):
            own = model.fit(kernel, labels[index]).decision_function(to_test)
            margins[index] = np.column_stack([-own, own]) if own.ndim == 1 else own
            # With more classes, the SVM breaks ties between its votes in a way of its own.
            predicted[index] = own > 0 if own.ndim == 1 else model.predict(to_test)
    return predicted, margins


def _fit_together(
    kernel: np.ndarray, is_second: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows' signed weights, the intercepts, and which vectors were solved.

    It minimises w K w / 2 - y w, for y = ±1. The weights sum to 0, and each lies between 0 and y
    times its class's weight. One half of a step keeps the first condition, and one the second.
    """
    share = is_second.mean(axis=1, keepdims=True)
    y = np.where(is_second, 1, -1).astype("float32")
    bound = (y / np.where(is_second, 2 * share, 2 - 2 * share)).astype("float32")
    low, high = np.minimum(bound, 0), np.maximum(bound, 0)
    stiffened = kernel.astype("float32")
    stiffened[np.diag_indices(len(kernel))] += STIFFNESS
    inverse = linalg.inv(stiffened, overwrite_a=True, check_finite=False)
    sums = inverse.sum(axis=0)
    to_intercept = sums / sums.sum()
    inverse -= np.outer(sums, to_intercept)

    weights, intercepts, solved = np.zeros_like(y), np.zeros(len(y)), np.zeros(len(y), dtype=bool)
    active, bounded, debt = np.arange(len(y)), np.zeros_like(y), np.zeros_like(y)
    for _ in range(MOST_ITERATIONS):
        pull = y + STIFFNESS * (bounded - debt)
        free, before = pull @ inverse, bounded
        debt += RELAXATION * free + (1 - RELAXATION) * before
        bounded = np.clip(debt, low, high)
        debt -= bounded
        done = np.maximum(abs(free - bounded), abs(bounded - before)).max(axis=1) < TOLERANCE
        if done.any():
            weights[active[done]], intercepts[active[done]] = free[done], pull[done] @ to_intercept
            # Only a weight well inside its bounds settles the intercept.
            is_inside = np.minimum(bounded - low, high - bounded) > 100 * TOLERANCE
            solved[active[done]] = is_inside[done].any(axis=1)
            active, y, low, high, bounded, debt = (
                own[~done] for own in (active, y, low, high, bounded, debt)
            )
            if not len(active):
                break
    return weights, intercepts, solved
