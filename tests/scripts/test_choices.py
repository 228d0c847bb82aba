"""Leaks that pass through a model's weights or settings, each beside its honest twin."""

import pytest

from followed import FITTED, PEOPLE, REUSED, ROWS, followed

IMPORTS = """\
import joblib, pickle
from sklearn.ensemble import *
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import *
from sklearn.metrics import accuracy_score
def search(A, b): return GridSearchCV(KNN(), {"n_neighbors": [1, 3]}, cv=2).fit(A, b)
"""
FOLDS = "\nfor a, b in folds: m.fit(X[a], y[a]).score(X[b], y[b])"
CARRIED = {ROWS, PEOPLE}

SCRIPTS = {
    "warm start": ("m = SGDClassifier(warm_start=True)" + FOLDS, CARRIED),
    "warm start in a pipeline": (
        "m = make_pipeline(StandardScaler(), RandomForestClassifier(2, warm_start=True))" + FOLDS,
        CARRIED,
    ),
    "a convex warm start": ("m = LogisticRegression(warm_start=True)" + FOLDS, set()),
    "a cold start": ("m = SGDClassifier()" + FOLDS, set()),
    "partial fits": (
        "m = SGDClassifier()\n"
        "for a, b in folds: m.partial_fit(X[a], y[a], classes=[0, 1]).score(X[b], y[b])",
        CARRIED,
    ),
    "the winner, cross-validated": (
        "cross_val_score(search(X, y).best_estimator_, X, y, cv=folds)",
        {REUSED},
    ),
    "the winner's settings, in a pipeline": (
        "m = make_pipeline(StandardScaler(), KNN(**search(X, y).best_params_))" + FOLDS,
        {REUSED},
    ),
    "a winner for each fold": (
        "for a, b in folds: KNN(**search(X[a], y[a]).best_params_).fit(X[a], y[a]).predict(X[b])",
        set(),
    ),
    "the winner, on new people": (
        "m = search(X[tr], y[tr]).best_estimator_; cross_val_score(m, X[tr], y[tr])\n"
        "pickle.loads(pickle.dumps(m)).score(X[te], y[te])",
        set(),
    ),
    "a search over names, on new people": (
        "m = GridSearchCV(KNN(), {'weights': ['uniform', None]}, cv=2).fit(X[tr], y[tr])\n"
        "m.score(X[te], y[te])",
        set(),
    ),
    "each class against the rest": (
        "z = np.arange(300) % 4; said = KNN().fit(X[tr], z[tr]).predict(X[te])\n"
        "accuracy_score(z[te], said)\n"
        "for one in range(4): accuracy_score(z[te] == one, said == one)",
        set(),
    ),
    "the best setting kept": (
        """
        best = 0
        for k in (1, 3, 5):
            accuracy = KNN(k).fit(X[tr], y[tr]).score(X[te], y[te])
            if accuracy > best: best = accuracy""",
        {REUSED},
    ),
    "an interval from resampled predictions": (
        "said = KNN().fit(X[tr], y[tr]).predict(X[te])\n"
        "for at in np.random.randint(0, 100, (50, 100)): accuracy_score(y[te][at], said[at])",
        set(),
    ),
    "the best of several models": (
        "each = [m.fit(X[tr], y[tr]).score(X[te], y[te]) for m in (KNN(), Tree(), Perceptron())]\n"
        "max(each)",
        set(),
    ),
    "a step kept as a function": (
        "k = SelectKBest(k=5).fit(X, y)\n"
        "m = make_pipeline(FunctionTransformer(lambda A: k.transform(A)), KNN())" + FOLDS,
        {FITTED},
    ),
    "a prefitted selector": (
        "m = make_pipeline(SelectFromModel(Tree().fit(X, y), prefit=True), KNN())" + FOLDS,
        {FITTED},
    ),
    "a frozen step": (
        "from sklearn.frozen import FrozenEstimator\nk = FrozenEstimator(SelectKBest().fit(X, y))\n"
        "cross_val_score(make_pipeline(k, KNN()), X, y, cv=folds)",
        {FITTED},
    ),
    "a fitted step that is fitted again": (
        "m = make_pipeline(SelectKBest().fit(X, y), KNN()); cross_val_score(m, X, y, cv=folds)"
        + FOLDS,
        set(),
    ),
    "Xdawn first": (
        "from pyriemann.estimation import XdawnCovariances\n"
        "Z = XdawnCovariances(1).fit_transform(X.reshape(-1, 3, 8), y).reshape(300, -1)\n"
        "cross_val_score(KNN(), Z, y, cv=folds)",
        {FITTED},
    ),
    "MNE's Xdawn first": (
        """
        import mne
        events = np.c_[np.arange(300) * 8, 0 * y, y + 1]
        epochs = mne.EpochsArray(X.reshape(-1, 3, 8), mne.create_info(3, 8, "eeg"), events)
        Z = mne.preprocessing.Xdawn(1).fit(epochs).transform(epochs).reshape(300, -1)
        cross_val_score(KNN(), Z, y, cv=folds)""",
        {FITTED},
    ),
    "one's own scaler first": (
        """
        class Centre:
            def fit(self, A, b): self.mean = A.mean(0); return self
            def transform(self, A): return A - self.mean
        cross_val_score(KNN(), Centre().fit(X, y).transform(X), y, cv=folds)""",
        set(),
    ),
    "a made-up row": (
        "m = KNN().fit(X, y); accuracy_score(y, m.predict(X))\nm.predict(np.arange(24)[None] / 9)",
        CARRIED,
    ),
    "a made-up row after a fair test": (
        "m = KNN()" + FOLDS + "\nm.predict(np.arange(24)[None] / 9)",
        set(),
    ),
    "trained and new rows scored together": ("KNN().fit(X[tr], y[tr]).score(X, y)", CARRIED),
    "the last fold's model on every fold": (
        "m = KNN()" + FOLDS + "\nm.score(X[te], y[te])",
        CARRIED,
    ),
    "a saved search": (
        "s = GridSearchCV(Tree(), {'max_depth': [2, 3]}, scoring='accuracy').fit(X[tr], y[tr])\n"
        "joblib.dump(s, 'model'); joblib.load('model').score(X[te], y[te])",
        set(),
    ),
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_what_reached_the_model(name):
    code, leaks = SCRIPTS[name]
    if "frozen" in name:
        pytest.importorskip("sklearn.frozen")
    seen = followed(code, IMPORTS)
    assert (seen.leaks, seen.lost) == (leaks, [])
    assert seen.account.tests


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("cross_val_score(m, A, a, cv=shuffled); m.fit(A, a).score(X[te], y[te])", 0),
        ("cross_val_score(m, A, a, cv=shuffled); m.fit(A, a).predict(X[te])", 2),
        ("m.fit(A[::2], a[::2]).score(A[1::2], a[1::2])\nm.score(X[te], y[te])", 2),
    ],
)
def test_a_split_of_windows_is_excused_only_as_a_step_towards_a_fair_score(code, status):
    start = "A, a, m, shuffled = X[tr], y[tr], KNN(), KFold(3, shuffle=True)\n"
    assert followed(start + code).account.status == status


def test_peoples_means_are_not_taken_for_one_row():
    code = "M = df.groupby('subject').mean()\ncross_val_score(KNN(), M[F.columns], M.label, cv=3)"
    assert followed(code).leaks == set()


@pytest.mark.parametrize(("count", "status"), [(3, 0), (30, 2)])
def test_only_a_few_rows_may_be_nobodys(count, status):
    code = f"""
    import eegleak
    m, known = KNN().fit(X[tr], y[tr]), np.r_[tr[{count}:], te]
    eegleak.watch(X[known], g[known])
    m.score(X[te], y[te])"""
    account = followed(code, has_people=False).account
    assert account.status == status and f" {count}" in str(account)


def test_a_leak_stands_if_the_script_fails_after_a_score_on_training_rows():
    trained = "KNN().fit(X[te], y[te]).score(X[te][:50], y[te][:50])\n"
    windows = "KNN().fit(X[::2], y[::2]).score(X[1::2], y[1::2])"
    overlapping = "KNN().fit(X[:200], y[:200]).score(X[150:], y[150:])"
    for code, status in ((trained, 2), (trained + windows, 1), (overlapping, 1)):
        account = followed(code).account
        account.failure = "it ended with an error"
        assert account.status == status


def test_several_models_on_one_test_set_get_no_warning():
    assert followed(SCRIPTS["the best of several models"][0], IMPORTS).notes == set()


@pytest.mark.parametrize(
    "code",
    [
        "class Own:\n"
        "    def fit(self, A, b, V, v): self.m = KNN().fit(A, b); return self\n"
        "    def predict(self, A): return self.m.predict(A)\n"
        "Own().fit(X[tr], y[tr], X[te], y[te]).predict(X[te])",
        "class Own:\n"
        "    def fit(self, names, b): return self\n"
        "    def predict(self, names): return y[1::2]\n"
        "Own().fit(g[::2], y[::2]).predict(g[1::2])",
        "import multiprocessing\n"
        "def fold(): KNN().fit(X[::2], y[::2]).score(X[1::2], y[1::2])\n"
        "worker = multiprocessing.get_context('fork').Process(target=fold)\n"
        "worker.start(); worker.join()",
    ],
)
def test_one_fair_test_does_not_clear_another_that_was_not_followed(code):
    seen = followed("cross_val_score(KNN(), X, y, cv=folds)\n" + code)
    assert seen.lost and not seen.leaks
