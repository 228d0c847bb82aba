import mne
import mne_bids
import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import eegleak
import made
from eegleak.analyses.nulls import permute
from eegleak.cohort.loading import Cohort
from eegleak.core.window_table import KEY, WINDOW_COLUMNS
from eegleak.fitting.budget import Budget
from eegleak.fitting.learner import Learner
from eegleak.models import classic
from eegleak.scoring.scores import summarise
from eegleak.splits.protocols import make_folds
from made import DATA, ROOT, needs_data
from running import classifier, gathered, snakemake

pytestmark = [needs_data, pytest.mark.xdist_group("real data")]
EEGMAT = {"kind": "eegmat", "path": str(DATA / "eegmat")}
# Joshi (2026): balanced accuracy and ROC-AUC on random windows and held out, and the balanced gap.
PUBLISHED = {
    "logistic": (0.770, 0.648, 0.849, 0.699, 0.120),
    "svm": (0.864, 0.602, 0.932, 0.671, 0.194),
    "forest": (0.664, 0.532, 0.909, 0.691, 0.167),
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    config = yaml.safe_load((ROOT / "config/eegmat.yaml").read_text()) | {"dataset": EEGMAT}
    return snakemake(config, folder=tmp_path_factory.mktemp("eegmat"), cores=2)


@pytest.fixture
def cohort(study):
    work = study.results / "work"
    return Cohort(table=work / "cohort.parquet", description=work / "cohort.json")


def scored(cohort, name, protocol):
    made = Learner.of(classifier(name), cohort).predict(make_folds(cohort.design, protocol, {}, 42))
    return summarise(cohort.design, made).balanced_accuracy


def test_the_data_and_the_identity_probe(study):
    data = study.summary["data"]
    assert (data["subjects"], data["windows"], data["features"]) == (36, 2134, 76)
    assert data["classes"] == {"rest": 1594, "arithmetic": 540} and not data["simulated"]
    accuracy = {entry["subset"]: entry["accuracy"] for entry in study.summary["identity"]}
    assert accuracy == pytest.approx({"all": 0.956, "balanced": 0.940}, abs=0.025)
    assert "Published gap" in (study.results / "report.html").read_text()


@pytest.mark.parametrize("name", PUBLISHED)
def test_the_published_scores(study, name):
    known, new, known_auc, new_auc, gap = PUBLISHED[name]
    protocols, metrics = ("random_window", "subject_held_out"), ("balanced_accuracy", "roc_auc")
    ours = [[study.score(name, protocol)[metric] for metric in metrics] for protocol in protocols]
    assert ours[0] == pytest.approx([known, known_auc], abs=0.02)
    assert ours[1] == pytest.approx([new, new_auc], abs=0.05)
    first, second = (study.score(name, p, "balanced")["balanced_accuracy"] for p in protocols)
    assert first - second == pytest.approx(gap, abs=0.05)


@pytest.mark.parametrize("name", PUBLISHED)
def test_plain_scikit_learn_gives_the_saved_predictions(study, name):
    model = {
        "logistic": make_pipeline(
            StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=5000)
        ),
        "svm": make_pipeline(StandardScaler(), SVC(class_weight="balanced")),
        "forest": RandomForestClassifier(300, class_weight="balanced_subsample", random_state=42),
    }[name]
    windows = study.parquet("features")
    folds = study.parquet("folds/subject_held_out.parquet").query("split == 3")
    train, test = (folds[folds["role"] == role][KEY].merge(windows) for role in ("train", "test"))
    names = windows.columns.drop(WINDOW_COLUMNS)
    saved = test[KEY].merge(study.parquet(f"predictions/subject_held_out/{name}.parquet"))
    predicted = model.fit(train[names], train["label"]).predict(test[names])
    assert list(predicted) == saved["predicted"].tolist()


def test_as_a_sheet_and_as_bids(cohort):
    people, rows = ["Subject00", "Subject04"], []
    for person in people:
        for run, label in ((1, "rest"), (2, "arithmetic")):
            path = DATA / f"eegmat/{person}_{run}.edf"
            rows.append({"subject": person, "path": path, "label": label})
            place = mne_bids.BIDSPath(person, task=label, root="bids", datatype="eeg")
            mne_bids.write_raw_bids(mne.io.read_raw(path), place, overwrite=True)
    pd.DataFrame(rows).to_csv("sheet.csv", index=False)
    own = cohort.windows["subject"].isin(people)
    for dataset in (
        {"kind": "recordings", "path": "sheet.csv"},
        {"kind": "bids", "path": "bids", "label": "task"},
    ):
        other = gathered(dataset)
        pd.testing.assert_frame_equal(other.features, cohort.features[own].reset_index(drop=True))
        columns = ["subject", "window", "onset", "label"]
        np.testing.assert_array_equal(other.windows[columns], cohort.windows[own][columns])


def test_as_a_table(study, cohort):
    other = gathered(made.table_config(study.parquet("features").sample(frac=1, random_state=0)))
    pd.testing.assert_frame_equal(other.features, cohort.features)
    for protocol in ("random_window", "subject_held_out"):
        expected = study.score("logistic", protocol)["balanced_accuracy"]
        assert scored(other, "logistic", protocol) == expected


def test_the_svms_gap_is_the_person_and_so_is_its_null(cohort):
    windows = cohort.windows
    when = {"recordings": windows["recording"], "times": windows["onset"], "time_gap": 1}
    data = cohort.features, windows["label"], windows["subject"]
    ladder = eegleak.verdict(*data, classic.svm(), repeats=1, **when)["ladder"]
    assert ladder["identity"]["value"] == pytest.approx(0.2, abs=0.06)
    assert ladder["time"]["value"] == pytest.approx(0.03, abs=0.04)
    for protocol, centre in (("random_window", 0.84), ("subject_held_out", 0.5)):
        part = permute.run(cohort, classifier("svm"), Budget(cost="cheap"), protocol, {}, 1, 9)
        assert np.mean(part.parts[0].scores) == pytest.approx(centre, abs=0.03)
    assert eegleak.verdict(*data, repeats=3)["above_chance"]


def test_a_coin_flip_for_each_person(cohort):
    flips = np.random.default_rng(0).integers(2, size=36)[cohort.design.subject]
    result = eegleak.verdict(cohort.features, flips, cohort.windows["subject"], repeats=2)
    assert result["ladder"]["mixed"] > 0.75 and result["inflated"] and not result["above_chance"]


def test_adhd():
    cohort = gathered({"kind": "recordings", "path": str(DATA / "adhd/recordings.csv")})
    assert (len(cohort.design.subjects), len(cohort.design)) == (121, 1815)
    assert scored(cohort, "svm", "random_window") == pytest.approx(0.86, abs=0.02)
    assert scored(cohort, "svm", "subject_held_out") == pytest.approx(0.62, abs=0.05)
