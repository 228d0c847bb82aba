"""The job that scales each model's interval to larger cohorts."""

from pathlib import Path

import numpy as np

from eegleak.analyses.planning import Planned, Results
from eegleak.analyses.verdict import Results as Verdicts
from eegleak.analyses.verdict.held_out import HeldOutPredictions
from eegleak.cohort.loading import Cohort
from eegleak.core.results import Skipped
from eegleak.scoring.scores import scores_of_draws
from eegleak.statistics.intervals import estimate

TIMES_AS_MANY = (1, 2, 4, 8)


def run(
    cohort: Cohort,
    classifiers: list[str],
    drawn: list[Path],
    predictions: list[Path],
    verdict: Path,
) -> Results:
    cohort.design.need_several_people()
    design, held_out = cohort.design, HeldOutPredictions(cohort, drawn, predictions)
    result = Results(planning=[], skipped=[])
    verdicts = {v.classifier: v for v in Verdicts.model_validate_json(verdict.read_bytes()).verdict}
    for name in classifiers:
        if not (draws := held_out.of(name)):
            continue  # the verdict says why
        stated, now = verdicts[name], estimate(design, scores_of_draws(design, draws))
        interval = stated.new_subjects.ci if stated.new_subjects else None
        if now.score_interval() is None or interval is None:
            reason = "there are too few people to tell how much they differ"
            result.skipped.append(Skipped(analysis="planning", classifier=name, reason=reason))
            continue
        if stated.p is None or stated.score_to_beat:
            reason = "the label follows the site, which more people from these sites cannot mend"
            result.skipped.append(Skipped(analysis="planning", classifier=name, reason=reason))
            continue
        widths = [np.ptp(now.with_more_people(k).score_interval() or ()) for k in TIMES_AS_MANY]
        for factor, width in zip(TIMES_AS_MANY, widths, strict=True):
            # The verdict's test may have moved an end of the interval that is scaled.
            half_width = np.ptp(interval) / 2 * width / (widths[0] or 1)
            people = factor * len(design.subjects)
            result.planning.append(Planned(classifier=name, people=people, half_width=half_width))
    return result
