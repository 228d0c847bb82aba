"""The job that runs cohorts of designs drawn at random."""

from functools import cache

import numpy as np
from scipy import special
from scipy.stats import qmc

from eegleak.core.files import Json
from eegleak.core.seeds import stream
from eegleak.statistics.refits import held_out_draws
from eegleak.validation import trial
from eegleak.validation.ridge import QuickRidge
from eegleak.validation.shapes import Shape

COHORTS_A_DESIGN = 4
DRAWS = 10
DRAWS_FOR_TRUTH = 3
STRANGERS = 1024


def run(name: str, designs: int, seed: int) -> Json:
    rows = []
    for index in range(designs):
        rng = stream(seed, "validation", name, index)
        shape = Shape.drawn(rng)
        alike = {"design": f"{name}-{index}", "kinds": shape.kinds(), "must": []}
        rows += [_cohort(shape, rng) | alike for _ in range(COHORTS_A_DESIGN)]
    return {"set": "random", "cohorts": rows}


def _cohort(shape: Shape, rng: np.random.Generator) -> Json:
    """The truth is what this cohort's own models score on strangers."""
    design, X = shape.cohort(rng)
    model, seed = QuickRidge(X, design.y), int(rng.integers(2**32))
    refits = trial.refitted(design, model.predict, seed, DRAWS, with_gap=True)
    row = trial.claims(design, refits, rng)
    if not shape.effect and not shape.personal:
        row |= trial.p_values(design, X, seed)
    draws = held_out_draws(design, trial.FOLDS, seed, DRAWS_FOR_TRUTH)
    fitted = model.coefficients(np.vstack([folds.train for folds in draws]))
    truth = on_strangers(fitted, shape.effect, shape.spread) if shape.effect else design.chance
    return row | {"truth": truth, "must_not": _false_claims(shape, set(refits.left_out))}


def on_strangers(fitted: np.ndarray, effect: float, spread: float) -> float:
    """The mean balanced accuracy of linear models, as (models, features + 1, classes).

    A stranger's scores are normal, so a few evenly spread points stand for all strangers.
    """
    weights, intercepts, classes = fitted[:, :-1], fitted[:, -1:], fitted.shape[2]
    noise = spread * _normal_points(classes) @ np.linalg.qr(weights, mode="r")
    means = intercepts + effect / np.sqrt(2) * weights[:, :classes]
    predicted = (means[:, :, None] + noise[:, None]).argmax(axis=-1)
    return float(np.mean(predicted == np.arange(classes)[:, None]))


@cache
def _normal_points(dimensions: int) -> np.ndarray:
    return special.ndtri(qmc.Sobol(dimensions, rng=0).random(STRANGERS))


def _false_claims(shape: Shape, left_out: set[str]) -> list[str]:
    """What would be a false alarm. A cause whose rung is left out rightly falls to the next."""
    passed_on = bool(shape.drift) and "blocked" in left_out
    has_session = bool(shape.session_offset) or passed_on
    has_identity = shape.offset or shape.personal or (has_session and "other_session" in left_out)
    is_true = {
        "above_chance": shape.effect,
        "p_random_window": shape.effect or shape.personal,
        "p_subject_held_out": shape.effect or shape.personal,
        "inflated": shape.offset or shape.personal or shape.session_offset or shape.drift,
        "shows_time": shape.drift,
        "shows_session": has_session,
        "shows_identity": has_identity,
        "known_below_chance": False,
    }
    return [claim for claim, holds in is_true.items() if not holds]
