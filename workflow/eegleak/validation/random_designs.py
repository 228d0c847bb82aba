"""The job that runs cohorts of designs drawn at random."""

from functools import cache

import numpy as np
from scipy import special
from scipy.stats import qmc

from eegleak.core.files import Json
from eegleak.core.seeds import stream
from eegleak.evaluation.metrics import METRICS
from eegleak.evaluation.metrics.weighted import Weighted
from eegleak.statistics import usual_metrics
from eegleak.statistics.refits import held_out_draws
from eegleak.validation import trial
from eegleak.validation.ridge import QuickRidge
from eegleak.validation.shapes import Shape

COHORTS_A_DESIGN = 4
DRAWS = 10
DRAWS_FOR_TRUTH = 3
STRANGERS = 512


def run(name: str, designs: int, seed: int) -> Json:
    rows = []
    for index in range(designs):
        rng = stream(seed, "validation", name, index)
        shape = Shape.drawn(rng)
        alike = {"design": f"{name}-{index}", "kinds": shape.kinds(), "must": []}
        prevalence = shape.prevalence(rng)
        rows += [_cohort(shape, prevalence, rng) | alike for _ in range(COHORTS_A_DESIGN)]
    return {"set": "random", "cohorts": rows}


def _cohort(shape: Shape, prevalence: np.ndarray, rng: np.random.Generator) -> Json:
    """The truth is what this cohort's own models score on strangers."""
    design, X = shape.cohort(rng)
    model, seed = QuickRidge(X, design.y), int(rng.integers(2**32))
    refits = trial.refitted(design, model.predict, seed, DRAWS, with_gap=True)
    row = trial.claims(design, refits, rng)
    if not shape.effect:
        row |= trial.p_values(design, X, seed)
    draws = held_out_draws(design, trial.FOLDS, seed, DRAWS_FOR_TRUTH)
    fitted = model.coefficients(np.vstack([folds.train for folds in draws]))
    strangers = on_strangers(fitted, shape.effect, shape.spread, prevalence)
    scored = [usual_metrics.weighted(design, made, 1) for made in refits.predictions]
    row |= trial.covers(usual_metrics.estimates(design, scored), strangers)
    truth = METRICS["balanced_accuracy"].score(strangers)
    return row | {"truth": truth, "must_not": _false_claims(shape, set(refits.left_out))}


def on_strangers(
    fitted: np.ndarray, effect: float, spread: float, prevalence: np.ndarray
) -> Weighted:
    """The predictions of linear models, as (models, features + 1, classes), for new people.

    A stranger's scores are normal, so a few evenly spread points stand for all strangers.
    """
    weights, intercepts, classes = fitted[:, :-1], fitted[:, -1:], fitted.shape[2]
    points = _normal_points(classes)[: len(fitted) * STRANGERS].reshape(len(fitted), -1, classes)
    noise = spread * points @ np.linalg.qr(weights, mode="r")
    means = intercepts + effect / np.sqrt(2) * weights[:, :classes]
    scores = (means[:, :, None] + noise[:, None]).reshape(-1, classes)
    truth = np.tile(np.repeat(np.arange(classes), STRANGERS), len(fitted))
    return Weighted(truth, scores.argmax(axis=1), scores, prevalence[truth], classes)


@cache
def _normal_points(dimensions: int) -> np.ndarray:
    return special.ndtri(qmc.Sobol(dimensions, rng=0).random(64 * STRANGERS))


def _false_claims(shape: Shape, left_out: set[str]) -> list[str]:
    """What would be a false alarm. A cause whose rung is left out rightly falls to the next."""
    passed_on = bool(shape.drift) and "blocked" in left_out
    has_session = bool(shape.session_offset) or passed_on
    has_identity = shape.offset or shape.personal or (has_session and "other_session" in left_out)
    is_true = {
        "above_chance": shape.effect,
        "p_random_window": shape.effect or shape.personal,
        "p_subject_held_out": shape.effect,
        "inflated": shape.offset or shape.personal or shape.session_offset or shape.drift,
        "shows_time": shape.drift,
        "shows_session": has_session,
        "shows_identity": has_identity,
        "known_below_chance": False,
    }
    return [claim for claim, holds in is_true.items() if not holds]
