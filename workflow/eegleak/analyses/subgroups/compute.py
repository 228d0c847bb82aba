"""The job that scores each subgroup from the held-out predictions. Nothing is refitted."""

from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from eegleak.analyses.cohort.characteristics import characteristics
from eegleak.analyses.subgroups import Results, Subgroup
from eegleak.analyses.subgroups.levels import levels_of
from eegleak.analyses.verdict.held_out import HeldOutPredictions
from eegleak.cohort.loading import Cohort
from eegleak.core.design import Design, crosstab
from eegleak.core.errors import NotApplicable, listing
from eegleak.core.results import Skipped
from eegleak.scoring.metrics import NUMBER_METRICS
from eegleak.scoring.metrics.weighted import NumericPredictions, Weighted
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.targets import target_of
from eegleak.statistics import usual_metrics
from eegleak.statistics.intervals import Statistic, estimate

FEWEST_PEOPLE = 6
FEWEST_OF_A_CLASS = 3
ALPHA = 0.05


class Scored(NamedTuple):
    score: Statistic
    error: Statistic | None


def run(
    cohort: Cohort, classifiers: list[str], drawn: list[Path], predictions: list[Path]
) -> Results:
    if len(cohort.design.subjects) == 1:
        raise NotApplicable("there is only one person")
    columns, reasons = characteristics(cohort)
    if not columns and not reasons:
        raise NotApplicable("there are no sites, and dataset.covariates names nothing")
    held_out = HeldOutPredictions(cohort, drawn, predictions)
    result = subgroups(cohort.design, columns, {name: held_out.of(name) for name in classifiers})
    result.skipped += [Skipped(analysis="subgroups", reason=reason) for reason in reasons]
    return result


def subgroups(
    design: Design, columns: dict[str, pd.Series], predictions: dict[str, list[Predictions]]
) -> Results:
    """`columns` have a value a window, and `predictions` each model's draws."""
    result, levels = Results(subgroups=[], skipped=[]), {}
    for column, values in columns.items():
        if len(own := levels_of(values, design.subject)) > 1:
            levels[column] = own
        else:
            reason = f"'{column}' is the same or empty for everyone"
            result.skipped.append(Skipped(analysis="subgroups", reason=reason))
    pairs, comparisons = [], 0.0
    for name, made in predictions.items():
        if not made:
            reason = "it needs predictions for the protocol subject_held_out"
            result.skipped.append(Skipped(analysis="subgroups", classifier=name, reason=reason))
            continue
        draws = [usual_metrics.weighted(design, draw) for draw in made]
        for column, masks in levels.items():
            for level, rows in masks.items():
                own_score, rest = (_scored(design, draws, side) for side in (rows, ~rows))
                people = len(np.unique(design.subject[rows]))
                entry = Subgroup(
                    classifier=name, column=column, level=level, people=people, new_subjects=None
                )
                result.subgroups.append(entry)
                if isinstance(own_score, str):
                    entry.reason = own_score
                    continue
                entry.new_subjects = own_score.score.as_score()
                if own_score.error:
                    entry.mae = own_score.error.as_score()
                if not isinstance(rest, str):
                    pairs.append((entry, own_score, rest))
                    comparisons += 0.5 if len(masks) == 2 else 1  # each is the other's rest
    for entry, own_score, rest in pairs:
        entry.comparisons = round(comparisons)
        entry.differs = _differs(own_score, rest, ALPHA / comparisons)
    return result


def _scored(
    design: Design, draws: list[Weighted] | list[NumericPredictions], rows: np.ndarray
) -> Scored | str:
    """For these windows, with each of their people counting equally, or why there is no score."""
    if reason := _too_few(design, rows):
        return reason
    part, target = design.subset(rows), target_of(design.truth)
    each, parts = np.ones(len(part.subjects)), [draw[rows] for draw in draws]
    scores = np.array([target.unit_scores(own, part.subject, each) for own in parts])
    if np.isnan(scores).all(axis=(1, 2)).any():
        return "its labels equal the training people's mean"
    if design.values is None:
        return Scored(estimate(part, scores), None)
    errors = [np.bincount(part.subject, abs(p.truth - p.predicted) * part.weight) for p in parts]
    error = estimate(part, np.array(errors)[..., None]).on_scale_of(NUMBER_METRICS["mae"], part)
    return Scored(estimate(part, scores), error)


def _too_few(design: Design, rows: np.ndarray) -> str:
    has_class = crosstab(design.group[rows], design.y[rows], len(design.classes)) > 0
    units = "people" if design.group.max() + 1 == len(design.subjects) else "unrelated people"
    sizes = dict(zip(design.classes, has_class.sum(axis=0), strict=True))
    if lacking := [name for name, size in sizes.items() if not size]:
        return f"nobody in it has the class {listing(lacking)}"
    if has_class.any(axis=1).sum() < FEWEST_PEOPLE:
        return f"it has fewer than {FEWEST_PEOPLE} {units}"
    if rare := [name for name, size in sizes.items() if size < FEWEST_OF_A_CLASS]:
        return f"fewer than {FEWEST_OF_A_CLASS} {units} in it have the class {listing(rare)}"
    if design.values is not None and not np.ptp(design.values[rows]):
        return "everyone in it has the same label"
    return ""


def _differs(own: Scored, rest: Scored, alpha: float) -> Literal["worse", "better"] | None:
    """Each side's own interval gives its part of that of the difference (Newcombe 1998).

    So a few people who happen to score alike are not taken for sure.
    """
    sides = [own.error or own.score, rest.error or rest.score]
    low, high = sorted(sides, key=lambda side: side.value)
    below, above = low.score_interval(alpha), high.score_interval(alpha)
    if not below or not above:
        return None
    if high.value - low.value <= np.hypot(below[1] - low.value, high.value - above[0]):
        return None
    return "worse" if (low is sides[0]) == (own.error is None) else "better"
