"""The job that puts random studies through the verdict's test, the threats and the checklist."""

from dataclasses import replace
from typing import Any

import numpy as np

from eegleak.analyses.verdict.compute import verdict
from eegleak.core.design import Design
from eegleak.core.files import Json
from eegleak.core.folds import Folds
from eegleak.core.seeds import stream
from eegleak.evaluation.learner import Learner
from eegleak.evaluation.scores import person_scores
from eegleak.models import classic, ridge
from eegleak.report.checklist import checklist
from eegleak.report.in_memory import screened, summary_of
from eegleak.statistics import chance
from eegleak.statistics.intervals import LEVEL, estimate
from eegleak.statistics.refits import Predictor, held_out_draws
from eegleak.validation import trial
from eegleak.validation.ridge import QuickLogistic, predict_numbers
from eegleak.validation.studies import CARRIES_OVER, CAUSES, Study

MAKERS = {"logistic": classic.logistic, "svm": classic.svm, "ridge": ridge.ridge}
# Fewer draws make a score no surer, and keep thousands of cohorts affordable.
DRAWS = {"logistic": 10, "svm": 2, "ridge": 3}
STRANGERS = 600


def run(name: str, cohorts: int, seed: int) -> Json:
    streams = (stream(seed, "validation", name, index) for index in range(cohorts))
    rows = [one(Study.drawn(rng), rng) for rng in streams]
    return {"set": "studies", "cohorts": rows}


def one(study: Study, rng: np.random.Generator) -> Json:
    given, X, covariates = study.cohort(rng)
    is_listed = study.planted in ("clean", "curved age", "older patients")
    cohort, seed = screened(given, X, covariates if is_listed else None), int(rng.integers(2**32))
    design, draws = cohort.design, DRAWS[study.model]
    learner = Learner(
        study.model, MAKERS[study.model](), X, design.truth, seed, weight=design.weight
    )
    predict = _predictor(learner)
    refits = trial.refitted(design, predict, seed, draws, with_gap=False)
    test = chance.tested(design, learner, trial.FOLDS)
    entry = verdict(design, replace(refits, predictions=[]), "model", test=test)
    score, p = entry.new_subjects, entry.p
    answers = entry.above_chance, p is not None and p <= LEVEL, score.is_above(design.chance)
    row = {
        "kinds": study.kinds(),
        "above_chance": bool(entry.above_chance),
        "untested": p is None,
        "relabelled": entry.test == "relabelling",
    }
    must, must_not = [], ["disagrees"]
    if study.planted in ("clean", *CAUSES):
        summary = summary_of(cohort, entry, refits, learner, trial.FOLDS, _predictor)
        row |= {"threat": bool(entry.threats), "threats": entry.threats}
        must_not += ["threat"] * (study.planted == "clean")
    is_said = ", which is above chance (" in entry.text
    row["disagrees"] = len({is_said, *map(bool, answers)}) > 1
    if study.planted in CAUSES:
        threat, line = CAUSES[study.planted]
        statuses = {check.code: check.status for check in checklist(summary)}
        row |= {"named": threat in entry.threats, "called_clear": statuses[line] == "clear"}
        # The test may see through the cause. It counts as well if an unwary analysis would not.
        if (design.group != given.group).any():
            refits = trial.refitted(given, predict, seed, draws, with_gap=False)
        unwary = estimate(given, refits.recalls["held_out"]).p(design.chance) or 1
        if entry.above_chance or unwary <= LEVEL:
            must, must_not = ["named"], [*must_not, "called_clear"]
        if line == "confounds":
            row["adjusted"] = any(own["above_chance"] for own in summary.get("adjusted", ()))
            must_not.append("adjusted")
    if study.planted not in CARRIES_OVER:
        must_not += ["above_chance"] * (not study.effect)
        truth = design.chance
        if study.effect or study.planted != "nothing" or design.values is not None:
            truth = _on_strangers(study, design, learner, rng)
        row |= {"estimate": score.value, "truth": truth, **trial.bounds("interval", score.ci)}
    return row | {"must": must, "must_not": must_not}


def _predictor(learner: Learner) -> Predictor:
    """Features are filled in and scaled once, and not in each fold."""
    if learner.name == "svm":
        return learner.predict_each
    X = np.where(np.isnan(learner.X), np.nanmedian(learner.X, axis=0), learner.X)
    X = (X - X.mean(axis=0)) / np.maximum(X.std(axis=0), 1e-9)
    if learner.y.dtype.kind == "f":
        return predict_numbers(X, learner.y, learner.weight)
    return QuickLogistic(X, learner.y).predict


def _on_strangers(
    study: Study, design: Design, learner: Learner, rng: np.random.Generator
) -> float:
    """What one draw's models score on many new people from the same sites."""
    strangers = study.cohort(rng, STRANGERS)
    new, (folds,) = strangers.design, held_out_draws(design, trial.FOLDS, learner.seed, 1)
    # Each stranger is judged by one of the models.
    by_model = Folds.partition(new.group // len(study.sites) % len(folds), new.group).test
    train = np.hstack([folds.train, np.zeros_like(by_model)])
    test = np.hstack([np.zeros_like(folds.test), by_model])
    both: dict[str, Any] = {
        "X": np.vstack([learner.X, strangers.X]),
        "y": np.r_[design.truth, new.truth],
        "weight": np.r_[design.weight, new.weight],
    }
    predict = _predictor(replace(learner, **both))
    (made,) = predict([Folds(train, test, np.r_[design.group, new.group])])
    recalls = person_scores(new, replace(made, row=made.row - len(design)))
    return estimate(new, recalls[None]).value
