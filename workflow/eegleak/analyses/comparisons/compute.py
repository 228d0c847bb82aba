"""The job that compares each pair of models, person by person."""

from itertools import combinations
from pathlib import Path

import numpy as np

from eegleak.analyses.comparisons import Comparison, Results
from eegleak.analyses.verdict.held_out import HeldOutPredictions
from eegleak.cohort.loading import Cohort
from eegleak.core.design import Design
from eegleak.core.results import Estimate
from eegleak.scoring.scores import scores_of_draws
from eegleak.statistics.intervals import estimate


def run(
    cohort: Cohort, classifiers: list[str], drawn: list[Path], predictions: list[Path]
) -> Results:
    cohort.design.need_several_people()
    design, held_out = cohort.design, HeldOutPredictions(cohort, drawn, predictions)
    scored = {name: scores_of_draws(design, held_out.of(name)) for name in classifiers}
    pairs = list(combinations([name for name in classifiers if len(scored[name])], 2))
    entries = []
    for a, b in pairs:
        difference = compared(design, scored[a], scored[b], len(pairs))
        low, high = difference.ci or (0, 0)
        better = a if low > 0 else b if high < 0 else None
        draws = min(len(scored[a]), len(scored[b]))
        entries.append(Comparison(a=a, b=b, difference=difference, better=better, draws=draws))
    return Results(comparisons=entries)


def compared(design: Design, a: np.ndarray, b: np.ndarray, pairs: int) -> Estimate:
    """a less b, with an interval that holds for all `pairs` at once (Bonferroni)."""
    # Each model keeps all its draws, so that this is the difference of the two verdicts.
    draws = np.arange(np.lcm(len(a), len(b)))
    paired = estimate(design, a[draws % len(a)] - b[draws % len(b)])
    return Estimate(value=paired.value, ci=paired.plain_interval(0.05 / pairs))
