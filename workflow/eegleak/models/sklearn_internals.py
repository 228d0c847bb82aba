"""Every use of scikit-learn's inner workings. pyproject.toml caps its version for their sake."""

from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier


def check_parameters(part: Any) -> None:
    """Raise for a value that scikit-learn would refuse only when fitting."""
    if hasattr(part, "_parameter_constraints") and not isinstance(part, type):
        part._validate_params()


def fit_unchecked(
    tree: DecisionTreeClassifier, X: np.ndarray, y: np.ndarray, weight: np.ndarray
) -> DecisionTreeClassifier:
    """Fit as a forest fits its trees. `X` must be finite float32, as (rows, features)."""
    return tree.fit(X, y, weight, check_input=False)


def chances_unchecked(tree: DecisionTreeClassifier, X: np.ndarray) -> np.ndarray:
    """Each class's probability, as (rows, classes), for the same kind of `X`."""
    return tree.predict_proba(X, check_input=False)
