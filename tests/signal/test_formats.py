"""Files as recorders leave them: each is read, or refused for its true cause."""

from pathlib import Path

import mne
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import made
from eegleak import InputError
from eegleak.signal.eeg_channels import scalp_eeg
from eegleak.signal.epoched import epoching_of
from held import SITES, Cut, bids, edf, listed, noise, vhdr, write
from running import subjects

VALUES = noise(0, 4, 12)


def one(file, **more):
    return listed([["P", file, "a"]], **more)


def refusal(file, **more):
    with pytest.raises(InputError) as error:
        subjects(one(file, **more))
    return str(error.value)


def assert_same_features(cut):
    expected = Cut(one(vhdr("plain.vhdr", SITES, VALUES))).table
    pd.testing.assert_frame_equal(cut.table.filter(like="_"), expected.filter(like="_"), atol=5e-3)


def test_renamed_brainvision_files():
    cut = Cut(one(vhdr("new.vhdr", SITES, VALUES, inner="old")))
    assert "renamed" in cut.finding("file_repaired")
    assert {"new.eeg", "new.vmrk", "old.eeg"} < {p.name for p in cut.plan.surveying()["reads"]}
    assert_same_features(cut)
    vhdr("old.vhdr", SITES, VALUES * 2)
    assert "new.eeg lies beside it and differs" in refusal("new.vhdr")
    assert "part of old.vhdr" in refusal("old.eeg")


def test_a_fif_in_parts():
    made.raw(0, SITES, 2400, 100).save("a_raw.fif", split_size="3MB")
    cut = Cut(one("a_raw.fif"), window={"seconds": 600}, filter={"low": None, "high": None})
    assert len(cut.table) == 4 and Path("a_raw-1.fif") in cut.plan.surveying()["reads"]
    assert "later part of a_raw.fif" in refusal("a_raw-1.fif")
    Path("a_raw-1.fif").rename("b.fif")
    assert "goes on in a_raw-1.fif" in refusal("a_raw.fif")


def test_an_edf_whose_recorder_was_not_stopped():
    content = Path(edf("a.edf", SITES, VALUES)).read_bytes()
    Path("a.edf").write_bytes(content[:236] + b"-1      " + content[244:] + bytes(300))
    cut = Cut(one("a.edf"))
    assert "unfinished last record" in cut.finding("file_repaired")
    assert_same_features(cut)


@pytest.mark.parametrize("suffix", [".edf", ".bdf"])
def test_another_suffix_gives_the_same_samples_beside_a_faster_signal(suffix):
    file = edf(f"a{suffix}", SITES, VALUES, codes={"Trigger": np.zeros(2400, int)})
    assert_same_features(Cut(one(Path(file).rename("a.rec"))))


def test_a_format_that_is_left_to_mne():
    lines = [
        "[FileInfo]",
        "File=a.dat",
        "FileType=Interleaved",
        "SamplingRate=100",
        "HeaderLength=0",
    ]
    lines += ["Calibration=0.001", "WaveformCount=4", "DataType=7", "[Patient]", "Sex=m", "Hand=r"]
    lines += ["BirthDate=01/01/90", "TestDate=01/01/2020", "TestTime=10:00:00", "[ChannelMap]"]
    write("a.lay", zip([*lines, *(f"{name}={i}" for i, name in enumerate(SITES, 1))]))
    np.round(VALUES.T * 1000).astype("<i4").tofile("a.dat")
    cut = Cut(one("a.lay"))
    assert Path("a.dat") in cut.plan.surveying()["reads"]
    assert_same_features(cut)


def test_only_damage_is_told_to_copy_again(monkeypatch):
    def needs_a_package(path, **options):
        raise RuntimeError("the module mffpy is needed:\n\n    pip install mffpy\n")

    savemat("a.mat", {"data": np.zeros((2, 4, 9))})
    write("a.xdf", [["XDF"]])
    write("a.dat", [["pickled"]])
    write("a.csv", [SITES, [1, 2, 3, 4]])
    write("a.edf", [["version https://git-lfs.github.com/spec/v1"]])
    Path(edf("b.bdf", SITES, VALUES)).rename("b.edf")
    causes = {
        "a.mat": "MATLAB file holds data (2, 4, 9)",
        "a.xdf": "def read(path)",
        "a.dat": "def read(path)",
        "a.csv": "dataset.sampling_rate",
        "a.edf": "git lfs pull",
        "b.edf": "Rename it to end in .bdf",
    }
    for file, cause in causes.items():
        assert cause in (said := refusal(file)) and "again" not in said
    write("a.mff/info.xml", [["x"]])
    monkeypatch.setattr(mne.io, "read_raw_egi", needs_a_package)
    assert "pip install mffpy" in refusal("a.mff")


def test_the_reader_that_a_refusal_shows_works():
    savemat("a.mat", {"data": noise(0, 4, 12, 128).reshape(3, 4, 512)})
    shown = refusal("a.mat").partition("reader.py:\n")[2]
    Path("reader.py").write_text("if True:\n" + shown)
    cut = Cut(one("a.mat", reader="reader.py:read"))
    assert len(cut.table) == 3 and "0, 1, 2, 3" in cut.finding("unsure_channels")
    for body, cause in (("1 / 0", "ZeroDivisionError"), ("[]", "returned list")):
        Path("reader.py").write_text(f"def read(path): return {body}")
        assert cause in refusal("a.mat", reader="reader.py:read")


def test_a_fieldtrip_average_is_refused_as_one():
    average = {"avg": VALUES, "time": np.arange(1200) / 100, "label": np.array(SITES, object)}
    savemat("a.mat", {"erp": average})
    with pytest.raises(InputError, match="an average over trials"):
        Cut(one("a.mat"))


@pytest.mark.parametrize(("scale", "unit"), [(1e-6, None), (1, None), (1e-3, "mV")])
def test_a_fieldtrip_file_in_its_unit(scale, unit):
    trials, times, labels = np.empty(3, object), np.empty(3, object), np.array(SITES, object)
    trials[:], times[:] = np.split(VALUES * scale, 3, axis=1), [np.arange(400) / 100] * 3
    struct = {"trial": trials, "time": times, "label": labels, "fsample": 100.0}
    header = {"hdr": {"label": labels, "chanunit": np.array([unit] * 4, object)}} if unit else {}
    savemat("a.mat", {"eeg": struct | header})
    cut = Cut(one("a.mat"))
    assert len(cut.table) == 3 and cut.channels == SITES
    assert 7 < cut.notes[0]["amplitude_uv"]["a"] < 11


def test_an_epochs_file_of_several_people():
    metadata = pd.DataFrame({"Subject": [7, 7, 8], "session": list("xyx"), "mood": list("uvv")})
    info = mne.create_info(SITES, 100, "eeg")
    epochs = mne.EpochsArray(np.stack(np.split(VALUES, 3, axis=1)) * 1e-6, info, metadata=metadata)
    file = made.save(epochs, "all-epo.fif")
    table = Cut(listed([["all", file]], "subject,path", event_column="mood")).table
    assert table[["subject", "session", "label"]].sum(axis=1).tolist() == ["7xu", "7yv", "8xv"]
    assert Cut(listed([[7, file, "a"], [8, file, "b"]])).table["label"].tolist() == list("aab")
    Path("all.bin").write_text("anything")
    Path("reader.py").write_text(
        "import mne\ndef read(path): return mne.read_epochs('all-epo.fif')"
    )
    assert "several people (7, 8)" in refusal("all.bin", reader="reader.py:read")


@pytest.mark.parametrize("rate", [64, 100])
def test_resampled_epochs_keep_their_times(rate):
    events = np.array([[0, 0, 1], [640, 0, 1], [1300, 0, 1]])
    epochs = mne.Epochs(made.raw(), events, tmin=0, tmax=2, baseline=None, preload=True)
    file = made.save(epochs.resample(rate), "a-epo.fif")
    for own in (epochs, mne.read_epochs(file, preload=False)):
        assert epoching_of(own).onsets.tolist() == [0, 5, 1300 / 128]
        assert own.events.tolist() == events.tolist() and not own.annotations


def test_bids_epochs_in_an_edf_with_a_faster_signal():
    stem = bids("sub-1_task-a", description={"RecordingType": "epoched", "EpochLength": 2})
    edf(f"{stem}.edf", SITES, VALUES, codes={"Trigger": np.zeros(2400, int)})
    cut = Cut({"kind": "bids", "path": "bids", "label": "task"})
    assert cut.table["duration"].tolist() == [2] * 6


def numbered(prefix, count, first=1):
    return [f"{prefix}{number}" for number in range(first, first + count)]


BIOSEMI = [name for bank in "ABCD" for name in numbered(bank, 32)]


@pytest.mark.parametrize(
    ("eeg", "others", "is_sure"),
    [
        (["EEG C3-M2"], ["Chin", "E1-M2", "E2", "Light", "Sound", "Gravity", "Off", "X1"], True),
        (["C3M2", "O1:M2"], ["LAT", "RAT", "Cannula", "M1"], True),
        (["EEG", "EEG(sec)"], ["H.R.", "NEW AIR", "OX stat", "EOG(L)"], True),
        (BIOSEMI, ["EXG1", "GSR1", "Erg1", "Plet", "Ana1"], True),
        ([*numbered("E", 32), "Cz"], ["VREF", "DIN1"], True),
        (["EEG-Fz", "EEG-C3", *numbered("EEG-", 17, 0)], ["EOG-left"], True),
        (["EEG-Fz", "EEG-0", "EEG-1", "EEG-C3", "EEG-Cz"], ["EOG-left"], True),
        (["EEG.AF3", "EEG.O1"], ["CQ.AF3", "EEG.Counter", "EEG.RawCq", "POW.AF3.Theta"], True),
        (["RAW_TP9", "RAW_AF7"], ["Delta_TP9", "HSI_TP9", "AUX_RIGHT", "HeadBandOn"], True),
        (numbered("EXG Channel ", 8, 0), ["Sample Index", "Accel Channel 0", "Other"], False),
        (
            [side + row + str(n) for side in "LR" for row in "ABCD" for n in range(6)],
            ["ECG"],
            False,
        ),
        (["HB_1", "HB_2"], ["PULSE", "--0", "--1", "."], False),
    ],
)
def test_only_eeg_is_chosen(eeg, others, is_sure):
    choice = scalp_eeg(dict.fromkeys([*others, *eeg], "eeg"))
    assert choice.eeg == eeg and set(choice.left_out) == set(others)
    assert choice.unsure == ([] if is_sure else eeg)


def test_a_numbered_cap_is_interpolated_from_its_own_positions_or_refused():
    places = np.array(
        list(mne.channels.make_standard_montage("biosemi128").get_positions()["ch_pos"].values())
    )
    smooth = 300 * places @ noise(0, 3, 4)
    flat = smooth * (np.array(BIOSEMI) != "C3")[:, None]
    rows = [["P", vhdr("p.vhdr", BIOSEMI, flat), "a"], ["Q", vhdr("q.vhdr", BIOSEMI, smooth), "b"]]
    folder = Cut(listed(rows), bad_channels="interpolate").folder
    filled, true = (mne.read_epochs(folder / f"{s}-epo.fif").get_data("C3") for s in "PQ")
    assert np.abs(filled - true).max() < 0.05 * np.abs(true).max()
    vhdr("p.vhdr", BIOSEMI[:96], flat[:96]), vhdr("q.vhdr", BIOSEMI[:96], smooth[:96])
    with pytest.raises(InputError, match=r"C3 is flat.*cannot be interpolated"):
        Cut(listed(rows), bad_channels="interpolate")


def test_a_pair_that_is_stored_twice():
    names = ["T8-P8", "-", "FP1-F7", "-", "T8-P8"]
    values = VALUES[[0, 1, 2, 1, 0]]
    cut = Cut(one(edf("a.edf", names, values)))
    assert cut.channels == ["Fp1-F7", "T8-P8"]
    assert "a copy of T8-P8" in cut.finding("dropped_channels")
    edf("a.edf", names, VALUES[[0, 1, 2, 1, 3]])
    assert "their samples differ" in refusal("a.edf")
    assert Cut(one("a.edf"), channels=["T8-P8-1"]).channels == ["T8-P8"]


@pytest.mark.parametrize("kind", ["raw", "epo"])
def test_projectors_are_applied_as_mne_would(kind):
    data = made.raw(0, SITES, 12, 100)
    data = data if kind == "raw" else mne.make_fixed_length_epochs(data, 4, preload=True)
    cut = Cut(one(made.save(data.set_eeg_reference(projection=True), f"a-{kind}.fif")))
    expected = Cut(one(made.save(data.apply_proj(), f"b-{kind}.fif")))
    pd.testing.assert_frame_equal(*(c.table.filter(like="_") for c in (cut, expected)), atol=1e-5)
    assert cut.finding("applied_projectors") and not expected.finding("applied_projectors")
