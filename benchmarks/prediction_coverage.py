"""How often the intervals of `eegleak check-predictions` cover the truth.

Each simulated study cross-validates a ridge model over people, and writes its predictions as a
table. The truth is what that study's models score on 1,000 new people, by scikit-learn.

Usage: python benchmarks/prediction_coverage.py [STUDIES]
"""

import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn import metrics

from eegleak.predict.check import check_predictions

KINDS = ("one class a person", "both classes in each", "a number")
FEATURES, FOLDS, NEW_PEOPLE = 6, 5, 1000


def people(
    kind: str, count: int, effect: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Whose each window is, its features and its label. Offsets and effects differ by person."""
    who = np.repeat(np.arange(count), rng.integers(4, 20, count))
    y = {
        KINDS[0]: who % 2,
        KINDS[1]: np.arange(len(who)) % 2,
        KINDS[2]: rng.normal(0, 0.5, count)[who],
    }[kind]
    X = rng.normal(size=(count, FEATURES))[who] + rng.normal(size=(len(who), FEATURES))
    X[:, 0] += y * effect * rng.normal(1, 0.5, count)[who]
    return who, np.column_stack([X, np.ones(len(X))]), y


def truth(y: np.ndarray, score: np.ndarray, who: np.ndarray) -> dict[str, float]:
    weight = 1 / np.bincount(who)[who]
    if y.dtype.kind == "f":
        spread = np.cov(y, score, aweights=weight)
        return {
            "r2": metrics.r2_score(y, score, sample_weight=weight),
            "mae": metrics.mean_absolute_error(y, score, sample_weight=weight),
            "correlation": spread[0, 1] / np.sqrt(spread[0, 0] * spread[1, 1]),
        }
    (tn, fp), (fn, tp) = metrics.confusion_matrix(y, score > 0.5, sample_weight=weight)
    return {
        "balanced_accuracy": (tp / (tp + fn) + tn / (tn + fp)) / 2,
        "accuracy": (tp + tn) / weight.sum(),
        "sensitivity": tp / (tp + fn),
        "specificity": tn / (tn + fp),
        "f1": 2 * tp / (2 * tp + fp + fn),
        "kappa": metrics.cohen_kappa_score(y, score > 0.5, sample_weight=weight),
        "roc_auc": metrics.roc_auc_score(y, score, sample_weight=weight),
    }


def study(kind: str, file: Path, rng: np.random.Generator) -> dict[str, bool]:
    effect = rng.choice([0.0, 1.0, 2.0, 4.0])
    who, X, y = people(kind, rng.integers(10, 61), effect, rng)
    fold = who // 2 % FOLDS
    trained = [(X[fold != k], y[fold != k]) for k in range(FOLDS)]
    penalty = np.diag([*[10.0] * FEATURES, 0])
    models = np.array([np.linalg.solve(A.T @ A + penalty, A.T @ b) for A, b in trained])
    score = (X * models[fold]).sum(axis=1)
    predicted = score if kind == KINDS[2] else (score > 0.5) * 1
    columns = {"subject": who, "label": y, "predicted": predicted, "score_1": score, "split": fold}
    pd.DataFrame(columns).to_parquet(file)
    found = check_predictions(file).metrics

    who, X, y = people(kind, NEW_PEOPLE, effect, rng)
    true = truth(y, (X * models[who // 2 % FOLDS]).sum(axis=1), who)
    return {
        key: own.ci[0] <= true[key] <= own.ci[1] for key, own in found.items() if own and own.ci
    }


def main(studies: int) -> None:
    rng = np.random.default_rng(0)
    with TemporaryDirectory() as folder:
        for kind in KINDS:
            covered = defaultdict(list)
            for _ in range(studies):
                for key, is_covered in study(kind, Path(folder, "table.parquet"), rng).items():
                    covered[key].append(is_covered)
            for key, own in covered.items():
                print(f"{kind:<22}{key:<19}{np.mean(own):.1%} of {len(own)}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 400)
