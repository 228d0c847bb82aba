from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import eegleak
import made
import spy
from eegleak import InputError
from eegleak.analyses.nulls import permute
from eegleak.analyses.subject_curve import compute as subject_curve
from eegleak.core.errors import NotApplicable
from eegleak.fitting import evaluate
from eegleak.fitting.budget import Budget
from eegleak.fitting.learner import Learner
from eegleak.models.building import build
from eegleak.runner.digests import function_digest, model_digest
from eegleak.splits import export_folds as folds
from eegleak.splits.protocols import make_folds
from running import classifier, gathered


@pytest.fixture
def cohort():
    table = made.table(people=12)
    spy.SEEN.clear()
    return gathered(made.table_config(table.assign(x0=table["subject"].str[1:].astype(int))))


def test_no_test_subject_reaches_a_fit_or_its_tuning(cohort):
    tuned = classifier("spy", estimator="spy.Spy", tune={"answer": [0, 1]})
    Learner.of(tuned, cohort).predict(make_folds(cohort.design, "subject_held_out", {}, 0))
    # Each of 6 folds makes 2 settings times 3 inner fits, and then its own.
    assert len(spy.SEEN) == 6 * 7
    for start in range(0, 42, 7):
        *inner, (trained, tested) = spy.SEEN[start : start + 7]
        assert not trained & tested
        assert all(not a & b and a | b == trained for a, b in inner)


def test_nor_in_the_analyses(cohort):
    model, budget = classifier("spy", estimator="spy.Spy"), Budget(cost="cheap")
    subject_curve.run(cohort, model, budget, 6)
    permute.run(cohort, model, budget, "subject_held_out", {}, 0, 3)
    assert spy.SEEN and not any(trained & tested for trained, tested in spy.SEEN)


def test_the_spy_does_see_the_leak_of_a_window_split(cohort):
    learner = Learner.of(classifier("spy", estimator="spy.Spy"), cohort)
    learner.predict(make_folds(cohort.design, "random_window", {}, 0))
    assert all(trained & tested for trained, tested in spy.SEEN)


def test_empty_cells_are_filled_from_training_rows():
    design, X = made.design_of(made.table(people=4))
    X[:, 0] = np.array([np.nan, 1, 1000, 1000])[design.subject]
    split = make_folds(design, "leave_one_subject_out", {}, 0)
    split.train[0] &= design.subject == 1
    spy.SEEN.clear()
    Learner("spy", spy.Spy(), X, design.y, 0).predict(split)
    assert spy.SEEN[0] == ({1}, {1})


def test_selection_inside_a_pipeline_scores_at_chance_on_noise():
    table = made.table(people=20, windows=3, width=2000)
    X, y = table.filter(like="x").to_numpy(), table["label"]
    inside = make_pipeline(SelectKBest(k=30), LogisticRegression())
    honest = eegleak.verdict(X, y, table["subject"], inside, repeats=1)
    assert abs(honest["new_subjects"]["value"] - 0.5) < 0.12 and not honest["above_chance"]
    selected_first = SelectKBest(k=30).fit_transform(X, y)
    assert eegleak.verdict(selected_first, y, table["subject"], repeats=1)["above_chance"]


def test_tuning_saves_each_choice_and_what_cheating_would_add():
    cohort = gathered(made.table_config(made.table(effect=1)))
    knn = "sklearn.neighbors.KNeighborsClassifier"
    model = classifier("knn", estimator=knn, tune={"n_neighbors": [1, 25]})
    folds.run(cohort, "subject_held_out", {"folds": 6}, 42, Path("f"), Path("m.npz"))
    (tuning,) = evaluate.run(cohort, model, "subject_held_out", Path("m.npz"), Path("p"))["tuning"]
    data = cohort.features, cohort.windows["label"]
    by = {"groups": cohort.windows["subject"], "cv": eegleak.SubjectHeldOut()}
    plain = [cross_val_score(KNeighborsClassifier(k), *data, **by).mean() for k in (1, 25)]
    assert len(tuning["choices"]) == 6 and tuning["tuned_on_test"] == pytest.approx(max(plain))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ({"estimator": "sklearn.svm.svc"}, "Did you mean 'SVC'"),
        ({"estimator": "sklern.svm.SVC"}, "no module 'sklern'"),
        ({"estimator": "sklearn.svm.SVR"}, "regressor"),
        ({"estimator": "sklearn.svm.SVC", "params": {"kernal": 1}}, "Did you mean 'kernel'"),
        ({"estimator": "sklearn.svm.SVC", "tune": {"C": [1, -1]}}, "'C' parameter"),
        ({"estimator": "eegleak.models.classic.svm", "params": {"svc__C": 0}}, "'C' parameter"),
        ({"factory": "mine.py:make"}, "no file mine.py"),
    ],
)
def test_mistakes_are_caught_without_data(model, message):
    with pytest.raises(InputError, match=f"models.m: .*{message}"):
        build(classifier("m", **model))


def test_editing_a_factory_changes_its_digest():
    model, digests = classifier("m", factory="mine.py:make"), set()
    for c in (1, 2):
        Path("mine.py").write_text(f"from sklearn.svm import SVC\ndef make(): return SVC(C={c})")
        assert c == build(model).C
        function_digest.cache_clear()  # as in a new run
        digests.add(model_digest(model.model))
    assert len(digests) == 2


def test_dear_refits_are_left_out_unless_asked_for(cohort, monkeypatch):
    with pytest.raises(NotApplicable, match=r"refit_anyway: \[forest\]"):
        Budget(cost="dear").learner(classifier("forest"), cohort, hundreds=True)
    assert Budget(cost="dear", refit_anyway=True).learner(classifier("forest"), cohort, True)[1]
    monkeypatch.setattr("eegleak.fitting.budget.DEAR_KERNEL_WINDOWS", 100)
    with pytest.raises(NotApplicable, match="svm"):
        Budget(cost="cheap").learner(classifier("svm"), cohort, hundreds=True)
    monkeypatch.setattr("eegleak.core.limits.MOST_KERNEL_WINDOWS", 100)
    with pytest.raises(InputError, match="LinearSVC"):
        Learner.of(classifier("svm"), cohort)
