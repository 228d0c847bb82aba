"""Large cohorts: jobs by fold, models that are left out, and sampled probes."""

from pathlib import Path

import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

import forked
import made
from eegleak.analyses.identity import compute as identity
from eegleak.analyses.identity_map import compute as identity_map
from eegleak.cohort import columns
from eegleak.core.window_table import KEY
from running import findings, gathered, snakemake, subjects

SUMMARY = "results/t/summary.json"
FEW_FOLDS = {"random_window": {"splits": 2}, "subject_held_out": {"folds": 3}}


def with_limit(name, value):
    """A copy of eegleak with a lower limit, so that a small table is past it."""
    root = forked.copy_of_eegleak(Path("code").resolve())
    with (root / "workflow/eegleak/core/limits.py").open("a") as file:
        file.write(f"{name} = {value}\n")
    return root


def test_a_default_model_that_is_too_large_is_left_out_and_a_named_one_refused():
    root = with_limit("MOST_KERNEL_WINDOWS = MOST_DEFAULT_FOREST_WINDOWS", 100)
    config = {"dataset": made.table_config(made.table(effect=2)), "protocols": FEW_FOLDS}
    config |= {"repeats": 1, "permutations": 5}
    named = forked.snakemake(config | {"classifiers": ["forest", "svm"]}, root=root, fails=True)
    assert "There are 192, and the limit is 100" in named.output
    assert not list((named.results / "logs").glob("*/**/forest*"))

    run = forked.snakemake(config, root=root)
    assert [entry["classifier"] for entry in run.summary["verdict"]] == ["logistic"]
    assert [
        (s["analysis"], s["classifier"]) for s in run.summary["skipped"] if "classifier" in s
    ] == [
        ("models", "svm"),
        ("models", "forest"),
    ]
    for text in ((run.results / "report.html").read_text(), " ".join(run.output.split())):
        assert "The default model svm was left out" in text and "[logistic, boosting]" in text


def test_fits_by_fold_on_two_cores_equal_those_of_one_job():
    trees = {"estimator": "sklearn.ensemble.ExtraTreesClassifier", "params": {"n_estimators": 3}}
    config = {
        "dataset": made.table_config(made.table(effect=1, offset=1)),
        "protocols": FEW_FOLDS,
        "classifiers": ["trees"],
        "analyses": ["verdict", "balanced"],
        "repeats": 1,
    }
    split = snakemake(config | {"models": {"trees": trees}}, SUMMARY, folder=".", cores=2)
    assert (split.jobs["evaluate_fold"], split.jobs["draw_fold"]) == (2 + 3, 3)
    by_fold = split.summary, split.parquet("predictions/subject_held_out/trees.parquet")
    whole = forked.snakemake(config | {"models": {"trees": trees | {"refits": "cheap"}}}, SUMMARY)
    assert whole.jobs["evaluate"] == 2 and not any(rule.endswith("_fold") for rule in whole.jobs)
    for section in ("scores", "ladder"):
        assert by_fold[0][section] == whole.summary[section]
    # Only a cheap model is relabelled, so the tests against chance differ.
    for key in ("window_split", "gap", "known_subjects", "confusion"):
        assert by_fold[0]["verdict"][0][key] == whole.summary["verdict"][0][key]
    pd.testing.assert_frame_equal(
        by_fold[1], whole.parquet("predictions/subject_held_out/trees.parquet")
    )


def test_only_slow_models_have_a_job_for_each_fold():
    config = {"dataset": made.table_config(made.table()), "analyses": []}
    jobs = forked.planned(config | {"classifiers": ["logistic", "svm", "forest"]})
    assert (jobs["evaluate"], jobs["evaluate_fold"]) == (6, 10 + 6)


@pytest.mark.parametrize("is_number", [False, True])
def test_boosting_is_scikit_learns(is_number):
    table = made.table(windows=20, effect=2)
    table = table.assign(label=table["x0"].round(1) + table["x1"].round()) if is_number else table
    dataset = made.table_config(table, label_type="number" if is_number else "class")
    config = {"dataset": dataset, "regressors" if is_number else "classifiers": ["boosting"]}
    saved = "predictions/subject_held_out/boosting.parquet"
    run = forked.snakemake(config | {"protocols": FEW_FOLDS}, f"results/t/{saved}")
    windows = run.parquet("features").astype({"label": float if is_number else str})
    folds = run.parquet("folds/subject_held_out.parquet").query("split == 1")
    train, test = (folds[folds["role"] == role][KEY].merge(windows) for role in ("train", "test"))
    model = HistGradientBoostingClassifier(class_weight="balanced")
    model = HistGradientBoostingRegressor() if is_number else model
    expected = model.fit(train.filter(like="x"), train["label"]).predict(test.filter(like="x"))
    ours = test[KEY].merge(run.parquet(saved))["predicted"].tolist()
    assert ours == (pytest.approx(list(expected), abs=1e-4) if is_number else list(expected))


def test_the_probes_take_a_sample_of_a_large_cohort_and_say_so(monkeypatch):
    monkeypatch.setattr(identity, "MOST_PEOPLE", 5)
    monkeypatch.setattr(identity, "MOST_SCORES", 5 * 5 * 12)
    cohort = gathered(made.table_config(made.table(offset=9)))
    probe, mapped = identity.run(cohort, "all", {}, 0), identity_map.run(cohort, [], 0)
    for results, entry in ((probe, probe.identity[0]), (mapped, mapped.identity_map)):
        assert entry.chance == 1 / 5 and entry.accuracy > 3 * entry.chance
        assert "took 60 windows of 5 people" in results.skipped[0].reason


def test_a_suspect_column_is_found_in_any_block(monkeypatch):
    monkeypatch.setattr(columns, "VALUES_AT_ONCE", 2 * 192)
    table = made.table().assign(code=lambda t: t["label"] == "a").astype({"code": int})
    (found,) = findings(gathered(made.table_config(table)), "suspect_feature")
    assert found["column"] == "code"


def test_each_subjects_file_has_the_tables_rows_and_types():
    table = made.table().assign(trial=lambda t: t.index // 4)
    for dataset in (
        made.table_config(table, trial="trial"),
        made.table_config(made.table(), "b.csv"),
    ):
        _, folder = subjects(dataset)
        whole = pd.read_parquet(folder / "t.parquet").query("subject == 's03'")
        own = pd.read_parquet(folder / "f/s03.parquet")
        pd.testing.assert_frame_equal(own, whole.reset_index(drop=True))


def test_features_named_after_electrodes_are_not_taken_for_samples():
    table = made.table(people=4, windows=500, width=2)
    for names, expected in ((["Fpz-Cz_delta", "Pz-Oz_delta"], 0), (["Fpz-Cz", "Pz-Oz"], 1)):
        named = table.rename(columns=dict(zip(["x0", "x1"], names, strict=True)))
        assert (
            len(findings(gathered(made.table_config(named)), "rows_look_like_samples")) == expected
        )
