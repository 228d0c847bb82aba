"""The external score against the training cohort's own. The people differ, so nothing is paired."""

from typing import Literal

import numpy as np

from eegleak.core.claim_scores import External
from eegleak.core.design import Design
from eegleak.core.results import Estimate
from eegleak.fitting.refits import Refits
from eegleak.scoring.targets import target_of
from eegleak.statistics import usual_metrics
from eegleak.statistics.intervals import weighted_estimate

LEAST_FALL = 0.05
# The most that the ranking may lose of its lead over chance, for a loss to be the threshold's.
MOST_RANKING_LOST = 0.25


def add_falls(score: External, training: Design, refits: Refits) -> None:
    has = ~np.isin(training.classes, score.lacks)

    def trained(folds: str) -> Estimate:
        recalls, groups = refits.recalls[folds][..., has], training.group_of_subject
        found = weighted_estimate(training, training.shares[:, has], recalls, groups)
        return found.as_score()

    new_people = trained("held_out")
    score.fall = _difference(new_people, score)
    is_shown = score.fall.is_above(0)
    score.is_lower = is_shown and score.fall.value >= LEAST_FALL
    if "windows" in refits.recalls and training.has_window_split:
        window_split = trained("windows")
        score.window_split, score.gap = window_split.value, _difference(window_split, score)
        score.inflated = score.gap.is_above(0)
    if score.is_lower and (lead := new_people.value - training.chance) > 0:
        score.loss = _loss(score, training, refits, min(1, score.fall.value / lead))


def _difference(first: Estimate, second: Estimate) -> Estimate:
    """Each end joins the two intervals' reaches on that side, so that their skew is kept."""
    value = first.value - second.value
    if not (first.ci and second.ci):
        return Estimate(value=value, ci=None)
    below = np.hypot(first.value - first.ci[0], second.ci[1] - second.value)
    above = np.hypot(first.ci[1] - first.value, second.value - second.ci[0])
    return Estimate(value=value, ci=[value - below, value + above])


def _loss(
    score: External, training: Design, refits: Refits, share_lost: float
) -> Literal["ranking", "threshold"] | None:
    """From a metric that no threshold and no offset can move."""
    name, chance = ("roc_auc", 0.5) if training.values is None else ("correlation", 0.0)
    metric, outside = target_of(training.truth).metrics[name], (score.metrics or {}).get(name)
    inside = [metric.score(usual_metrics.weighted(training, made)) for made in refits.predictions]
    known = [value for value in inside if value is not None]
    if not outside or not known or np.mean(known) <= chance:
        return None
    lost = 1 - (outside.value - chance) / (np.mean(known) - chance)
    if lost >= min(share_lost / 2, MOST_RANKING_LOST):
        return "ranking"
    return "threshold" if outside.is_above(chance) else None
