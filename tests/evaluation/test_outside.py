"""Splits and predictions made elsewhere."""

from pathlib import Path

import pandas as pd
import pytest

import made
from eegleak import InputError
from eegleak.cli.main import main
from eegleak.fitting import evaluate
from eegleak.splits import export_folds as folds
from running import classifier, gathered


@pytest.fixture
def cohort():
    return gathered(made.table_config(made.table(effect=1)))


def export(cohort, protocol, own=None):
    return folds.run(
        cohort,
        protocol,
        {"folds": 6} if "held" in protocol else {},
        42,
        Path(f"{protocol}.parquet"),
        Path("m.npz"),
        own,
    )


def score(cohort, model, imported=None):
    files = Path("m.npz"), Path("made.parquet")
    return evaluate.run(cohort, model, "subject_held_out", *files, imported)["scores"]


def test_check_split_on_the_exported_folds(cohort, capsys):
    export(cohort, "subject_held_out"), export(cohort, "random_window")
    assert main(["check-split", "subject_held_out.parquet"]) == 0
    assert main(["check-split", "random_window.parquet"]) == 1
    assert "38 (100.0%) have their subject" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("rows", "status", "message"),
    [
        (["a,train,r,0", "b,validation,r,0", "c,test,r,0"], 0, "OK"),
        (["a,train,r,0", "a,validation,r,9", "c,test,r,0"], 1, "both train and validation: a"),
        (["a,train,r,0", "c,validation,r,0", "c,test,q,0"], 1, "0 (0.0%) their recording"),
        (["a,train,r,0", "a,test,r,2", "a,test,r,4"], 1, "1 (50.0%) some of their samples"),
        (["01,train,r,0", "1,test,r,0"], 2, "differ only in how they are written"),
        (["a,train,r,0", "b,tset,r,0"], 2, "row 3 has the role 'tset'"),
        (["a,train,r,0", "b,train,r,0"], 2, "nothing to compare"),
    ],
)
def test_check_split(rows, status, message, capsys):
    lines = ["subject,role,recording,onset,duration", *(f"{row},4" for row in rows)]
    Path("split.csv").write_text("\n".join(lines))
    assert main(["check-split", "split.csv"]) == status
    assert message in "".join(capsys.readouterr())


def test_an_own_split_by_window_or_by_person(cohort):
    export(cohort, "random_window")
    export(cohort, "own", Path("random_window.parquet"))
    pd.testing.assert_frame_equal(*map(pd.read_parquet, ["own.parquet", "random_window.parquet"]))
    Path("own.csv").write_text("subject,role\ns00,train\ns01,train\ns02,test\n")
    result = export(cohort, "own", Path("own.csv"))
    assert result["protocols"][0]["test_windows"] == 24
    assert result["findings"][0]["code"] == "unused_windows"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t[1:], "1 rows are missing"),
        (lambda t: pd.concat([t, t[:2]]), "2 rows are repeated"),
        (lambda t: pd.concat([t, t[:1].assign(subject="x")]), "no test windows"),
        (lambda t: t.assign(folds_id="f0"), "other folds"),
        (lambda t: t.assign(predicted=0), "Use the labels a, b"),
    ],
)
def test_imported_predictions(cohort, change, message):
    export(cohort, "subject_held_out")
    inside = score(cohort, classifier())
    table = pd.read_parquet("made.parquet").sample(frac=1, random_state=0)
    table.to_csv("theirs.csv", index=False)
    assert score(cohort, classifier(), Path("theirs.csv")) == inside
    change(table).to_csv("theirs.csv", index=False)
    with pytest.raises(InputError, match=f"theirs.csv.*{message}"):
        score(cohort, classifier(), Path("theirs.csv"))
