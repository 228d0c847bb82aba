"""An external cohort's way from the config to its predictions."""

from pathlib import Path
from types import SimpleNamespace as Files

import numpy as np
import pandas as pd
import pytest

import made
from eegleak.config.external import about_external
from eegleak.config.loading import check_settings
from eegleak.core.errors import InputError
from eegleak.external import fit, run
from eegleak.features import stack
from eegleak.files.writing import write_json
from eegleak.fitting.learner import Learner
from eegleak.runner.plan import Plan
from eegleak.runner.worker import evaluate
from running import NO_FILES, classifier, gathered, snakemake

TABLE = {"kind": "table", "path": "t.csv", "label": "age", "label_type": "number"}


def plan_of(dataset, **settings):
    return Plan(check_settings({"name": "t", "dataset": dataset, **settings}))


def test_without_a_kind_it_is_laid_out_like_the_dataset_and_implies_the_verdict():
    alike = plan_of(TABLE, external={"path": "x.csv"}, analyses=["ladder"])
    assert (alike.external.dataset.label, alike.external.source) == ("age", "x.csv")
    assert "verdict" in alike.analyses
    own = plan_of(TABLE, external={"kind": "table", "path": "x.csv"}).external.dataset
    assert (own.label, own.label_type) == ("label", "number")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"claim": "external"}, "Add the key external"),
        ({"claim": "new_sites"}, "dataset.site"),
        ({"external": {}}, "'external.path' is missing"),
        ({"external": {"kind": "tabel"}}, "external.kind: 'tabel'"),
        ({"external": {"path": "x", "rename_class": {}}}, "Did you mean 'rename_classes'"),
        ({"external": {"path": "x", "label_type": "class"}}, "same kind of label"),
        ({"external": {"kind": "recordings", "path": "x"}}, "Give a table"),
    ],
)
def test_what_cannot_work_is_refused_at_the_start(settings, message):
    with pytest.raises(InputError, match=message):
        plan_of(TABLE, **settings)


def test_messages_name_the_external_cohorts_keys():
    said = about_external("my/dataset.label.csv is wrong. Set dataset.label or keep.classes.")
    assert said == (
        "external: my/dataset.label.csv is wrong. Set external.label or external.keep.classes."
    )


def test_another_labs_table_may_lack_columns_that_the_models_do_not_need():
    made.table().drop(columns="onset").assign(sex="F").to_csv("x.csv", index=False)
    ours = {"kind": "table", "path": "t.csv", "time": "onset", "recording": "recording"}
    ours |= {"covariates": ["age", "sex"], "ignore": ["mmse"]}
    plan = plan_of(ours, external={"path": "x.csv"}).external
    theirs, (note,) = plan.dataset, plan.manifest.findings
    assert (theirs.time, theirs.covariates, theirs.ignore) == (None, ["sex"], [])
    assert theirs.recording == "recording"
    assert "'age' (dataset.covariates), 'onset' (dataset.time)" in note.message
    assert plan_of(ours, external={"path": "x.csv", "time": "typo"}).external.dataset.time == "typo"


def other_lab():
    """New people at another rate, with other spellings, one more channel and one more class."""
    names, rows = ["Oz", "EEG O1-REF", "T6", "vertex", "T3", "F7", "FP1"], []
    for index, label in enumerate(["A", "other", "second", "A"]):
        path = made.save(made.raw(10 + index, names, sfreq=200), f"x{index}.fif")
        rows.append({"subject": f"s{index}", "path": path, "label": label})
    pd.DataFrame(rows).to_csv("other.csv", index=False)
    renamed = {"rename_channels": {"vertex": "Cz"}, "rename_classes": {"second": "b"}}
    return {"path": "other.csv", **renamed}


class Spy:
    """Stands in for a model of raw windows, and calls a window by the sign of its first sample."""

    def get_params(self, deep=True):
        return {}

    def set_params(self):
        return self

    def fit(self, X, y):
        Spy.trained_on = X.shape

    def predict(self, X):
        return (X[:, 0, 0] > 0).astype(int)


def test_recordings_from_another_lab_get_the_training_cohorts_channels_rate_and_classes():
    dataset, external, keep = made.sheet(), other_lab(), {"classes": ["a", "b"]}
    training, surveyed = gathered(dataset), Files(training="out0/survey.json")
    unnamed = plan_of(dataset, external={"path": "other.csv"}).external
    with pytest.raises(InputError, match=r"need the channels Cz.*vertex"):
        evaluate(unnamed.match_channels(surveyed), {})

    plan = plan_of(dataset, external=external, keep=keep).external
    Path(plan.work).mkdir(parents=True)
    write_json(Path(plan.wanted), evaluate(plan.match_channels(surveyed), {}))
    agreed = Files(plan="plan.json", survey="survey.json")
    evaluate(plan.survey(agreed), {})
    epochs, notes, features = (
        [Path(f"{stem}{end}") for stem in plan.recordings] for end in ("-epo.fif", ".json", ".pq")
    )
    for stem, *own in zip(plan.recordings, epochs, notes, features, strict=True):
        files = Files(epochs=own[0], notes=own[1], features=own[2])
        evaluate(plan.preprocess(stem, agreed, files), {})
        evaluate(plan.features(files, files), {})
    parts = Files(features=features, notes=notes, survey=agreed.survey, wanted=plan.wanted)
    result = evaluate(plan.gather(parts, Files(table="x", keys_table="keys"), training), {})
    write_json(Path("x.json"), result)
    said = " ".join(found.message for found in result.findings)
    assert all(part in said for part in ("T3 is T7", "Oz", "128 Hz", "'A' is 'a'", "out other"))
    assert {found.code for found in result.findings} == {"external_matched"}
    details = {found.get("cause"): found.get("detail") for found in result.findings}
    assert details["resampled"] == "from 200 Hz to 128 Hz"
    assert "A to a" in details["renamed_classes"]

    other = run.ExternalCohort(table="x", description="x.json", array="x.bin", header="x.head")
    assert list(other.features) == list(training.features)
    assert other.design.subjects == ["s0", "s2", "s3"]
    stack.run(Path("keys"), epochs, other.array, other.header)
    raw = training.model_copy(update={"array": Path("t.bin"), "header": Path("t.head")})
    stack.run(raw.table, sorted(Path("out0").glob("*-epo.fif")), raw.array, raw.header)
    learner = Learner("spy", Spy(), raw.model_input(), training.design.y, 0)
    predictions, _ = fit.predicted(learner, training.design, other.model_input())
    assert Spy.trained_on == (20, 6, 512)
    assert list(predictions.predicted) == list(np.asarray(other.model_input())[:, 0, 0] > 0)

    plain = run.ExternalCohort(table="x", description="x.json")
    run.predict(training, plain, classifier(), Path("predictions"))
    assert list(pd.read_parquet("predictions")["label"].unique()) == ["a", "b"]


def test_no_job_of_the_training_cohort_depends_on_it_and_the_rules_connect():
    dataset, external = made.sheet(), other_lab()
    calls = [
        (own.survey(NO_FILES), own.preprocess("s0", NO_FILES, NO_FILES), own.classifier("svm"))
        for own in (plan_of(dataset), plan_of(dataset, external=external))
    ]
    assert calls[0] == calls[1]
    config = {"dataset": dataset, "external": external, "classifiers": ["riemann"]}
    listed = snakemake(config | {"analyses": ["ladder"]}, "--dry-run").output
    assert "results/t/predictions/external/riemann.parquet" in listed
    assert "results/t/work/external/covariances.bin" in listed
