"""The verdict's power, beside that of the exact permutation test."""

from itertools import cycle

import numpy as np

from eegleak.core.design import Design
from eegleak.fitting.learner import Learner
from eegleak.fitting.refits import held_out_draws
from eegleak.models.classic import logistic
from eegleak.models.fast_logistic import fit_all
from eegleak.relabelling import chance
from eegleak.relabelling.null_scores import TIE
from eegleak.statistics.intervals import LEVEL, estimate
from eegleak.validation import simulation, trial
from eegleak.validation.ridge import QuickLogistic
from eegleak.validation.trial import Trial

WINDOWS, FEATURES, OFFSET = 6, 10, 0.5
# Weak effects, which the exact test finds in about half of the cohorts of 24.
EFFECTS = {"subject": 1.0, "recording": 0.75}
DRAWS, PERMUTATIONS, BATCHES = 10, 199, 20


def trials(people: int, streams: list[np.random.Generator]) -> list[Trial]:
    return [_one(people, level, rng) for level, rng in zip(cycle(EFFECTS), streams)]


def _one(people: int, level: str, rng: np.random.Generator) -> Trial:
    subject = np.repeat(np.arange(people), WINDOWS)
    y = (subject if level == "subject" else np.arange(len(subject))) % 2
    recording = subject if level == "subject" else 2 * subject + y
    design = simulation.design_of(y, 2, subject, recording)
    X = simulation.noise(subject, OFFSET, rng, FEATURES)
    X[:, 0] += EFFECTS[level] * y
    X, seed = (X - X.mean(axis=0)) / X.std(axis=0), int(rng.integers(2**32))
    refits = trial.refitted(design, QuickLogistic(X, y).predict, seed, DRAWS, with_gap=False)
    score = estimate(design, refits.recalls["held_out"])
    test = chance.tested(design, Learner("logistic", logistic(), X, y, seed), trial.FOLDS)
    made = Trial(kinds=[f"{people} people"])
    made.note(
        above_chance=chance.decided(score, design.chance, test).above_chance,
        by_interval=(score.p(design.chance) or 1) <= LEVEL,
        by_exact_test=score.value > design.chance
        and _is_extreme(design, X, seed, score.value, rng),
    )
    return made


def _is_extreme(
    design: Design, X: np.ndarray, seed: int, value: float, rng: np.random.Generator
) -> bool:
    """The verdict's own score, with all its draws, made anew for each permutation of the people.

    Folds move with the labels, so every draw stays stratified.
    """
    people, as_high = len(design.subjects), 0
    test = np.vstack([folds.test for folds in held_out_draws(design, trial.FOLDS, seed, DRAWS)])
    rows = np.arange(len(design)).reshape(people, WINDOWS)
    for some in np.array_split(np.arange(PERMUTATIONS), BATCHES):
        if design.level == "subject":
            source = np.array([rng.permutation(rows).ravel() for _ in some])
        else:
            source = (rows ^ rng.integers(2, size=(len(some), people, 1))).reshape(len(some), -1)
        labels, tested = design.y[source], test[:, source]
        (weights,), _ = fit_all(X, np.where(tested, -1, labels).reshape(-1, len(X)))
        predicted = (weights[:, :-1] @ X.T + weights[:, -1:] > 0).reshape(tested.shape)
        scores = ((predicted == labels) & tested).sum(axis=(0, 2)) / test.sum()
        as_high += (scores >= value - TIE).sum()
        if (1 + as_high) / (1 + PERMUTATIONS) > LEVEL:
            return False
    return True
