"""`eegleak watch` and `eegleak.watch`: what they read, print and return, and leave unchanged."""

import json
import runpy
import sys
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest

import eegleak
from eegleak.cli.main import main
from followed import PEOPLE, START, write_table


@pytest.fixture(autouse=True)
def table():
    table = write_table()
    Path("config.yaml").write_text("name: t\ndataset: {kind: table, path: table.csv}\n")
    return table


def watched(code, *words, config=True):
    Path("train.py").write_text(START + dedent(code))
    flags = ["--config", "config.yaml"] if config else []
    status = main(["watch", *flags, "--json", "out.json", "train.py", *words])
    return status, json.loads(Path("out.json").read_bytes())


def test_each_step_before_the_split_is_counted_and_told_apart(capsys):
    _, account = watched("""\
        X = StandardScaler().fit_transform(X)
        X, c = SMOTE(random_state=0).fit_resample(X, y)
        X = SelectKBest(k=9).fit_transform(X, c)
        A, B, a, b = train_test_split(X, c, test_size=100, shuffle=True, random_state=0)
        KNN().fit(A, a).score(B, b)""")
    real = (np.random.RandomState(0).permutation(450)[:100] < 300).sum()
    said = [(f["line"], f["count"], f.get("saw_labels")) for f in account["findings"]]
    assert said == [(17, real, False), (18, real, True), (19, 100, True), (21, 12, None)]
    assert "train.py:21  KNeighborsClassifier: 12 of 12 tested people" in capsys.readouterr().err


@pytest.mark.parametrize("end", ["sys.exit(3)", "1 / 0"])
def test_a_script_that_fails_is_not_cleared(end):
    status, account = watched(f"cross_val_score(KNN(), X, y, cv=folds); {end}")
    assert (status, account["findings"], account["script_failed"]) == (2, [], True)


@pytest.mark.parametrize("config", [True, False])
def test_flat_windows_of_different_people_are_no_leak(table, config):
    table.iloc[::20, :24] = 0.0
    table.iloc[1::50, :24] = table.iloc[:, :24].mean().to_numpy()
    table.to_csv("table.csv", index=False)
    by_person = "for a, b in folds: KNN().fit(X[a], y[a]).score(X[b], y[b])"
    assert watched(by_person, config=config)[0] == 0


def test_a_table_with_decimal_commas_and_notes_names_its_people(table):
    table.assign(notes="fine").to_csv("saved.csv", sep=";", decimal=",", index=False)
    Path("config.yaml").write_text("name: t\ndataset: {kind: table, path: saved.csv}\n")
    _, account = watched("A, B, a, b = train_test_split(F, y)\nKNN().fit(A, a).score(B, b)")
    assert {finding["code"] for finding in account["findings"]} == {PEOPLE}


def test_a_script_computes_and_sees_the_same_as_under_python(monkeypatch):
    code = """
        import eegleak, pickle
        from sklearn.base import BaseEstimator, TransformerMixin
        class Half(TransformerMixin, BaseEstimator):
            def fit(self, A, b=None): return self
            def transform(self, A): return A / 2
        np.random.seed(1)
        A, B, a, b = train_test_split(X, y)
        model = make_pipeline(Half(), Tree(max_features=2)).fit(A, a)
        scores = cross_val_score(make_pipeline(Half(), KNN()), X, y,
                                 cv=KFold(2, shuffle=True), n_jobs=2)
        seen = __name__, sys.argv, model.predict(B), scores, np.random.rand(), vars(model).keys()
        open(sys.argv[2], "w").write(repr(seen) + str(len(pickle.dumps(model))))"""
    status, account = watched(code, "--json", "seen.txt")
    under_watch = Path("seen.txt").read_text()
    monkeypatch.setattr(sys, "argv", ["train.py", "--json", "seen.txt"])
    runpy.run_path("train.py", run_name="__main__")
    assert Path("seen.txt").read_text() == under_watch
    assert (status, len(account["findings"])) == (1, 2)


def test_one_line_starts_watching_and_names_the_people(table):
    from sklearn.model_selection import GroupKFold, KFold
    from sklearn.neighbors import KNeighborsClassifier

    X, y = table.filter(like="f"), table["label"]
    fit, watches = KNeighborsClassifier.fit, []
    try:
        for splitter, groups in ((KFold(3, shuffle=True), None), (GroupKFold(3), table["subject"])):
            watches.append(eegleak.watch(X, table["subject"]))
            for train, test in splitter.split(X, y, groups):
                KNeighborsClassifier().fit(X.iloc[train], y[train]).predict(X.iloc[test])
        with pytest.raises(eegleak.InputError, match="300 rows"):
            eegleak.watch(X, ["a", "b"])
    finally:
        watches[0].stop()
    assert (PEOPLE, 12) in [(f["code"], f["count"]) for f in watches[0].findings]
    assert watches[1].findings == []
    assert KNeighborsClassifier.fit is fit
