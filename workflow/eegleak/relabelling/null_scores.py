"""A model's scores on many permuted labels at once."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import special

from eegleak.config.protocols import HeldOut, Options, RandomWindow
from eegleak.core.design import Design
from eegleak.core.errors import NotApplicable
from eegleak.core.folds import Folds, deal
from eegleak.core.seeds import stream
from eegleak.fitting.learner import Learner
from eegleak.fitting.side_by_side import each
from eegleak.models import fast_logistic, fast_svm
from eegleak.models.building import parts_of
from eegleak.models.ridge import GroupRidge
from eegleak.relabelling.permutations import Arrangements
from eegleak.scoring.targets import target_of
from eegleak.splits.held_out import random_windows

MOST_SHUFFLED_SPLITS = 3
TIE = 1e-9
# A margin of 1, where an SVM is sure, then earns a credit of 0.98.
MARGIN_SCALE = 2
FastPath = Callable[[np.ndarray, np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
FAST_PATHS: dict[str, FastPath] = {
    "logistic": fast_logistic.predict_all,
    "svm": fast_svm.predict_all,
}


def label_free_folds(design: Design, protocol: str, options: Options, seed: int) -> Folds:
    """Folds made without the labels treat the true ones and every permutation alike."""
    rng = stream(seed, "null folds", protocol)
    if protocol == "random_window":
        chosen = RandomWindow(**options)
        splits = min(chosen.splits, MOST_SHUFFLED_SPLITS)
        return random_windows(np.zeros(len(design)), rng, splits, chosen.test_size, chosen.folds)
    fold = deal(np.zeros(design.group.max() + 1), HeldOut.model_validate(options).folds, rng)
    return Folds.partition(fold[design.group], design.group)


def relabelled_scores(
    arranged: Arrangements, learner: Learner, draws: list[Folds], start: int, stop: int
) -> np.ndarray:
    """Two rows for some arrangements, averaged over the draws, with people counting equally.

    The first has their scores. In the second, a window earns the probability that the model gave
    its class, and not all or nothing. That varies less by luck, so a test on it finds more.
    For numbers it is the R² against the training rows' plain mean, which is what a model answers
    without features. Otherwise whoever has the most rows would tip the test by their mean label.
    """
    labels = arranged.arrangements(start, stop)[:, arranged.rows]
    if not len(labels):
        return np.empty((2, 0))
    if not all(folds.train.any(axis=1).all() for folds in draws):
        raise NotApplicable("holding out a site and its people's relatives leaves nobody")
    person = arranged.design.subject[arranged.rows]
    weight, fast = 1 / np.bincount(person)[person], FAST_PATHS.get(learner.name)
    learner = replace(learner.subset(arranged.rows), weight=weight)
    scorer = SCORERS[target_of(learner.y).metric]
    return np.mean([scorer(learner, folds, labels, fast, weight) for folds in draws], axis=0)


def permuted_scores(
    learner: Learner, folds: Folds, labels: np.ndarray, fast: FastPath | None = None
) -> np.ndarray:
    """The score for each label vector, with the test rows of all folds counting equally."""
    scorer = SCORERS[target_of(learner.y).metric]
    return scorer(learner, folds, labels, fast, np.ones(labels.shape[1]))[0]


def _r2(
    learner: Learner, folds: Folds, labels: np.ndarray, fast: FastPath | None, counts: np.ndarray
) -> np.ndarray:
    """Ridge fits every label vector at once."""
    weight = np.ones(labels.shape[1]) if learner.weight is None else learner.weight
    is_ridge = learner.name == "ridge" and GroupRidge in map(type, parts_of(learner.estimator))

    def squares(index: int) -> np.ndarray:
        """The errors, then those of the two baselines."""
        one_fold = Folds(folds.train[[index]], folds.test[[index]], folds.units)
        ((train, test),) = one_fold.rows()
        taught, truth = labels[:, train], labels[:, test]
        if is_ridge and not learner.grid:
            scaled, tested = _scaled(learner, train, test)
            predicted = GroupRidge().fit(scaled, taught.T, folds.units[train]).predict(tested).T
        else:
            predicted = np.array(
                [replace(learner, y=y).predict(one_fold).predicted for y in labels]
            )
        baselines = np.stack([np.average(taught, 1, weight[train]), taught.mean(axis=1)])
        errors = (truth - predicted) ** 2 @ counts[test]
        return np.vstack([errors, (truth - baselines[..., None]) ** 2 @ counts[test]])

    summed = np.sum(each(squares, range(len(folds))), axis=0)
    return 1 - summed[0] / summed[1:]


def _balanced_accuracy(
    learner: Learner, folds: Folds, labels: np.ndarray, fast: FastPath | None, counts: np.ndarray
) -> np.ndarray:
    labels = labels.astype(np.min_scalar_type(labels.max()))
    classes = range(labels.max() + 1)

    def counted(index: int) -> np.ndarray:
        """For each class: the hits, the credit, and the total."""
        one_fold = Folds(folds.train[[index]], folds.test[[index]], folds.units)
        ((train, test),) = one_fold.rows()
        taught, truth = labels[:, train], labels[:, test]
        predicted, rated = np.full(truth.shape, -1), np.full((*truth.shape, len(classes)), np.nan)
        complete = np.all([(taught == label).any(axis=1) for label in classes], axis=0)
        if fast and complete.any():
            scaled, tested = _scaled(learner, train, test)
            predicted[complete], rated[complete] = fast(scaled, taught[complete], tested)
        for row in np.flatnonzero(predicted[:, 0] < 0):
            if taught[row].min() == taught[row].max():
                predicted[row] = taught[row, 0]
            else:
                relabelled = replace(learner, y=labels[row].astype(np.int64))
                made = relabelled.predict(one_fold, with_scores=complete[row])
                predicted[row] = made.predicted
                rated[row] = np.nan if made.scores is None else made.scores
        is_right = predicted == truth
        earned = np.stack([is_right, _credit(rated, truth, is_right), np.ones(truth.shape)])
        return np.stack([(earned * (truth == label)) @ counts[test] for label in classes])

    hits, totals = np.split(np.sum(each(counted, range(len(folds))), axis=0), [2], axis=1)
    return (hits / np.maximum(totals, TIE)).sum(axis=0) / (totals > 0).sum(axis=0)


def _credit(rated: np.ndarray, truth: np.ndarray, is_right: np.ndarray) -> np.ndarray:
    """From probabilities or margins as (vectors, rows, classes). Without either, all or nothing."""
    is_margin = ((rated.min(axis=2) < 0) | (np.abs(rated.sum(axis=2) - 1) > 1e-3)).any(axis=1)
    rated[is_margin] = special.softmax(MARGIN_SCALE * rated[is_margin], axis=2)
    credit = np.take_along_axis(rated, truth[..., None], axis=2)[..., 0]
    return np.where(np.isnan(credit), is_right, credit)


def _scaled(learner: Learner, train: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As the built-in pipelines do, without their checks, which take longer than a fast path."""
    taught, tested = np.asarray(learner.X[train], float), np.asarray(learner.X[test], float)
    if np.isnan(taught).any() or np.isnan(tested).any():
        medians = np.nanmedian(np.where(np.isnan(taught).all(axis=0), 0, taught), axis=0)
        taught, tested = (np.where(np.isnan(rows), medians, rows) for rows in (taught, tested))
    mean, spread = taught.mean(axis=0), taught.std(axis=0)
    spread[spread <= len(taught) * np.finfo(float).eps * np.abs(mean)] = 1
    return (taught - mean) / spread, (tested - mean) / spread


SCORERS = {"balanced_accuracy": _balanced_accuracy, "r2": _r2}
