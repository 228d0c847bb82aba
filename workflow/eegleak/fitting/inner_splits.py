"""The splits that a model makes within its training rows, to tune, stack, calibrate or stop."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import sklearn
from sklearn.base import is_classifier
from sklearn.model_selection import BaseCrossValidator, check_cv
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from eegleak.core.design import codes
from eegleak.core.errors import listing
from eegleak.core.findings import Finding, finding

Split = tuple[np.ndarray, np.ndarray]
Rows = tuple[np.ndarray, np.ndarray]  # the labels and the groups of the rows given to a fit
AUTOMATIC_STOPPING_ROWS = 10_000  # scikit-learn's histogram boosting stops early from here on


class KnownSplits(BaseCrossValidator):
    """A splitter's splits of each set of rows that can reach it, made while the groups are known.

    Most of scikit-learn's meta-estimators cannot hand groups to their `cv`.
    """

    def __init__(self, known: list[tuple[np.ndarray, list[Split]]]) -> None:
        self.known = known

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        same_size = [entry for entry in self.known if len(entry[0]) == np.shape(X)[0]]
        same_labels = [entry for entry in same_size if np.array_equal(entry[0], y)]
        options = [splits for _, splits in same_labels or same_size]
        if len({tuple(test.tobytes() for _, test in splits) for splits in options}) != 1:
            raise ValueError(
                "its inner cv splits by group, but the rows that reach it cannot be matched to "
                "their groups, as after resampling or bagging. Put that step inside the cv"
            )
        yield from options[0]

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(self.known[0][1] if X is None else list(self.split(X, y)))


def group_parameters(model: Any) -> list[str]:
    """The arguments of `fit` through which each part that takes `groups` gets them."""
    if not hasattr(model, "fit"):  # a step that is "passthrough"
        return []
    own = ["groups"] if has_fit_parameter(model, "groups") else []
    if sklearn.get_config()["enable_metadata_routing"] and hasattr(model, "get_metadata_routing"):
        for part in _all_parts(model):
            if hasattr(part, "set_fit_request") and has_fit_parameter(part, "groups"):
                part.set_fit_request(groups=True)
        return ["groups"] if get_routing_for_object(model).consumes("fit", ["groups"]) else own
    if isinstance(model, Pipeline):
        return [f"{name}__{key}" for name, step in model.steps for key in group_parameters(step)]
    # A search hands what it does not use to its estimator, row for row.
    is_search = hasattr(model, "refit") and hasattr(model, "estimator")
    inner = group_parameters(model.estimator) if is_search else []
    return own + [key for key in inner if key != "groups"]


def bind_groups(model: Any, given: list[Rows]) -> None:
    """Give each inner `cv` that splits by group its groups. This changes `model`."""
    if not any(_takes_groups(getattr(part, "cv", None)) for part in _all_parts(model)):
        return
    cv = model.get_params(deep=False).get("cv", "prefit")
    if not isinstance(cv, str | float):
        splitter = check_cv(cv, given[0][0], classifier=is_classifier(model))
        made = [
            list(splitter.split(np.empty((len(y), 0)), y, groups if _takes_groups(cv) else None))
            for y, groups in given
        ]
        model.set_params(
            cv=KnownSplits([(y, own) for (y, _), own in zip(given, made, strict=True)])
        )
        given = given + [
            (y[train], codes(groups[train]))
            for (y, groups), splits in zip(given, made, strict=True)
            for train, _ in splits
        ]
    for part in _parts(model):
        bind_groups(part, given)


def findings_of(name: str, model: Any, windows: int) -> list[Finding]:
    parts = {type(part).__name__ for part in _all_parts(model) if _splits_windows(part, windows)}
    if not parts:
        return []
    message = (
        f"Within its training data, '{name}' splits by window and not by person, in "
        f"{listing(sorted(parts))}. So it is tuned, calibrated or stopped for people it knows. "
        "Its score on new people is honest, but may be lower than it could be. Give that step "
        "cv=GroupKFold(), or turn its early stopping off."
    )
    return [finding("inner_split_by_window", message)]


def _splits_windows(part: Any, windows: int) -> bool:
    own = part.get_params(deep=False)
    stops = own.get("early_stopping", "validation_fraction" in own and own.get("n_iter_no_change"))
    if stops == "auto":
        stops = windows > AUTOMATIC_STOPPING_ROWS
    has_cv = "cv" in own and not isinstance(own["cv"], str) and not _takes_groups(own["cv"])
    return bool(has_cv or stops or own.get("train_split"))


def _takes_groups(cv: Any) -> bool:
    return hasattr(cv, "get_metadata_routing") and bool(
        get_routing_for_object(cv).consumes("split", ["groups"])
    )


def _all_parts(model: Any) -> Iterator[Any]:
    yield model
    for part in _parts(model):
        yield from _all_parts(part)


def _parts(model: Any) -> Iterator[Any]:
    """The estimators that are its parameters, or steps in a list."""
    waiting = list(model.get_params(deep=False).values())
    while waiting:
        value = waiting.pop()
        if isinstance(value, list | tuple):
            waiting += value
        elif hasattr(value, "get_params") and not isinstance(value, type):
            yield value
