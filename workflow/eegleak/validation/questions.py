"""The answers to reviewers' questions, tried on cohorts with one label a person."""

import numpy as np

from eegleak.analyses.comparisons.compute import compared
from eegleak.core.design import Design
from eegleak.fitting.refits import held_out_draws
from eegleak.scoring.metrics import METRICS
from eegleak.scoring.metrics.weighted import Weighted
from eegleak.statistics import balancing, usual_metrics
from eegleak.validation import simulation, trial
from eegleak.validation.cases import QuestionCase
from eegleak.validation.ridge import QuickRidge
from eegleak.validation.trial import Trial

WINDOWS_A_PERSON = 20
OFFSET = 0.5
STRANGERS = 400
# Patients are this many SDs older. At each of two sites, this share is of one class.
AGE_GAP, SITE_SHARE = 1.5, 0.8


def one(case: QuestionCase, rng: np.random.Generator, kind: str) -> Trial:
    made = Trial(kinds=[kind])
    made.require(adjusted=case.effect and case.confound and case.subjects >= 60)
    made.allow(told_apart=False, adjusted=case.effect)
    design = _design(case.subjects, case.patients)
    covariate = _covariate(case, design, rng)
    X, seed = _features(case, design, covariate, rng), int(rng.integers(2**32))
    model = QuickRidge(X, design.y)
    refits = trial.refitted(design, model.predict, seed, case.draws, with_gap=False)
    if case.confound:
        weights = balancing.overlap_weights(design, covariate[:, None])
        can_adjust, ends = balancing.effective_people(design, weights)[1], None
        if can_adjust:
            ends = balancing.balanced_estimate(design, weights, refits.predictions).score_interval()
        made.note(adjusted=bool(ends and ends[0] > design.chance), cannot_adjust=not can_adjust)
        return made

    # The rival is the same model on other features, which are exactly as informative.
    rival = QuickRidge(_features(case, design, covariate, rng), design.y)
    others = trial.refitted(design, rival.predict, seed, case.draws, with_gap=False)
    difference = compared(design, refits.recalls["held_out"], others.recalls["held_out"], 1)
    low, high = difference.ci or (0, 0)
    made.note(told_apart=not low <= 0 <= high)
    (folds,) = held_out_draws(design, trial.FOLDS, seed, 1)
    truth = _decisions_on_strangers(case, model.coefficients(folds.train), rng)
    draws = [usual_metrics.weighted(design, own, 1) for own in refits.predictions]
    for name, found in usual_metrics.estimates(*usual_metrics.by_person(design, draws)).items():
        made.note_coverage(
            f"by_person_{name}", found["ci"] if found else None, METRICS[name].score(truth)
        )
    return made


def _design(people: int, patients: float) -> Design:
    subject = np.repeat(np.arange(people), WINDOWS_A_PERSON)
    y = (subject < round(patients * people)).astype(np.int64)
    return simulation.design_of(y, 2, subject, subject)


def _covariate(case: QuestionCase, design: Design, rng: np.random.Generator) -> np.ndarray:
    people = len(design.subjects)
    if case.confound == "site":
        return 2.0 * ((rng.random(people) < SITE_SHARE)[design.subject] == design.y)
    return rng.standard_normal(people)[design.subject] + AGE_GAP * design.y


def _features(
    case: QuestionCase, design: Design, covariate: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    X = simulation.noise(design.subject, OFFSET, rng)
    X[:, 0] += case.effect * design.y
    X[:, 1] += bool(case.confound) * covariate
    return X


def _decisions_on_strangers(
    case: QuestionCase, fitted: np.ndarray, rng: np.random.Generator
) -> Weighted:
    """Each stranger is judged by one of the cohort's models."""
    strangers = _design(STRANGERS, round(case.patients * case.subjects) / case.subjects)
    X = _features(case, strangers, np.zeros(len(strangers)), rng)
    own = fitted[strangers.subject % len(fitted)]
    scores = np.einsum("wf,wfc->wc", X, own[:, :-1]) + own[:, -1]
    rows = Weighted(strangers.y, scores.argmax(axis=1), scores, strangers.weight, 2)
    return usual_metrics.by_person(strangers, [rows])[1][0]
