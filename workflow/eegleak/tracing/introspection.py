"""What a fitted estimator says about itself: whether it learned, from what, and what it chose."""

from __future__ import annotations

import dis
import inspect
import re
import sys
from typing import Any

import numpy as np

from eegleak.tracing.scope import is_users

# These take labels only so that they fit into a pipeline.
IGNORE_LABELS = (
    *(
        f"sklearn.{module}"
        for module in (
            "cluster",
            "compose",
            "covariance",
            "decomposition",
            "feature_extraction",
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
    "mne.decoding.time_frequency",
    "mne.decoding.ssd",
    "mne_features",
    "pyriemann.estimation",
    "pyriemann.preprocessing",
    "pyriemann.tangentspace",
)
READ_LABELS_ALL_THE_SAME = ("TargetEncoder", "XdawnCovariances", "ERPCovariances", "FGDA")
# These stop before they reach the best weights, so where they started matters.
STOCHASTIC = ("SGD", "Perceptron", "PassiveAggressive")
STOPS_EARLY = re.compile(r"(?i)early_?stop|n_iter_no_change|od_wait")
DEEPEST = 6
MERITS = ("scores_", "feature_importances_", "coef_")
# What a script reads to learn which columns an estimator prefers.
CHOICES = (*MERITS, "get_support", "support_", "ranking_", "get_feature_names_out")


def name_of(estimator: Any) -> str:
    steps = getattr(estimator, "steps", None)
    if isinstance(steps, list) and steps:
        return f"Pipeline({', '.join(name_of(step) for _, step in steps if hasattr(step, 'fit'))})"
    return type(estimator).__name__


def library_of(thing: Any) -> str:
    """Also for a script's own subclass."""
    modules = (kind.__module__.partition(".")[0] for kind in type(thing).__mro__)
    return next((m for m in modules if m in ("skorch", "xgboost", "lightgbm", "catboost")), "")


def is_own(estimator: Any) -> bool:
    code = getattr(inspect.unwrap(getattr(type(estimator), "fit", len)), "__code__", None)
    return code is not None and is_users(code.co_filename)


def reads_labels(estimator: Any) -> bool:
    kind = type(estimator)
    if is_own(estimator) and not hasattr(estimator, "predict"):
        methods = (inspect.unwrap(getattr(kind, name, len)) for name in ("fit", "fit_transform"))
        codes = [m.__code__ for m in methods if hasattr(m, "__code__")]
        return any(_reads_third_argument(code) for code in codes if is_users(code.co_filename))
    return kind.__name__ in READ_LABELS_ALL_THE_SAME or not kind.__module__.startswith(
        IGNORE_LABELS
    )


def _reads_third_argument(code: Any) -> bool:
    if code.co_argcount < 3:
        return True
    used = (step.argval for step in dis.get_instructions(code) if step.opname != "LOAD_CONST")
    return any(code.co_varnames[2] in (it if isinstance(it, tuple) else (it,)) for it in used)


def parts_of(value: Any, depth: int = DEEPEST) -> list[Any]:
    """An estimator, and those that it was put together from."""
    if isinstance(value, (list, tuple)):
        return [part for item in value[:50] if depth for part in parts_of(item, depth - 1)]
    if inspect.ismethod(value):
        value = value.__self__
    if not hasattr(type(value), "fit") and not hasattr(type(value), "predict"):
        return []
    given = [
        item
        for name, item in getattr(value, "__dict__", {}).items()
        if "_" not in name[:1] + name[-1:]
    ]
    return [value, *parts_of(given, depth - 1)] if depth else [value]


def frozen_in(estimator: Any) -> list[Any]:
    """The parts that a fit leaves as they were fitted before."""
    frozen = []
    for part in parts_of(estimator):
        state = getattr(part, "__dict__", {})
        is_prefit = state.get("prefit") is True or (type(state.get("cv")), state.get("cv")) == (
            str,
            "prefit",
        )
        if is_prefit or type(part).__name__ == "FrozenEstimator":
            inner = state.get("estimator", state.get("base_estimator"))
            frozen += [it for _, it in state.get("estimators", [("", inner)])]
        elif inspect.ismethod(state.get("func")):
            frozen += parts_of(state["func"])[:1]
    return frozen


def keeps_weights(estimator: Any) -> bool:
    """Whether a second fit starts from where the first ended."""
    state, kind = getattr(estimator, "__dict__", {}), type(estimator)
    if library_of(estimator) == "skorch" and hasattr(type(state.get("module")), "parameters"):
        return not any(name.startswith("module__") for name in state)
    is_linear = kind.__module__.startswith("sklearn.linear_model")
    if is_linear and not kind.__name__.startswith(STOCHASTIC):
        # A convex model ends at the same weights wherever it starts, if it gets that far.
        return bool(
            state.get("warm_start") and np.max(state.get("n_iter_", 0)) >= state["max_iter"]
        )
    return state.get("warm_start") is True


def settings_of(estimator: Any) -> dict[str, Any]:
    """Of a fitted estimator and its parts, with the defaults that CatBoost filled in."""
    settings: dict[str, Any] = {}
    for part in parts_of(estimator):
        for name in ("get_params", "get_all_params"):
            settings.update(getattr(part, name, dict)())
    return settings


def loaded(library: str, path: str) -> Any:
    """A booster from its file."""
    module = sys.modules[library]
    if library == "catboost":
        return module.CatBoost().load_model(path)
    return module.Booster(model_file=path)


def stops_early(settings: dict[str, Any]) -> bool:
    """Whether these settings let scores on validation rows end the training."""
    callbacks = settings.get("callbacks")
    for callback in callbacks if isinstance(callbacks, (list, tuple)) else [callbacks]:
        callback = callback[1] if isinstance(callback, tuple) else callback
        name = getattr(callback, "__qualname__", type(callback).__name__)
        chooses = STOPS_EARLY.search(name) or getattr(callback, "load_best", False)
        if chooses and str(getattr(callback, "monitor", "val")).startswith("val"):
            return True
    if settings.get("early_stopping") is False:
        return False
    return any(
        value and STOPS_EARLY.search(name)
        for name, value in settings.items()
        if isinstance(value, (int, str))
    )


def leaf_settings(estimator: Any, settings: dict[str, Any]) -> set[tuple[str, str, str]]:
    """Settings such as `svc__C`, by their owner's class, whatever the pipeline around it."""
    every, found = estimator.get_params(), set()
    for key, value in settings.items():
        path, _, name = key.rpartition("__")
        owner = every.get(path, estimator)
        is_number = isinstance(value, (int, float, np.number))
        text = (
            type(value).__name__
            if hasattr(value, "fit")
            else str(float(value) if is_number else value)
        )
        found.add((type(owner).__name__, name, text))
    return found


def numbers_in(value: Any, depth: int = DEEPEST) -> dict[int, Any]:
    """The numbers that an estimator holds, by identity. A fit that adds none learned nothing."""
    kind = type(value)
    if isinstance(value, np.ndarray) and value.dtype.kind == "O" and value.size:
        first = value.item(0)  # `flat` fails on the masked arrays in a search's results
        return numbers_in(first, depth - 1) if hasattr(first, "fit") else {}
    if isinstance(value, np.ndarray):
        return {id(value): value} if value.dtype.kind in "biufc" else {}
    is_table = kind.__name__ in ("Series", "DataFrame", "Tensor", "Parameter", "Tree")
    if is_table or isinstance(value, (float, np.number)):
        return {id(value): value}
    is_list = isinstance(value, list) or kind.__name__.endswith("Index")
    if is_list and len(value) and isinstance(value[0], (int, str)):
        return {id(value): value} if depth == DEEPEST - 1 else {}  # a list of chosen columns
    inside: Any = ()
    if isinstance(value, (list, tuple, dict)):
        inside = list(value.values() if isinstance(value, dict) else value)[:50]
    elif hasattr(kind, "fit"):
        state = getattr(value, "__dict__", {})
        inside = [
            item
            for name, item in state.items()
            if name not in ("categories_", "classes_")
            and not (name[0] == "_" and type(item) is list)
        ]
    parts = (numbers_in(item, depth - 1) for item in inside if depth > 0)
    return {key: item for part in parts for key, item in part.items()}


def mark_of(estimator: Any) -> int | None:
    """Some of what an estimator learned, by which a copy or a reloaded file is known."""
    library = library_of(estimator)
    if library == "xgboost":
        booster = vars(estimator).get("_Booster", estimator)
        trees = booster.get_dump() if hasattr(booster, "get_dump") else []
        return (
            hash(tuple(re.findall(r"leaf=(.{5})", "".join(trees[:1] + trees[-1:]))))
            if trees
            else None
        )
    if library == "lightgbm":
        booster = vars(estimator).get("_Booster", estimator)
        return booster and hash(tuple(re.findall(r"leaf_value=.*", booster.model_to_string())))
    if library == "catboost":
        return hash(estimator.get_leaf_values().tobytes()) if estimator.is_fitted() else None
    numbers = (
        getattr(it, "threshold", it) if type(it).__name__ == "Tree" else it
        for it in numbers_in(estimator).values()
    )
    arrays = [a for a in numbers if isinstance(a, np.ndarray) and a.size > 2]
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
