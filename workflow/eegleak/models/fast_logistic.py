"""The built-in logistic regression for many label vectors at once, as matrix products.

It minimises scikit-learn's objective: balanced class weights, an L2 penalty with C = 1 and a free
intercept. The features are first whitened by a bound on the Hessian that holds for any labels,
after which Barzilai-Borwein steps converge in a dozen or so iterations.

It is written by hand because the test against chance refits hundreds of times. On EEGMAT that
takes a second this way, and 80 times as long with scikit-learn.
"""

import numpy as np
from scipy import linalg, special

MOST_ITERATIONS = 150
TOLERANCE = 2e-3  # on the whitened gradient, where 1 is about a standard error of a coefficient
VALUES_AT_ONCE = 250_000  # few enough to stay in the processor's cache


def predict_all(
    train: np.ndarray, labels: np.ndarray, test: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Predictions as (label vectors, test rows), and the classes' probabilities on a third axis.

    The predictions are -1 where the fit did not converge.
    """
    if train.shape[1] > len(train):  # the weights lie among the rows, which span fewer dimensions
        basis = np.linalg.qr(train.T)[0]
        train, test = train @ basis, test @ basis
    weights, converged = fit_all(train, labels)
    scores = weights[..., :-1] @ test.T + weights[..., -1:]
    scores = np.concatenate([0 * scores, scores]) if len(scores) == 1 else scores
    predicted = np.where(converged[:, None], scores.argmax(axis=0), -1)
    return predicted, np.moveaxis(special.softmax(scores, axis=0), 0, 2)


def fit_all(X: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weights as (outputs, label vectors, features + 1). Every vector must have every class.

    A row whose label is -1 is left out of that fit.
    """
    classes = int(labels.max()) + 1
    X = np.column_stack([X, np.ones(len(X))])
    penalty = np.diag(np.r_[np.ones(X.shape[1] - 1), 0])
    bound = X.T @ X / (4 if classes == 2 else classes) + penalty
    whiten = linalg.solve_triangular(np.linalg.cholesky(bound), np.eye(len(bound)), lower=True)
    Z = (X @ whiten.T).astype("float32")
    whitened_penalty = (whiten @ penalty @ whiten.T).astype("float32")
    size = max(16, VALUES_AT_ONCE // (len(X) * (1 if classes == 2 else classes)))
    parts = [
        _minimise(Z, whitened_penalty, labels[start : start + size], classes)
        for start in range(0, len(labels), size)
    ]
    weights = np.concatenate([part[0] for part in parts], axis=1) @ whiten
    return weights, np.concatenate([part[1] for part in parts])


def _minimise(
    Z: np.ndarray, penalty: np.ndarray, labels: np.ndarray, classes: int
) -> tuple[np.ndarray, np.ndarray]:
    member = np.stack([labels == label for label in range(classes)]).astype("float32")
    sizes = member.sum(axis=2, keepdims=True)
    member *= sizes.mean(axis=0) / sizes
    row_weight = member.sum(axis=0)
    if classes == 2:
        # expit(x) = (1 + tanh(x / 2)) / 2, and tanh is the faster and cannot overflow.
        row_weight /= 2
        target = (member[1] - row_weight)[None] @ Z
    else:
        target = member @ Z

    result = np.zeros_like(target)
    converged = np.zeros(len(labels), dtype=bool)
    active = np.arange(len(labels))
    w, step = np.zeros_like(target), np.ones((1, len(labels), 1), "float32")
    # At zero weights every class is equally likely.
    gradient = -target if classes == 2 else (row_weight / classes) @ Z - target
    for _ in range(MOST_ITERATIONS):
        move = -step * gradient
        w = w + move
        if classes == 2:
            chances = (w / 2) @ Z.T
            np.tanh(chances, out=chances)
            chances *= row_weight
        else:
            chances = w @ Z.T
            chances -= chances.max(axis=0)
            np.exp(chances, out=chances)
            chances *= row_weight / chances.sum(axis=0)
        change = chances @ Z - target + w @ penalty - gradient
        gradient = gradient + change
        curvature = (move * change).sum(axis=(0, 2), keepdims=True)
        step = np.clip(curvature / ((change**2).sum(axis=(0, 2), keepdims=True) + 1e-30), 0.1, 1e4)
        # A flat objective needs a smaller gradient for the same distance from the minimum.
        done = np.sqrt((gradient**2).sum(axis=(0, 2))) * np.maximum(step.ravel(), 1) < TOLERANCE
        if done.any():
            result[:, active[done]], converged[active[done]] = w[:, done], True
            active, row_weight = active[~done], row_weight[~done]
            w, gradient, step, target = (a[:, ~done] for a in (w, gradient, step, target))
            if not len(active):
                break
    return result, converged
