"""What reviewers ask of the score on new people: the usual metrics, by window and by person."""

import re

from eegleak.core.design import Design
from eegleak.core.errors import InputError, suggestion
from eegleak.core.files import Json
from eegleak.evaluation.scores import Predictions
from eegleak.statistics import usual_metrics

NEGATIVE = re.compile(
    r"(healthy[ _-]?)?controls?|healthy|hc|cn|ctrl|normal|rest|baseline|background|interictal|"
    r"non?[ _-].*|non.?target|standard|negative",
    re.IGNORECASE,
)


def for_reviewers(design: Design, predictions: list[Predictions], positive: str | None) -> Json:
    """The fields of `Verdict` from `metrics` on, from each draw's held-out predictions."""
    label = positive_class(design.classes, positive)
    draws = [usual_metrics.weighted(design, made, label) for made in predictions]
    fields: Json = {
        "metrics": usual_metrics.estimates(design, draws),
        "positive": design.classes[label] if len(design.classes) == 2 else None,
        "confusion": usual_metrics.confusion(design, draws),
        "roc": usual_metrics.roc_curves(design, draws),
    }
    if design.level == "subject":
        decisions = usual_metrics.by_person(design, draws)
        fields["by_person"] = usual_metrics.estimates(*decisions)
        fields["confusion_by_person"] = usual_metrics.confusion(*decisions)
    return fields


def positive_class(classes: list[str], named: str | None) -> int:
    """Unless named, it is the second by name, or the first if the second sounds like a control."""
    if named is None:
        return int(bool(NEGATIVE.fullmatch(classes[0])) or not NEGATIVE.fullmatch(classes[1]))
    if named not in classes:
        raise InputError(f"positive: '{named}' is no class. {suggestion(named, classes)}")
    if len(classes) > 2:
        raise InputError(
            f"positive: only one of two classes can be positive, and there are {len(classes)}. "
            "Remove it, or choose two with keep.classes."
        )
    return classes.index(named)
