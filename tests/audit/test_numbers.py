"""Labels that are numbers."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import eegleak
import forked
import made
from eegleak.config.loading import check_settings
from eegleak.core.window_table import KEY
from eegleak.fitting.learner import Learner
from eegleak.models import regressors, ridge
from eegleak.relabelling.null_scores import label_free_folds, permuted_scores
from eegleak.relabelling.permutations import Permutations
from eegleak.scoring.metrics import NUMBER_METRICS
from eegleak.scoring.metrics.weighted import NumericPredictions
from running import findings, gathered

pytestmark = pytest.mark.xdist_group("numbers")


def ages(people=18, effect=0.0, offset=1.0, within=0.0, windows=16, width=12):
    rng, person = np.random.default_rng(0), np.repeat(np.arange(people), windows)
    z = rng.normal(size=people)[person] + within * rng.normal(size=len(person))
    X = rng.normal(size=(len(z), width)) + offset * rng.normal(size=(people, width))[person]
    X[:, 0] += effect * z
    named = {"subject": [f"s{p:02}" for p in person], "label": (60 + 9 * z).round(2)}
    onset = np.tile(4.0 * np.arange(windows), people)
    return pd.DataFrame(X).add_prefix("x").assign(**named, onset=onset)


def from_python(table, estimator=None, **more):
    data = table.filter(regex="^x"), table["label"], table["subject"], estimator
    return eegleak.verdict(*data, **{"repeats": 1, "label_type": "number"} | more)


def cohort_of(table, **more):
    return gathered(made.table_config(table, label_type="number", **more))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder, table = tmp_path_factory.mktemp("numbers"), ages(30, effect=3, offset=0.5)
    table = table.assign(older=np.where(table["label"] > 60, "yes", "no")).iloc[5:]
    dataset = made.table_config(table, folder / "t.csv", label_type="number", covariates="older")
    config = {
        "dataset": dataset,
        "regressors": ["ridge", "near"],
        "models": {
            "near": {"estimator": "sklearn.neighbors.KNeighborsRegressor", "tune": {"p": [1, 2]}}
        },
        "analyses": ["verdict", "per_subject", "subject_curve", "erasure"],
        "repeats": 1,
    }
    return config, forked.snakemake(config, folder=folder)


def test_plain_scikit_learn_on_the_saved_folds_gives_the_saved_predictions(run):
    windows = run[1].parquet("features").astype({"label": float})
    folds = run[1].parquet("folds/subject_held_out.parquet").query("split == 2")
    train, test = (folds[folds["role"] == role][KEY].merge(windows) for role in ("train", "test"))
    inner = list(GroupKFold(5).split(train, groups=train["subject"]))
    model = RidgeCV(ridge.PENALTIES, cv=inner, scoring="neg_mean_squared_error")
    model = make_pipeline(StandardScaler(), model).fit(train.filter(regex="^x"), train["label"])
    saved = test[KEY].merge(run[1].parquet("predictions/subject_held_out/ridge.parquet"))
    np.testing.assert_allclose(saved["predicted"], model.predict(test.filter(regex="^x")))
    np.testing.assert_allclose(saved["baseline"], train.groupby("subject")["label"].mean().mean())


def test_the_verdict_is_r2_against_the_training_peoples_mean(run):
    entry, saved = run[1].summary["verdict"][0], run[1].parquet("draws/ridge/0.parquet")
    weights = {"sample_weight": 1 / saved.groupby("subject")["window"].transform("size")}

    def errors(metric):
        return [metric(saved["label"], saved[c], **weights) for c in ("predicted", "baseline")]

    assert (entry["metric"], entry["chance"], entry["above_chance"]) == ("r2", 0, True)
    assert entry["new_subjects"]["value"] == pytest.approx(
        1 - np.divide(*errors(sk.mean_squared_error))
    )
    ours = [entry["metrics"]["mae"]["value"], entry["baseline_mae"]["value"]]
    assert ours == pytest.approx(errors(sk.mean_absolute_error))
    plain = saved["label"].corr(saved["predicted"])
    assert entry["metrics"]["correlation"]["value"] == pytest.approx(plain, abs=0.01)
    people = saved.groupby("subject")[["label", "predicted"]].mean()
    assert entry["by_person"]["mae"]["value"] == pytest.approx(
        sk.mean_absolute_error(*people.T.values)
    )


def test_the_other_analyses_run_or_say_why_not(run):
    summary = run[1].summary
    assert {"ladder", "comparisons", "planning", "tuning", "subject_curve"} <= set(summary)
    assert summary["covariates"]["above_chance"] and summary["per_subject"][0]["metric"] == "mae"
    assert (
        0
        < summary["adjusted"][0]["new_subjects"]["value"]
        < summary["verdict"][0]["new_subjects"]["value"]
    )
    assert [entry["analysis"] for entry in summary["skipped"]] == ["erasure"]
    page = (run[1].results / "report.html").read_text().lower()
    assert "r²" in page and "balanced accuracy" not in page


def test_imported_predictions_of_numbers(run):
    config, first = run
    path = first.results.parents[1] / "theirs.csv"
    theirs = first.parquet("predictions/subject_held_out/ridge.parquet").drop(columns="baseline")
    theirs[::-1].to_csv(path, index=False)
    models = {"theirs": {"predictions": {"subject_held_out": str(path)}}}
    expected = first.score("ridge", "subject_held_out")["r2"]
    changes = {"models": models, "regressors": ["theirs"], "analyses": []}
    again = forked.snakemake(config | changes, "results/t/summary.json")
    assert again.score("theirs", "subject_held_out")["r2"] == pytest.approx(expected)


@pytest.mark.parametrize("name", ["ridge", "svm", "forest"])
def test_the_labels_unit_changes_no_score(name):
    model = {"ridge": ridge.ridge, "svm": regressors.svm, "forest": regressors.forest}[name]()
    if name == "forest":
        model.set_params(regressor__n_estimators=5)
    table = ages(12, effect=1).assign(recording=lambda t: t["onset"] // 32)
    table["label"] += 40 * table["recording"] * (table.index // 16 % 2)
    first, second = (
        from_python(own, model, recordings=table["recording"])
        for own in (table, table.assign(label=table["label"] * 1e-7 - 5e-6))
    )
    for key in ("new_subjects", "gap"):
        assert first[key]["ci"] == pytest.approx(second[key]["ci"], abs=1e-3)


def test_a_fingerprint_inflates_a_number():
    result = from_python(ages(24), LinearRegression(), label_type=None)
    assert result["inflated"] and not result["above_chance"]


def test_a_model_that_learns_nothing_scores_zero_and_has_no_correlation():
    result = from_python(ages(), DummyRegressor())
    assert result["new_subjects"]["value"] == pytest.approx(0, abs=1e-9)
    assert result["metrics"]["correlation"] is None and not result["above_chance"]


def test_a_score_that_is_only_each_persons_mean_says_so():
    table = ages(24, offset=0, within=0.7)
    table["x0"] += table.groupby("subject")["label"].transform("mean")
    result = from_python(table)
    assert result["from_means"]["value"] == pytest.approx(result["new_subjects"]["value"], abs=0.02)
    assert result["above_chance"] and result["within_people"]["value"] < 0.02


def test_a_label_that_hardly_changes_within_people_gets_no_score_for_its_changes():
    assert not from_python(ages(8, within=0.02)).get("within_people")


def test_folds_of_people_are_balanced_over_the_range():
    table = ages(24)
    quarter, splitter = pd.qcut(table["label"], 4, labels=False), eegleak.SubjectHeldOut
    for _, test in splitter(label_type="number").split(table, table["label"], table["subject"]):
        assert sorted(set(quarter[test])) == [0, 1, 2, 3]


@pytest.mark.parametrize("within", [0, 1])
def test_ridge_on_all_permutations_at_once_equals_a_loop(within):
    cohort = cohort_of(ages(within=within))
    design, X = cohort.design, cohort.model_input()
    labels = Permutations(design, 0).arrangements(0, 4)
    assert (np.sort(labels) == np.sort(design.truth)).all() and (labels[1:] != labels[0]).any()
    folds = label_free_folds(design, "subject_held_out", {}, 0)
    fast, loop = (Learner(name, ridge.ridge(), X, design.truth, 0) for name in ("ridge", "loop"))
    np.testing.assert_allclose(*(permuted_scores(own, folds, labels) for own in (fast, loop)))


def test_ridge_with_more_features_than_rows():
    X, groups = np.random.default_rng(0).normal(size=(30, 50)), np.arange(30) // 3
    y, inner = X[:, :9].sum(axis=1), list(GroupKFold(5).split(X, groups=groups))
    plain = RidgeCV(ridge.PENALTIES, cv=inner, scoring="neg_mean_squared_error").fit(X, y)
    np.testing.assert_allclose(ridge.GroupRidge().fit(X, y, groups).predict(X), plain.predict(X))


@pytest.mark.parametrize("name", NUMBER_METRICS)
def test_an_influence_is_the_slope_by_a_rows_weight(name):
    rng, metric = np.random.default_rng(0), NUMBER_METRICS[name]
    values, weights = rng.normal(size=(4, 20)), rng.random(20)
    nudged = [
        metric.score(NumericPredictions(*values, weights + step)) for step in 1e-6 * np.eye(20)
    ]
    rows = NumericPredictions(*values, weights)
    slopes = (np.array(nudged) - metric.score(rows)) / 1e-6
    np.testing.assert_allclose(metric.influence(rows), slopes, atol=1e-4)


def test_numbers_that_are_taken_for_classes_say_what_to_set():
    with pytest.raises(eegleak.InputError, match=r"18 different numbers.*label_type: number"):
        gathered(made.table_config(ages()))
    rounded = ages(windows=24).assign(label=np.tile(np.arange(24), 18))
    assert findings(gathered(made.table_config(rounded)), "label_looks_numeric")
    assert (
        gathered(made.table_config(rounded.assign(label=rounded["label"] % 2))).design.values
        is None
    )


def test_a_label_that_only_one_person_varies():
    table = ages().assign(label=lambda t: np.where(t["subject"] == "s03", 24, 30))
    assert findings(cohort_of(table), "extreme_label")[0]["subjects"] == ["s03"]
    assert not findings(cohort_of(ages()), "extreme_label")


def test_a_label_that_is_no_number_and_a_feature_that_is_the_label():
    table = ages(within=1)
    (found,) = findings(cohort_of(table.assign(months=12 * table["label"])), "suspect_feature")
    assert found["column"] == "months"
    with pytest.raises(eegleak.InputError, match="'old' of row 5"):
        cohort_of(table.assign(label=table["label"].astype(str).where(table.index != 3, "old")))


@pytest.mark.parametrize(
    ("label_type", "given", "message"),
    [
        ("number", {"classifiers": ["svm"]}, "takes regressors"),
        ("number", {"regressors": ["logistic"]}, "regressors: 'logistic' is unknown"),
        ("class", {"regressors": ["ridge"]}, "label_type: number"),
    ],
)
def test_models_must_fit_the_label(label_type, given, message):
    dataset = {"kind": "table", "path": "t.csv", "label_type": label_type}
    with pytest.raises(eegleak.InputError, match=message):
        check_settings({"name": "t", "dataset": dataset, **given})
