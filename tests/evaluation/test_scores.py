import numpy as np
import pytest
from sklearn import metrics

import made
from eegleak.evaluation.protocols import make_folds
from eegleak.evaluation.scores import Predictions, summarise
from made import design_of


@pytest.mark.parametrize("classes", [2, 3])
def test_scores_equal_scikit_learns(classes):
    design, X = design_of(made.table(classes=classes, effect=1)[5:])
    folds = make_folds(design, "random_window", {}, 0)
    scores = X[np.nonzero(folds.test)[1], :classes].round(1)
    ours = summarise(design, Predictions.of(folds.test, scores.argmax(axis=1), scores), False)
    accuracies, aucs = [], []
    for _, test in folds.rows():
        y, own = design.y[test], X[test, :classes].round(1)
        accuracies.append(metrics.balanced_accuracy_score(y, own.argmax(axis=1)))
        aucs.append(metrics.roc_auc_score(np.eye(classes)[y], own))
    assert ours["balanced_accuracy"] == pytest.approx(np.mean(accuracies))
    assert ours["roc_auc"] == pytest.approx(np.mean(aucs))


def test_folds_of_one_class_have_no_score_and_people_vote():
    design, _ = design_of(made.table("subject", people=4, windows=4))
    folds = make_folds(design, "leave_one_subject_out", {}, 0)
    # People of class 0 get 3 and 1 of 4 right; those of class 1 get 4 and 2.
    predicted = np.array([0, 0, 0, 1, 1, 1, 1, 1, 0, 1, 1, 1, 1, 1, 0, 0])
    ours = summarise(design, Predictions.of(folds.test, predicted, np.eye(2)[predicted]), True)
    assert [split["balanced_accuracy"] for split in ours["splits"]] == [None] * 4
    assert (ours["balanced_accuracy"], ours["roc_auc"]) == ((4 / 8 + 6 / 8) / 2, None)
    assert ours["subject_vote"] == (1 / 2 + 1.5 / 2) / 2
