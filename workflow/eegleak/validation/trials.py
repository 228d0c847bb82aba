"""The job that runs the product's verdict and ladder over many cohorts of one case."""

from dataclasses import replace

import numpy as np

from eegleak.analyses.ladder.compute import PARTS, ladder
from eegleak.analyses.verdict.compute import verdict
from eegleak.cohort.loading import Cohort
from eegleak.core.design import Design
from eegleak.core.files import Json
from eegleak.core.folds import Folds
from eegleak.core.seeds import stream
from eegleak.evaluation.learner import Learner
from eegleak.evaluation.protocols import make_folds
from eegleak.evaluation.scores import person_recalls
from eegleak.models import classic
from eegleak.statistics.intervals import bootstrap_mean
from eegleak.statistics.refits import Predictor, Refits, held_out_draws, refit_draw
from eegleak.validation import planted
from eegleak.validation.cases import Case
from eegleak.validation.ridge import QuickRidge

FOLDS = 6
SHARE_FOR_POWER = 0.2
STRANGERS = 1200
BOOTSTRAP_RESAMPLES = 1000


def run(name: str, case: Case, cohorts: int, seed: int, cohort: Cohort | None = None) -> Json:
    """Every cohort gives the score on new people. Where power is asked, fewer climb the ladder."""
    count = max(10, round(cohorts * case.share_of_cohorts))
    climbing = count if case.is_clean else min(count, max(10, round(cohorts * SHARE_FOR_POWER)))
    trials = [
        _trial(case, stream(seed, "validation", name, index), cohort, index < climbing)
        for index in range(count)
    ]

    def column(key: str) -> np.ndarray:
        return np.array([trial[key] for trial in trials if key in trial])

    truth, estimates, gap = column("truth").mean(), column("estimate"), column("gap").mean()
    rates: Json = {"truth": truth, "estimate": estimates.mean(), "gap": gap}
    for key in ("interval", "bootstrap"):
        low, high = column(key).T
        rates[f"{key}_coverage"] = np.mean((low <= truth) & (truth <= high))
        # Where nearly every cohort scores 1, the estimates have no spread to compare with.
        rates[f"{key}_width"] = (
            (high - low).mean() / (3.92 * estimates.std(ddof=1)) if truth < 0.999 else None
        )
    low, high = column("gap_interval").T
    rates["gap_coverage"] = np.mean((low <= gap) & (gap <= high)) if truth < 0.999 else None
    rates |= {key: column(key).mean() for key in ("above_chance", "inflated")}
    named = column("largest_part")
    rates |= {f"names_{part}": np.mean(named == part) if len(named) else None for part in PARTS}
    sizes = {"cohorts": count, "gap_cohorts": climbing}
    return {"name": name, "case": case.model_dump(), **sizes, **rates}


def _trial(case: Case, rng: np.random.Generator, real: Cohort | None, with_gap: bool) -> Json:
    design, X = _coin_flipped(real, rng) if real else planted.cohort(case, rng)
    refits = _refits(
        case, design, _predictor(case, X, design.y), int(rng.integers(2**32)), with_gap
    )
    entry = verdict(design, refits, case.model)
    per_person = np.nanmean(refits.recalls["held_out"][0], axis=1)
    trial = {
        "truth": design.chance if real else _on_strangers(case, design, X, rng),
        "estimate": entry["new_subjects"]["value"],
        "interval": entry["new_subjects"]["ci"],
        "bootstrap": bootstrap_mean(per_person, rng, BOOTSTRAP_RESAMPLES),
        "above_chance": entry["above_chance"],
    }
    if gap := entry["gap"]:
        trial |= {"gap": gap["value"], "gap_interval": gap["ci"], "inflated": entry["inflated"]}
    if "mixed" in refits.recalls:
        trial["largest_part"] = ladder(design, refits)["largest_part"]
    return trial


def _refits(case: Case, design: Design, predict: Predictor, seed: int, with_gap: bool) -> Refits:
    if case.from_saved_predictions:
        folds = {"held_out": [make_folds(design, "subject_held_out", {}, seed)]}
        if with_gap:
            folds["random_window"] = [make_folds(design, "random_window", {}, seed)]
    elif with_gap:
        return Refits.of(refit_draw(design, predict, FOLDS, seed, d) for d in range(case.draws))
    else:
        folds = {"held_out": held_out_draws(design, FOLDS, seed, case.draws)}
    return Refits(
        {
            name: np.array([person_recalls(design, predict(draw)) for draw in draws])
            for name, draws in folds.items()
        }
    )


def _on_strangers(case: Case, design: Design, X: np.ndarray, rng: np.random.Generator) -> float:
    """The score of one fold's model on a fresh cohort. Its mean over cohorts is the truth."""
    fresh, labels = planted.strangers(case, STRANGERS, rng)
    train = make_folds(design, "subject_held_out", {}, int(rng.integers(2**32))).train[0]
    is_old = np.arange(train.sum() + STRANGERS)[None] < train.sum()
    predict = _predictor(case, np.vstack([X[train], fresh]), np.r_[design.y[train], labels])
    return np.mean(predict(Folds(is_old, ~is_old, np.arange(is_old.size))).predicted == labels)


def _coin_flipped(real: Cohort, rng: np.random.Generator) -> tuple[Design, np.ndarray]:
    design = real.design
    flips = rng.integers(2, size=len(design.subjects))
    flipped = replace(design, classes=["heads", "tails"], y=flips[design.subject])
    return flipped, real.features.to_numpy()


def _predictor(case: Case, X: np.ndarray, y: np.ndarray) -> Predictor:
    if case.model == "ridge":
        return QuickRidge(X, y).predict
    return Learner(case.model, getattr(classic, case.model)(), X, y, 0).predict
