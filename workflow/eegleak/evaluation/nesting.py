"""What has to reach the estimators inside a pipeline or a search."""

from typing import Any

import sklearn
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from eegleak.models.building import parts_of


def group_parameters(model: Any) -> list[str]:
    """The arguments of `fit` through which each part that takes `groups` gets them."""
    if not hasattr(model, "fit"):  # a step that is "passthrough"
        return []
    if sklearn.get_config()["enable_metadata_routing"] and hasattr(model, "get_metadata_routing"):
        for part in parts_of(model):
            if hasattr(part, "set_fit_request") and has_fit_parameter(part, "groups"):
                part.set_fit_request(groups=True)
        is_asked_for = get_routing_for_object(model).consumes("fit", ["groups"])
        return ["groups"] if is_asked_for or has_fit_parameter(model, "groups") else []
    if isinstance(model, Pipeline):
        return [f"{name}__{key}" for name, step in model.steps for key in group_parameters(step)]
    # A search hands what it does not use to its estimator, row for row.
    is_search = hasattr(model, "refit") and hasattr(model, "estimator")
    inner = (
        [key for key in group_parameters(model.estimator) if key != "groups"] if is_search else []
    )
    return ["groups"] * has_fit_parameter(model, "groups") + inner


def one_score_a_class(model: Any) -> Any:
    """An SVM set to "ovo" scores pairs of classes. "ovr" predicts the same, and scores classes."""
    pairwise = [
        key
        for key, value in model.get_params().items()
        if key.endswith("decision_function_shape") and value == "ovo"
    ]
    return model.set_params(**dict.fromkeys(pairwise, "ovr")) if pairwise else model
