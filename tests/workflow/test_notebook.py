"""`eegleak.run`, and that every way in gives the same windows."""

from pathlib import Path

import mne
import numpy as np
import pandas as pd
import pytest

import eegleak
import made
from eegleak import InputError
from eegleak.config.loading import read_config
from held import SITES, Cut, bids, listed, noise, vhdr
from running import gathered

ONSETS, NAMES = [1, 4, 7.5], ["left", "right", "left"]
UNFILTERED = {"filter": {"low": None, "high": None}, "features": ["erp", "log_power"]}
SETTINGS = UNFILTERED | {"baseline": {"start": -0.2, "stop": 0}}
TRIALS = {"events": {"left": "left", "right": "right"}, "epoch": {"start": -0.2, "stop": 0.8}}


class Prepared(Exception):
    pass


@pytest.fixture
def prepared(monkeypatch):
    """`eegleak.run` as far as the config that it would run."""

    def stop(config, cores):
        raise Prepared(read_config(config))

    def prepare(*arguments, **settings):
        with pytest.raises(Prepared) as stopped:
            eegleak.run(*arguments, **settings)
        return stopped.value.args[0]

    monkeypatch.setattr("eegleak.api.whole_run.run_config", stop)
    return prepare


def epochs_of(person):
    raw = mne.io.RawArray(noise(person, 4, 10) * 1e-6, mne.create_info(SITES, 100, "eeg"))
    raw.set_annotations(mne.Annotations(ONSETS, 0, NAMES))
    metadata = pd.DataFrame({"subject": [person] * 3})
    return mne.Epochs(raw, tmin=-0.2, tmax=0.79, baseline=None, metadata=metadata)


def test_every_way_in_gives_the_same_windows(prepared):
    def windows(dataset, **settings):
        table = Cut(dataset, **settings).table.reset_index(drop=True)
        return table.drop(columns=["recording"])

    def of_run(*arguments, **more):
        return windows(**prepared(*arguments, **SETTINGS, **more))

    markers = [("Stimulus", name, round(100 * at)) for at, name in zip(ONSETS, NAMES, strict=True)]
    table = [("onset", "duration", "trial_type"), *zip(ONSETS, [0] * 3, NAMES, strict=True)]
    rows = [
        [p, vhdr(f"{bids(f'sub-{p}_task-x', table)}.vhdr", SITES, noise(p, 4, 10), markers=markers)]
        for p in (1, 2)
    ]
    expected = windows(listed(rows, "subject,path", **TRIALS), **SETTINGS)
    parts = [epochs_of(1), epochs_of(2)]
    files = [[p, made.save(own, f"{p}-epo.fif")] for p, own in enumerate(parts, 1)]
    arrays = np.concatenate([own.get_data() for own in parts]) * 1e6, NAMES * 2
    metadata = {"subject": [1, 1, 1, 2, 2, 2], "onset": np.subtract(ONSETS * 2, 0.2)}
    for other in (
        windows({"kind": "bids", "path": "bids", **TRIALS}, **SETTINGS),
        windows(listed(files, "subject,path", events=TRIALS["events"]), **SETTINGS),
        of_run(parts),
        of_run(*arrays, metadata, sampling_rate=100, channel_names=SITES, tmin=-0.2),
    ):
        pd.testing.assert_frame_equal(other, expected, atol=1e-4)


def test_arrays_as_moabb_gives_them(prepared):
    X = noise(0, 8 * 2, 2).reshape(8, 2, 200)
    metadata = pd.DataFrame({"subject": [1] * 4 + [2] * 4, "session": list("aabb") * 2, "run": "0"})
    metadata = metadata.assign(age=metadata["subject"] + 20, word=list("wxyz") * 2).set_axis(
        range(5, 13)
    )
    more = {"sampling_rate": 100, "stimulus": "word", "covariates": ["age"]}
    config = prepared(X, ["good", "bad"] * 4, metadata, **more)
    table = pd.read_parquet(gathered(**config).table)
    assert table["label"].tolist() == ["good", "bad"] * 4 and table["onset"].isna().all()
    assert table["stimulus"].sum() == "wxyz" * 2 and table["session"].sum() == "aabb" * 2
    assert table["covariate:age"].tolist() == ["21"] * 4 + ["22"] * 4

    def files():
        return {file: file.stat().st_mtime_ns for file in Path("results").rglob("*.fif")}

    before, X[0] = files(), X[0] * 2
    prepared(X, ["good", "bad"] * 4, metadata, **more)
    assert len(files()) == 4 and len(files().items() & before.items()) == 3


def test_runs_and_onsets_stay_as_they_were_given(prepared):
    runs = np.repeat(np.arange(1, 13), 2)
    metadata = pd.DataFrame({"subject": "P", "run": runs, "onset": [7.0, 30.0] * 12})
    events = np.arange(24)[:, None] * [500, 0, 0] + [0, 0, 1]
    info = mne.create_info(SITES[:1], 100, "eeg")
    epochs = mne.EpochsArray(noise(0, 24, 2)[:, None] * 1e-6, info, events, metadata=metadata)
    table = Cut(**prepared(epochs, [f"class {run}" for run in runs])).table
    assert ("class " + table["recording"] == table["label"]).all()
    assert table["onset"].tolist() == [7, 30] * 12


def test_an_array_of_features(prepared):
    table = made.table(people=4)
    config = prepared(
        table.filter(like="x"), "label", table.drop(columns="recording").assign(run=table["label"])
    )
    expected = pd.read_parquet(gathered(made.table_config(table)).table)
    pd.testing.assert_frame_equal(pd.read_parquet(gathered(**config).table), expected)


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        ((np.zeros((2, 3, 9)), "ab"), {}, "needs sampling_rate"),
        ((np.zeros((2, 3)), ["a", "b"]), {}, "whose windows"),
        ((np.zeros((2, 3)), ["a"], {"subject": [1, 2]}), {}, "2 windows, and labels"),
        ((np.zeros((2, 3)), ["a", "b"], {"who": [1, 2]}), {}, "no column 'subject'"),
        ((np.zeros((2, 3)), ["a", None], {"subject": [1, 2]}), {}, "is empty in row 1"),
        ((np.zeros((2, 3)),), {"clasifiers": []}, "Did you mean 'classifiers'"),
        ((np.zeros((2, 3)),), {"name": "../up"}, "part of a path"),
        ((np.zeros((2, 3)),), {"features": [len]}, "file.py:function"),
    ],
)
def test_mistakes_are_named(arguments, settings, cause):
    with pytest.raises(InputError, match=cause):
        eegleak.run(*arguments, **settings)
