"""What reviewers ask of the score on new people: the usual metrics, by window and by person."""

import re
from dataclasses import replace
from functools import singledispatch
from typing import Any

import numpy as np

from eegleak.core.design import Design
from eegleak.core.errors import InputError, suggestion
from eegleak.core.files import Json
from eegleak.evaluation.metrics.guesses import Guesses
from eegleak.evaluation.predictions import Predictions
from eegleak.evaluation.targets import target_of
from eegleak.statistics import usual_metrics
from eegleak.statistics.intervals import estimate

NEGATIVE = re.compile(
    r"(healthy[ _-]?)?controls?|healthy|hc|cn|ctrl|normal|rest|baseline|background|interictal|"
    r"non?[ _-].*|non.?target|standard|negative|none|no|well",
    re.IGNORECASE,
)
# Beyond this share, as with ages a year apart, an R² within people divides by next to nothing.
MOSTLY_BETWEEN = 0.99


def for_reviewers(design: Design, predictions: list[Predictions], positive: str | None) -> Json:
    """The fields of `Verdict` from `metrics` on, from each draw's held-out predictions."""
    label = positive_class(design.classes, positive)
    draws = [usual_metrics.weighted(design, made, label) for made in predictions]
    fields = {"metrics": usual_metrics.estimates(design, draws)}
    people = usual_metrics.by_person(design, draws) if design.level == "subject" else None
    if people:
        fields["by_person"] = usual_metrics.estimates(*people)
    return fields | _particulars(draws[0], design, draws, people)


@singledispatch
def _particulars(first: Any, design: Design, draws: list[Any], people: Any) -> Json:
    fields: Json = {
        "positive": design.classes[first.positive] if len(design.classes) == 2 else None,
        "confusion": usual_metrics.confusion(design, draws),
        "roc": usual_metrics.roc_curves(design, draws),
    }
    return fields | ({"confusion_by_person": usual_metrics.confusion(*people)} if people else {})


@_particulars.register
def _of_numbers(first: Guesses, design: Design, draws: list[Any], people: Any) -> Json:
    """The baseline's error, and how the score divides between and within people."""
    guessed = [replace(rows, predicted=rows.baseline) for rows in draws]
    fields: Json = {"baseline_mae": usual_metrics.estimates(design, guessed)["mae"]}
    if people or design.between_people > MOSTLY_BETWEEN:
        return fields

    def means(values: np.ndarray) -> np.ndarray:
        return np.bincount(design.subject, values * design.weight)[design.subject]

    def r2(versions: list[Guesses]) -> Json:
        target, each = target_of(design.truth), np.ones(len(design.subjects))
        scores = [target.unit_scores(rows, design.subject, each) for rows in versions]
        return estimate(replace(design, values=versions[0].truth), np.array(scores)).as_score()

    fields["from_means"] = r2([replace(rows, predicted=means(rows.predicted)) for rows in draws])
    own = design.truth - means(design.truth)
    fields["within_people"] = r2(
        [
            replace(
                rows, truth=own, predicted=rows.predicted - means(rows.predicted), baseline=0 * own
            )
            for rows in draws
        ]
    )
    return fields


def positive_class(classes: list[str], named: str | None) -> int:
    """Unless named, it is the second by name, or the first if the second sounds like a control."""
    if named is None:
        return int(bool(NEGATIVE.fullmatch(classes[0])) or not NEGATIVE.fullmatch(classes[-1]))
    if named not in classes:
        raise InputError(f"positive: '{named}' is no class. {suggestion(named, classes)}")
    if len(classes) > 2:
        raise InputError(
            f"positive: only one of two classes can be positive, and there are {len(classes)}. "
            "Remove it, or choose two with keep.classes."
        )
    return classes.index(named)
