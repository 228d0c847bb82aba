"""Cohorts of features with a planted truth."""

import numpy as np
from scipy import signal

from eegleak.core.design import Design
from eegleak.validation.cases import Case

FEATURES = 20
WINDOWS_A_PERSON = 60
WINDOWS_A_TRIAL = 5
GAP_WINDOWS = 4


def cohort(case: Case, rng: np.random.Generator) -> tuple[Design, np.ndarray]:
    """Unequal cohorts have half as many of each later class, and recordings of any length."""
    shares = np.r_[2 if case.is_unequal else 1, np.ones(case.classes - 1)]
    shares /= shares.sum()
    person_label = np.searchsorted(
        np.cumsum(shares), (np.arange(case.subjects) + 0.5) / case.subjects
    )
    labels, people = [], []
    for person in range(case.subjects):
        windows = WINDOWS_A_PERSON / (1 if case.level == "recording" else case.recordings_a_class)
        windows *= rng.uniform(0.5, 1.5) if case.is_unequal else 1
        for _ in range(case.recordings_a_class):
            if case.level == "subject":
                own = [np.full(round(windows), person_label[person])]
            elif case.stimuli:
                each = round(windows / case.stimuli)
                own = [np.full(each, shown % case.classes) for shown in range(case.stimuli)]
            elif case.level == "recording":
                own = [np.full(round(windows * share), label) for label, share in enumerate(shares)]
            else:
                trials = np.arange(round(windows / WINDOWS_A_TRIAL)) % case.classes
                own = [np.repeat(rng.permutation(trials), WINDOWS_A_TRIAL)]
            labels += own
            people += [person] * len(own)

    sizes = [len(own) for own in labels]
    y, subject = np.concatenate(labels), np.repeat(people, sizes)
    recording = np.repeat(np.arange(len(sizes)), sizes)
    start = np.concatenate([np.arange(size, dtype=float) for size in sizes])
    design = Design(
        classes=[str(label) for label in range(case.classes)],
        subjects=[f"{person:03}" for person in range(case.subjects)],
        y=y,
        subject=subject,
        group=subject,
        recording=recording,
        origin=recording,
        trial=np.arange(len(y)) // WINDOWS_A_TRIAL if case.level == "trial" else None,
        stimulus=recording % case.stimuli if case.stimuli else None,
        start=start,
        stop=start + 1,
        gap=GAP_WINDOWS,
    )
    X = _without_drift(case, y, subject, rng)
    if case.stimuli:
        X += case.stimulus_offset * rng.standard_normal((case.stimuli, FEATURES))[design.stimulus]
    if case.drift:
        X += case.drift * np.vstack([autoregressive(size, case.drift_ar, rng) for size in sizes])
    return design, X


def strangers(case: Case, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """One window from each of many new people, as features and labels."""
    y = np.arange(count) % case.classes
    X = _without_drift(case, y, np.arange(count), rng)
    return X + np.hypot(case.drift, case.stimulus_offset) * rng.standard_normal(X.shape), y


def _without_drift(
    case: Case, y: np.ndarray, subject: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    people = subject.max() + 1
    X = rng.standard_normal((len(y), FEATURES))
    X[np.arange(len(y)), y] += case.effect / np.sqrt(2)
    X += case.offset * rng.standard_normal((people, FEATURES))[subject]
    # Two of a person's class means then differ by `personal` SDs on each feature.
    own = case.personal / np.sqrt(2) * rng.standard_normal((people, case.classes, FEATURES))
    return X + (own - own.mean(axis=1, keepdims=True))[subject, y]


def autoregressive(size: int, ar: float, rng: np.random.Generator) -> np.ndarray:
    """A stationary AR(1) process of unit variance."""
    shocks = rng.standard_normal((size, FEATURES))
    shocks[1:] *= np.sqrt(1 - ar**2)
    return signal.lfilter([1], [1, -ar], shocks, axis=0)
