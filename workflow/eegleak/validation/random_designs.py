"""Cohorts of designs drawn at random, put through the verdict, the ladder and the nulls."""

from functools import cache

import numpy as np
from scipy import special
from scipy.stats import qmc

from eegleak.fitting.refits import held_out_draws
from eegleak.scoring.metrics import METRICS
from eegleak.scoring.metrics.weighted import Weighted
from eegleak.statistics import usual_metrics
from eegleak.validation import trial
from eegleak.validation.ridge import QuickRidge
from eegleak.validation.shapes import Shape
from eegleak.validation.trial import Trial

COHORTS_A_DESIGN = 4
DRAWS = 10
DRAWS_FOR_TRUTH = 3
STRANGERS = 512


def trials(rng: np.random.Generator) -> list[Trial]:
    """The cohorts of one design."""
    shape = Shape.drawn(rng)
    prevalence = shape.prevalence(rng)
    return [_one(shape, prevalence, rng) for _ in range(COHORTS_A_DESIGN)]


def _one(shape: Shape, prevalence: np.ndarray, rng: np.random.Generator) -> Trial:
    """The truth is what this cohort's own models score on strangers."""
    design, X = shape.cohort(rng)
    model, seed = QuickRidge(X, design.y), int(rng.integers(2**32))
    refits = trial.refitted(design, model.predict, seed, DRAWS, with_gap=True)
    draws = held_out_draws(design, trial.FOLDS, seed, DRAWS_FOR_TRUTH)
    fitted = model.coefficients(np.vstack([folds.train for folds in draws]))
    strangers = on_strangers(fitted, shape.effect, shape.spread, prevalence)
    made = trial.judged(design, refits, METRICS["balanced_accuracy"].score(strangers), rng)
    made.kinds = shape.kinds()
    if not shape.effect:
        made.note(**trial.p_values(design, X, seed))
    scored = [usual_metrics.weighted(design, own, 1) for own in refits.predictions]
    for name, found in usual_metrics.estimates(design, scored).items():
        made.note_coverage(name, found["ci"] if found else None, METRICS[name].score(strangers))

    # A cause whose rung is left out rightly falls to the next.
    has_session = shape.session_offset or (shape.drift and "blocked" in refits.left_out)
    passed_on = has_session and "other_session" in refits.left_out
    made.allow(
        above_chance=shape.effect,
        p_random_window=shape.effect or shape.personal,
        p_subject_held_out=shape.effect,
        inflated=shape.offset or shape.personal or shape.session_offset or shape.drift,
        shows_time=shape.drift,
        shows_session=has_session,
        shows_identity=shape.offset or shape.personal or passed_on,
        known_below_chance=False,
    )
    return made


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
