"""What a fitted estimator says about itself: whether it learned, from what, and what it chose."""

from typing import Any

import numpy as np
import pandas as pd

from eegleak.tracing.rows import is_tensor

# These take labels only so that they fit into a pipeline.
IGNORE_LABELS = (
    *(
        f"sklearn.{module}"
        for module in (
            "cluster",
            "compose",
            "decomposition",
            "feature_selection._variance",
            "impute",
            "kernel_approximation",
            "manifold",
            "mixture",
            "pipeline",
            "preprocessing",
            "random_projection",
        )
    ),
    "imblearn.pipeline",
    "mne.decoding.transformer",
    "pyriemann.estimation",
    "pyriemann.preprocessing",
    "pyriemann.tangentspace",
)
DEEPEST = 6
MERITS = ("scores_", "feature_importances_", "coef_")
# What a script reads to learn which columns an estimator prefers.
CHOICES = (*MERITS, "get_support", "support_", "ranking_", "get_feature_names_out")


def name_of(estimator: Any) -> str:
    steps = getattr(estimator, "steps", None)
    if isinstance(steps, list) and steps:
        return f"Pipeline({', '.join(name_of(step) for _, step in steps if hasattr(step, 'fit'))})"
    return type(estimator).__name__


def reads_labels(estimator: Any) -> bool:
    kind = type(estimator)
    return kind.__name__ == "TargetEncoder" or not kind.__module__.startswith(IGNORE_LABELS)


def numbers_in(value: Any, depth: int = DEEPEST) -> dict[int, Any]:
    """The numbers that an estimator holds, by identity. A fit that adds none learned nothing."""
    if isinstance(value, np.ndarray):
        return {id(value): value} if value.dtype.kind in "biufc" else {}
    if isinstance(value, float | np.number | pd.Series | pd.DataFrame) or is_tensor(value):
        return {id(value): value}
    if isinstance(value, list | pd.Index) and len(value) and isinstance(value[0], int | str):
        return {id(value): value} if depth == DEEPEST - 1 else {}  # a list of chosen columns
    inside: Any = ()
    if isinstance(value, list | tuple | dict):
        inside = list(value.values() if isinstance(value, dict) else value)[:50]
    elif hasattr(type(value), "fit"):
        state = getattr(value, "__dict__", {})
        inside = [
            item
            for name, item in state.items()
            if name not in ("categories_", "classes_")
            and not (name[0] == "_" and type(item) is list)
        ]
    parts = (numbers_in(item, depth - 1) for item in inside if depth)
    return {key: item for part in parts for key, item in part.items()}


def mark_of(estimator: Any) -> int | None:
    """Some of what an estimator learned, by which a copy or a reloaded pickle is known."""
    arrays = [a for a in numbers_in(estimator).values() if isinstance(a, np.ndarray) and a.size > 2]
    samples = (a.flat[:: a.size // 16 + 1].tobytes() for a in arrays[:20])
    return hash((name_of(estimator), *samples)) if arrays else None


def best_columns(estimator: Any, count: int) -> np.ndarray | None:
    """The columns that a script would keep if it asked this estimator for so many."""
    if hasattr(estimator, "get_support") and estimator.get_support().sum() == count:
        return np.flatnonzero(estimator.get_support())
    for name in MERITS:
        merit = getattr(estimator, name, None)
        if isinstance(merit, np.ndarray):
            return np.argsort(np.nan_to_num(np.abs(np.atleast_2d(merit)).sum(axis=0)))[-count:]
    return None
