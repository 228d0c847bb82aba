"""The job that scores a model on some of the permuted labels, under one protocol."""

import numpy as np

from eegleak.cohort.loading import Cohort
from eegleak.config.protocols import HeldOut, Options
from eegleak.core.design import Design
from eegleak.core.errors import NotApplicable
from eegleak.core.folds import Folds
from eegleak.core.record import Record
from eegleak.core.results import Sections
from eegleak.fitting.budget import Budget
from eegleak.fitting.learner import Learner
from eegleak.models.building import Classifier
from eegleak.relabelling.new_people import Relabellings
from eegleak.relabelling.null_scores import (
    FAST_PATHS,
    label_free_folds,
    permuted_scores,
    relabelled_scores,
)
from eegleak.relabelling.permutations import Arrangements, Permutations


class NullScores(Record):
    classifier: str
    protocol: str
    splits: int
    scores: list[float]


class Permuted(Sections):
    """What this job saves."""

    parts: list[NullScores] = []


def arranged_for(protocol: str, design: Design, seed: int) -> Arrangements:
    """With people held out, the null is the verdict's."""
    arranged = (Permutations if protocol == "random_window" else Relabellings)(design, seed)
    if arranged.count < 2:
        raise NotApplicable(f"permuting {arranged.description} would change no label")
    return arranged


def run(
    cohort: Cohort,
    classifier: Classifier,
    budget: Budget,
    protocol: str,
    options: Options,
    start: int,
    stop: int,
) -> Permuted:
    try:
        cohort.design.need_several_people()
        arranged = arranged_for(protocol, cohort.design, classifier.seed)
    except NotApplicable:  # the job that joins the parts says why
        return Permuted()
    learner, _ = budget.learner(classifier, cohort, hundreds=True)
    scores, folds = scored(arranged, learner, options, start, stop)
    part = NullScores(
        classifier=classifier.name, protocol=protocol, splits=len(folds), scores=scores
    )
    return Permuted(parts=[part])


def scored(
    arranged: Arrangements, learner: Learner, options: Options, start: int, stop: int
) -> tuple[np.ndarray, Folds]:
    if isinstance(arranged, Relabellings):
        folds = arranged.folds(HeldOut.model_validate(options).folds, 0)
        return relabelled_scores(arranged, learner, [folds], start, stop)[0], folds
    rows, design = arranged.rows, arranged.design
    if len(rows) < len(design):
        learner = learner.subset(rows)
    folds = label_free_folds(design.subset(rows), "random_window", options, learner.seed)
    labels, fast = arranged.arrangements(start, stop)[:, rows], FAST_PATHS.get(learner.name)
    return permuted_scores(learner, folds, labels, fast) if len(labels) else np.empty(0), folds
