"""The job that refits a classifier on more and more people."""

import numpy as np

from eegleak.analyses.subject_curve import CurvePoint, Results, SubjectCurve
from eegleak.cohort.loading import Cohort
from eegleak.core.design import Design, codes, crosstab
from eegleak.core.errors import NotApplicable
from eegleak.core.folds import Folds
from eegleak.core.seeds import stream
from eegleak.fitting.budget import Budget
from eegleak.models.building import Classifier
from eegleak.scoring.scores import scores_of_draws
from eegleak.splits.held_out import subject_held_out
from eegleak.statistics.intervals import estimate

STEPS = 5
DRAWS = 5


def run(cohort: Cohort, classifier: Classifier, budget: Budget, folds: int) -> Results:
    cohort.design.need_several_people()
    design = cohort.design
    learner, is_slow = budget.learner(classifier, cohort)
    streams = (stream(classifier.seed, "draw", draw) for draw in range(1 if is_slow else DRAWS))
    draws = [curve_folds(design, folds, rng) for rng in streams]
    sizes = sorted(set.intersection(*map(set, draws)))
    if len(sizes) < 2:
        raise NotApplicable("there are too few people to vary how many are in training")
    recalls = {
        size: scores_of_draws(design, learner.predict_each([draw[size] for draw in draws]))
        for size in sizes
    }
    scores = {size: estimate(design, values) for size, values in recalls.items()}
    halfway = min(sizes[:-1], key=lambda size: abs(size - sizes[-1] / 2))
    entry = SubjectCurve(
        classifier=classifier.name,
        points=[
            CurvePoint(subjects=n, value=s.value, ci=s.score_interval()) for n, s in scores.items()
        ],
        gain_from=halfway,
        gain=estimate(design, recalls[sizes[-1]] - recalls[halfway]).as_difference(),
    )
    return Results(subject_curve=[entry])


def curve_folds(design: Design, folds: int, rng: np.random.Generator) -> dict[int, Folds]:
    """Nested training sets of each size that has every class, tested on the same people."""
    held_out = subject_held_out(design, folds, rng)
    kind = codes(*(crosstab(design.group, design.y) > 0).T)
    ranks = []
    for train in held_out.train:
        # People join in turn from each kind, so that a small set keeps the cohort's balance.
        groups = rng.permutation(np.unique(design.group[train]))
        turn = np.empty(len(groups))
        for own in (kind[groups] == value for value in np.unique(kind)):
            turn[own] = np.arange(own.sum()) / max(own.sum(), 1)
        rank = np.full(len(kind), len(kind))
        rank[groups[np.argsort(turn, kind="stable")]] = np.arange(len(groups))
        ranks.append(rank[design.group])
    most = min(len(np.unique(design.group[train])) for train in held_out.train)
    fewest = 2 * max(2, len(design.classes)) if design.level == "subject" else 2
    sizes = np.geomspace(min(max(fewest, most / 16), most), most, STEPS).round().astype(int)
    steps = {
        int(size): Folds(np.array(ranks) < size, held_out.test, design.group) for size in sizes
    }
    return {size: step for size, step in steps.items() if step.class_counts(design.y).all()}
