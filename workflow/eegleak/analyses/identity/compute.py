"""The job that trains logistic regression to name the person, and who it confuses."""

import numpy as np

from eegleak.analyses.balanced.subset import balanced_rows
from eegleak.analyses.identity import Probe, Results
from eegleak.cohort.loading import Cohort
from eegleak.config.protocols import RandomWindow
from eegleak.core.design import Design, crosstab, rank_within
from eegleak.core.errors import NotApplicable
from eegleak.core.folds import Folds
from eegleak.core.results import Skipped
from eegleak.core.seeds import stream
from eegleak.fitting.learner import Learner
from eegleak.models.classic import logistic
from eegleak.splits.held_out import random_windows

# A probe's work grows with windows times people. Past this, one split has test windows enough.
LARGE = 2_000_000
# Its memory grows likewise. Past these, it takes a sample of the windows and of the people.
MOST_SCORES = 20_000_000
MOST_PEOPLE = 500


def probe(X: np.ndarray, design: Design, seed: int) -> Learner:
    return Learner("identity probe", logistic(), X, design.subject, seed)


def affordable(folds: Folds, design: Design) -> Folds:
    kept = 1 if len(design) * len(design.subjects) > LARGE else len(folds)
    return Folds(folds.train[:kept], folds.test[:kept], folds.units)


def sample(design: Design, X: np.ndarray, seed: int) -> tuple[Design, np.ndarray, str | None]:
    """All windows or, of a cohort that is too large for the probe, a random part and the reason."""
    rng, sizes = stream(seed, "identity sample"), design.counts.sum(axis=1)
    is_chosen = rng.permutation(len(sizes)) < MOST_PEOPLE
    share = MOST_SCORES / (sizes[is_chosen].sum() * is_chosen.sum())
    rank = rank_within(design.subject, rng.random(len(design)))
    kept = np.maximum(share * sizes, 2) * is_chosen
    if len(rows := np.flatnonzero(rank < kept[design.subject])) == len(design):
        return design, X, None
    part = design.subset(rows)
    reason = (
        f"some of the {len(design):,} windows of {len(design.subjects):,} people, which would take "
        f"too much memory. The probe took {len(part):,} windows of {len(part.subjects):,} "
        "people at random, and its figures are about those"
    )
    return part, X[rows], reason


def run(cohort: Cohort, subset: str, options: RandomWindow, seed: int) -> Results:
    cohort.design.need_several_people()
    design, X = cohort.design, cohort.matrix
    if subset == "balanced":
        rows = balanced_rows(design, seed)
        design, X = design.subset(rows), X[rows]
    if not (has_two := design.counts.sum(axis=1) > 1).all():
        if has_two.sum() < 2:
            raise NotApplicable("fewer than two people have more than one window")
        rows = np.flatnonzero(has_two[design.subject])
        design, X = design.subset(rows), X[rows]
    design, X, reason = sample(design, X, seed)
    chosen = RandomWindow.model_validate(options).model_dump()
    folds = affordable(random_windows(design.subject, stream(seed, "identity"), **chosen), design)
    made = probe(X, design, seed).predict(folds, with_scores=True)
    assert made.scores is not None
    people, truth = len(design.subjects), design.subject[made.row]
    better = (made.scores > made.scores[np.arange(len(truth)), truth, None]).sum(axis=1)
    confusion = crosstab(truth, made.predicted, people)
    entry = Probe(
        subset=subset,
        accuracy=np.mean(made.predicted == truth),
        top3=np.mean(better < 3) if people > 3 else None,
        chance=1 / people,
        largest_share=np.bincount(truth).max() / len(truth),
        splits=len(folds),
        subjects=design.subjects,
        confusion=[[a, b, confusion[a, b]] for a, b in np.argwhere(confusion)],
    )
    skipped = [Skipped(analysis="identity", subset=subset, reason=reason)] if reason else []
    return Results(identity=[entry], skipped=skipped)
