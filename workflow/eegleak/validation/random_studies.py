"""Random studies, put through the verdict's test, the threats and the checklist."""

from dataclasses import replace

import numpy as np

from eegleak.analyses.verdict.decision import verdict
from eegleak.core.design import Design
from eegleak.core.folds import Folds
from eegleak.fitting.learner import Learner
from eegleak.fitting.refits import Predictor, held_out_draws
from eegleak.models import classic, ridge
from eegleak.relabelling import chance
from eegleak.report.checklist import checklist
from eegleak.report.in_memory import screened, summarised
from eegleak.scoring.scores import person_scores
from eegleak.statistics.intervals import LEVEL, estimate
from eegleak.validation import trial
from eegleak.validation.ridge import QuickLogistic, predict_numbers
from eegleak.validation.studies import CARRIES_OVER, CAUSES, Study
from eegleak.validation.trial import Trial

MAKERS = {"logistic": classic.logistic, "svm": classic.svm, "ridge": ridge.ridge}
# Fewer draws make a score no surer, and keep thousands of cohorts affordable.
DRAWS = {"logistic": 10, "svm": 2, "ridge": 3}
STRANGERS = 600


def one(rng: np.random.Generator) -> Trial:
    study = Study.drawn(rng)
    given, X, covariates = study.cohort(rng)
    is_listed = study.planted in ("clean", "curved age", "older patients")
    cohort, seed = screened(given, X, covariates if is_listed else None), int(rng.integers(2**32))
    design, draws = cohort.design, DRAWS[study.model]
    learner = Learner(
        study.model, MAKERS[study.model](), X, design.truth, seed, weight=design.weight
    )
    predict = quick_predictor(learner)
    refits = trial.refitted(design, predict, seed, draws, with_gap=False)
    test = chance.tested(design, learner, trial.FOLDS)
    entry = verdict(design, replace(refits, predictions=[]), "model", test=test)
    score, p = entry.new_subjects, entry.p
    assert score
    answers = {
        bool(entry.above_chance),
        p is not None and p <= LEVEL,
        bool(score.is_above(design.chance)),
        ", which is above chance (" in entry.text,
    }
    made = Trial(kinds=study.kinds(), must_not=["disagrees"])
    made.note(above_chance=bool(entry.above_chance), disagrees=len(answers) > 1)
    made.note(untested=p is None, relabelled=entry.test == "relabelling")
    if study.planted in ("clean", *CAUSES):
        summary = summarised(cohort, refits, learner, test, trial.FOLDS, quick=quick_predictor)
        (entry,) = summary.verdict
        made.note(threat=bool(entry.threats))
        made.allow(threat=study.planted != "clean")
    if study.planted in CAUSES:
        threat, line = CAUSES[study.planted]
        statuses = {check.code: check.status for check in checklist(summary)}
        made.note(named=threat in entry.threats, called_clear=statuses[line] == "clear")
        # The test may see through the cause. It counts as well if an unwary analysis would not.
        if (design.group != given.group).any():
            refits = trial.refitted(given, predict, seed, draws, with_gap=False)
        unwary = estimate(given, refits.recalls["held_out"]).p(design.chance) or 1
        misleads = entry.above_chance or unwary <= LEVEL
        made.require(named=misleads)
        made.allow(called_clear=not misleads)
        if line == "confounds":
            made.note(adjusted=any(own.above_chance for own in summary.adjusted))
            made.allow(adjusted=False)
    if study.planted not in CARRIES_OVER:
        made.allow(above_chance=study.effect)
        made.estimate, made.intervals, made.truth = (
            score.value,
            {"interval": score.ci},
            design.chance,
        )
        if study.planted != "nothing" or design.values is not None:
            made.truth = _on_strangers(study, design, learner, rng)
    return made


def quick_predictor(learner: Learner) -> Predictor:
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
    X, y = np.vstack([learner.X, strangers.X]), np.r_[design.truth, new.truth]
    predict = quick_predictor(replace(learner, X=X, y=y, weight=np.r_[design.weight, new.weight]))
    (made,) = predict([Folds(train, test, np.r_[design.group, new.group])])
    recalls = person_scores(new, replace(made, row=made.row - len(design)))
    return estimate(new, recalls[None]).value
