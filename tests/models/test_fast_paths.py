import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import scale
from sklearn.svm import SVC

import made
from eegleak.fitting.learner import Learner
from eegleak.models import classic, fast_logistic, fast_svm, forest, logistic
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


@pytest.mark.parametrize("kind", [kind for kind in TABLES if kind != "many classes"])
def test_svms_solved_together_have_scikit_learns_margins(kind, monkeypatch):
    design, X, _, _ = problem(kind)
    X, labels = scale(X), Permutations(design, 0).arrangements(0, fast_svm.FEWEST_TOGETHER)
    train, test, labels = X[::2], X[1::2], labels[:, ::2]
    plain = [SVC(class_weight="balanced").fit(train, y).decision_function(test) for y in labels]
    assert fast_svm._fit_together(rbf_kernel(train), labels == 1)[2].mean() > 0.5
    for iterations in (fast_svm.MOST_ITERATIONS, 1):  # scikit-learn takes over after 1
        monkeypatch.setattr(fast_svm, "MOST_ITERATIONS", iterations)
        predicted, margins = fast_svm.predict_all(train, labels, test)
        np.testing.assert_allclose(margins[..., 1], plain, atol=0.01)
        np.testing.assert_array_equal(predicted, margins.argmax(axis=2))


def test_a_forest_on_many_rows_rounds_them_and_keeps_what_is_rare(monkeypatch):
    monkeypatch.setattr(forest, "MOST_UNROUNDED_WINDOWS", 999)
    rng = np.random.default_rng(0)
    X = np.column_stack([1000 * rng.lognormal(size=2000), np.zeros(2000), rng.random(2000)])
    X[::20, 1], X[1, 2] = np.linspace(1, 2, 100), np.nan
    y = X[:, 0] > 1000
    model = classic.forest(5, 0).fit(X[:1000], y[:1000])
    assert model.score(X[1000:], y[1000:]) > 0.98
    np.testing.assert_allclose(forest._rounded(X[:, 1]), X[:, 1], atol=0.02)
    rounded = forest._rounded(X[:, 2])
    assert np.isnan(rounded[1]) and np.nanmax(abs(rounded - X[:, 2])) < 0.02
    cuts = {c for t in model.estimators_ for c in t.tree_.threshold[t.tree_.feature == 0]}
    levels = np.unique(forest._rounded(X[:1000, 0].astype("float32"))).astype(float)
    assert len(levels) == forest.FOREST_LEVELS
    assert cuts <= {*(levels / 2 + levels[:, None] / 2).ravel()}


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
