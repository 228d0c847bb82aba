"""The usual metrics, comparisons, the adjustment for covariates, and planning."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics as sk

import eegleak
import forked
import made
from eegleak.analyses.comparisons.compute import compared
from eegleak.scoring.metrics import METRICS
from eegleak.scoring.metrics.weighted import Weighted
from eegleak.statistics import balancing, usual_metrics
from eegleak.statistics.usual_metrics import positive_class

pytestmark = pytest.mark.xdist_group("reviewers")


def by_scikit_learn(truth, predicted, scores, weights, positive):
    pair, given = (truth, predicted), {"sample_weight": weights}
    return {
        "balanced_accuracy": sk.balanced_accuracy_score(*pair, **given),
        "accuracy": sk.accuracy_score(*pair, **given),
        "roc_auc": sk.roc_auc_score(truth == positive, scores, **given),
        "f1": sk.f1_score(*pair, pos_label=positive, **given),
        "kappa": sk.cohen_kappa_score(*pair, **given),
        "sensitivity": sk.recall_score(*pair, pos_label=positive, **given),
        "specificity": sk.recall_score(truth != positive, predicted != positive, **given),
    }


def values(estimates):
    return {name: entry["value"] for name, entry in estimates.items()}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """People have 9 or 11 windows, so that no vote is tied. The signal carries only age."""
    folder = tmp_path_factory.mktemp("reviewers")
    table = made.table("subject", people=40, windows=11, offset=0.3)
    person = table["subject"].str[1:].astype(int)
    table["age"] = np.random.default_rng(0).normal(size=40)[person] + 1.5 * (person % 2)
    table = table.assign(x0=table["x0"] + 2 * table["age"])[(person % 3 > 0) | (table["onset"] > 4)]
    config = {
        "dataset": made.table_config(table, folder / "table.csv", covariates=["age"]),
        "classifiers": ["logistic", "coin"],
        "models": {
            "coin": {
                "estimator": "sklearn.dummy.DummyClassifier",
                "params": {"strategy": "uniform"},
                "refits": "prohibitive",
            }
        },
        "analyses": ["verdict"],
        "repeats": 2,
        "positive": "a",
    }
    return forked.snakemake(config, "results/t/summary.json", folder=folder)


def test_each_metric_is_scikit_learns_on_the_saved_predictions(run):
    entry, by_window, by_person, confusion = run.summary["verdict"][0], [], [], []
    for draw in range(2):
        saved = run.parquet(f"draws/logistic/{draw}.parquet")
        weights = 1 / saved.groupby("subject")["window"].transform("size")
        columns = ["label", "predicted", "score_a"]
        by_window.append(by_scikit_learn(*(saved[c] for c in columns), weights, "a"))
        how = {"label": "first", "predicted": lambda own: own.mode()[0], "score_a": "mean"}
        people = saved.groupby("subject").agg(how)
        by_person.append(by_scikit_learn(*(people[c] for c in columns), None, "a"))
        pair = saved["label"], saved["predicted"]
        confusion.append(sk.confusion_matrix(*pair, sample_weight=weights, normalize="true"))
    assert values(entry["metrics"]) == pytest.approx(pd.DataFrame(by_window).mean().to_dict())
    assert values(entry["by_person"]) == pytest.approx(pd.DataFrame(by_person).mean().to_dict())
    np.testing.assert_allclose(pd.DataFrame(entry["confusion"]).T, np.mean(confusion, axis=0))
    assert entry["metrics"]["balanced_accuracy"] == entry["new_subjects"]
    curve = entry["roc"]["a"]
    area = sk.auc(curve["false_positive_rate"], curve["true_positive_rate"])
    assert area == pytest.approx(entry["metrics"]["roc_auc"]["value"], abs=0.005)


def test_a_model_that_is_not_refitted_is_compared_by_its_verdict(run):
    scores = {own["classifier"]: own["new_subjects"]["value"] for own in run.summary["verdict"]}
    (entry,) = run.summary["comparisons"]
    assert entry["difference"]["value"] == pytest.approx(scores["logistic"] - scores["coin"])
    assert (entry["a"], entry["b"], entry["better"]) == ("logistic", "coin", "logistic")


def test_a_score_that_is_only_age_is_not_above_chance_once_balanced(run):
    adjusted = run.summary["adjusted"][0]
    assert run.summary["verdict"][0]["above_chance"] and adjusted["above_chance"] is False
    assert 10 < adjusted["effective_people"] < 35 and adjusted["balanced_on"] == ["age"]


def test_planning_starts_at_this_cohorts_interval(run):
    rows = {r["people"]: r["half_width"] for r in run.summary["planning"][:4]}
    assert rows[40] == pytest.approx(np.ptp(run.summary["verdict"][0]["new_subjects"]["ci"]) / 2)
    assert rows[160] == pytest.approx(rows[40] / 2, rel=0.05)


def test_more_classes_take_means_over_classes():
    rng, truth = np.random.default_rng(0), np.arange(90) % 3
    scores = rng.dirichlet([1] * 3, 90).round(1) + 0.3 * np.eye(3)[truth]
    weights, predicted = rng.random(90), scores.argmax(axis=1)
    rows = Weighted(truth, predicted, scores, weights, 3)
    assert [METRICS[name].score(rows) for name in ("f1", "kappa", "roc_auc")] == pytest.approx(
        [
            sk.f1_score(truth, predicted, average="macro", sample_weight=weights),
            sk.cohen_kappa_score(truth, predicted, sample_weight=weights),
            sk.roc_auc_score(np.eye(3)[truth], scores, sample_weight=weights),
        ]
    )


@pytest.mark.parametrize("name", ["accuracy", "roc_auc", "f1", "kappa", "sensitivity"])
def test_an_interval_is_about_the_widened_jackknifes(name):
    design, X = made.design_of(made.table(people=80, effect=1, offset=0.5))
    rows = Weighted(design.y, X[:, :2].argmax(axis=1), X[:, :2], design.weight, 2)
    without = [METRICS[name].score(rows[design.subject != person]) for person in range(80)]
    half = 1.41 * stats.t.ppf(0.975, 79) * np.sqrt(79 * np.var(without))
    ours = usual_metrics.estimates(design, [rows])[name]["ci"]
    assert np.ptp(ours) / 2 == pytest.approx(half, rel=0.12)


def test_more_pairs_widen_a_comparison():
    design, _ = made.design_of(made.table(people=10))
    a, b = np.random.default_rng(0).uniform(0.4, 0.9, (2, 1, 10, 2))
    each = (a - b)[0].mean(axis=1)
    half = 1.41 * stats.t.ppf(1 - 0.025 / 3, 9) * stats.sem(each)
    assert compared(design, a, b, 3).ci == pytest.approx([each.mean() - half, each.mean() + half])


@pytest.mark.parametrize("classes", [2, 3])
def test_overlap_weights_make_the_classes_agree(classes):
    design, _ = made.design_of(made.table("subject", 90, windows=2, classes=classes))
    site = np.random.default_rng(0).random(90)[design.subject] < 0.3 + 0.2 * design.y
    weights = balancing.overlap_weights(design, site[:, None] * 1.0)
    shares = np.bincount(design.y, weights * site) / np.bincount(design.y, weights)
    assert np.ptp(shares) < 1e-3 and balancing.effective_people(design, weights)[1]
    apart = balancing.overlap_weights(design, (design.y + site / 2)[:, None])
    assert not balancing.effective_people(design, apart)[1]


def test_the_positive_class():
    assert positive_class(["alzheimer", "control"], None) == 0
    assert positive_class(["0", "1"], None) == positive_class(["control", "patient"], None) == 1
    table = made.table()
    with pytest.raises(eegleak.InputError, match="positive: 'z' is no class"):
        eegleak.verdict(table.filter(like="x"), table["label"], table["subject"], positive="z")
