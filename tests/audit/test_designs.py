"""The verdict on the designs of real studies: sleep, seizures, rare diagnoses, twins, videos."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import eegleak
import forked
import made
from eegleak.analyses.covariates import compute as covariates
from eegleak.analyses.ladder.compute import ladder
from eegleak.analyses.verdict.decision import verdict
from eegleak.core.errors import NotApplicable
from eegleak.fitting.learner import Learner
from eegleak.fitting.refits import refit_draws
from eegleak.relabelling.permutations import Permutations
from eegleak.scoring.scores import summarise
from eegleak.splits.protocols import make_folds
from eegleak.validation import trial
from eegleak.validation.ridge import QuickRidge
from running import gathered


def cohort(rng, labels, offset=1.5, width=12, **columns):
    """`labels` is (people, windows in time order). The features know only the person."""
    person = np.repeat(np.arange(len(labels)), labels.shape[1])
    X = (
        rng.normal(size=(labels.size, width))
        + offset * rng.normal(size=(len(labels), width))[person]
    )
    named = {
        "subject": [f"s{p:02}" for p in person],
        "label": labels.ravel().astype(int).astype(str),
    }
    onset = np.tile(4.0 * np.arange(labels.shape[1]), len(labels))
    return pd.DataFrame(X).add_prefix("x").assign(**named, onset=onset, **columns)


def audited(table, draws=4):
    design, X = made.design_of(table, gap_windows=2)
    refits = refit_draws(design, QuickRidge(X, design.y).predict, 6, 0, range(draws))
    return verdict(design, refits, "ridge"), ladder(design, refits)


def from_python(table, **more):
    return eegleak.verdict(
        table.filter(regex="^x"), table["label"], table["subject"], repeats=2, **more
    )


def seeds(count):
    return map(np.random.default_rng, range(count))


def episodes(rng, people, windows, count, lengths):
    labels = np.zeros((people, windows), int)
    for own in labels:
        length = rng.integers(*lengths)
        for part in own.reshape(count, -1):
            part[rng.integers(1, len(part) - length) :][:length] = 1
    return labels


def test_class_shares_that_differ_by_person_inflate_the_window_split():
    for rng in seeds(5):
        table = cohort(rng, rng.random((16, 80)) < np.tile([[0.12], [0.88]], (8, 1)))
        entry, _ = audited(table)
        design, X = made.design_of(table)
        protocols = [make_folds(design, p, {}, 0) for p in ("random_window", "subject_held_out")]
        printed = [
            summarise(design, made_).balanced_accuracy
            for made_ in QuickRidge(X, design.y).predict(protocols)
        ]
        assert entry.inflated and entry.window_split == pytest.approx(printed[0], abs=0.03)
        assert entry.gap.value == pytest.approx(entry.window_split - entry.new_subjects.value)
        assert entry.within_people is None or entry.within_people.value == pytest.approx(
            0.5, abs=0.06
        )


def test_relabelling_episodes_keeps_each_persons_share_and_raises_no_false_alarms():
    alarms = []
    for seed, rng in enumerate(seeds(30)):
        design, X = made.design_of(cohort(rng, episodes(rng, 12, 45, 3, (1, 13)), width=6))
        for labels in Permutations(design, seed).arrangements(1, 3):
            assert (np.bincount(design.subject, labels) == design.counts[:, 1]).all()
        alarms.append(trial.p_values(design, X, seed))
    assert pd.DataFrame(alarms).sum().max() <= 4


def test_recordings_of_unequal_length_are_cut_to_one_length_where_a_swap_would_hide_a_leak():
    lengths = np.array([[30, 26, 5, 4], [4, 5, 26, 30]] * 6)
    labels = np.array([np.repeat([0, 0, 1, 1], own) for own in lengths])
    recording = np.concatenate([np.repeat(list("abcd"), own) for own in lengths])
    design, _ = made.design_of(cohort(np.random.default_rng(0), labels, recording=recording))
    permutations = Permutations(design, 0)
    rows = permutations.rows
    counts = [np.bincount(design.subject[rows], y[rows]) for y in permutations.arrangements(0, 9)]
    assert len(rows) < len(design) and (counts == counts[0]).all() and counts[0].all()


def test_trials_that_come_in_runs_are_shifted_and_not_shuffled():
    rng = np.random.default_rng(0)
    table = cohort(rng, episodes(rng, 8, 60, 2, (8, 20)), trial=np.tile(np.arange(60), 8))
    labels = Permutations(made.design_of(table)[0], 0).arrangements(0, 9).reshape(9, 8, 60)
    assert np.abs(np.diff(labels)).sum(axis=-1).max() <= 4


def test_three_patients_get_an_interval_that_covers():
    labels = np.repeat(np.arange(40)[:, None] < 3, 8, axis=1)
    intervals = [audited(cohort(rng, labels, 2, 10).drop(columns="onset"))[0] for rng in seeds(60)]
    assert sum(e.new_subjects.ci[0] <= 0.5 <= e.new_subjects.ci[1] for e in intervals) >= 56


def test_always_naming_the_larger_class_earns_no_mean_above_chance():
    table = cohort(np.random.default_rng(0), np.repeat(np.arange(30)[:, None] < 5, 4, axis=1))
    models = {"larger": {"estimator": "sklearn.dummy.DummyClassifier"}}
    config = {"dataset": made.table_config(table), "models": models, "classifiers": ["larger"]}
    run = forked.snakemake(config | {"analyses": ["per_subject"]}, "results/t/summary.json")
    (entry,) = run.summary["per_subject"]
    assert (entry["mean"], entry["median"], entry["ci"]) == (0.5, 0.5, [0.5, 0.5])


def test_one_seizure_has_no_blocked_rung_and_says_why():
    rng = np.random.default_rng(0)
    result = from_python(
        table := cohort(rng, episodes(rng, 12, 100, 1, (3, 60))), times=table["onset"]
    )
    assert result["ladder"]["time"] is None and result["known_subjects"] is None
    assert "only one episode" in result["ladder"]["left_out"]["blocked"]


@pytest.mark.parametrize("count", [2, 4])
def test_few_episodes_blame_neither_time_nor_known_people(count):
    for rng in seeds(8):
        entry, steps = audited(cohort(rng, episodes(rng, 12, 120, count, (2, 25))))
        assert not steps.time.is_above(0) and entry.known_subjects.value > 0.5


def test_sessions_that_differ_only_in_their_classes_are_no_cause():
    for rng in seeds(5):
        share = np.where(np.arange(80) // 40 == np.arange(12)[:, None] % 2, 0.85, 0.15)
        table = cohort(rng, rng.random((12, 80)) < share, session=np.tile(np.arange(80) // 40, 12))
        entry, steps = audited(table.astype({"session": str}))
        assert not steps.session.is_above(0) and entry.known_subjects.ci[1] > 0.5


def order_findings(table, **more):
    found = from_python(table, **more)["findings"]
    return [finding for finding in found if finding["code"] == "label_follows_order"]


def test_blocks_in_one_order_are_found_with_what_time_scores():
    rng, abab = np.random.default_rng(0), np.arange(48) // 12 % 2
    table = cohort(rng, np.tile(abab, (8, 1)))
    (found,) = order_findings(table, times=table["onset"])
    assert found["score"] == pytest.approx(1) and "(0, 1, 0, 1)" in found["message"]
    mostly = cohort(rng, np.array([abab] * 18 + [1 - abab] * 2))
    assert order_findings(mostly, times=mostly["onset"])[0]["score"] == pytest.approx(0.9)
    counterbalanced = cohort(rng, np.array([abab, 1 - abab] * 4))
    assert not order_findings(counterbalanced, times=table["onset"])
    runs = [f"run{number}" for number in np.tile(np.arange(48) // 12 + 8, 8)]
    assert order_findings(table, recordings=runs)[0]["score"] == pytest.approx(1)


def test_a_family_stays_in_one_fold_and_is_one_unit():
    rng, pair = np.random.default_rng(0), np.repeat(np.arange(12), 20)
    table = cohort(rng, pair.reshape(24, 10) % 2, 0.3, 30)
    table[table.columns[:30]] += rng.normal(size=(12, 30))[pair]
    unnamed, named = from_python(table), from_python(table, families=pair)
    assert (unnamed["threats"], named["threats"]) == (["lookalike_subjects"], [])
    assert not unnamed["above_chance"] and not named["above_chance"]
    design, _ = made.design_of(table.assign(family=np.where(pair < 11, pair.astype(str), None)))
    assert design.group.max() + 1 == 13
    for labels in Permutations(design, 0).arrangements(0, 20):
        assert pd.Series(labels).groupby(design.group).nunique().max() == 1


@pytest.fixture
def videos():
    rng, video = np.random.default_rng(0), np.tile(np.arange(48) // 4, 10)
    table = cohort(rng, video.reshape(10, 48) % 2, 0, 20, video=video)
    table[table.columns[:20]] += 0.8 * rng.normal(size=(12, 20))[video]
    return table


def test_shared_videos(videos):
    dataset = made.table_config(videos, recording="video", stimulus="video")
    config = {
        "dataset": dataset,
        "classifiers": ["logistic"],
        "analyses": ["verdict"],
        "repeats": 2,
    }
    run = forked.snakemake(config)
    (entry,) = run.summary["verdict"]
    assert entry["above_chance"] and not entry["new_stimuli"]["above_chance"]
    assert "label_follows_stimulus" in [finding["code"] for finding in run.summary["findings"]]
    assert "With new stimuli as well" in (run.results / "report.html").read_text()
    same = from_python(
        videos, recordings=videos["video"], stimuli=videos["video"], times=videos["onset"]
    )
    assert same["new_stimuli"] == entry["new_stimuli"] and same["ladder"]["session"] is None
    folds = run.parquet("folds/stimulus_held_out.parquet")
    assert (folds["role"] == "test").sum() == len(videos)
    for column in ("subject", "recording"):
        assert folds.groupby(["split", column])["role"].nunique().max() == 1


def test_one_video_a_class_gives_the_reason_and_no_score(videos):
    dataset = made.table_config(videos.assign(video=videos["label"]), stimulus="video")
    config = {
        "dataset": dataset,
        "classifiers": ["logistic"],
        "analyses": ["verdict"],
        "repeats": 1,
    }
    run = forked.snakemake(config)
    assert run.summary["verdict"][0]["new_stimuli"] is None
    assert "has only one stimulus" in Path(run.results, "report.html").read_text()


def test_labels_given_to_videos_are_permuted_between_videos(videos):
    design, _ = made.design_of(videos.rename(columns={"video": "stimulus"}))
    for labels in Permutations(design, 0).arrangements(1, 9):
        assert pd.Series(labels).groupby(design.stimulus).nunique().max() == 1


def test_python_gets_the_workflows_checks():
    table = made.table("subject")
    result = from_python(table.assign(xlabel=table["label"] == "a"))
    assert [(f["code"], f["column"]) for f in result["findings"]] == [("suspect_feature", "xlabel")]
    assert "suspect_feature" in result["text"] and "fitted across subjects" in result["text"]
    number = table["subject"].str[1:].astype(int)
    twice = table.assign(subject=np.where(table["onset"] < 20, number.astype(str), number * 1.0))
    with pytest.raises(eegleak.InputError, match=r"'3' and '3\.0'.*distinct_ids=True"):
        from_python(twice)
    assert from_python(twice, distinct_ids=True)["findings"][0]["code"] == "similar_ids"


def test_age_cannot_tell_apart_classes_that_everyone_has():
    table = made.table()
    dataset = made.table_config(table.assign(age=table["subject"].str[1:]), covariates=["age"])
    with pytest.raises(NotApplicable, match="everyone has every class"):
        covariates.run(gathered(dataset), ["age"], 4, 0)


@pytest.mark.parametrize("classes", [3, 4])
def test_an_svm_that_scores_pairs_has_the_auc_of_one_that_scores_classes(classes):
    design, X = made.design_of(made.table(effect=4, classes=classes))
    folds = make_folds(design, "subject_held_out", {}, 0)

    def auc(shape):
        model = make_pipeline(StandardScaler(), SVC(decision_function_shape=shape))
        scored = Learner("svm", model, X, design.y, 0).predict(folds, with_scores=True)
        return summarise(design, scored).roc_auc

    assert auc("ovo") == auc("ovr") > 0.95


class NeedsGroups(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, groups):
        assert len(groups) == len(y) and 1 < len(set(groups)) < 8
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return np.zeros(len(X), int)


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(StandardScaler(), make_pipeline("passthrough", NeedsGroups())),
        GridSearchCV(make_pipeline(NeedsGroups()), {}, cv=2, error_score="raise"),
        make_pipeline(GridSearchCV(LogisticRegression(), {"C": [1, 2]}, cv=GroupKFold(2))),
    ],
)
def test_groups_reach_an_estimator_inside_another(model):
    design, X = made.design_of(made.table())
    X[0, 0] = np.nan
    folds = make_folds(design, "subject_held_out", {}, 0)
    assert len(Learner("nested", model, X, design.y, 0).predict(folds).predicted) == len(design)
