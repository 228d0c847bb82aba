"""The job that trains logistic regression to name the person, and who it confuses."""

import numpy as np

from eegleak.analyses.balanced.subset import balanced_rows
from eegleak.analyses.identity import Probe, Results
from eegleak.cohort.loading import Cohort
from eegleak.config.protocols import RandomWindow
from eegleak.core.design import Design, crosstab, rank_within
from eegleak.core.errors import NotApplicable
from eegleak.core.files import Json
from eegleak.core.folds import Folds
from eegleak.core.results import Skipped
from eegleak.core.seeds import stream
from eegleak.evaluation.learner import Learner
from eegleak.evaluation.splits import random_windows
from eegleak.models.classic import logistic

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


def sampled_rows(design: Design, seed: int) -> np.ndarray:
    """All windows or, of a cohort that is too large for the probe, a random part."""
    rng, sizes = stream(seed, "identity sample"), design.counts.sum(axis=1)
    is_chosen = rng.permutation(len(sizes)) < MOST_PEOPLE
    share = MOST_SCORES / (sizes[is_chosen].sum() * is_chosen.sum())
    rank = rank_within(design.subject, rng.random(len(design)))
    kept = np.maximum(share * sizes, 2) * is_chosen
    return np.flatnonzero(rank < kept[design.subject])


def why_sampled(whole: Design, sample: Design) -> str:
    return (
        f"some of the {len(whole):,} windows of {len(whole.subjects):,} people, which would take "
        f"too much memory. The probe took {len(sample):,} windows of {len(sample.subjects):,} "
        "people at random, and its figures are about those"
    )


def run(cohort: Cohort, subset: str, options: Json, seed: int) -> Results:
    design, X = cohort.design, cohort.matrix
    if subset == "balanced":
        rows = balanced_rows(design, seed)
        design, X = design.subset(rows), X[rows]
    if design.counts.sum(axis=1).min() < 2:
        rows = np.flatnonzero(design.counts.sum(axis=1)[design.subject] > 1)
        if len(np.unique(design.subject[rows])) < 2:
            raise NotApplicable("fewer than two people have more than one window")
        design, X = design.subset(rows), X[rows]
    skipped = []
    if len(rows := sampled_rows(design, seed)) < len(design):
        whole, design, X = design, design.subset(rows), X[rows]
        reason = why_sampled(whole, design)
        skipped.append(Skipped(analysis="identity", subset=subset, reason=reason))
    chosen = RandomWindow(**options).model_dump()
    folds = affordable(random_windows(design.subject, stream(seed, "identity"), **chosen), design)
    made = probe(X, design, seed).predict(folds, with_scores=True)
    assert made.scores is not None
    people, truth = len(design.subjects), design.subject[made.row]
    better = (made.scores > made.scores[np.arange(len(truth)), truth, None]).sum(axis=1)
    confusion = confusion_of(design, truth, made.predicted)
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
    return Results(identity=[entry], skipped=skipped)


def confusion_of(design: Design, truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    confusion = np.zeros((len(design.subjects),) * 2, dtype=int)
    confusion[: truth.max() + 1] = crosstab(truth, predicted, len(design.subjects))
    return confusion
