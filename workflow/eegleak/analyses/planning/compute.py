"""The job that scales each model's interval to larger cohorts."""

from pathlib import Path

import numpy as np

from eegleak.analyses.planning import Planned, Results
from eegleak.analyses.verdict.held_out import HeldOut
from eegleak.cohort.loading import Cohort
from eegleak.core.results import Skipped
from eegleak.evaluation.scores import person_scores
from eegleak.statistics.intervals import estimate

TIMES_AS_MANY = (1, 2, 4, 8)


def run(
    cohort: Cohort, classifiers: list[str], drawn: list[Path], predictions: list[Path]
) -> Results:
    design, held_out = cohort.design, HeldOut(cohort, drawn, predictions)
    result = Results(planning=[], skipped=[])
    for name in classifiers:
        if not (draws := held_out.of(name)):
            continue  # the verdict says why
        now = estimate(design, np.array([person_scores(design, draw) for draw in draws]))
        if now.score_interval() is None:
            reason = "there are too few people to tell how much they differ"
            result.skipped.append(Skipped(analysis="planning", classifier=name, reason=reason))
            continue
        for factor in TIMES_AS_MANY:
            half_width = np.ptp(now.with_more_people(factor).score_interval() or ()) / 2
            people = factor * len(design.subjects)
            result.planning.append(Planned(classifier=name, people=people, half_width=half_width))
    return result
