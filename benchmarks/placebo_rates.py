"""How often placebos call a pipeline leaky, on simulated cohorts.

    python benchmarks/placebo_rates.py [COHORTS]

The labels and the decision are the workflow's. The two pipelines are small enough to run in this
process: ridge regression with people held out, and the nearest neighbour on a split of windows.
"""

import sys

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from eegleak.core.design import Design
from eegleak.placebos.draws import PlaceboLabels
from eegleak.placebos.excess import excess

PEOPLE, WINDOWS, FEATURES, PLACEBOS, FOLDS = 24, 20, 8, 19, 4
DESIGNS = {
    "person": "One label a person",
    "uneven": "The same, with 1 patient in 3 and 5 to 60 windows each",
    "site": "The same, where the site tells the label",
    "recording": "A recording of each class",
    "shares": "Episodes, whose share differs by person",
}


def cohort(kind: str, rng: np.random.Generator) -> tuple[Design, np.ndarray]:
    """Everyone has a fingerprint, and the label has a true effect."""
    parts = []
    for person in range(PEOPLE):
        time = np.arange(rng.integers(5, 61) if kind == "uneven" else WINDOWS)
        label = {
            "uneven": np.full(len(time), person % 3 == 0),
            "recording": time >= WINDOWS / 2,
            "shares": np.roll(time < rng.integers(2, WINDOWS - 1), rng.integers(WINDOWS)),
        }.get(kind, np.full(len(time), person % 2))
        site = (person % 2) ^ (person < 4) if kind == "site" else 0
        columns = {"subject": person, "recording": label * (kind == "recording"), "site": site}
        parts.append(pd.DataFrame(columns | {"label": label.astype(int), "onset": time}))
    design = Design.of(pd.concat(parts).assign(duration=1.0).reset_index(), has_time=True)
    X = rng.normal(size=(len(design), FEATURES))
    X += rng.normal(size=(PEOPLE, FEATURES))[design.subject]
    X[:, 0] += 2 * design.y
    X[:, 1] += 3 * design.site
    return design, X


def held_out(design: Design, X: np.ndarray, labels: np.ndarray, rng: np.random.Generator):
    """Predictions for every placebo at once, as (placebos, windows)."""
    fold, predicted = rng.permutation(PEOPLE)[design.subject] % FOLDS, np.empty_like(labels)
    for test in (fold == number for number in range(FOLDS)):
        centred, mean = X - X[~test].mean(axis=0), labels[:, ~test].mean(axis=1)
        gram = centred[~test].T @ centred[~test] + 100 * np.eye(FEATURES)
        weights = np.linalg.solve(gram, centred[~test].T @ labels[:, ~test].T)
        predicted[:, test] = (centred[test] @ weights + mean > 0.5).T
    return labels, predicted


def window_split(design: Design, X: np.ndarray, labels: np.ndarray, rng: np.random.Generator):
    test = rng.random(len(X)) < 0.25
    return labels[:, test], labels[:, ~test][:, cdist(X[test], X[~test]).argmin(axis=1)]


def flags(kind: str, seed: int) -> list[bool]:
    """For each pipeline: by accuracy, then by balanced accuracy."""
    rng = np.random.default_rng([seed, list(DESIGNS).index(kind)])
    design, X = cohort(kind, rng)
    draws = PlaceboLabels(design, seed)
    labels = np.array([draws.labels(draw) for draw in range(1, PLACEBOS + 1)])
    by_person = 1 / np.bincount(design.subject)[design.subject] / PEOPLE
    shares = np.array([labels.mean(axis=1), labels @ by_person])
    largest = np.maximum(shares, 1 - shares).max(axis=0)
    found = []
    for pipeline in (held_out, window_split):
        true, predicted = pipeline(design, X, labels, rng)
        right = true == predicted
        recalls = [right.mean(axis=1, where=true == label) for label in (0, 1)]
        found.append(excess(right.mean(axis=1), largest).is_shown)
        found.append(excess(np.mean(recalls, axis=0), np.full(PLACEBOS, 0.5)).is_shown)
    return found


if __name__ == "__main__":
    cohorts = int(sys.argv[1]) if sys.argv[1:] else 100
    print("| Design | Honest: accuracy | balanced | Window split: accuracy | balanced |")
    print("| --- " * 5 + "|")
    for kind, name in DESIGNS.items():
        rates = np.mean([flags(kind, seed) for seed in range(cohorts)], axis=0)
        print(f"| {name} | {' | '.join(f'{rate:.1%}' for rate in rates)} |", flush=True)
