from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

import made
from eegleak.scoring.metrics import METRICS
from eegleak.scoring.metrics.weighted import Metric, Weighted
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.scores import summarise
from eegleak.splits.protocols import make_folds
from made import design_of


@pytest.mark.parametrize("classes", [2, 3])
def test_scores_equal_scikit_learns(classes):
    design, X = design_of(made.table(classes=classes, effect=1)[5:])
    folds = make_folds(design, "random_window", {}, 0)
    scores = X[np.nonzero(folds.test)[1], :classes].round(1)
    ours = summarise(design, Predictions.of(folds.test, scores.argmax(axis=1), scores))
    accuracies, aucs = [], []
    for _, test in folds.rows():
        y, own = design.y[test], X[test, :classes].round(1)
        accuracies.append(metrics.balanced_accuracy_score(y, own.argmax(axis=1)))
        aucs.append(metrics.roc_auc_score(np.eye(classes)[y], own))
    assert ours.balanced_accuracy == pytest.approx(np.mean(accuracies))
    assert ours.roc_auc == pytest.approx(np.mean(aucs))


def test_folds_of_one_class_have_no_score():
    design, _ = design_of(made.table("subject", people=4, windows=4))
    folds = make_folds(design, "leave_one_subject_out", {}, 0)
    # People of class 0 get 3 and 1 of 4 right; those of class 1 get 4 and 2.
    predicted = np.array([0, 0, 0, 1, 1, 1, 1, 1, 0, 1, 1, 1, 1, 1, 0, 0])
    ours = summarise(design, Predictions.of(folds.test, predicted, np.eye(2)[predicted]))
    assert [split.balanced_accuracy for split in ours.splits] == [None] * 4
    assert (ours.balanced_accuracy, ours.roc_auc) == ((4 / 8 + 6 / 8) / 2, None)


@pytest.mark.parametrize("name", METRICS)
def test_a_weight_counts_as_that_many_rows(name):
    rng = np.random.default_rng(0)
    scores, weights = rng.normal(size=(60, 3)).round(1), rng.integers(1, 5, 60)
    scores[0, 0] = -np.inf
    rows = Weighted(np.arange(60) % 3, scores.argmax(axis=1), scores, weights, 3)
    unweighted = replace(rows, weights=np.ones(60))
    score = METRICS[name].score
    assert score(rows) == pytest.approx(score(unweighted[np.repeat(np.arange(60), weights)]))
    assert score(rows) != pytest.approx(score(unweighted))


def test_a_registered_metric_is_scored(monkeypatch):
    def accuracy(rows):
        return np.average(rows.truth == rows.predicted, weights=rows.weights)

    monkeypatch.setitem(METRICS, "accuracy", Metric(accuracy, can_pool=True))
    design, _ = design_of(made.table("subject", people=4, windows=4))
    folds = make_folds(design, "leave_one_subject_out", {}, 0)
    ours = summarise(design, Predictions.of(folds.test, np.zeros(16, int)))
    assert ours.accuracy == 0.5
    assert [split.accuracy for split in ours.splits] == [1, 0, 1, 0]
