import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.preprocessing import scale

import made
from eegleak.fitting.learner import Learner
from eegleak.models import classic, fast_logistic, fast_svm, logistic
from eegleak.relabelling.null_scores import FAST_PATHS, label_free_folds, permuted_scores
from eegleak.relabelling.permutations import Permutations
from eegleak.validation.ridge import QuickRidge

TABLES = {
    "plain": made.table(effect=1, offset=1),
    "unbalanced": made.table(windows=40, effect=1).query("label == 'a' or onset < 12"),
    "many classes": made.table(classes=4, effect=2),
    "nearly separable": made.table(effect=9),
    "more features than rows": made.table(windows=4, width=100),
}


def problem(kind):
    design, X = made.design_of(TABLES[kind])
    folds = label_free_folds(design, "subject_held_out", {"folds": 2}, 0)
    return design, X, folds, Permutations(design, 0).arrangements(0, 5)


@pytest.mark.parametrize("kind", TABLES)
def test_logistic_weights_equal_scikit_learns(kind):
    _, X, _, labels = problem(kind)
    weights, converged = fast_logistic.fit_all(scale(X), labels)
    assert converged.all()
    for index, y in enumerate(labels):
        plain = LogisticRegression(class_weight="balanced", tol=1e-10, max_iter=9999)
        np.testing.assert_allclose(weights[:, index, :-1], plain.fit(scale(X), y).coef_, atol=5e-3)


@pytest.mark.parametrize("name", FAST_PATHS)
@pytest.mark.parametrize("kind", TABLES)
def test_scores_equal_plain_refits(name, kind):
    design, X, folds, labels = problem(kind)
    learner = Learner(name, getattr(classic, name)(), X, design.y, 0)
    fast = permuted_scores(learner, folds, labels, FAST_PATHS[name])
    # A window on the very boundary may fall either way.
    np.testing.assert_allclose(fast, permuted_scores(learner, folds, labels), atol=0.003)


@pytest.mark.parametrize("name", FAST_PATHS)
def test_the_plain_path_takes_over(name, monkeypatch):
    monkeypatch.setattr(fast_logistic, "MOST_ITERATIONS", 1)
    monkeypatch.setattr(fast_svm, "MOST_ROWS", 1)
    design, X, folds, labels = problem("plain")
    assert (FAST_PATHS[name](X, labels, X)[0] == -1).all()
    learner = Learner(name, getattr(classic, name)(), X, design.y, 0)
    fast = permuted_scores(learner, folds, labels, FAST_PATHS[name])
    np.testing.assert_array_equal(fast, permuted_scores(learner, folds, labels))


def test_the_forest_is_the_studys():
    design, X, _, _ = problem("unbalanced")
    plain = RandomForestClassifier(5, class_weight="balanced_subsample", random_state=3)
    pair = [m.fit(X[1::2], design.y[1::2]) for m in (plain, classic.forest(5, 3))]
    np.testing.assert_array_equal(*(model.predict_proba(X) for model in pair))


@pytest.mark.parametrize("kind", TABLES)
def test_the_validations_ridge_is_scikit_learns(kind):
    design, X, folds, _ = problem(kind)
    plain = Learner("ridge", RidgeClassifier(class_weight="balanced"), X, design.y, 0)
    quick = QuickRidge(X, design.y)
    np.testing.assert_array_equal(
        quick.predict([folds])[0].predicted, plain.predict(folds).predicted
    )


@pytest.mark.parametrize("kind", ["unbalanced", "many classes", "nearly separable"])
def test_the_solver_for_many_rows_finds_the_same_minimum(kind, monkeypatch):
    monkeypatch.setattr(logistic, "MANY_ROWS", 1)
    design, X, _, _ = problem(kind)
    X, y = scale(X), np.array(list("zyxw"))[design.y]
    ours = logistic.Logistic().fit(X, y)
    plain = LogisticRegression(class_weight="balanced", tol=1e-10, max_iter=9999).fit(X, y)
    assert ours.model_.solver == "newton-cholesky"
    np.testing.assert_allclose(ours.predict_proba(X), plain.predict_proba(X), atol=1e-3)
    np.testing.assert_array_equal(ours.predict(X), plain.predict(X))
