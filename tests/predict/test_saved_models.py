import shutil
import subprocess
import sys
from pathlib import Path

import joblib
import mne
import numpy as np
import pandas as pd
import pytest

import made
from eegleak import __version__
from eegleak.analyses.saved_models import compute
from eegleak.analyses.settings import StoredSettings
from eegleak.cli.main import main
from eegleak.config.loading import check_settings
from eegleak.core.folds import Folds
from eegleak.files.user_code import leave_user_file
from eegleak.files.writing import write_json
from eegleak.fitting.learner import Learner
from eegleak.predict import folder
from eegleak.predict.recipe import Recipe
from eegleak.predict.recordings import from_recording
from eegleak.report import summary
from eegleak.runner.plan import Plan
from eegleak.runner.worker import evaluate
from running import gathered

VERDICT = dict.fromkeys(["known_subjects", "gap", "inflated", "smallest_shown"]) | {
    **dict.fromkeys(["gap_basis", "known_basis"]),
    **{"new_subjects": {"value": 0.3, "ci": [0.2, 0.4]}, "window_split": 0.987},
    **{"above_chance": False, "chance": 0.5, "draws": 1, "text": ""},
}
WITHOUT_EEGLEAK = """
import sys
sys.modules["eegleak"] = None
import joblib, pandas as pd
X = pd.read_parquet("X.parquet")
pd.DataFrame({file: joblib.load(file).predict(X) for file in sys.argv[1:]}).to_parquet("y.parquet")
"""
OWN_MODEL = """
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

class Mine(LogisticRegression): ...

def with_class():
    return Mine()

def with_lambda():
    return make_pipeline(FunctionTransformer(lambda X: 2 * X), Mine())
"""


def saved(dataset, into="results", **settings):
    """Write `models/` as the workflow does. Return the cohort and each model's settings."""
    settings = {"regressors" if "label_type" in dataset else "classifiers": "logistic", **settings}
    cohort = gathered(dataset, **settings)
    plan = Plan(check_settings({"name": "t", "dataset": dataset, **settings}))
    classifiers = {name: evaluate(plan.classifier(name), {}) for name in plan.models}
    (results := Path(into)).mkdir()
    files = {name: results / f"{name}.joblib" for name in classifiers}
    kept = [compute.run(cohort, classifiers[name], files[name]).saved_models[0] for name in files]
    leave_user_file()
    verdicts = [VERDICT | {"classifier": name} for name in files]
    write_json(part := results / "part.json", {"saved_models": kept, "verdict": verdicts})
    stored, whole = (
        StoredSettings(**plan.settings.model_dump(mode="json")),
        results / "summary.json",
    )
    summary.run(stored, __version__, cohort.description, [part], whole, results / "scores.tsv")
    units = [plan.reading.unit]
    folder.run(cohort.table, whole, list(files.values()), plan.reading, units, results / "models")
    return cohort, classifiers


def as_in_a_fold(cohort, classifier):
    """What a fold that trained on every row would predict for them."""
    design, every = cohort.design, np.ones((1, len(cohort.design)), bool)
    fit = Learner.of(classifier, cohort).fit_fold(Folds(every, every, design.group), 0, False)
    return np.array(design.classes)[fit.predicted] if design.values is None else fit.predicted


def predicted(*words, results="results"):
    Path("out.parquet").unlink(missing_ok=True)
    assert main(["predict", results, *words, "-o", "out.parquet"]) == 0
    return pd.read_parquet("out.parquet")


def refusal(capsys, *words):
    assert main(["predict", "results", *words, "-o", "refused.csv"]) == 2
    assert not Path("refused.csv").exists()
    return capsys.readouterr().err


def test_built_in_models_load_without_eegleak_and_predict_as_the_folds_do():
    table, expected = made.table(people=4, windows=6, effect=1), {}
    table.loc[3, "x2"] = np.nan
    for kind, changed, settings in (
        (
            "class",
            table.replace({"label": {"a": "01", "b": "1b"}}),
            {"classifiers": ["logistic", "svm", "forest"]},
        ),
        ("number", table.assign(label=table["x0"] + table["x1"]), {"regressors": ["ridge", "svm"]}),
    ):
        more = {"label_type": kind} if kind == "number" else {}
        changed = changed.assign(recording=table["subject"] + table["recording"])
        cohort, classifiers = saved(made.table_config(changed, **more), kind, **settings)
        for name, own in classifiers.items():
            expected[f"{kind}/models/{name}.joblib"] = as_in_a_fold(cohort, own)
    cohort.features.to_parquet("X.parquet")
    subprocess.run(
        [sys.executable, "-W", "error::UserWarning", "-c", WITHOUT_EEGLEAK, *expected], check=True
    )
    for file, own in pd.read_parquet("y.parquet").items():
        assert own.tolist() == pytest.approx(expected[file].tolist())
    assert set(expected["class/models/svm.joblib"]) == {"01", "1b"}


def test_a_table_is_matched_by_its_headers_and_own_models_are_tuned_and_kept(capsys):
    Path("mine.py").write_text(OWN_MODEL)
    table = made.table(people=4, windows=6, effect=2)
    models = {
        "a": {"factory": "mine.py:with_class", "tune": {"C": [0.01, 1]}},
        "b": {"factory": "mine.py:with_lambda"},
    }
    cohort, classifiers = saved(made.table_config(table), classifiers=["a", "b"], models=models)
    card = " ".join(Path("results/models/a.txt").read_text("utf-8").split())
    for said in ("0.300 (95% CI 0.200 to 0.400)", "below_chance", "chose C =", "your own mine"):
        assert said in card
    assert "0.987" not in card and "0 for a and 1 for b" in card

    new = table.drop(columns="label").iloc[:, ::-1]
    new.loc[0, "x1"] = np.nan
    new.rename(columns={"subject": "ID"}).to_csv("new.csv", index=False, sep=";", decimal=",")
    rows = predicted("new.csv")
    assert set(rows["subject"]) == set(table["subject"])
    assert "dropped 1 of 48 windows" in capsys.readouterr().out
    for name, own in rows.groupby("classifier"):
        assert own["predicted"].tolist() == as_in_a_fold(cohort, classifiers[name])[1:].tolist()
        assert ((own["score_b"] > 0.5) == (own["predicted"] == "b")).all()
        assert own["row"].tolist() == list(range(3, 50))
    leave_user_file()
    assert len(predicted("new.csv", "--model", "b")) == 47
    new.drop(columns="x3").to_csv("less.csv")
    assert "columns x3" in refusal(capsys, "less.csv")
    assert main(["predict", "results", "new.csv", "-o", "less.csv"]) == 2
    assert "x0" in pd.read_csv("less.csv")
    Path("mine.py").write_text(OWN_MODEL + "# edited")
    assert "has changed since the run" in refusal(capsys, "new.csv")
    leave_user_file()


def test_recordings_get_the_features_of_the_run(capsys):
    settings = {"reference": "average", "resample": 100, "window": {"seconds": 2, "overlap": 0.5}}
    cohort, _ = saved(made.sheet(), features=["log_power", "erp"], erp_bin=0.5, **settings)
    shutil.move("results/models", "moved")
    expected = cohort.features[cohort.windows["subject"] == "s1"]
    again = from_recording(Path("r1.fif"), None, Recipe.read(Path("moved")), Path())
    assert np.array_equal(again.features, expected)

    other = mne.io.read_raw("r1.fif", preload=True).reorder_channels(made.CHANNELS[::-1])
    other.rename_channels({"T7": "EEG T3-REF", "Fp1": "FP1"})
    other.set_annotations(mne.Annotations(0, 0.5, "BAD_blink"))
    Path("new").mkdir()
    made.save(other, "new/other_raw.fif")
    rows = predicted("new", results="moved")
    assert "dropped 1 of 19 windows (1 marked bad)" in capsys.readouterr().out
    assert rows["onset"].tolist() == list(range(1, 19))
    scores = joblib.load("moved/logistic.joblib").predict_proba(expected)
    assert np.allclose(rows[["score_a", "score_b"]], scores[1:], atol=1e-12)

    shutil.move("moved", "results/models")
    made.save(made.raw(channels=made.CHANNELS[1:]), "few_raw.fif")
    made.save(made.raw(sfreq=64), "slow_raw.fif")
    said = refusal(capsys, "few_raw.fif", "slow_raw.fif", "r0.fif")
    assert "Fp1 is missing" in said and "only frequencies below 32 Hz" in said


def test_an_event_locked_run_needs_the_events(capsys):
    def marked(data, index):
        data.set_annotations(mne.Annotations([2.5, 7, 11.25, 15], 0, ["L", "R", "L", "R"]))

    dataset = made.sheet(marked, label=None)
    dataset |= {"events": {"L": "left", "R": "right"}, "epoch": {"start": -0.5, "stop": 1.5}}
    cohort, _ = saved(dataset, baseline={"start": -0.5, "stop": 0}, features="erp", erp_bin=0.5)
    own = cohort.features[cohort.windows["subject"] == "s2"]
    scores = joblib.load("results/models/logistic.joblib").predict_proba(own)[:, 0]
    assert predicted("r2.fif")["score_left"].tolist() == pytest.approx(scores.tolist())

    made.save(made.raw(2).set_annotations(mne.Annotations(7, 0, "cue")), "cued_raw.fif")
    assert "placed by events such as L, R, and it has only cue" in refusal(capsys, "cued_raw.fif")
    rows = predicted("cued_raw.fif", "--event", "cue")
    assert (rows["onset"].item(), rows["score_left"].item()) == pytest.approx((6.5, scores[1]))
    Path("cued_raw.csv").write_text("onset,duration,label\n7,0,R\n")
    assert predicted("cued_raw.fif")["score_left"].item() == pytest.approx(scores[1])
