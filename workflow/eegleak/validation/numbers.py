"""The job that runs many cohorts with a numeric label, on the built-in ridge regression."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import signal

from eegleak.core.design import Design, codes
from eegleak.core.files import Json
from eegleak.core.seeds import stream
from eegleak.evaluation.metrics import NUMBER_METRICS
from eegleak.evaluation.metrics.guesses import Guesses
from eegleak.models.ridge import GroupRidge
from eegleak.statistics import usual_metrics
from eegleak.statistics.refits import held_out_draws
from eegleak.validation import trial
from eegleak.validation.cases import NumberCase
from eegleak.validation.planted import FEATURES, GAP_WINDOWS
from eegleak.validation.ridge import predict_numbers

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


def run(name: str, case: NumberCase, cohorts: int, seed: int) -> Json:
    """The truth is what each cohort's own models score on strangers."""
    is_true = {"above_chance": case.effect, "inflated": case.offset, "shows_identity": case.offset}
    alike = {
        "design": name,
        "kinds": case.kinds,
        "must": ["numeric_gap"] * bool(case.offset and not case.effect and case.subjects >= 36),
        "must_not": [
            "shows_time",
            "shows_session",
            *(c for c, holds in is_true.items() if not holds),
        ],
    }
    count = max(10, round(cohorts * case.share_of_cohorts))
    rows = [_cohort(case, stream(seed, "validation", name, i)) | alike for i in range(count)]
    return {"set": "numbers", "cohorts": rows}


def _cohort(case: NumberCase, rng: np.random.Generator) -> Json:
    design = _design(case, rng)
    X, seed = _features(case, design.truth, design.subject, rng), int(rng.integers(2**32))

    predict = predict_numbers(X, design.truth, design.weight)
    refits = trial.refitted(design, predict, seed, DRAWS, with_gap=True)
    (folds,) = held_out_draws(design, trial.FOLDS, seed, 1)
    truth = SHAPES[case.shape](rng.standard_normal(STRANGERS))
    fresh = _features(case, truth, np.arange(STRANGERS), rng)
    fitted = [GroupRidge().fit(X[own], design.truth[own], folds.units[own]) for own in folds.train]
    guesses = np.array([model.predict(fresh) for model in fitted])
    means = np.repeat([design.truth[own].mean() for own in folds.train], STRANGERS)
    strangers = Guesses(
        np.tile(truth, len(folds)), guesses.ravel(), means, means, np.ones(len(means))
    )
    draws = [usual_metrics.weighted(design, made) for made in refits.predictions]
    row = trial.claims(design, refits, rng)
    return row | {
        **trial.covers(usual_metrics.estimates(design, draws), strangers, NUMBER_METRICS),
        "truth": NUMBER_METRICS["r2"].score(strangers),
        "numeric_gap": row["inflated"],
    }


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
    recording = codes(subject, session)
    return Design(
        classes=["all"],
        subjects=list(map(str, range(case.subjects))),
        y=np.zeros_like(subject),
        subject=subject,
        group=subject,
        recording=recording,
        origin=recording,
        values=SHAPES[case.shape](normal.ravel()),
        start=start * 1.0,
        stop=start + 1.0,
        gap=GAP_WINDOWS // 2,
    )


def _features(
    case: NumberCase, truth: np.ndarray, subject: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    X = rng.standard_normal((len(truth), FEATURES))
    X += case.offset * rng.standard_normal((subject.max() + 1, FEATURES))[subject]
    X[:, 0] += case.effect * truth
    return X
