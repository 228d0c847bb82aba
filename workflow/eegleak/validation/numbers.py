"""Cohorts with a numeric label, on the built-in ridge regression."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import signal

from eegleak.core.design import Design, codes
from eegleak.fitting.refits import held_out_draws
from eegleak.models.ridge import GroupRidge
from eegleak.scoring.metrics import NUMBER_METRICS
from eegleak.scoring.metrics.weighted import NumericPredictions
from eegleak.statistics import usual_metrics
from eegleak.validation import simulation, trial
from eegleak.validation.cases import NumberCase
from eegleak.validation.ridge import predict_numbers
from eegleak.validation.trial import Trial

RECORDINGS_A_PERSON, WINDOWS_A_RECORDING = 2, 20
LABEL_AR = 0.8
DRAWS = 2
STRANGERS = 6000
# The label for each standard normal value. At the ceiling lie four people in ten.
SHAPES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "normal": np.positive,
    "skewed": lambda z: np.exp(0.7 * z),
    "ceiling": partial(np.minimum, 0.25),
}


def one(case: NumberCase, rng: np.random.Generator) -> Trial:
    """The truth is what the cohort's own models score on strangers."""
    design = _design(case, rng)
    X, seed = _features(case, design.truth, design.subject, rng), int(rng.integers(2**32))

    predict = predict_numbers(X, design.truth, design.weight)
    refits = trial.refitted(design, predict, seed, DRAWS, with_gap=True)
    (folds,) = held_out_draws(design, trial.FOLDS, seed, 1)
    truth = SHAPES[case.shape](rng.standard_normal(STRANGERS))
    fresh = _features(case, truth, np.arange(STRANGERS), rng)
    fitted = [GroupRidge().fit(X[own], design.truth[own], folds.units[own]) for own in folds.train]
    predicted = np.array([model.predict(fresh) for model in fitted])
    means = np.repeat([design.truth[own].mean() for own in folds.train], STRANGERS)
    strangers = NumericPredictions(
        np.tile(truth, len(folds)), predicted.ravel(), means, means, np.ones(len(means))
    )
    made = trial.judged(design, refits, NUMBER_METRICS["r2"].score(strangers), rng)
    draws = [usual_metrics.weighted(design, own) for own in refits.predictions]
    for name, found in usual_metrics.estimates(design, draws).items():
        made.note_coverage(
            name, found["ci"] if found else None, NUMBER_METRICS[name].score(strangers)
        )
    planted = "an effect" if case.effect else "an offset" if case.offset else "nothing"
    made.kinds = [
        planted,
        f"labels by {case.level}",
        f"{case.shape} labels, {case.subjects} people",
    ]
    made.note(numeric_gap=made.claims.get("inflated"))
    made.require(numeric_gap=case.offset and not case.effect and case.subjects >= 36)
    made.allow(above_chance=case.effect, inflated=case.offset, shows_identity=case.offset)
    made.allow(shows_time=False, shows_session=False)
    return made


def _design(case: NumberCase, rng: np.random.Generator) -> Design:
    """Where labels vary within people, half of their variance still lies between people."""
    shape = case.subjects, RECORDINGS_A_PERSON, WINDOWS_A_RECORDING
    person = rng.standard_normal((case.subjects, 1, 1))
    shocks = rng.standard_normal(shape)
    shocks[..., 1:] *= np.sqrt(1 - LABEL_AR**2)
    within = {
        "subject": person * (np.sqrt(2) - 1),
        "recording": shocks[..., :1],
        "window": signal.lfilter([1], [1, -LABEL_AR], shocks),
    }
    normal = np.broadcast_to((person + within[case.level]) / np.sqrt(2), shape)
    subject, session, start = np.indices(shape).reshape(3, -1)
    labels = SHAPES[case.shape](normal.ravel())
    design = simulation.design_of(labels, 1, subject, codes(subject, session), start)
    return replace(design, gap=simulation.GAP_WINDOWS // 2)


def _features(
    case: NumberCase, truth: np.ndarray, subject: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    X = simulation.noise(subject, case.offset, rng)
    X[:, 0] += case.effect * truth
    return X
