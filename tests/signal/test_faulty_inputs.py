"""The faults that users of EEG tools have met, each with its right result."""

from functools import cache
from pathlib import Path

import edfio
import h5py
import mne
import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat

import made
from eegleak import InputError
from made import CHANNELS, raw, sheet
from running import findings, gathered


@cache
def plain_features():
    return gathered(sheet()).features


def assert_same(cohort, tolerance=1e-6):
    pd.testing.assert_frame_equal(cohort.features, plain_features(), atol=tolerance)


def only_first(change):
    return lambda data, index: None if index else change(data)


def edited(change):
    def apply(data):
        change(volts := data.get_data())
        data[:] = volts

    return only_first(apply)


def write_edf(data, extra=(), annotations=None, unit="uV"):
    signals = [
        edfio.EdfSignal(values * 1e6, 128, label=name, physical_dimension=unit)
        for name, values in zip(data.ch_names, data.get_data(), strict=True)
    ]
    edfio.Edf([*signals, *extra], annotations=annotations).write("own.edf")
    return "own.edf"


def test_clean_data_has_no_finding():
    cohort = gathered(sheet())
    assert findings(cohort) == []
    assert cohort.features.shape == (20, 24)


@pytest.mark.parametrize(
    "renames",
    [
        ["EEG {}-REF".format, str.upper, "{}.".format, str],
        ["{}-LE".format, "{}-A1".format, "EEG {}-M2".format, {"T7": "T3", "P8": "T6"}],
    ],
)
def test_channels_under_other_names(renames):
    assert_same(gathered(sheet(lambda data, index: data.rename_channels(renames[index]))))


def test_a_pair_of_scalp_sites_stays_and_ears_and_other_sensors_go():
    names = ["Fp1-F7", "F7-T3", "Cz", "A2-A1", "ECG", "EOG left", "Trigger"]
    cohort = gathered(sheet(lambda _, index: raw(index, names)))
    assert {name.split("_")[0] for name in cohort.features} == {"Fp1-F7", "F7-T7", "Cz"}
    assert findings(cohort, "dropped_channels")[0]["channels"] == sorted(names[3:])


def test_channels_in_another_order():
    assert_same(gathered(sheet(only_first(lambda data: data.reorder_channels(CHANNELS[::-1])))))


FAULTS = {
    "missing": lambda data: data.drop_channels("Cz"),
    "flat": lambda data: data.apply_function(lambda x: 0 * x, "Cz"),
    "marked bad": lambda data: data.info["bads"].append("Cz"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_channel_in_one_file_offers_the_choices(fault):
    dataset = sheet(only_first(FAULTS[fault]), people=6)
    with pytest.raises(InputError, match=f"r0.fif .Cz is {fault}.*common.*interpolate.*skip_file"):
        gathered(dataset)
    assert "Cz_alpha" not in gathered(dataset, bad_channels="common").features
    assert "s0" not in gathered(dataset, bad_channels="skip_file").design.subjects
    filled = gathered(dataset, bad_channels="interpolate")
    assert filled.features.shape == (30, 24) and filled.features.notna().all(axis=None)
    assert findings(filled, "interpolated_channels")[0]["subjects"] == ["s0"]


@pytest.mark.parametrize("fault", ["flat", "marked bad"])
def test_a_channel_that_is_faulty_in_every_file_is_left_out(fault):
    cohort = gathered(sheet(lambda data, _: FAULTS[fault](data)))
    assert findings(cohort, "dropped_channels")[0]["channels"] == ["Cz"]


@pytest.mark.parametrize("unit", ["", "UV"])
def test_a_wrong_unit(unit):
    cohort = gathered(sheet(only_first(lambda data: write_edf(data, unit=unit))))
    assert findings(cohort, "unusual_amplitude")[0]["subjects"] == ["s0"]
    assert_same(cohort, 1e-4)


@pytest.mark.parametrize(("faster", "follows"), [({0, 1}, False), ({0, 2}, True)])
def test_sampling_rates_that_differ(faster, follows):
    cohort = gathered(sheet(lambda data, i: data.resample(250) if i in faster else None))
    assert findings(cohort, "sampling_rates")
    assert bool(findings(cohort, "label_follows_sampling_rate")) == follows
    assert_same(cohort, 0.01)


def test_rates_that_differ_within_one_file():
    fast = edfio.EdfSignal(np.sin(np.arange(20 * 512)), 512, label="ECG")
    assert_same(gathered(sheet(only_first(lambda data: write_edf(data, [fast])))), 1e-4)


def test_a_band_above_nyquist():
    with pytest.raises(InputError, match=r"Nyquist frequency \(64 Hz\) of r0.fif"):
        gathered(sheet(), bands={"high": [30, 70]})


def test_an_edf_with_gaps():
    def with_gap(data):
        path = Path(write_edf(data, annotations=[]))
        content = path.read_bytes().replace(b"EDF+C", b"EDF+D")
        path.write_bytes(content.replace(b"+19\x14\x14", b"+91\x14\x14"))
        return str(path)

    with pytest.raises(InputError, match=r"own.edf.*gaps"):
        gathered(sheet(only_first(with_gap)))


def test_latin_1_annotations():
    def in_latin(data):
        path = Path(write_edf(data, annotations=[edfio.EdfAnnotation(1, 1, "gexffnet")]))
        path.write_bytes(path.read_bytes().replace(b"gexffnet", "geöffnet".encode("latin-1")))
        return str(path)

    dataset = sheet(only_first(in_latin))
    with pytest.raises(InputError, match=r"own.edf.*dataset.encoding"):
        gathered(dataset)
    assert_same(gathered(dataset | {"encoding": "latin-1"}), 1e-4)


@pytest.mark.parametrize(
    ("change", "reason", "left"),
    [
        (edited(lambda x: x[:, -5 * 128 :].fill(0)), "flat", [0, 1, 2, 3]),
        (edited(lambda x: x[2, 10 * 128 :][:3].fill(np.nan)), "near missing samples", [0, 1, 3, 4]),
        (
            only_first(lambda data: data.set_annotations(mne.Annotations(7, 2, "BAD_blink"))),
            "marked bad",
            [0, 3, 4],
        ),
        (edited(lambda x: x[1, 256:][:20].fill(0.01)), "above reject_uv", [1, 2, 3, 4]),
    ],
)
def test_unusable_windows_are_dropped_and_counted(change, reason, left):
    cohort = gathered(sheet(change), reject_uv=500)
    assert cohort.windows.query("subject == 's0'")["window"].tolist() == left
    assert f"{reason} (a: {5 - len(left)})" in findings(cohort, "dropped_windows")[0]["message"]
    assert cohort.features.notna().all(axis=None)


@pytest.mark.parametrize(
    ("suffix", "damaged"), [(".edf",) * 2, (".fif",) * 2, (".set",) * 2, (".vhdr", ".eeg")]
)
def test_damaged_files_are_listed_at_once(suffix, damaged):
    dataset = sheet(suffix=suffix)
    damages = [lambda b: b[: len(b) // 2 + 1], lambda b: b"", lambda b: b.replace(b"\n", b"\r\n")]
    for index, damage in enumerate(damages):
        path = Path(f"r{index}{damaged}")
        path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=r"(?s)r0\..*r1\..*r2\.") as error:
        gathered(dataset)
    assert "r3." not in str(error.value)


def test_every_format():
    suffixes = [".edf", ".bdf", ".vhdr", ".set"]
    assert_same(gathered(sheet(lambda data, i: made.save(data, f"r{i}{suffixes[i]}"))), 1e-4)


def test_eeglab_saved_as_matlab_7_3():
    def store(group, name, value):
        if isinstance(value, list):  # an array of structs is a group of references
            target = group.create_group(name)
            target.attrs["MATLAB_class"] = np.bytes_("struct")
            refs = group.require_group("#refs#")
            cells = [[store(refs, str(i), own["labels"]).ref] for i, own in enumerate(value)]
            target.create_dataset("labels", data=cells, dtype=h5py.ref_dtype)
            return target
        is_text = isinstance(value, str)
        values = np.array([*map(ord, value)], "uint16") if is_text else np.asarray(value, float)
        is_empty = not values.size
        stored = group.create_dataset(name, data=[0, 0] if is_empty else np.atleast_2d(values).T)
        stored.attrs["MATLAB_class"] = np.bytes_("char" if is_text else "double")
        if is_empty:
            stored.attrs["MATLAB_empty"] = 1
        return stored

    def as_hdf5(data):
        fields = loadmat(made.save(data, "old.set"), simplify_cells=True)
        with h5py.File("new.set", "w", userblock_size=512) as file:
            for name in ("data", "nbchan", "pnts", "trials", "srate", "xmin", "chanlocs"):
                store(file, name, fields[name])
            store(file, "event", np.empty(0))
        with Path("new.set").open("r+b") as file:
            file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
        return "new.set"

    assert_same(gathered(sheet(only_first(as_hdf5))))


def test_a_window_shorter_than_a_welch_segment():
    assert gathered(sheet(), window={"seconds": 0.5}).features.notna().all(axis=None)
    with pytest.raises(InputError, match=r"bands.narrow.*every 2 Hz"):
        gathered(sheet(), window={"seconds": 0.5}, bands={"narrow": [8.5, 9.5]})


def test_a_recording_shorter_than_a_window():
    short = only_first(lambda data: data.crop(0, 2))
    assert findings(gathered(sheet(short, people=6)), "short_recording")[0]["subjects"] == ["s0"]
    with pytest.raises(InputError, match=r"one subject only.*shorter than a window"):
        gathered(sheet(short))


def test_ids_stay_as_typed():
    ids = ["001", "01", "1", "NA", "0.00E+00", "Müller", "a/b", "../x", "ab", "AB"]
    cohort = gathered(sheet(people=len(ids), subject=ids) | {"distinct_ids": True})
    assert cohort.design.subjects == sorted(ids)
    assert len({path.name.lower() for path in Path("out0").glob("*.parquet")}) == len(ids)
    assert [f["subjects"] for f in findings(cohort, "similar_ids")] == [ids[:3], ["AB", "ab"]]


def test_sessions_keep_a_persons_nights_together():
    ids = [f"s{index % 4}" for index in range(8)]
    design = gathered(sheet(people=8, subject=ids, session=[1] * 4 + [2] * 4)).design
    assert (len(design.subjects), design.recording.max() + 1, design.session.max() + 1) == (4, 8, 2)


def test_one_file_listed_twice():
    dataset = sheet()
    rows = pd.read_csv("sheet.csv")
    pd.concat([rows, rows[:1]]).to_csv("sheet.csv", index=False)
    cohort = gathered(dataset)
    assert findings(cohort, "duplicate_recording")[0]["subjects"] == ["s0"]
    assert_same(cohort)


def test_one_recording_under_two_subjects():
    cohort = gathered(sheet(lambda _, index: raw(0) if index == 2 else None, people=6))
    assert findings(cohort, "duplicate_recording")[0]["subjects"] == ["s0", "s2"]
    assert cohort.design.group_of_subject.tolist() == [0, 1, 0, 2, 3, 4]


def test_labels_follow_the_name_of_an_event_and_not_its_code():
    def cut(data, index):
        codes = {"left": 1 + index % 2, "right": 2 - index % 2}
        events = [[256 * i, 0, codes[name]] for i, name in enumerate(["left", "right", "right"])]
        epochs = mne.Epochs(data, np.array(events), codes, 0, 255 / 128, baseline=None)
        return made.save(epochs, f"r{index}-epo.fif")

    windows = gathered(sheet(cut) | {"events": {"left": "L", "right": "R"}}).windows
    assert windows["label"].tolist() == ["L", "R", "R"] * 4
    assert set(windows["duration"]) == {2}


def test_overlapping_windows():
    cohort = gathered(sheet(), window={"seconds": 4, "overlap": 0.5})
    assert findings(cohort, "overlapping_windows")
    assert cohort.windows["onset"].tolist() == list(range(0, 17, 2)) * 4


def test_a_class_with_one_subject():
    with pytest.raises(InputError, match=r"class 'b' comes from one subject only \(s1\)"):
        gathered(sheet(people=3))
