"""Ridge permutations against a scikit-learn loop, side by side on one core.

Usage: python benchmarks/ridge.py DEMENTIA_PARQUET
"""

import sys
import time
from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from eegleak.api.arguments import window_table
from eegleak.core.design import Design
from eegleak.fitting.learner import Learner
from eegleak.models import ridge
from eegleak.relabelling.null_scores import label_free_folds, permuted_scores
from eegleak.relabelling.permutations import Permutations

PERMUTATIONS = 500


def seconds_each(work: Callable[[np.ndarray], object], labels: np.ndarray) -> float:
    began = time.process_time()
    work(labels)
    return (time.process_time() - began) / len(labels)


def main(path: str) -> None:
    table = pd.read_parquet(path)
    windows = window_table(len(table), {"subject": table["subject"], "label": table["age"]})
    design = Design.of(windows.astype({"label": float}))
    X = table.iloc[windows["row"], -95:].to_numpy(float)
    folds = label_free_folds(design, "subject_held_out", {}, 42)
    labels = Permutations(design, 42).arrangements(1, PERMUTATIONS + 1)
    learner = Learner("ridge", ridge.ridge(), X, design.truth, 42)

    def tuned(train: np.ndarray) -> RidgeCV:
        inner = list(GroupKFold(ridge.INNER_FOLDS).split(train, groups=design.group[train]))
        return RidgeCV(ridge.PENALTIES, cv=inner, scoring="neg_mean_squared_error")

    def loop(model: Callable[[np.ndarray], object]) -> Callable[[np.ndarray], object]:
        return lambda some: [
            make_pipeline(StandardScaler(), model(train)).fit(X[train], y[train]).predict(X[test])
            for y in some
            for train, test in folds.rows()
        ]

    with threadpool_limits(1):
        ours = seconds_each(lambda some: permuted_scores(learner, folds, some), labels)
        print(f"eegleak: {1000 * ours:.2f} ms a permutation")
        for name, model, count in (
            ("the same model", tuned, 2),
            ("no tuning", lambda _: Ridge(), 20),
        ):
            print(
                f"{seconds_each(loop(model), labels[:count]) / ours:.0f} times a loop with {name}"
            )


if __name__ == "__main__":
    main(sys.argv[1])
