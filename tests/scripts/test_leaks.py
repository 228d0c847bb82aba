"""Scripts as people write them, and what watch must say of each."""

import re
from pathlib import Path

import pytest

from followed import FITTED, PEOPLE, REUSED, ROWS, START, TORCH, followed, write_table

HONEST = {
    "folds by person": "for a, b in folds: KNN().fit(X[a], y[a]).score(X[b], y[b])",
    "data frames": "KNN().fit(F.iloc[tr], y[tr]).predict(F.iloc[te])",
    "training score": "m = KNN().fit(X[tr], y[tr]); m.score(X[tr], y[tr])\nm.score(X[te], y[te])",
    "predict everything": "KNN().fit(X[tr], y[tr]).predict(X)[te]",
    "one row at a time": "m = KNN().fit(X[tr], y[tr]); [m.predict([row]) for row in X[te][:20]]",
    "last fit on all": """
        cross_val_score(KNN(), X, y, groups=g, cv=GroupKFold(3))
        m = KNN().fit(X, y); m.score(X, y)
        m.predict(X[:3])""",
    "steps within folds": """
        s, k = MinMaxScaler(), SelectKBest(k=23)
        for a, b in folds:
            A, c = SMOTE().fit_resample(k.fit_transform(s.fit_transform(X[a]), y[a]), y[a])
            KNN().fit(A, c).score(k.transform(s.transform(X[b])), y[b])""",
    "folds prepared first": """
        X[:, 3] += 9 * y; df = None; __import__("eegleak").watch(X, g)
        steps = [SelectKBest(k=1).fit(X[a], y[a]) for a, b in folds]
        ready = [(k.transform(X[a]), y[a], k.transform(X[b])) for k, (a, b) in zip(steps, folds)]
        for A, c, B in ready: KNN().fit(A, c).predict(B)""",
    "pipeline": """
        p = make_pipeline(StandardScaler(), SMOTE(), PCA(5), KNN())
        cross_validate(p, F, y, groups=g, cv=LeaveOneGroupOut())""",
    "folds as a list": "cross_val_predict(KNN(), X, y, cv=folds)",
    "nested search": """
        search = GridSearchCV(KNN(), {"n_neighbors": [1, 3]}, cv=2)
        cross_val_score(search, X, y, groups=g, cv=GroupKFold(3))
        search.fit(X, y)""",
    "search, then new people": """
        s = StandardScaler().fit(X[tr])
        search = GridSearchCV(KNN(), {"n_neighbors": [1, 3]}).fit(s.transform(X[tr]), y[tr])
        search.best_score_, search.best_estimator_.score(s.transform(X[te]), y[te])""",
    "validation within training": """
        A, V, c, v = train_test_split(X[tr], y[tr])
        for k in (1, 3, 5): KNN(k).fit(A, c).score(V, v)
        KNN().fit(X[tr], y[tr]).score(X[te], y[te])""",
    "steps that learn nothing": """
        for step in (Normalizer(), PolynomialFeatures(1), FunctionTransformer(np.tanh)):
            X = step.fit_transform(X)
        X, y = SimpleImputer().fit_transform(X), LabelEncoder().fit_transform(y)
        KNN().fit(X[tr], y[tr]).score(X[te], y[te])""",
    "a plot of all rows": """
        PCA(2).fit_transform(StandardScaler().fit_transform(X)); SelectKBest().fit(X, y)
        mean, sd = X[tr].mean(0), X[tr].std(0)
        KNN().fit((X[tr] - mean) / sd, y[tr]).score((X[te] - mean) / sd, y[te])""",
    "scaled by hand under a mask": """
        def fold(person):
            A, B = X[g != person], X[g == person]
            A, B = (A - A.mean(0)) / A.std(0), (B - A.mean(0)) / A.std(0)
            KNN().fit(A, y[g != person]).predict(B)
        for person in np.unique(g): fold(person)""",
    "some people and columns, scaled out of sight": """
        def load():
            A = X[g != "s03"][:, ::2]
            return (A - A.mean(0)) / A.std(0), y[g != "s03"], g[g != "s03"]
        A, b, people = load()
        cross_val_score(KNN(), A, b, groups=people, cv=GroupKFold(3))""",
    "some columns, logged": """
        Z = np.log(F[["f3", "f9", "f1"]] + 10).astype("float32").values
        KNN().fit(Z[tr], y[tr]).score(Z[te], y[te])""",
    "each person scaled alone": """
        Z = np.vstack([StandardScaler().fit_transform(X[g == p]) for p in np.unique(g)])
        KNN().fit(Z[tr], y[tr]).score(Z[te], y[te])""",
    "columns chosen in each fold": """
        for a, b in folds:
            kept = SelectKBest(k=20).fit(X[a], y[a]).get_support()
            KNN().fit(X[a][:, kept], y[a]).score(X[b][:, kept], y[b])""",
    "few columns chosen in each fold": """
        for a, b in folds:
            kept = np.argsort(Tree().fit(X[a], y[a]).feature_importances_)[-2:]
            KNN().fit(X[a][:, kept], y[a]).score(X[b][:, kept], y[b])""",
    "the same columns chosen in each fold": """
        X[:, :5] += 9 * y[:, None]; df = None; __import__("eegleak").watch(X, g)
        for a, b in folds:
            kept = SelectKBest(k=5).fit(X[a], y[a]).get_support()
            KNN().fit(X[a][:, kept], y[a]).score(X[b][:, kept], y[b])""",
    "explained": """
        from sklearn.inspection import permutation_importance
        m = Tree().fit(X[tr], y[tr]); m.score(X[te], y[te])
        permutation_importance(m, X, y, n_repeats=1); sys.exit(0)""",
    "a regressor": """
        from sklearn.linear_model import RidgeCV
        age = StandardScaler().fit_transform(np.arange(300.0).reshape(-1, 1)).ravel()
        RidgeCV().fit(X[tr], age[tr]).score(X[te], age[te])""",
    "saved and loaded": "copy.deepcopy(KNN().fit(X[tr], y[tr])).score(X[te], y[te])",
    "torch": """
        for a, b in folds:
            m = net(); train(m, loader(X[a].reshape(-1, 4, 6), y[a], shuffle=True))
            test(m, loader(X[a], y[a])); test(m, loader(X[b], y[b]))
        m = net(); train(m, loader(X, y)); test(m, loader(X, y))""",
    "torch, weights reset": """
        m = net(); first = copy.deepcopy(m.state_dict())
        for a, b in folds:
            m.load_state_dict(first); train(m, loader(X[a], y[a])); test(m, loader(X[b], y[b]))""",
    "torch, early stopping within training": """
        Z = (X - X[tr].mean(0)) / X[tr].std(0)
        A, V, c, v = train_test_split(Z[tr], y[tr])
        m, batches = net(), loader(A, c, shuffle=True, drop_last=True)
        for epoch in range(4):
            train(m, batches, 1); test(m, batches); test(m, loader(V, v))
            if epoch == 2: best = copy.deepcopy(m)
        test(best, loader(Z[te], y[te]))""",
}

LEAKY = {
    "window split": (
        "A, B, a, b = train_test_split(F, y)\nKNN().fit(A, a).score(B, b)  # here",
        {PEOPLE},
    ),
    "window folds": ("cross_val_score(KNN(), X, y, cv=KFold(shuffle=True))  # here", {PEOPLE}),
    "shuffled and scaled by hand": (
        """
        order = np.random.default_rng(0).permutation(len(X))
        A, B = X[order[:200]], X[order[200:]]
        A, B = (A - A.mean(0)) / A.std(0), (B - A.mean(0)) / A.std(0)
        KNN().fit(A, y[order[:200]]).predict(B)  # here""",
        {PEOPLE},
    ),
    "ratios of features": (
        """
        Z = (X + 9) / (X + 9).sum(1, keepdims=True)
        A, B, a, b = train_test_split(Z, y)
        KNN().fit(A, a).score(B, b)  # here""",
        {PEOPLE},
    ),
    "selected first": (
        """
        Z = SelectKBest(k=5).fit_transform(X, y)  # here
        Z = (Z - Z.mean(0)) / Z.std(0)
        cross_val_score(KNN(), Z, y, cv=folds)""",
        {FITTED},
    ),
    "columns chosen first": (
        """
        k = SelectKBest(k=5).fit(F, y)  # here
        cross_val_score(KNN(), F[F.columns[k.get_support()]], y, cv=folds)""",
        {FITTED},
    ),
    "columns ranked first": (
        """
        from sklearn.feature_selection import f_classif
        merit, _ = f_classif(X, y)  # here
        cross_val_score(KNN(), X[:, np.argsort(merit)[-5:]], y, cv=folds)""",
        {FITTED},
    ),
    "torch, each window scaled by the loader": (
        """
        def scaled(batch):
            a, b = torch.utils.data.default_collate(batch)
            return (a - a.mean(1, keepdim=True)) / a.std(1, keepdim=True), b
        A, B, a, b = train_test_split(X, y, test_size=70)
        m = net(); train(m, loader(A, a, shuffle=True, collate_fn=scaled))
        test(m, loader(B, b, collate_fn=scaled))""",
        {PEOPLE},
    ),
    "a regressor, selected before a window split": (
        """
        from sklearn.feature_selection import f_regression
        from sklearn.linear_model import Ridge
        age = StandardScaler().fit_transform(20.5 + X[:, :1]).ravel()
        Z = SelectKBest(f_regression, k=5).fit_transform(X, age)  # here
        cross_val_score(Ridge(), Z, age, cv=KFold(shuffle=True))""",
        {FITTED, PEOPLE},
    ),
    "a step of one's own": (
        """
        class Best:
            def fit(self, A, b):
                self.kept = np.argsort(A.T @ b)[:4].tolist(); return self
            def transform(self, A): return A[:, self.kept]
        Z = Best().fit(X, y).transform(X)  # here
        cross_val_score(KNN(), Z, y, cv=folds)""",
        {FITTED},
    ),
    "scaled by channel first": (
        """
        Z = StandardScaler().fit_transform(X.reshape(-1, 6)).reshape(X.shape)  # here
        cross_val_score(KNN(), Z, y, cv=folds)""",
        {FITTED},
    ),
    "CSP first": (
        """
        from mne.decoding import CSP
        Z = CSP(2).fit_transform(X.reshape(-1, 3, 8), y)  # here
        cross_val_score(KNN(), Z, y, cv=folds)""",
        {FITTED},
    ),
    "copied first": (
        """
        A, B, a, b = train_test_split(*RandomOverSampler().fit_resample(X, y))
        KNN().fit(A, a).score(B, b)  # here""",
        {FITTED, ROWS, PEOPLE},
    ),
    "fitted on all": (
        "m = KNN().fit(X, y)  # here\nm.score(X[te], y[te])",
        {ROWS, PEOPLE},
    ),
    "saved and loaded": ("copy.deepcopy(Tree().fit(X, y)).score(X[te], y[te])", {ROWS, PEOPLE}),
    "only a training score": ("KNN().fit(X, y).score(X, y)  # here", {ROWS, PEOPLE}),
    "searched on all": (
        """
        s = GridSearchCV(KNN(), {"n_neighbors": [1, 3]}, cv=folds).fit(X, y)  # here
        s.score(X[te], y[te])""",
        {ROWS, PEOPLE},
    ),
    "best of many seeds": (
        """
        for seed in range(10):
            a, b = next(GroupShuffleSplit(1, random_state=seed).split(X, y, g))
            KNN().fit(X[a], y[a]).score(X[b], y[b])  # here""",
        {REUSED},
    ),
    "torch, window split": (
        """
        A, B, a, b = train_test_split(X, y)
        m = net(); train(m, loader(A, a, shuffle=True)); m(torch.tensor(B).float())""",
        {PEOPLE},
    ),
    "torch, weights carried": (
        """
        m = net()
        for a, b in folds: train(m, loader(X[a], y[a], shuffle=True)); test(m, loader(X[b], y[b]))
        """,
        {ROWS, PEOPLE},
    ),
    "torch, best epoch": (
        """
        m = net()
        for epoch in range(4): train(m, loader(X[tr], y[tr]), 1); test(m, loader(X[te], y[te]))""",
        {REUSED},
    ),
    "torch, features learned on all": (
        """
        m = nn.Linear(24, 4); train(m, loader(X, y))
        with torch.no_grad(): Z = m(torch.tensor(X).float()).numpy()
        cross_val_score(KNN(), Z, y, cv=folds)""",
        {FITTED},
    ),
}


@pytest.fixture(autouse=True)
def table():
    write_table()


def account_of(code, has_people=True):
    uses_torch = "net()" in code or "nn." in code
    if uses_torch:
        pytest.importorskip("torch")
    account = followed(code, TORCH if uses_torch else "", has_people=has_people).account
    return account.status, account.as_json()


def codes(account):
    return {finding["code"] for finding in account["findings"]}


def with_and_without_people(scripts):
    """Without them, only where the script's own code stands between the rows and a fit."""
    by_hand = [name for name in scripts if re.search("by hand|first$|carried|on all$", name)]
    by_hand = [name for name in by_hand if not re.search(r"groups=|watch\(", str(scripts[name]))]
    return [(name, True) for name in scripts] + [(name, False) for name in by_hand]


@pytest.mark.parametrize(("name", "has_people"), with_and_without_people(HONEST))
def test_an_honest_script_is_cleared_if_its_people_are_known(name, has_people):
    status, account = account_of(HONEST[name], has_people)
    assert (account["findings"], account["untraced"]) == ([], [])
    assert status == (0 if has_people else 2)


@pytest.mark.parametrize(("name", "has_people"), with_and_without_people(LEAKY))
def test_a_leak_is_named_at_its_line(name, has_people):
    code, expected = LEAKY[name]
    expected = expected if has_people else expected - {PEOPLE}
    status, account = account_of(code, has_people)
    found = codes(account) - (set() if has_people else {"neighbours_in_training"})
    assert (found, account["untraced"]) == (expected, [])
    is_note = expected == {REUSED} or name == "scaled by channel first"
    assert status == ((0 if has_people else 2) if is_note else 1)
    lines = Path("train.py").read_text().splitlines()
    if expected and "# here" in code:
        assert any("# here" in lines[finding["line"] - 1] for finding in account["findings"])


@pytest.mark.parametrize(
    ("code", "config"),
    [
        ("print(X.mean())", True),
        ("KNN().fit(X, y)", True),
        ("Z = np.sin(99 * X); KNN().fit(Z[tr], y[tr]).score(Z[te], y[te])", True),
        ("cross_val_score(KNN(), np.sin(99 * SelectKBest().fit_transform(X, y)), y, cv=3)", False),
    ],
)
def test_what_cannot_be_followed_is_never_cleared(code, config):
    status, account = account_of(code, config)
    assert (status, account["findings"]) == (2, [])


@pytest.mark.parametrize(
    "choice",
    [
        "SelectKBest(k=2).fit(X, y).get_support()",
        "np.argsort(Tree().fit(X, y).feature_importances_)[-2:]",
        "np.argsort(sys.modules['sklearn.feature_selection'].f_classif(X, y)[1])[:2]",
    ],
)
def test_a_few_columns_chosen_on_all_rows_are_not_cleared(choice):
    status, account = account_of(
        f"kept = {choice}\ncross_val_score(KNN(), X[:, kept], y, cv=folds)"
    )
    (remark,) = account["untraced"]
    assert (status, account["findings"]) == (2, [])
    assert remark["line"] == START.count("\n") + 1 and "ranks highest" in remark["message"]
