"""The nonlinear models for numbers. They standardise the label, so its unit changes nothing."""

from typing import Any

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVR


def svm() -> TransformedTargetRegressor:
    return TransformedTargetRegressor(
        make_pipeline(StandardScaler(), SVR()), transformer=StandardScaler()
    )


def forest() -> TransformedTargetRegressor:
    return _of_trees(RandomForestRegressor(300, max_features="sqrt"))


def boosting() -> TransformedTargetRegressor:
    return _of_trees(HistGradientBoostingRegressor(early_stopping=False))


def _of_trees(trees: Any) -> TransformedTargetRegressor:
    """Rounding keeps the label's last digits from choosing between equally good splits."""
    rounded = FunctionTransformer(np.round, kw_args={"decimals": 8})
    return TransformedTargetRegressor(
        trees, transformer=make_pipeline(StandardScaler(), rounded), check_inverse=False
    )
