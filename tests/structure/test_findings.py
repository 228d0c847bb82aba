"""The registry of finding codes, and the findings that no stage's own tests raise."""

import ast
from pathlib import Path

import mne
import numpy as np
import pandas as pd
import pytest

import made
from eegleak.core.findings import CODES, finding
from eegleak.evaluation import evaluate, export_folds
from made import ROOT, table_config
from running import classifier, findings, gathered


def nodes(folder, kind, but=None):
    trees = (ast.parse(path.read_bytes()) for path in folder.rglob("*.py") if path.name != but)
    return [node for tree in trees for node in ast.walk(tree) if isinstance(node, kind)]


def test_every_code_is_registered_and_raised():
    package = ROOT / "workflow/eegleak"
    calls = [call for call in nodes(package, ast.Call) if getattr(call.func, "id", "") == "finding"]
    raised = {c.args[0].value for c in calls if c.args and isinstance(c.args[0], ast.Constant)}
    assert raised - set(CODES) == set()
    assert set(CODES) - {n.value for n in nodes(package, ast.Constant, "findings.py")} == set()


def test_every_code_is_named_by_a_test():
    assert set(CODES) - {node.value for node in nodes(ROOT / "tests", ast.Constant)} == set()


def test_only_what_is_known_to_be_routine_is_no_threat():
    codes = ["dropped_windows", "suspect_feature", "of_a_later_version"]
    assert [finding(code, "").is_threat for code in codes] == [False, True, True]


def subjects_of(cohort, code):
    return [found["subjects"] for found in findings(cohort, code)]


def folds_of(cohort, folds):
    paths = Path("folds.parquet"), Path("masks.npz")
    return export_folds.run(cohort, "subject_held_out", {"folds": folds}, 0, *paths)


def test_a_clean_table_has_no_finding():
    assert findings(gathered(table_config(made.table()))) == []


def test_repeated_rows():
    table = made.table(width=12, windows=20)
    again = table[table["subject"] == "s03"].assign(onset=lambda rows: rows["onset"] + 80)
    cohort = gathered(table_config(pd.concat([table, again])))
    assert subjects_of(cohort, "duplicate_rows") == [["s03"]]


def test_someone_who_lacks_a_class():
    table = made.table().query("subject != 's02' or label != 'b'")
    assert subjects_of(gathered(table_config(table)), "missing_class") == [["s02"]]


@pytest.mark.parametrize("is_counterbalanced", [False, True])
def test_classes_in_one_order_for_everyone(is_counterbalanced):
    table = made.table()
    is_swapped = is_counterbalanced & (table["subject"] < "s04")
    table["recording"] = np.where((table["label"] == "a") != is_swapped, "run1", "run2")
    found = findings(gathered(table_config(table)), "label_follows_order")
    assert len(found) == (not is_counterbalanced)


def test_too_few_people_for_the_folds():
    cohort = gathered(table_config(made.table(people=4)))
    assert folds_of(cohort, 4)["findings"] == []
    (found,) = folds_of(cohort, 6)["findings"]
    assert found["code"] == "fewer_folds" and "4 folds, not 6" in found["message"]


@pytest.mark.parametrize(("iterations", "codes"), [(1, ["not_converged"]), (500, [])])
def test_a_model_that_stops_too_early(iterations, codes, recwarn):
    cohort = gathered(table_config(made.table(effect=3)))
    folds_of(cohort, 2)
    model = classifier(
        "m", estimator="sklearn.linear_model.LogisticRegression", params={"max_iter": iterations}
    )
    result = evaluate.run(cohort, model, "subject_held_out", Path("masks.npz"), Path("out"))
    assert [found.code for found in result.findings] == codes


def test_someone_whose_windows_are_all_rejected():
    dataset = made.sheet(
        lambda _, index: made.raw(index, scale=100) if index == 4 else None, people=5
    )
    assert subjects_of(gathered(dataset, reject_uv=500), "dropped_subjects") == [["s4"]]


def with_events(data, index):
    names = ["other"] * 2 if index == 3 else ["a", "b"]
    return data.set_annotations(mne.Annotations([0, 10], [9, 9], names))


def test_a_recording_without_the_events():
    dataset = made.sheet(with_events)
    pd.read_csv(dataset["path"]).drop(columns="label").to_csv(dataset["path"], index=False)
    cohort = gathered(dataset | {"events": {"a": "a", "b": "b"}})
    assert subjects_of(cohort, "no_events") == [["s3"]]


def test_annotations_past_the_end():
    dataset = made.sheet(suffix=".vhdr")
    with Path("r1.vmrk").open("a") as markers:
        markers.write(f"Mk9=Stimulus,S  1,{30 * 128},1,0\n")
    with mne.use_log_level("WARNING"):  # as in a worker
        assert subjects_of(gathered(dataset), "lost_annotations") == [["s1"]]


def test_a_filter_longer_than_the_epochs():
    def as_epochs(data, index):
        path = f"r{index}-epo.fif"
        mne.make_fixed_length_epochs(data, 2).save(path, overwrite=True)
        return path

    dataset = made.sheet(as_epochs)
    assert subjects_of(gathered(dataset), "filtered_epochs") == [["s0", "s1", "s2", "s3"]]
    assert not findings(gathered(dataset, filter={"low": None, "high": None}), "filtered_epochs")
