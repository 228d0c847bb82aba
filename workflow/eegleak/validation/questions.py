"""The job that tries the answers to reviewers' questions, on cohorts with one label a person."""

import numpy as np

from eegleak.analyses.comparisons.compute import compared
from eegleak.core.design import Design
from eegleak.core.files import Json
from eegleak.core.seeds import stream
from eegleak.evaluation.metrics.weighted import Weighted
from eegleak.statistics import balancing, usual_metrics
from eegleak.statistics.refits import held_out_draws
from eegleak.validation import trial
from eegleak.validation.cases import Question
from eegleak.validation.planted import FEATURES
from eegleak.validation.ridge import QuickRidge

WINDOWS_A_PERSON = 20
OFFSET = 0.5
STRANGERS = 400
# Patients are this many SDs older. At each of two sites, this share is of one class.
AGE_GAP, SITE_SHARE = 1.5, 0.8


def run(name: str, case: Question, cohorts: int, seed: int) -> Json:
    alike = {
        "design": name,
        "kinds": [name],
        "must": ["adjusted"] * bool(case.effect and case.confound and case.subjects >= 60),
        "must_not": ["told_apart", *["adjusted"] * (not case.effect)],
    }
    rows = [_cohort(case, stream(seed, "validation", name, i)) | alike for i in range(cohorts)]
    return {"set": "questions", "cohorts": rows}


def _cohort(case: Question, rng: np.random.Generator) -> Json:
    design = _design(case.subjects, case.patients)
    covariate = _covariate(case, design, rng)
    X, seed = _features(case, design, covariate, rng), int(rng.integers(2**32))
    model = QuickRidge(X, design.y)
    refits = trial.refitted(design, model.predict, seed, case.draws, with_gap=False)
    if case.confound:
        weights = balancing.overlap_weights(design, covariate[:, None])
        if not balancing.effective_people(design, weights)[1]:
            return {"adjusted": False, "cannot_adjust": True}
        interval = balancing.balanced_estimate(design, weights, refits.predictions).score_interval()
        return {"adjusted": bool(interval and interval[0] > design.chance), "cannot_adjust": False}

    # The rival is the same model on other features, which are exactly as telling.
    rival = QuickRidge(_features(case, design, covariate, rng), design.y)
    others = trial.refitted(design, rival.predict, seed, case.draws, with_gap=False)
    difference = compared(design, refits.recalls["held_out"], others.recalls["held_out"], 1)
    low, high = difference.ci or (0, 0)
    draws = [usual_metrics.weighted(design, made, 1) for made in refits.predictions]
    found = usual_metrics.estimates(*usual_metrics.by_person(design, draws))
    (folds,) = held_out_draws(design, trial.FOLDS, seed, 1)
    truth = _decisions_on_strangers(case, model.coefficients(folds.train), rng)
    return {"told_apart": not low <= 0 <= high, **trial.covers(found, truth, prefix="by_person_")}


def _design(people: int, patients: float) -> Design:
    subject = np.repeat(np.arange(people), WINDOWS_A_PERSON)
    y = (subject < round(patients * people)).astype(np.int64)
    return Design(["0", "1"], list(map(str, range(people))), y, subject, subject, subject, subject)


def _covariate(case: Question, design: Design, rng: np.random.Generator) -> np.ndarray:
    people = len(design.subjects)
    if case.confound == "site":
        return 2.0 * ((rng.random(people) < SITE_SHARE)[design.subject] == design.y)
    return rng.standard_normal(people)[design.subject] + AGE_GAP * design.y


def _features(
    case: Question, design: Design, covariate: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    X = rng.standard_normal((len(design), FEATURES))
    X += OFFSET * rng.standard_normal((len(design.subjects), FEATURES))[design.subject]
    X[:, 0] += case.effect * design.y
    X[:, 1] += bool(case.confound) * covariate
    return X


def _decisions_on_strangers(
    case: Question, fitted: np.ndarray, rng: np.random.Generator
) -> Weighted:
    """Each stranger is judged by one of the cohort's models."""
    strangers = _design(STRANGERS, round(case.patients * case.subjects) / case.subjects)
    X = _features(case, strangers, np.zeros(len(strangers)), rng)
    own = fitted[strangers.subject % len(fitted)]
    scores = np.einsum("wf,wfc->wc", X, own[:, :-1]) + own[:, -1]
    rows = Weighted(strangers.y, scores.argmax(axis=1), scores, strangers.weight, 2)
    return usual_metrics.by_person(strangers, [rows])[1][0]
