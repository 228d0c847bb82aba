"""What reviewers ask of the score on new people: the usual metrics, by several units."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from eegleak.analyses.verdict import Verdict
from eegleak.analyses.verdict.reliability import reliability
from eegleak.core.design import Design, first_of
from eegleak.core.results import Estimate
from eegleak.scoring.metrics.weighted import NumericPredictions, Weighted
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.targets import target_of
from eegleak.statistics import usual_metrics
from eegleak.statistics.intervals import estimate

# Beyond this share, as with ages a year apart, an R² within people divides by next to nothing.
MOSTLY_BETWEEN = 0.99
Rows = TypeVar("Rows", Weighted, NumericPredictions)


def add_usual_metrics(
    entry: Verdict, design: Design, predictions: list[Predictions], positive: str | None
) -> dict[str, Estimate | None]:
    """Fill in the fields from `metrics` on, from each draw's held-out predictions."""
    label = usual_metrics.positive_class(design.classes, positive)
    draws = [usual_metrics.weighted(design, made, label) for made in predictions]
    entry.metrics = usual_metrics.estimates(design, draws)
    people = usual_metrics.by_person(design, draws) if design.level == "subject" else None
    if people:
        entry.by_person = usual_metrics.estimates(*people)
    if design.values is None:
        entry.positive = design.classes[label] if len(design.classes) == 2 else None
        entry.confusion = usual_metrics.confusion(design, draws)
        entry.roc = usual_metrics.roc_curves(design, draws)
        if people:
            entry.confusion_by_person = usual_metrics.confusion(*people)
    else:
        guessed = [replace(rows, predicted=rows.baseline) for rows in draws]
        entry.baseline_mae = usual_metrics.estimates(design, guessed)["mae"]
        if not people and design.between_people <= MOSTLY_BETWEEN:
            entry.from_means, entry.within_people = _between_and_within(design, draws)
    entry.by_recording = _by_recording(entry, design, draws)
    entry.reliability = reliability(design, predictions, label)
    return entry.metrics


def by_recording(design: Design, draws: list[Rows]) -> tuple[Design, list[Rows]]:
    """The design with one row a recording, and one prediction for each.

    Each person still counts equally, however many recordings they have.
    """
    recordings, target = design.subset(first_of(design.recording)), target_of(design.truth)
    as_people = replace(design, subject=design.recording)
    evenly = 1 / np.bincount(design.recording)[design.recording]
    return recordings, [
        target.one_a_person(replace(rows, weights=evenly), as_people, recordings) for rows in draws
    ]


def _by_recording(
    entry: Verdict, design: Design, draws: list[Rows]
) -> dict[str, Estimate | None] | None:
    count = design.recording.max() + 1
    if design.level == "window":
        return None
    if count == len(design):
        return entry.metrics
    if count == len(design.subjects):
        return entry.by_person
    metrics = usual_metrics.estimates(*by_recording(design, draws))
    untested = (entry.metrics or {}).get(entry.metric)
    if not entry.above_chance and untested and untested.is_above(design.chance):
        baseline = entry.baseline_mae.value if entry.baseline_mae else None
        usual_metrics.lower_to_chance(metrics, design.chance, baseline)
    return metrics


def _between_and_within(
    design: Design, draws: list[NumericPredictions]
) -> tuple[Estimate, Estimate]:
    """The R² of each person's mean prediction, and that for the rises and falls around it."""

    def means(values: np.ndarray) -> np.ndarray:
        return np.bincount(design.subject, values * design.weight)[design.subject]

    def r2(versions: list[NumericPredictions]) -> Estimate:
        target, each = target_of(design.truth), np.ones(len(design.subjects))
        scores = [target.unit_scores(rows, design.subject, each) for rows in versions]
        return estimate(replace(design, values=versions[0].truth), np.array(scores)).as_score()

    own = design.truth - means(design.truth)
    between = [replace(rows, predicted=means(rows.predicted)) for rows in draws]
    within = [
        replace(rows, truth=own, predicted=rows.predicted - means(rows.predicted), baseline=0 * own)
        for rows in draws
    ]
    return r2(between), r2(within)
