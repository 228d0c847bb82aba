"""Cohorts in which one thing is planted, and what must and must not be said of them."""

from dataclasses import replace

import numpy as np

from eegleak.cohort.loading import Cohort
from eegleak.core.design import Design
from eegleak.fitting.refits import Refits
from eegleak.scoring.scores import person_scores
from eegleak.splits.protocols import make_folds
from eegleak.validation import simulation, trial
from eegleak.validation.cases import ListedCase
from eegleak.validation.ridge import QuickRidge
from eegleak.validation.simulation import FEATURES, GAP_WINDOWS
from eegleak.validation.trial import Trial

WINDOWS_A_PERSON, WINDOWS_A_TRIAL = 60, 5
MOST_WITH_A_PLANTED_GAP = 200
STRANGERS = 1200


def trials(
    case: ListedCase, streams: list[np.random.Generator], real: Cohort | None
) -> list[Trial]:
    """The truth is the mean over cohorts of what one fold's model scores on strangers."""
    has_identity = case.offset or case.personal or case.real or case.stimuli
    is_clean = not (has_identity or case.drift)
    is_inflated = (case.offset >= 1 and case.level == "subject") or case.personal >= 1
    # Slow drift outlasts any gap between blocks.
    has_session = case.drift and case.recordings_a_class > 1
    made = [
        _one(case, rng, real, is_clean or case.stimuli > 0 or index < MOST_WITH_A_PLANTED_GAP)
        for index, rng in enumerate(streams)
    ]
    truth = float(np.mean([own.truth for own in made if own.truth is not None]))
    true_gap = float(np.mean([own.gap for own in made if own.gap is not None]))
    for own in made:
        own.kinds, own.truth, own.true_gap = list(case.kinds), truth, true_gap
        own.require(
            above_chance=is_clean and case.effect == 1,
            inflated=is_inflated,
            names_identity=is_inflated,
            names_time=case.drift and not has_session,
            names_session=has_session,
        )
        own.allow(
            above_chance=case.effect,
            inflated=not is_clean,
            shows_time=case.drift or case.real,
            shows_session=has_session or case.real,
            shows_identity=has_identity,
            known_below_chance=False,
        )
    return made


def _one(case: ListedCase, rng: np.random.Generator, real: Cohort | None, with_gap: bool) -> Trial:
    if real:
        flips = rng.integers(2, size=len(real.design.subjects))[real.design.subject]
        design = replace(real.design, classes=["heads", "tails"], y=flips)
        X = real.features.to_numpy()
    else:
        design, X = _cohort(case, rng)
    predict, seed = QuickRidge(X, design.y).predict, int(rng.integers(2**32))
    if case.from_saved_predictions:
        protocols = {"held_out": "subject_held_out", "windows": "random_window"}
        made = predict([make_folds(design, protocol, {}, seed) for protocol in protocols.values()])
        recalls = (person_scores(design, own)[None] for own in made)
        refits = Refits(dict(zip(protocols, recalls, strict=True)))
    else:
        refits = trial.refitted(design, predict, seed, case.draws, with_gap)
    truth = _on_strangers(case, design, X, rng) if case.effect else design.chance
    return trial.judged(design, refits, truth, rng)


def _cohort(case: ListedCase, rng: np.random.Generator) -> tuple[Design, np.ndarray]:
    """Unequal cohorts have half as many of the second class, and recordings of any length."""
    shares = (2 / 3, 1 / 3) if case.is_unequal else (0.5, 0.5)
    recordings = []
    for person in range(case.subjects):
        windows = WINDOWS_A_PERSON / (1 if case.level == "recording" else case.recordings_a_class)
        windows *= rng.uniform(0.5, 1.5) if case.is_unequal else 1
        for _ in range(case.recordings_a_class):
            if case.level == "subject":
                own = [np.full(round(windows), int(person >= shares[0] * case.subjects))]
            elif case.stimuli:
                own = [np.full(round(windows / case.stimuli), n % 2) for n in range(case.stimuli)]
            elif case.level == "recording":
                own = [np.full(round(windows * share), label) for label, share in enumerate(shares)]
            else:
                order = rng.permutation(np.arange(round(windows / WINDOWS_A_TRIAL)) % 2)
                own = [np.repeat(order, WINDOWS_A_TRIAL)]
            recordings += [(person, labels) for labels in own]
    design = replace(simulation.of_recordings(recordings, 2), gap=GAP_WINDOWS)
    X = _features(case, design.y, design.subject, rng)
    if case.level == "trial":
        design = replace(design, trial=np.arange(len(design)) // WINDOWS_A_TRIAL)
    if case.stimuli:
        design = replace(design, stimulus=design.recording % case.stimuli)
        X += case.stimulus_offset * simulation.shifts(rng, design.recording % case.stimuli)
    if case.drift:
        X += case.drift * simulation.drift(design, case.drift_ar, rng)
    return design, X


def _features(
    case: ListedCase, y: np.ndarray, subject: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    X = simulation.noise(subject, case.offset, rng)
    X[np.arange(len(y)), y] += case.effect / np.sqrt(2)
    # A person's two class means then differ by `personal` SDs on each feature.
    own = case.personal / np.sqrt(2) * rng.standard_normal((subject.max() + 1, 2, FEATURES))
    return X + (own - own.mean(axis=1, keepdims=True))[subject, y]


def _on_strangers(
    case: ListedCase, design: Design, X: np.ndarray, rng: np.random.Generator
) -> float:
    """Each stranger has one window."""
    labels = np.arange(STRANGERS) % 2
    fresh = _features(case, labels, np.arange(STRANGERS), rng)
    fresh += np.hypot(case.drift, case.stimulus_offset) * rng.standard_normal(fresh.shape)
    protocol = "stimulus_held_out" if case.stimuli else "subject_held_out"
    train = rng.choice(make_folds(design, protocol, {}, int(rng.integers(2**32))).train)
    (fitted,) = QuickRidge(X, design.y).coefficients(train[None])
    return np.mean((fresh @ fitted[:-1] + fitted[-1]).argmax(axis=1) == labels)
