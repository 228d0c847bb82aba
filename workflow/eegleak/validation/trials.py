"""The job that runs the product's verdict and ladder over many cohorts of one case."""

from dataclasses import replace

import numpy as np

from eegleak.audit.draws import Predictor, Refits, refit_draw
from eegleak.audit.intervals import bootstrap_mean
from eegleak.audit.ladder import PARTS, ladder
from eegleak.audit.verdict import verdict
from eegleak.cohort.design import Design
from eegleak.cohort.loading import Cohort
from eegleak.evaluation.learner import Learner
from eegleak.evaluation.protocols import make_folds
from eegleak.evaluation.scores import person_recalls
from eegleak.evaluation.splits import Folds
from eegleak.files import Json
from eegleak.models import classic
from eegleak.seeds import stream
from eegleak.validation import planted
from eegleak.validation.cases import Case
from eegleak.validation.ridge import QuickRidge

FOLDS = 6
STRANGERS = 1200
FOREST_TREES = 30
BOOTSTRAP_RESAMPLES = 1000


def run(name: str, case: Case, cohorts: int, seed: int, cohort: Cohort | None = None) -> Json:
    count = max(10, round(cohorts * case.share_of_cohorts))
    trials = [_trial(case, stream(seed, "validation", name, i), cohort) for i in range(count)]

    def column(key: str) -> np.ndarray:
        return np.array([trial[key] for trial in trials])

    truth, estimates = column("truth").mean(), column("estimate")
    rates: Json = {
        "truth": truth,
        "estimate": estimates.mean(),
        "window_score": column("window_score").mean(),
    }
    for key in ("interval", "bootstrap"):
        low, high = column(key).T
        rates[f"{key}_coverage"] = np.mean((low <= truth) & (truth <= high))
        # Where nearly every cohort scores 1, the estimates have no spread to compare with.
        rates[f"{key}_width"] = (
            (high - low).mean() / (3.92 * estimates.std(ddof=1)) if truth < 0.999 else None
        )
    rates |= {key: column(key).mean() for key in ("above_chance", "inflated")}
    rates |= {f"names_{part}": np.mean(column("largest_part") == part) for part in PARTS}
    return {"name": name, "case": case.model_dump(), "cohorts": count, **rates}


def _trial(case: Case, rng: np.random.Generator, real: Cohort | None) -> Json:
    design, X = _coin_flipped(real, rng) if real else planted.cohort(case, rng)
    predict, seed = _predictor(case, X, design.y), int(rng.integers(2**32))
    if case.from_saved_predictions:
        protocols = {"held_out": "subject_held_out", "random_window": "random_window"}
        refits = Refits(
            {
                rung: person_recalls(design, predict(make_folds(design, protocol, {}, seed)))[None]
                for rung, protocol in protocols.items()
            }
        )
    else:
        refits = Refits.of(refit_draw(design, predict, FOLDS, seed, d) for d in range(case.draws))
    entry = verdict(design, refits, case.model)
    per_person = np.nanmean(refits.recalls["held_out"][0], axis=1)
    return {
        "truth": design.chance if real else _on_strangers(case, design, X, rng),
        "estimate": entry["new_subjects"]["value"],
        "window_score": np.nanmean(
            refits.recalls.get("mixed", refits.recalls.get("random_window"))
        ),
        "interval": entry["new_subjects"]["ci"],
        "bootstrap": bootstrap_mean(per_person, rng, BOOTSTRAP_RESAMPLES),
        "above_chance": entry["above_chance"],
        "inflated": entry["inflated"],
        "largest_part": ladder(design, refits)["largest_part"]
        if "mixed" in refits.recalls
        else None,
    }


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
    return replace(
        design, classes=["heads", "tails"], y=flips[design.subject]
    ), real.features.to_numpy()


def _predictor(case: Case, X: np.ndarray, y: np.ndarray) -> Predictor:
    if case.model == "ridge":
        return QuickRidge(X, y).predict
    estimator = getattr(classic, case.model)()
    if case.model == "forest":
        estimator.set_params(n_estimators=FOREST_TREES, random_state=0)
    return Learner(case.model, estimator, X, y, 0).predict
