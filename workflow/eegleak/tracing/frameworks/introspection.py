"""What an estimator says about itself: whether it learned, from what, and how it is scored."""

from __future__ import annotations

import dis
import inspect
import re
import sys
from contextlib import suppress
from typing import Any

import numpy as np

from eegleak.tracing.labels import are_classes, as_labels
from eegleak.tracing.patching import Keywords
from eegleak.tracing.scope import is_users

# These take labels only so that they fit into a pipeline.
IGNORE_LABELS = re.compile(
    r"sklearn\.(cluster|compose|covariance|decomposition|feature_extraction|impute|manifold|"
    r"kernel_approximation|mixture|pipeline|preprocessing|random_projection)|"
    r"imblearn\.pipeline|mne_features|mne\.decoding\.(transformer|time_frequency|ssd)|"
    r"pyriemann\.(estimation|preprocessing|tangentspace)"
)
READ_LABELS_ALL_THE_SAME = ("TargetEncoder", "XdawnCovariances", "ERPCovariances", "FGDA")
# These stop before they reach the best weights, so where they started matters.
STOCHASTIC = ("SGD", "Perceptron", "PassiveAggressive")
STOPS_EARLY = re.compile(r"(?i)early_?stop|n_iter_no_change|od_wait")
DEEPEST = 6


def name_of(estimator: Any) -> str:
    steps = getattr(estimator, "steps", None)
    if isinstance(steps, list) and steps:
        return f"Pipeline({', '.join(name_of(step) for _, step in steps if hasattr(step, 'fit'))})"
    return type(estimator).__name__


def library_of(thing: Any) -> str:
    """Also for a script's own subclass."""
    modules = (kind.__module__.partition(".")[0] for kind in type(thing).__mro__)
    return next((m for m in modules if m in ("skorch", "xgboost", "lightgbm", "catboost")), "")


def predicts(estimator: Any) -> bool:
    try:
        return hasattr(estimator, "predict")
    except Exception:  # a property of an unfitted estimator may raise anything
        return False


def metric_of(estimator: Any, labels: Any, scoring: Any, name: str = "score") -> str:
    """What a `scoring` gives under this name, or without one the estimator's `score`."""
    if isinstance(scoring, dict):
        scoring = scoring.get(name, "score")
    elif name != "score":
        scoring = name
    if isinstance(scoring, str):
        return "roc_auc" if scoring.startswith("roc_auc") else scoring
    if scoring is not None:
        function = re.match(r"make_scorer\((\S+?)(_score)?[,)]", repr(scoring))
        return function[1] if function else "score"
    kinds = " ".join(kind.__name__ for it in parts_of(estimator) for kind in type(it).__mro__)
    is_regressor = "Regressor" in kinds and "Classifier" not in kinds
    known = as_labels(labels)
    return "accuracy" if known is not None and are_classes(known) and not is_regressor else "r2"


def is_own(estimator: Any) -> bool:
    code = getattr(inspect.unwrap(getattr(type(estimator), "fit", len)), "__code__", None)
    return code is not None and is_users(code.co_filename)


def reads_labels(estimator: Any) -> bool:
    kind = type(estimator)
    if is_own(estimator) and not hasattr(estimator, "predict"):
        methods = (inspect.unwrap(getattr(kind, name, len)) for name in ("fit", "fit_transform"))
        codes = [m.__code__ for m in methods if hasattr(m, "__code__")]
        return any(_reads_third_argument(code) for code in codes if is_users(code.co_filename))
    ignores = IGNORE_LABELS.match(kind.__module__) or kind.__name__ == "VarianceThreshold"
    return kind.__name__ in READ_LABELS_ALL_THE_SAME or not ignores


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
    state = getattr(value, "__dict__", {})
    given = [item for name, item in state.items() if "_" not in name[:1] + name[-1:]]
    return [value, *parts_of(given, depth - 1)] if depth else [value]


def frozen_in(estimator: Any) -> list[Any]:
    """The parts that a fit leaves as they were fitted before."""
    frozen = []
    for part in parts_of(estimator):
        state = getattr(part, "__dict__", {})
        cv = state.get("cv")
        is_prefit = state.get("prefit") is True or (isinstance(cv, str) and cv == "prefit")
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
        is_warm = bool(state.get("warm_start"))
        return is_warm and bool(np.max(state.get("n_iter_", 0)) >= state["max_iter"])
    return state.get("warm_start") is True


def settings_of(estimator: Any) -> Keywords:
    """Of a fitted estimator and its parts, with the defaults that CatBoost filled in."""
    settings: Keywords = {}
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


def stops_early(settings: Keywords) -> bool:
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
    is_set = (name for name, value in settings.items() if isinstance(value, (int, str)) and value)
    return any(map(STOPS_EARLY.search, is_set))


def leaf_settings(estimator: Any, settings: Keywords) -> set[tuple[str, str, str]]:
    """Settings such as `svc__C`, by their owner's class, whatever the pipeline around it."""
    every, found = estimator.get_params(), set()
    for key, value in settings.items():
        path, _, name = key.rpartition("__")
        owner = every.get(path, estimator)
        plain = float(value) if isinstance(value, (int, float, np.number)) else value
        text = type(value).__name__ if hasattr(value, "fit") else str(plain)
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
    if library in ("xgboost", "lightgbm") and hasattr(estimator, "fit"):
        with suppress(AttributeError):  # which it raises if it is not fitted
            return mark_of(estimator.get_booster() if library == "xgboost" else estimator.booster_)
        return None
    if library == "xgboost":
        trees = estimator.get_dump()
        leaves = re.findall(r"leaf=(.{5})", "".join(trees[:1] + trees[-1:]))
        return hash(tuple(leaves)) if trees else None
    if library == "lightgbm":
        return hash(tuple(re.findall(r"leaf_value=.*", estimator.model_to_string())))
    if library == "catboost":
        return hash(estimator.get_leaf_values().tobytes()) if estimator.is_fitted() else None
    numbers = (
        getattr(it, "threshold", it) if type(it).__name__ == "Tree" else it
        for it in numbers_in(estimator).values()
    )
    arrays = [a for a in numbers if isinstance(a, np.ndarray) and a.size > 2]
    samples = (a.flat[:: a.size // 16 + 1].tobytes() for a in arrays[:20])
    return hash((name_of(estimator), *samples)) if arrays else None
