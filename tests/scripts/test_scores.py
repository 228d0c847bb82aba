"""The score that a script reports, against what the script itself ends up with as `said`."""

import numpy as np
import pytest

from followed import followed

METRICS = "from sklearn.metrics import *\nfrom sklearn.linear_model import *\n"
FIT = "m = KNN().fit(X[tr], y[tr])\n"
MEAN = """
    every = []
    for a, b in folds:
        m = KNN().fit(X[a], y[a]); accuracy_score(y[a], m.predict(X[a]))
        every.append({})
    said = np.mean(every)"""

SCRIPTS = {
    "score": (FIT + "said = m.score(X[te], y[te]); m.score(X[tr], y[tr])", "accuracy"),
    "predictions first": (FIT + "said = accuracy_score(m.predict(X[te]), y[te])", "accuracy"),
    "a report": (
        FIT + "said = classification_report(y[te], m.predict(X[te]), output_dict=True)['accuracy']",
        "accuracy",
    ),
    "by hand": (FIT + "said = (m.predict(X[te]) == y[te]).mean()", "accuracy"),
    "by hand, recoded": (
        """
        A, B, a, b = train_test_split(X, np.array(["well", "ill"])[y], random_state=0)
        said = (KNN().fit(A, a == "well").predict(B) == (b == "well")).mean()""",
        "accuracy",
    ),
    "only an F1": (
        FIT + "f1_score(y[te], m.predict(X[te])); said = (m.predict(X[te]) == y[te]).mean()",
        "accuracy",
    ),
    "all predicted": (FIT + "said = accuracy_score(y[te], m.predict(X)[te])", "accuracy"),
    "probabilities": (FIT + "said = roc_auc_score(y[te], m.predict_proba(X[te])[:, 1])", "roc_auc"),
    "mean over folds": (MEAN.format("accuracy_score(y[b], m.predict(X[b]))"), "accuracy"),
    "mean by hand": (MEAN.format("np.mean(m.predict(X[b]) == y[b])"), "accuracy"),
    "folds put back": (
        """
        p = np.zeros(300, int)
        for a, b in folds: p[b] = KNN().fit(X[a], y[a]).predict(X[b])
        said = balanced_accuracy_score(y, p)""",
        "balanced_accuracy",
    ),
    "cross_val_score": ("said = cross_val_score(KNN(), X, y, cv=folds).mean()", "accuracy"),
    "cross_validate": (
        "said = cross_validate(KNN(), X, y, cv=folds, scoring=['f1', 'accuracy'])"
        "['test_accuracy'].mean()",
        "accuracy",
    ),
    "a scorer": (
        "scorer = make_scorer(balanced_accuracy_score)\n"
        "said = cross_val_score(KNN(), X, y, cv=folds, scoring=scorer).mean()",
        "balanced_accuracy",
    ),
    "cross_val_predict": (
        "said = accuracy_score(y, cross_val_predict(KNN(), X, y, cv=folds))",
        "accuracy",
    ),
    "a search": (
        "said = GridSearchCV(KNN(), {'n_neighbors': [1, 9]}, cv=folds).fit(X, y).best_score_",
        "accuracy",
    ),
    "the last of several models": (
        """
        from sklearn.dummy import DummyClassifier
        models = Tree(), KNN(1), DummyClassifier()
        every = [m.fit(X[tr], y[tr]).score(X[te], y[te]) for m in models]
        said = every[1]""",
        "accuracy",
    ),
    "the best setting": (
        """
        scores = [cross_val_score(KNN(k), X, y, cv=folds).mean() for k in (1, 99, 3)]
        said = max(scores)""",
        "accuracy",
    ),
    "a regressor": ("said = Ridge().fit(X[tr], X[tr, 0] ** 2).score(X[te], X[te, 0] ** 2)", "r2"),
    "votes": (
        FIT + "p = pd.Series(m.predict(X[te])).groupby(g[te]).mean() > 0.2\n"
        "said = accuracy_score(pd.Series(y[te]).groupby(g[te]).first(), p)",
        "accuracy",
    ),
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_the_reported_score_is_the_scripts_own(name):
    code, metric = SCRIPTS[name]
    seen = followed(code, METRICS)
    assert seen.lost == []
    assert (seen.reported["metric"], seen.reported["value"]) == (
        metric,
        pytest.approx(seen.names["said"]),
    )


@pytest.mark.parametrize(
    "name", ["score", "predictions first", "folds put back", "cross_val_score"]
)
def test_each_tested_row_has_its_label_and_its_prediction(name):
    seen = followed(SCRIPTS[name][0], METRICS)
    people = dict(zip(seen.names["g"], seen.names["y"], strict=True))
    for score in seen.judgement.scores:
        assert [people[person] for person in seen.whose(score.ids)] == score.true.tolist()
        recalls = [np.mean(score.predicted[score.true == it] == it) for it in set(score.true)]
        right = np.mean(score.true == score.predicted if score.metric == "accuracy" else recalls)
        assert right == pytest.approx(score.value)


@pytest.mark.parametrize(
    ("code", "chance"),
    [
        # Each fold holds one class, and three people in four have the same.
        ("cross_val_score(KNN(), X, y, groups=g, cv=LeaveOneGroupOut())", 0.75),
        (
            "c = np.arange(300) % 3; k = c < 2\n"
            "cross_val_score(KNN(), X[k], c[k], cv=2, scoring='balanced_accuracy')",
            0.5,
        ),
        # A model for each of two people, whose commoner classes differ.
        (
            "for at, c in ((0, [0, 0, 0, 0, 1]), (25, [1, 1, 1, 0, 0])):\n"
            "    cross_val_score(KNN(1), X[at : at + 25], c * 5, cv=KFold(5))",
            0.7,
        ),
    ],
)
def test_chance_comes_from_the_tested_labels(code, chance):
    assert followed(code).reported["chance"] == pytest.approx(chance)


def test_a_score_of_unseen_predictions_is_not_cleared():
    code = "cross_val_score(KNN(), X, y, cv=folds)\naccuracy_score(y[::2], X[::2, 0] > 0)"
    (reason,) = followed(code, METRICS).lost
    assert "did not see being made" in reason
