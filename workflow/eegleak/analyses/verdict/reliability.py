"""Whether a model's probabilities on new people can be taken at their word."""

from dataclasses import replace

import numpy as np

from eegleak.analyses.verdict import Calibration, CurvePoint, Reliability
from eegleak.core.design import Design
from eegleak.core.results import Estimate
from eegleak.core.wording import number, with_interval
from eegleak.scoring.metrics.weighted import Weighted
from eegleak.scoring.predictions import Predictions
from eegleak.statistics import probabilities, usual_metrics

UNEQUAL = 1.1  # the largest class over the smallest


def reliability(
    design: Design, predictions: list[Predictions], positive: int
) -> Reliability | None:
    """From each draw's held-out predictions. Margins and numeric labels have none."""
    if not all(probabilities.are_probabilities(made.scores) for made in predictions):
        return None
    draws = [usual_metrics.weighted(design, made, positive) for made in predictions]
    found = _measured(design, draws)
    slope = None if any(map(_is_constant, predictions)) else probabilities.slope(design, draws)
    sizes, balanced = design.shares.sum(axis=0), None
    if sizes.max() > UNEQUAL * sizes.min():
        balanced = _measured(design, draws, is_balanced=True)
    text = _text(found, balanced, slope)
    return Reliability(**dict(found), slope=slope, balanced=balanced, text=text)


def _measured(design: Design, draws: list[Weighted], is_balanced: bool = False) -> Calibration:
    if is_balanced:
        design = replace(design, weights=design.weight / design.shares.sum(axis=0)[design.y])
    classes = len(design.classes)
    return Calibration(
        brier=probabilities.brier(design, draws, by_class=is_balanced),
        baseline_brier=probabilities.brier_of_shares(design),
        curve=[
            CurvePoint(label=design.classes[label], predicted=given, observed=true, people=people)
            for label in ([draws[0].positive] if classes == 2 else range(classes))
            for given, true, people in probabilities.curve(design, draws, label)
        ],
    )


def _is_constant(made: Predictions) -> bool:
    """Such a model's output still differs between folds, which would pass for a slope."""
    assert made.scores is not None
    _, first, fold = np.unique(made.split, return_index=True, return_inverse=True)
    return np.allclose(made.scores, made.scores[first[fold]], rtol=0)


def _text(found: Calibration, balanced: Calibration | None, slope: Estimate | None) -> str:
    brier = (
        f"With the classes as common as in this cohort, the Brier score was "
        f"{with_interval(found.brier)}. Lower is better, and always giving the classes' shares "
        f"would score {number(found.baseline_brier)}."
    )
    if balanced:
        brier += (
            f" For equally common classes, which the built-in models assume, it was "
            f"{with_interval(balanced.brier)}, against {number(balanced.baseline_brier)}."
        )
    if not slope:
        return (
            f"{brier} There is no calibration slope, since the probabilities do not vary, are only "
            "0 or 1, or separate the classes completely."
        )
    if not slope.ci:
        meaning = "there are too few people to test it"
    elif slope.ci[1] < 1:
        meaning = "the probabilities are too extreme"
    elif slope.ci[0] > 1:
        meaning = "the probabilities are too cautious"
    else:
        meaning = "it is not shown to differ from that, which does not show that they are right"
    return (
        f"{brier} The calibration slope of the probabilities was {with_interval(slope)}, where 1 "
        f"is ideal: {meaning}."
    )
