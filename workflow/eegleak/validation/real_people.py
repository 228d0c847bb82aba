"""Small cohorts of real people, with their real labels."""

import numpy as np

from eegleak.cohort.loading import Cohort
from eegleak.core.design import Design, rank_within
from eegleak.core.errors import InputError
from eegleak.core.folds import Folds
from eegleak.core.seeds import stream
from eegleak.fitting.learner import Learner
from eegleak.fitting.refits import Refits, held_out_draws
from eegleak.models import classic
from eegleak.relabelling import chance
from eegleak.scoring.scores import person_scores
from eegleak.statistics.bootstrap import balanced_mean
from eegleak.statistics.intervals import LEVEL, estimate
from eegleak.validation import trial
from eegleak.validation.cases import RealCase
from eegleak.validation.trial import Trial

# These three keep hundreds of cohorts affordable.
WINDOWS_A_PERSON = 15
DRAWS = 2
TREES = 25


def trials(
    case: RealCase, streams: list[np.random.Generator], cohort: Cohort, seed: int
) -> list[Trial]:
    everyone = cohort.design
    if everyone.level != "subject" or len(everyone.subjects) < 2 * case.subjects:
        raise InputError(
            f"validation.{case.real}: this case needs one label a person and at least "
            f"{2 * case.subjects} people. Name the results of a run on that data set."
        )
    keys = stream(seed, "validation", case.real).random(len(everyone))
    rows = np.flatnonzero(rank_within(everyone.subject, keys) < WINDOWS_A_PERSON)
    everyone = everyone.subset(rows)
    models = {"logistic": classic.logistic(), "svm": classic.svm()}
    model = models.get(case.model, classic.forest(TREES, seed))
    learner = Learner(case.model, model, cohort.features.to_numpy()[rows], everyone.y, seed)
    return [_one(case, everyone, learner, rng) for rng in streams]


def _one(case: RealCase, everyone: Design, learner: Learner, rng: np.random.Generator) -> Trial:
    """The truth is what the cohort's models score on the people who were left over."""
    label = everyone.counts.argmax(axis=1)
    each = np.round(case.subjects * np.bincount(label) / len(label))
    is_in = (rank_within(label, rng.random(len(label))) < each[label])[everyone.subject]
    rows = np.flatnonzero(is_in)
    design = everyone.subset(rows)
    draws = held_out_draws(design, trial.FOLDS, int(rng.integers(2**32)), DRAWS)
    recalls = []
    for folds in draws:
        train, test = np.zeros((2, len(folds), len(everyone)), dtype=bool)
        train[:, rows], test[:, rows] = folds.train, folds.test
        predicted = learner.predict(Folds(train, test | ~is_in, everyone.group))
        recalls.append(person_scores(everyone, predicted))
    inside = np.isin(np.arange(len(label)), everyone.subject[rows])
    own, others = np.array(recalls)[:, inside], np.array(recalls)[:, ~inside]
    # Relabelling the other models in hundreds of cohorts would take hours.
    is_cheap = learner.name == "logistic"
    decides = chance.tested(design, learner.subset(rows), trial.FOLDS, is_cheap)
    truth = balanced_mean(others, everyone.shares[~inside]).mean()
    made = trial.judged(design, Refits({"held_out": own}), truth, rng, decides)
    made.kinds = [case.real, case.model, f"{case.subjects} people"]
    made.intervals["resampled_t"] = trial.resampled_t(design, own, draws)
    made.note(by_interval=(estimate(design, own).p(design.chance) or 1) <= LEVEL)
    return made
