import mne
import numpy as np
import pandas as pd
import pytest
from scipy import linalg, signal
from sklearn.covariance import oas

import made
from eegleak import InputError
from eegleak.config.cleaning import Filter
from eegleak.features import coherence, covariances, power
from eegleak.features.batch import Batch, Options
from eegleak.signal import cleaning, saved_windows
from made import CHANNELS, DATA, needs_data, raw, sheet
from running import findings, gathered, subjects


def stored(dataset, **settings):
    return mne.read_epochs(subjects(dataset, **settings)[1] / "s0-epo.fif")


@pytest.mark.parametrize("block", [10**7, 6000])
def test_windows_equal_mnes_from_the_whole_recording(block, monkeypatch):
    monkeypatch.setattr(cleaning, "BLOCK_VALUES", block)
    dataset = sheet(lambda _, index: raw(index, seconds=60), people=1)
    ours = stored(dataset, reference="average", notch=50)
    whole = raw(0, seconds=60).set_eeg_reference().filter(1, 40).notch_filter(50)
    theirs = mne.make_fixed_length_epochs(whole, 4, preload=True)
    np.testing.assert_allclose(ours.get_data(CHANNELS), theirs.get_data(), atol=1e-10)
    assert ours.metadata["onset"].tolist() == list(range(0, 60, 4))


def test_long_windows_files_are_written_in_parts(monkeypatch):
    monkeypatch.setattr(saved_windows, "PART_BYTES", 2 * 2**20)
    _, folder = subjects(sheet(lambda _, index: raw(index, seconds=1200), people=1))
    assert len(list(folder.glob("s0-epo*.fif"))) > 1
    assert pd.read_parquet(folder / "s0.parquet")["window"].tolist() == list(range(300))


def test_resampling_choosing_channels_and_a_named_reference():
    ours = stored(sheet(people=1), resample=100, channels=["fp1", "T3"], reference="Cz")
    expected = raw(0).set_eeg_reference(["Cz"]).filter(1, 40).get_data(["Fp1", "T7"])
    expected = signal.resample_poly(expected, 100, 128, axis=1)
    assert ours.ch_names == ["Fp1", "T7"]
    np.testing.assert_allclose(ours.get_data()[2], expected[:, 800:1200], atol=1e-10)


def test_features_equal_scipys():
    windows = np.random.default_rng(0).normal(size=(3, 2, 1000))
    kinds, batch = ["relative_power", "log_power"], Batch(windows, ["A", "B"], 250, 4)
    options = Options(kinds=kinds, bands={"alpha": (8, 13)}, passband=Filter(), erp_bin=1)
    ours = dict(c for own in (power, covariances, coherence) for c in own.compute(batch, options))
    hz, psd = signal.welch(windows[:, 1], 250, nperseg=500)
    alpha = psd[:, (hz >= 8) & (hz < 13)].sum(axis=1)
    np.testing.assert_allclose(ours["B_alpha"], alpha / psd[:, (hz >= 1) & (hz < 40)].sum(axis=1))
    np.testing.assert_allclose(ours["B_alpha_log"], np.log10(alpha * 0.5))
    hz, theirs = signal.coherence(windows[:, 0], windows[:, 1], 250, nperseg=250)
    np.testing.assert_allclose(ours["A~B_alpha_coh"], theirs[:, 8:13].mean(axis=1))
    logarithms = [linalg.logm(oas(window.T)[0])[0, 1] for window in windows]
    np.testing.assert_allclose(ours["A~B_logcov"], logarithms, atol=1e-12)


def annotated(onsets, durations, names):
    return sheet(lambda data, _: data.set_annotations(mne.Annotations(onsets, durations, names)))


def test_annotated_stretches_and_the_time_between_them():
    dataset = annotated([5], [9], ["seizure"]) | {"events": {"seizure": "ictal"}}
    cohort = gathered(dataset | {"unlabelled": "other"})
    own = cohort.windows.query("subject == 's0'")
    assert own[["onset", "label", "trial"]].to_numpy().tolist() == [
        [0, "other", 0],
        [5, "ictal", 1],
        [9, "ictal", 1],
        [14, "other", 2],
    ]
    assert cohort.design.level == "window"


def test_markers_need_an_epoch():
    dataset = annotated([0.2, 5, 10], 0, list("xxy")) | {"events": {"x": "a", "y": "b"}}
    with pytest.raises(InputError, match=r"dataset.epoch"):
        gathered(dataset)
    cohort = gathered(dataset | {"epoch": {"start": -0.5, "stop": 1.5}})
    assert cohort.windows["onset"].tolist() == [4.5, 9.5] * 4
    assert "outside the recording (a: 4)" in findings(cohort, "dropped_windows")[0]["message"]


def test_keep_says_what_it_drops():
    dataset = sheet(people=7, label=list("ababacc"))
    cohort = gathered(dataset, keep={"classes": ["a", "b"]})
    assert "(c: 2)" in findings(cohort, "dropped_recordings")[0]["message"]


@needs_data
def test_eegmmidb():
    (path,) = (DATA / "eegmmidb").rglob("*.edf")
    dataset = made.sheet(lambda *_: str(path), people=1) | {"events": {"T1": "T1", "T2": "T2"}}
    table = pd.read_parquet(subjects(dataset)[1] / "s0.parquet")
    assert table["label"].value_counts().to_dict() == {"T1": 8, "T2": 7}
    assert gathered(dataset).design.is_one_person


@needs_data
def test_tiny_bids():
    dataset = {"kind": "bids", "path": str(DATA / "tiny_bids"), "label": "task"}
    (path,) = subjects(dataset, window={"seconds": 1})[1].glob("*-epo.fif")
    assert mne.read_epochs(path).get_data().shape[:2] == (2, 63)
    with pytest.raises(InputError, match="nothing to classify"):
        gathered(dataset, window={"seconds": 1})
