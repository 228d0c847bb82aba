"""What a script scores with people held out, against a split by person that is written here."""

import linecache
from pathlib import Path
from textwrap import dedent

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

from eegleak.audit import held_out, runs
from eegleak.audit.results import HeldOutRun, PlaceboRun, WatchedRun, WatchFinding
from eegleak.audit.verdict import audited
from eegleak.files.writing import write_json
from eegleak.harness.launch import Script
from eegleak.placebos.results import ScriptScore
from eegleak.tracing.held_out import folds, hook
from eegleak.tracing.patching import Patches
from eegleak.tracing.session import Session

WHO = np.repeat(np.arange(24), 12)
START = """\
import numpy as np, pandas as pd
from sklearn.metrics import *
from sklearn.model_selection import (GridSearchCV, GroupKFold, KFold, RepeatedStratifiedKFold,
    ShuffleSplit, StratifiedKFold, cross_val_predict, cross_val_score, train_test_split)
from sklearn.neighbors import KNeighborsClassifier as KNN
df = pd.read_csv("table.csv")
F, y = df.filter(like="f"), df.label.to_numpy()
X, model = F.to_numpy(), KNN(1)
"""
SCORE = "\nsaid = model.fit(A, a).score(B, b)"
BY_ROWS = "\nsaid = model.fit(X[train], y[train]).score(X[test], y[test])"
SPLITS = {
    "frames": "A, B, a, b = train_test_split(F, df.label, test_size=0.25, stratify=y)" + SCORE,
    "X and y apart": "A, B = train_test_split(X, random_state=1)\n"
    "a, b = train_test_split(y, random_state=1)" + SCORE,
    "numbers of rows": "train, test = train_test_split(np.arange(len(y)))" + BY_ROWS,
    "three sides": "A, R, a, r = train_test_split(X, y, test_size=0.4)\n"
    "V, B, v, b = train_test_split(R, r, test_size=0.6)" + SCORE,
    "an integer cv": "said = cross_val_score(model, X, y, cv=KFold(4, shuffle=True)).mean()\n"
    "cross_val_score(model, X[::-1], np.arange(288) % 2, cv=3)\n"
    "cross_val_score(model, X, y, cv=RepeatedStratifiedKFold(n_splits=3, n_repeats=2))",
    "a loop over blank rows": "for train, test in StratifiedKFold(6, shuffle=True)"
    ".split(np.zeros(len(y)), y):\n"
    "    accuracy_score(y[test], model.fit(X[train], y[train]).predict(X[test]))",
    "a search within": "A, B, a, b = train_test_split(X, y)\n"
    "model = GridSearchCV(KNN(1), {'p': [2]}, cv=20 if len(a) > 99 else 2)" + SCORE,
    "groups that are trials": "said = cross_val_predict(model, X, y, groups=np.arange(288) % 8, "
    "cv=GroupKFold(4))\naccuracy_score(y, said)",
    "shuffle splits": "cross_val_score(model, X, y, cv=ShuffleSplit(2, test_size=0.25))",
}


@pytest.fixture
def truth():
    """Writes the table, and gives the nearest neighbour's accuracy on one person at a time."""
    rng, y = np.random.default_rng(0), WHO % 2
    X = 1.5 * rng.normal(size=(24, 16))[WHO] + rng.normal(size=(len(WHO), 16)) + 0.6 * y[:, None]
    pd.DataFrame(X).add_prefix("f").assign(subject=WHO, label=y).to_csv("table.csv", index=False)
    model = KNeighborsClassifier(1)
    tests = [person == WHO for person in range(24)]
    return np.mean([model.fit(X[~test], y[~test]).score(X[test], y[test]) for test in tests])


def run(code, **options):
    """In this process. It gives the hook's result, the script's last score and its variables."""
    table, path, names = pd.read_csv("table.csv"), Path("train.py").absolute(), {}
    path.write_text(START + dedent(code), encoding="utf-8")
    linecache.clearcache()
    np.random.seed(0)
    with Patches() as patches:
        finish = hook.start({"files": {}, **options}, patches)
        session = Session(wants_predictions=True)
        patches.callback(session.stop)
        session.declare(table.filter(like="f"), table["subject"])
        del table  # or it would be taken for a variable of the script
        exec(compile(path.read_bytes(), str(path), "exec"), names)
        found = HeldOutRun(**finish(False))
        return found, WatchedRun(**session.account().as_json(), text="").reported, names


@pytest.mark.parametrize("split", SPLITS)
def test_a_replaced_split_scores_as_a_split_by_person(truth, split):
    made = [run(SPLITS[split], turn=turn) for turn in range(4)]
    score = held_out.estimate([found for found, *_ in made], made[0][1])
    assert score.ci[0] < truth < score.ci[1] < 0.97 and abs(score.value - truth) < 0.12


def test_turns_keep_the_test_size_and_test_everyone_once(truth):
    made = [run(SPLITS["frames"], turn=turn)[2]["B"].index for turn in range(4)]
    assert [len(rows) for rows in made] == [72] * 4
    assert sorted(np.concatenate(made)) == list(range(288))


def test_a_split_by_person_is_left_as_it_is(truth):
    found, _, names = run(
        "train, test = next(GroupKFold(4).split(X, y, df.subject))" + BY_ROWS, turn=0
    )
    assert not found.replaced and len(set(WHO[names["test"]] % 4)) == 1


def test_made_up_rows_go_with_their_person_and_are_not_scored(truth):
    code = """
    from imblearn.over_sampling import SMOTE
    kept = (y == 0) | (df.subject < 12)
    A, B, a, b = train_test_split(*SMOTE().fit_resample(X[kept], y[kept]))
    model.fit(A, a).score(B, b)"""
    found, result, names = run(code, turn=0)
    tested = found.tested[result.key]
    assert sum(row[3] for row in tested.predictions) == 12 * len(tested.people) < len(names["b"])


@pytest.mark.parametrize(
    "code",
    [
        "test = np.random.rand(288) < 0.2\ntrain = ~test" + BY_ROWS,
        "for own in np.arange(288).reshape(24, 12):\n"
        "    model.fit(X[own[:9]], y[own[:9]]).score(X[own[9:]], y[own[9:]])",
    ],
)
def test_a_split_of_the_scripts_own_gets_its_last_model_fitted_again(truth, code):
    assert not run(code, turn=0)[0].tested
    found, result, _ = run(code, refit=True)
    score = held_out.estimate([found], result)
    assert found.refit and score.ci[0] < truth < score.ci[1] < 0.97


def test_no_refit_hides_a_step_that_learned_from_everyones_labels(truth):
    code = """
    from sklearn.feature_selection import SelectKBest
    test = np.random.rand(288) < 0.2
    pick = SelectKBest(k=4).fit(X[~test], y[~test])
    model.fit(pick.transform(X[~test]), y[~test]).score(pick.transform(X[test]), y[test])"""
    assert "SelectKBest learned from it" in run(code, refit=True)[0].why


def test_the_lines_that_mend_a_script_run_in_its_place(truth):
    mend = run(SPLITS["frames"], turn=0)[0].replaced[0]
    found, result, names = run("\n".join(mend.lines) + SCORE, turn=0)
    assert mend.where == "train.py:9" and len(names["b"]) == 72
    assert not found.replaced and result.key in found.tested


def test_torchs_random_split_holds_people_out(truth):
    pytest.importorskip("torch")
    code = """
    import torch
    from torch.utils.data import TensorDataset, random_split
    sides = random_split(TensorDataset(torch.tensor(X), torch.tensor(y)), [192, 48, 48])"""
    people = [set(WHO[side.indices]) for side in run(code, turn=0)[2]["sides"]]
    assert list(map(len, people)) == [16, 4, 4] and len(set.union(*people)) == 24


@pytest.mark.parametrize("split", ["validation_split=0.25", "validation_data=(X[~own], y[~own])"])
def test_keras_is_validated_on_other_people(truth, split, monkeypatch):
    monkeypatch.setenv("KERAS_BACKEND", "torch")
    pytest.importorskip("keras")
    code = f"""
    import keras
    order = np.random.permutation(288)
    X, y, own = X[order], y[order], (np.arange(288) < 216) | {"split" in split}
    model = keras.Sequential([keras.layers.Dense(32, "relu"), keras.layers.Dense(1, "sigmoid")])
    model.compile(keras.optimizers.Adam(0.05), "binary_crossentropy", metrics=["accuracy"])
    model.fit(X[own], y[own], epochs=4, verbose=0, {split})"""
    Path("train.py").write_text(START + dedent(code), encoding="utf-8")
    script, files = Script(Path("train.py")), [Path("people.npz"), Path("labels.npz")]
    write_json(Path("watch.json"), told := runs.watch(script, None, *files, Path("output.txt")))
    found = held_out.first(script, None, Path("watch.json"), files[0])
    tested = found.tested[told.reported.key]
    assert (found.refit, len(tested.people)) == ((False, 6) if "split" in split else (True, 24))
    assert held_out.estimate([found], told.reported).value < told.reported.value


def of_people(right, metric="accuracy", seen=True):
    """One run in which each person has ten rows, of which so many are predicted right."""
    rows = [
        (str(person), person % 2, (person + is_wrong) % 2, 10 - count if is_wrong else count)
        for person, count in enumerate(right)
        for is_wrong in (0, 1)
    ]
    tested = {"people": list(map(str, range(len(right)))), "value": np.mean(right) / 10}
    found = HeldOutRun(tested={"key": tested | {"predictions": rows if seen else []}})
    return found, ScriptScore(key="key", metric=metric, value=1, chance=0.5, by="script", model="")


@pytest.mark.parametrize("metric", ["accuracy", "balanced_accuracy", "roc_auc"])
def test_the_interval_counts_people(metric):
    right = np.array([2, 9, 7, 10, 4, 8, 6, 5, 9, 3, 7, 8])
    found, result = of_people(right, metric)
    score, mean = held_out.estimate([found], result), right.mean() / 10
    half = 1.41 * 2.201 * (right / 10).std(ddof=1) / 12**0.5 / (mean * (1 - mean))
    ends = 1 / (1 + (1 - mean) / mean * np.exp([half, -half]))
    assert score.value == pytest.approx(mean) and score.ci == pytest.approx(ends, abs=0.02)
    assert held_out.estimate([found] * 3, result).ci == pytest.approx(score.ci)
    unseen = held_out.estimate([of_people(right, metric, seen=False)[0]], result)
    assert unseen.value == pytest.approx(mean) and unseen.ci[0] < score.ci[0]


def test_a_leak_that_remains_is_told():
    found, result = of_people([9, 8] * 6)
    real = WatchedRun(status=1, text=".", results=[result], reported=result)

    def verdict(*values):
        scores = [result.model_copy(update={"value": value}) for value in values]
        placebos = [PlaceboRun(source=0, results=[score]) for score in scores]
        return audited("train.py", real, [PlaceboRun(why="no")], [found], placebos)

    assert verdict(0.7, 0.8, 0.75).held_out_leaks and not verdict(0.4, 0.6, 0.5).held_out_leaks
    words = {"message": "", "remedy": "", "leak": True}
    found.leaks = [WatchFinding(code="fitted_on_test_rows", file="train.py", line=3, **words)]
    assert "another leak remains: see train.py:3." in verdict().text


@pytest.mark.parametrize("seed", range(40))
def test_any_split_uses_each_row_once_and_each_person_on_one_side(seed):
    rng = np.random.default_rng(seed)
    sizes, share = rng.integers(1, 10, rng.integers(3, 20)), rng.uniform(0.05, 0.9)
    count = rng.integers(2, 10)
    people = np.repeat(np.arange(len(sizes)), sizes)
    tested = max(1, int(share * len(people)))
    wanted = [len(people) - tested, tested]
    turns = [folds.one_split(people, people % 2, wanted, turn, 0) for turn in range(len(sizes))]
    for splits in (turns, folds.k_folds(people, people % 2, count, [0])):
        assert set(np.concatenate([test for _, test in splits])) == set(range(len(people)))
        for train, test in splits:
            assert sorted([*train, *test]) == list(range(len(people)))
            assert len(train) and len(test) and not set(people[train]) & set(people[test])
