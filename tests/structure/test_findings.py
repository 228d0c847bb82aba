"""Every code of a finding is registered, and some input raises it."""

import ast
import datetime
from pathlib import Path

import mne
import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import eegleak
import held
import made
from eegleak.fitting import evaluate
from eegleak.report.codes import ROUTINE, THREATS
from eegleak.splits import export_folds
from made import ROOT, table_config
from running import classifier, findings, gathered

CASES = {}
TESTED_WITH_THEIR_ANALYSIS = {
    "external_doubt",
    "external_matched",
    "external_overlap",
    "label_follows_artefact",
}


def raises(*codes, **people):
    """Register a function that returns findings. A keyword also says whom that one concerns."""

    def register(case):
        CASES[case] = dict.fromkeys(codes) | people
        return case

    return register


def of(dataset, **settings):
    return findings(gathered(dataset, **settings))


def folds_of(cohort, protocol="subject_held_out", own=(), **options):
    paths = Path("folds.parquet"), Path("masks.npz")
    return export_folds.run(cohort, protocol, options, 0, *paths, *own)["findings"]


@raises(
    "missing_values",
    "overlapping_windows",
    "similar_ids",
    "suspect_feature",
    "table_of_predictions",
    "unused_column",
    duplicate_rows=["s03"],
    missing_class=["s02"],
)
def an_untidy_table():
    table = made.table(width=12, windows=20).query("subject != 's02' or label != 'b'")
    again = table[table["subject"] == "s03"].assign(onset=lambda rows: rows["onset"] + 80)
    table = pd.concat([table, again], ignore_index=True)
    table = table.assign(x0=table["x0"].mask(table.index < 3), empty=np.nan, duration=6)
    table = table.assign(y_pred=table["x1"] + 1, xlabel=(table["label"] == "a").astype(int))
    table["subject"] = table["subject"].replace({"s07": "S06"})
    return of(table_config(table, duration="duration", distinct_ids=True))


@raises(
    "label_follows_covariate", "label_follows_length", "label_follows_missing", "label_follows_site"
)
def a_confounded_table():
    table = made.table("subject", people=24, windows=10).query("label == 'a' or onset < 20")
    is_patient = table["label"] == "b"
    age = 30 * is_patient + table["subject"].str[1:].astype(int)
    table = table.assign(site=table["label"], age=age, x0=table["x0"].mask(is_patient))
    return of(table_config(table, covariates=["age"]))


@raises("label_follows_order", "label_follows_stimulus")
def one_order_and_the_same_stimuli_for_everyone():
    table = made.table()
    table["recording"] = np.where(table["label"] == "a", "run1", "run2")
    table["film"] = table["label"] + (table["onset"] // 16).astype(str)
    return of(table_config(table, stimulus="film"))


@raises(duplicate_recording=["s00", "s01"], lookalike_subjects=["s02", "s03"])
def a_copy_and_a_second_visit():
    table = made.table(people=10, offset=3, width=24).set_index("subject")
    features = table.filter(like="x").columns
    table.loc["s01", features] = table.loc["s00", features].to_numpy()
    table.loc["s03", features] = table.loc["s02", features].to_numpy() + 0.1
    return of(table_config(table.reset_index()))


@raises("matched_pairs")
def controls_of_the_same_age():
    table = made.table("subject", people=24, windows=4)
    table["age"] = 30 + table["subject"].str[1:].astype(int) // 2
    return of(table_config(table, covariates=["age"]))


@raises("label_looks_numeric", "rows_look_like_samples")
def a_trace_with_numbers_for_classes():
    noise = np.random.default_rng(0).normal(size=192 * 40 + 7)
    table = pd.DataFrame(np.convolve(noise, np.hanning(8), "valid").reshape(192, 40))
    table = table.add_prefix("X").assign(subject=table.index // 24, label=table.index % 24)
    return of(table_config(table))


@raises(extreme_label=["s03"])
def one_person_who_is_far_from_the_rest():
    table = made.table("subject", people=18, windows=4)
    table["label"] = np.where(table["subject"] == "s03", 24, 30)
    return of(table_config(table, label_type="number"))


@raises("fewer_folds", "unused_windows")
def splits_that_do_not_fit_the_people():
    cohort = gathered(table_config(made.table(people=4)))
    Path("own.csv").write_text("subject,role\ns00,train\ns01,train\ns02,test\n")
    assert folds_of(cohort, folds=4) == []
    (fewer,) = folds_of(cohort, folds=6)
    assert "4 folds, not 6" in fewer["message"]
    return [fewer, *folds_of(cohort, "own", [Path("own.csv")], path="own.csv")]


@raises("not_converged")
def a_model_that_stops_too_early():
    cohort = gathered(table_config(made.table(effect=3)))
    folds_of(cohort, folds=2)

    def fitted(**params):
        model = classifier("m", estimator="sklearn.linear_model.LogisticRegression", params=params)
        return evaluate.run(cohort, model, "subject_held_out", Path("masks.npz"), Path("out"))

    assert fitted(max_iter=500).findings == []
    return [found.model_dump() for found in fitted(max_iter=1).findings]


@raises("inner_split_by_window", "prefitted_step")
def a_pipeline_that_has_seen_everyone():
    table = made.table(people=4)
    X = table.filter(like="x").to_numpy()
    search = GridSearchCV(LogisticRegression(), {"C": [1]}, cv=2)
    model = make_pipeline(FrozenEstimator(PCA(2).fit(X)), search)
    return eegleak.verdict(X, table["label"], table["subject"], model, folds=2, repeats=1)[
        "findings"
    ]


@raises(
    "dropped_channels",
    "dropped_recordings",
    "dropped_windows",
    "filtered_band",
    "label_follows_sampling_rate",
    "own_features",
    "sampling_rates",
    applied_projectors=["s1"],
    dropped_subjects=["s4", "s5"],
    short_recording=["s5"],
    unusual_amplitude=["s4"],
)
def untidy_recordings():
    def change(_, index):
        seconds, rate = 2 if index == 5 else 12, 128 if index % 2 else 160
        data = made.raw(index, ["Fz", "Cz", "Pz", "Oz"], seconds, rate, 1000 if index == 4 else 1)
        data.info["bads"] = ["Cz"]
        return data.set_eeg_reference(projection=True) if index == 1 else data

    Path("mine.py").write_text("def f(x, rate, names):\n    return {'sd': x.std(axis=(1, 2))}\n")
    dataset = made.sheet(change, people=7, label=list("abababc"))
    settings = {"features": ["relative_power", "mine.py:f"], "filter": {"high": 32}}
    return of(dataset, reject_uv=500, keep={"classes": ["a", "b"]}, **settings)


@raises(interpolated_channels=["s0"], filtered_epochs=["s0", "s1", "s2", "s3"])
def short_epochs_that_lack_a_channel():
    def as_epochs(data, index):
        data = data if index else data.drop_channels("Cz")
        return made.save(mne.make_fixed_length_epochs(data, 2), f"r{index}-epo.fif")

    dataset, unfiltered = made.sheet(as_epochs), {"low": None, "high": None}
    plain = gathered(dataset, bad_channels="common", filter=unfiltered)
    assert not findings(plain, "filtered_epochs")
    return of(dataset, bad_channels="interpolate")


@raises(
    "unmatched_events",
    file_repaired=["0"],
    lost_annotations=["1"],
    shifted_annotations=["2"],
    no_events=["3"],
)
def untidy_events():
    markers = [("Stimulus", "a", 100), ("Stimulus", "b", 600)]
    own = {1: [*markers, ("Stimulus", "a", 3000)], 3: [("Stimulus", "other", 100)]}
    rows = []
    for person in range(4):
        values, inner = held.noise(person, 4, 12), None if person else "old"
        file = held.vhdr(f"{person}.vhdr", held.SITES, values, 100, own.get(person, markers), inner)
        rows.append([person, file, ""])
    scored, late = [(0, 0, "a"), (4, 0, "b")], datetime.time(0, 0, 2)
    rows[2][1] = held.edf("2.edf", held.SITES, held.noise(2, 4, 12))
    rows[2][2] = held.edf("scored.edf", [], [], events=scored, starttime=late)
    trials = {"events": {"a": "a", "b": "b"}, "epoch": {"start": 0, "stop": 4}}
    with mne.use_log_level("WARNING"):  # as in a worker
        return of(held.listed(rows, "subject,path,annotations", **trials))


@raises("repeated_people", "unsure_channels", "unused_sidecar")
def untidy_bids():
    for person in range(4):
        start = held.bids(f"sub-{person}_task-x", channels=[["nothing"], ["at all"]])
        held.edf(f"{start}.edf", list("wxyz"), held.noise(person, 4, 8))
    people = [(f"sub-{i}", "aabb"[i], "ppqr"[i]) for i in range(4)]
    held.write("bids/participants.tsv", [("participant_id", "group", "pid"), *people], "\t")
    return of({"kind": "bids", "path": "bids", "label": "group"})


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.__name__)
def test_an_input_raises_its_findings(case):
    raised = {found["code"]: found["subjects"] for found in case()}
    assert CASES[case].keys() - raised.keys() == set()
    named = {code: people for code, people in CASES[case].items() if people}
    assert {code: raised[code] for code in named} == named


def test_every_code_has_such_an_input():
    raised = {code for codes in CASES.values() for code in codes}
    assert raised | TESTED_WITH_THEIR_ANALYSIS == {*THREATS, *ROUTINE}
    assert not ROUTINE & THREATS.keys()


def test_every_code_in_the_source_is_registered():
    trees = (ast.parse(path.read_bytes()) for path in (ROOT / "workflow/eegleak").rglob("*.py"))
    calls = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)]
    first = [
        call.args[0] for call in calls if getattr(call.func, "id", "") == "finding" and call.args
    ]
    assert {code.value for code in first if isinstance(code, ast.Constant)} <= {*THREATS, *ROUTINE}


def test_a_clean_table_and_a_counterbalanced_order_have_no_finding():
    table = made.table()
    assert of(table_config(table)) == []
    table["recording"] = np.where(
        (table["label"] == "a") != (table["subject"] < "s04"), "run1", "run2"
    )
    assert of(table_config(table)) == []
