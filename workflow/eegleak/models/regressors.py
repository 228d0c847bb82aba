"""The SVM and the forest for numbers. They standardise the label, so its unit changes nothing."""

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVR


def svm() -> TransformedTargetRegressor:
    return TransformedTargetRegressor(
        make_pipeline(StandardScaler(), SVR()), transformer=StandardScaler()
    )


def forest() -> TransformedTargetRegressor:
    """Rounding keeps the label's last digits from choosing between equally good splits."""
    rounded = FunctionTransformer(np.round, kw_args={"decimals": 8})
    return TransformedTargetRegressor(
        RandomForestRegressor(300, max_features="sqrt"),
        transformer=make_pipeline(StandardScaler(), rounded),
        check_inverse=False,
    )
