"""A model's scores on many permuted labels at once."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from eegleak.config.protocols import HeldOut, RandomWindow
from eegleak.core.design import Design
from eegleak.core.files import Json
from eegleak.core.folds import Folds, deal
from eegleak.core.seeds import stream
from eegleak.evaluation.learner import Learner
from eegleak.evaluation.splits import random_windows
from eegleak.models import fast_logistic, fast_svm

MOST_SHUFFLED_SPLITS = 3
FastPath = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
FAST_PATHS: dict[str, FastPath] = {
    "logistic": fast_logistic.predict_all,
    "svm": fast_svm.predict_all,
}


def label_free_folds(design: Design, protocol: str, options: Json, seed: int) -> Folds:
    """Folds made without the labels treat the true ones and every permutation alike."""
    rng = stream(seed, "null folds", protocol)
    if protocol == "random_window":
        chosen = RandomWindow(**options)
        splits = min(chosen.splits, MOST_SHUFFLED_SPLITS)
        return random_windows(np.zeros(len(design)), rng, splits, chosen.test_size, chosen.folds)
    fold = deal(np.zeros(design.group.max() + 1), HeldOut(**options).folds, rng)
    return Folds.partition(fold[design.group], design.group)


def permuted_scores(
    learner: Learner, folds: Folds, labels: np.ndarray, fast: FastPath | None = None
) -> np.ndarray:
    """Balanced accuracy for each label vector, from the test rows of all folds together."""
    labels = labels.astype(np.min_scalar_type(labels.max()))
    classes = range(labels.max() + 1)
    hits, totals = np.zeros((2, len(classes), len(labels)))
    for index, (train, test) in enumerate(folds.rows()):
        taught, truth = labels[:, train], labels[:, test]
        predicted = np.full(truth.shape, -1)
        complete = np.all([(taught == label).any(axis=1) for label in classes], axis=0)
        if fast and complete.any():
            scaling = make_pipeline(
                SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler()
            )
            scaled = scaling.fit_transform(learner.X[train])
            predicted[complete] = fast(scaled, taught[complete], scaling.transform(learner.X[test]))
        one_fold = Folds(folds.train[[index]], folds.test[[index]], folds.units)
        for row in np.flatnonzero(predicted[:, 0] < 0):
            if taught[row].min() == taught[row].max():
                predicted[row] = taught[row, 0]
            else:
                relabelled = replace(learner, y=labels[row].astype(np.int64))
                predicted[row] = relabelled.predict(one_fold).predicted
        for label in classes:
            hits[label] += ((truth == label) & (predicted == label)).sum(axis=1)
            totals[label] += (truth == label).sum(axis=1)
    return (hits / np.maximum(totals, 1)).sum(axis=0) / (totals > 0).sum(axis=0)
