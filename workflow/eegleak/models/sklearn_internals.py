"""Every use of scikit-learn's inner workings. pyproject.toml caps its version for their sake."""

from typing import Any

import numpy as np
from sklearn.tree._criterion import Gini
from sklearn.tree._splitter import BestSplitter
from sklearn.tree._tree import DepthFirstTreeBuilder, Tree


def check_parameters(part: Any) -> None:
    """Raise for a value that scikit-learn would refuse only when fitting."""
    if hasattr(part, "_parameter_constraints") and not isinstance(part, type):
        part._validate_params()


def grow_tree(
    X: np.ndarray, y: np.ndarray, classes: int, weight: np.ndarray, rng: np.random.RandomState
) -> Tree:
    """The tree of DecisionTreeClassifier(max_features="sqrt"), whose checks take a sixth as long.

    `X` must be finite float32, as (rows, features), and `y` the classes' numbers as a column of
    float64.
    """
    shape = np.array([classes], dtype=np.intp)
    tried = max(1, int(np.sqrt(X.shape[1])))
    splitter = BestSplitter(Gini(1, shape), tried, 1, 0.0, rng, None)
    tree = Tree(X.shape[1], shape, 1)
    builder = DepthFirstTreeBuilder(splitter, 2, 1, 0.0, np.iinfo(np.int32).max, 0.0)
    builder.build(tree, X, y, weight, None)
    return tree


def tree_chances(tree: Tree, X: np.ndarray) -> np.ndarray:
    """Each class's probability, as (rows, classes), for the same kind of `X`."""
    return tree.predict(X)
