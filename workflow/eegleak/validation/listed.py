"""The job that runs many cohorts of one listed case."""

from dataclasses import replace

import numpy as np

from eegleak.cohort.loading import Cohort
from eegleak.core.design import Design
from eegleak.core.files import Json
from eegleak.core.folds import Folds
from eegleak.core.seeds import stream
from eegleak.evaluation.protocols import make_folds
from eegleak.evaluation.scores import person_scores
from eegleak.statistics.refits import Refits
from eegleak.validation import planted, trial
from eegleak.validation.cases import Case
from eegleak.validation.ridge import QuickRidge

MOST_WITH_A_PLANTED_GAP = 200
STRANGERS = 1200


def run(name: str, case: Case, cohorts: int, seed: int, cohort: Cohort | None = None) -> Json:
    """The truth is the mean over cohorts of what one fold's model scores on strangers."""
    count = max(10, round(cohorts * case.share_of_cohorts))
    climbing = count if case.is_clean else MOST_WITH_A_PLANTED_GAP
    rows = [
        _cohort(case, stream(seed, "validation", name, index), cohort, index < climbing)
        for index in range(count)
    ]
    alike = {
        "design": name,
        "kinds": case.kinds,
        "truth": np.mean([row["truth"] for row in rows]),
        "true_gap": np.mean([row["gap"] for row in rows if "gap" in row]),
        "must_not": case.must_not,
        "must": case.must,
    }
    return {"set": "listed", "cohorts": [row | alike for row in rows]}


def _cohort(case: Case, rng: np.random.Generator, real: Cohort | None, with_gap: bool) -> Json:
    design, X = _coin_flipped(real, rng) if real else planted.cohort(case, rng)
    predict, seed = QuickRidge(X, design.y).predict, int(rng.integers(2**32))
    if case.from_saved_predictions:
        protocols = {"held_out": "subject_held_out", "windows": "random_window"}
        made = predict([make_folds(design, protocol, {}, seed) for protocol in protocols.values()])
        recalls = (person_scores(design, own)[None] for own in made)
        refits = Refits(dict(zip(protocols, recalls, strict=True)))
    else:
        refits = trial.refitted(design, predict, seed, case.draws, with_gap or case.stimuli > 0)
    truth = _on_strangers(case, design, X, rng) if case.effect else design.chance
    return trial.claims(design, refits, rng) | {"truth": truth}


def _on_strangers(case: Case, design: Design, X: np.ndarray, rng: np.random.Generator) -> float:
    fresh, labels = planted.strangers(case, STRANGERS, rng)
    protocol = "stimulus_held_out" if case.stimuli else "subject_held_out"
    train = rng.choice(make_folds(design, protocol, {}, int(rng.integers(2**32))).train)
    is_old = np.arange(train.sum() + STRANGERS)[None] < train.sum()
    predict = QuickRidge(np.vstack([X[train], fresh]), np.r_[design.y[train], labels]).predict
    (made,) = predict([Folds(is_old, ~is_old, np.arange(is_old.size))])
    return np.mean(made.predicted == labels)


def _coin_flipped(real: Cohort, rng: np.random.Generator) -> tuple[Design, np.ndarray]:
    design = real.design
    flips = rng.integers(2, size=len(design.subjects))
    flipped = replace(design, classes=["heads", "tails"], y=flips[design.subject])
    return flipped, real.features.to_numpy()
