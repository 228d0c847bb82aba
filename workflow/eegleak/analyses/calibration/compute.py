"""The job that refits a classifier with some of each tested person's own data."""

from dataclasses import replace

import numpy as np
import pandas as pd

from eegleak.analyses.calibration import Calibrated, Calibration, Labelled, Results
from eegleak.cohort.loading import Cohort
from eegleak.core.design import Design, rank_within
from eegleak.core.errors import NotApplicable
from eegleak.core.folds import Folds
from eegleak.core.results import Skipped
from eegleak.fitting.budget import Budget
from eegleak.fitting.refits import held_out_draws
from eegleak.models.building import Classifier
from eegleak.scoring.scores import scores_of_draws
from eegleak.splits.timeline import Timeline
from eegleak.statistics.intervals import estimate

SIZES = (0, 1, 2, 5, 10, 20)
DRAWS = 3


def run(cohort: Cohort, classifier: Classifier, budget: Budget, folds: int) -> Results:
    cohort.design.need_several_people()
    design = cohort.design
    if 2 * design.has_every_label.sum() <= len(design.subjects):
        raise NotApplicable(
            "most people do not have every kind of label, so their own would give the answer away"
        )
    learner, is_slow = budget.learner(classifier, cohort)
    draws = held_out_draws(design, folds, classifier.seed, 1 if is_slow else DRAWS)
    entry = Calibration(classifier=classifier.name, labelled=[], standardised=None)
    skipped = []
    try:
        steps = [calibration_folds(design, held_out) for held_out in draws]
        recalls = {
            size: scores_of_draws(design, learner.predict_each([step[size] for step in steps]))
            for size in steps[0]
        }
        entry.labelled = [
            Labelled(windows=size, **dict(_calibrated(design, values, recalls[0])))
            for size, values in recalls.items()
        ]
    except NotApplicable as why:
        skipped = [Skipped(analysis="calibration", classifier=classifier.name, reason=str(why))]
    if classifier.model.input == "features":
        by_person = pd.DataFrame(learner.X).groupby(design.subject)
        spread = by_person.transform("std")
        own = ((learner.X - by_person.transform("mean")) / spread.where(spread > 0, 1)).to_numpy()
        plain = scores_of_draws(design, learner.predict_each(draws))
        standardised = scores_of_draws(design, replace(learner, X=own).predict_each(draws))
        entry.standardised = _calibrated(design, standardised, plain)
    return Results(calibration=[entry], skipped=skipped)


def calibration_folds(design: Design, held_out: Folds) -> dict[int, Folds]:
    """For each size, add the tested people's first windows of each class to training.

    Every size tests the same windows: those after the largest size's, and a gap away from them.
    """
    if design.start is None:
        raise NotApplicable("calibrating on a person's first windows needs their order in time")
    sizes = [k for k in SIZES if 2 * k <= np.median(design.counts.min(axis=1))]
    rank = rank_within(design.cell, np.argsort(np.lexsort((design.start, design.recording))))
    while len(sizes) > 1:
        first = rank < sizes[-1]
        if design.level == "window":  # the rest of a trial is no new data
            first = np.isin(design.label_unit, design.label_unit[first])
        later = ~Timeline(design).near(first[None])[0] & ~np.isin(design.origin, _copied(design))
        testable = design.counts_in(later)
        if 2 * testable.all(axis=1).sum() > len(design.subjects):
            test = held_out.test & later
            used = test.any(axis=1)
            return {
                size: Folds((held_out.train | (rank < size))[used], test[used], held_out.units)
                for size in sizes
            }
        sizes.pop()
    raise NotApplicable("people have too few windows to calibrate on some and test on later ones")


def _copied(design: Design) -> np.ndarray:
    origins = np.unique(np.column_stack([design.origin, design.recording]), axis=0)[:, 0]
    return np.flatnonzero(np.bincount(origins) > 1)


def _calibrated(design: Design, recalls: np.ndarray, without: np.ndarray) -> Calibrated:
    score, gain = estimate(design, recalls), estimate(design, recalls - without)
    return Calibrated(value=score.value, ci=score.score_interval(), gain=gain.as_difference())
