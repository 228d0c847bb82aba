"""What is measured of eyes, muscle, heart, mains and drift, and what is said of it."""

from pathlib import Path

import edfio
import mne
import numpy as np
import pandas as pd
import pytest

import made
from eegleak.analyses.artefacts import compute, describe
from eegleak.analyses.artefacts.channels import other_channels
from eegleak.analyses.artefacts.measures import Samples, Windows, described
from eegleak.config.reading import Reading
from eegleak.core.errors import NotApplicable
from eegleak.signal.reading import open_recording
from eegleak.sources.recording import Recording, Sidecars
from eegleak.validation.simulation import of_recordings
from running import gathered, subjects

SFREQ = 200
TIME = np.arange(4 * SFREQ) / SFREQ
NAMES = ["Fp1", "F7", "F8", "Cz"]
NOISE = np.random.default_rng(0).normal(0, 10, (20, len(NAMES), len(TIME)))


def measured(added=0.0, names=NAMES, **others):
    others = {kind: Samples(values, SFREQ) for kind, values in others.items()}
    return described(Windows(Samples(NOISE + added, SFREQ), names, others))


def change(added):
    return (measured(added).select_dtypes(float) - measured().select_dtypes(float)).mean()


def wave(hz):
    return np.sin(2 * np.pi * hz * TIME)


def test_measures_have_their_known_values():
    beats = 500 * np.exp(-(((1.25 * TIME % 1 - 0.5) / 0.02) ** 2))
    table = measured(30 * wave(60), ECG=NOISE[:, :1] + beats, EMG=NOISE[:, :2])
    found = table.mean(numeric_only=True)
    assert found["heart_rate"] == pytest.approx(75, abs=0.5)
    for name in ("emg", "fast", "faster"):  # white noise, which the line must not leak into
        assert 10 ** found[name] == pytest.approx(10**2 / (SFREQ / 2), rel=0.1)
    assert 10 ** found["mains_60"] == pytest.approx(30**2 / 2 / 1.5, rel=0.02)  # Hann's bandwidth
    assert found["mains_60_prominence"] > 2 and found["mains_50_prominence"] < 0.1


def test_an_artefact_raises_size_and_prominence_and_the_brain_does_not():
    blink = change(150 * np.exp(-(((TIME - 2) / 0.1) ** 2)))
    assert blink["blinks"] > 1 and blink["blinks_prominence"] > 1
    drift = change(50 * TIME)
    assert drift["slope"] > 1 and drift["slope_prominence"] > 1 and abs(drift["blinks"]) < 1e-6
    delta = change(40 * wave(2))
    assert delta["blinks"] > 1 and delta["blinks_prominence"] < 0
    assert change(10 * wave(6.5))["blinks"] < 0.1
    assert change(40 * wave(20))[["fast", "faster"]].abs().max() < 0.01
    assert change(2 * NOISE).filter(like="prominence").abs().max() < 1e-4


def test_what_cannot_be_measured_has_a_reason_and_no_number():
    design = of_recordings([(person, np.full(5, person % 2)) for person in range(4)], 2)
    slow = described(Windows(Samples(NOISE[..., :100], 100), ["C3", "C4", "O1", "O2"]))
    rows = compute.artefacts(design, slow, {}, 2, 0).artefacts
    assert all(row.new_subjects is None and row.above_chance is None for row in rows)
    reasons = ["above the eyes", "100 Hz is too low", "no ECG", "100 Hz is too low", "than 2 s"]
    assert all(reason in row.why for reason, row in zip(reasons, rows, strict=True))
    with pytest.raises(NotApplicable, match="filtered out"):
        compute.usable_measures(design, measured(), "mains")


def test_own_channels_are_used_only_if_nearly_everyone_has_them():
    design = of_recordings([(person, np.full(5, person % 2)) for person in range(4)], 2)
    table = measured(EOG=NOISE[:, :1], ECG=NOISE[:, :1])
    assert [m.name for m in compute.usable_measures(design, table, "eyes")] == ["eog"]
    mixed = pd.concat([table[:15], measured()[15:]])
    assert [m.name for m in compute.usable_measures(design, mixed, "eyes")] == ["blinks", "glances"]
    with pytest.raises(NotApplicable, match="for 1 of the 4 people, there is no ECG"):
        compute.usable_measures(design, mixed, "heart")


def judged(size, prominence, brain, classes=2):
    """Each argument says how far that follows the label. The model sees the size and the brain."""
    rng = np.random.default_rng(0)
    labels = np.arange(40) % 2 if classes == 2 else np.linspace(-0.5, 1.5, 40)
    design = of_recordings([(p, np.full(6, y)) for p, y in enumerate(labels)], classes)
    noise = rng.standard_normal((3, 40))[:, design.subject] + 0.3 * rng.standard_normal((3, 240))
    X = noise.T + np.outer(design.truth, [size, prominence, brain])
    table = pd.DataFrame({"mains_50": X[:, 0], "mains_50_prominence": X[:, 1] + 9})
    _, predictions = compute.Scoring(design, 3, 0, 2)(X[:, [0, 2]])
    result = compute.artefacts(design, table, {"mine": predictions}, 3, 0)
    return result.artefacts[3], result.findings


@pytest.mark.parametrize("classes", [2, 1])
def test_a_score_that_rests_on_an_artefact_is_threatened(classes):
    row, (threat,) = judged(2, 2, 0, classes)
    assert row.above_chance and row.models[0].is_threat
    assert not row.models[0].remaining.is_above(0.5 if classes == 2 else 0)
    assert (threat.code, threat.classifier) == ("label_follows_artefact", "mine")


def test_a_score_that_beats_the_artefact_and_remains_is_not():
    row, threats = judged(1.3, 2, 8)
    assert row.above_chance and row.models[0].remaining.value > 0.9 and not threats
    row, threats = judged(0, 0, 8)
    assert row.above_chance is False and not row.models and not threats


@pytest.mark.parametrize("prominence", [0, -2])
def test_power_that_does_not_stand_out_is_neither_a_threat_nor_clear(prominence):
    row, threats = judged(2, prominence, 0)
    assert row.above_chance is None and "the brain may be its source" in row.why and not threats


def test_tables_and_one_person_are_left_out():
    cohort = gathered(made.table_config(made.table(people=4)))
    with pytest.raises(NotApplicable, match="table of features"):
        compute.run(cohort, [], [], [], [], 2, 0)
    with pytest.raises(NotApplicable, match="it failed"):
        compute.run(cohort, [Path("absent.parquet")], [], [], [], 2, 0)
    cohort.design = of_recordings([(0, np.arange(6) % 2)], 2)
    with pytest.raises(NotApplicable, match="only one person"):
        compute.run(cohort, [], [], [], [], 2, 0)


def with_stepping_emg(data, index):
    """Its power is 100 times as high in each stretch of 4 s as in the one before."""
    emg = np.sin(2 * np.pi * 30 * data.times) * 10 ** (data.times // 4) * 1e-7
    data.add_channels([mne.io.RawArray([emg], mne.create_info(["Chin"], 128, "eeg"))])
    return data


def as_epochs(data, index):
    epochs = mne.make_fixed_length_epochs(with_stepping_emg(data, index), 4, preload=True)
    return made.save(epochs.drop([1]), f"r{index}-epo.fif")


def as_text(data, index):
    frame = with_stepping_emg(data, index).to_data_frame().drop(columns="time")
    frame.to_csv(f"r{index}.csv", index=False)
    return f"r{index}.csv"


def with_a_bad_stretch(data, index):
    return with_stepping_emg(data, index).set_annotations(mne.Annotations(5, 1, "BAD_move"))


def describe_first(plan, folder):
    epochs, own = folder / "s0-epo.fif", plan.recordings["s0"]
    describe.run(own, plan.reading, {}, plan.settings.window, None, epochs, Path("own.parquet"))
    return pd.read_parquet("own.parquet")


@pytest.mark.parametrize(
    ("saved", "steps"),
    [(with_a_bad_stretch, [0, 2, 3, 4]), (as_epochs, [0, 2, 3, 4]), (as_text, [0, 1, 2, 3, 4])],
)
def test_the_windows_are_the_runs_own_in_blocks_of_any_size(saved, steps, monkeypatch):
    rate = {"sampling_rate": 128} if saved is as_text else {}
    plan, folder = subjects(made.sheet(saved, people=2) | rate)
    table = describe_first(plan, folder)
    assert table["window"].tolist() == pd.read_parquet(folder / "s0.parquet")["window"].tolist()
    assert ((table["emg"] - table["emg"][0]) / 2).tolist() == pytest.approx(steps, abs=0.01)
    monkeypatch.setattr(describe, "BATCH_VALUES", 5000)
    pd.testing.assert_frame_equal(describe_first(plan, folder), table, atol=1e-5)


def test_a_recording_that_cannot_be_read_again_stops_nothing():
    plan, folder = subjects(made.sheet(people=2), window={"overlap": 0.5})
    Path("r0.fif").write_bytes(b"")
    table = describe_first(plan, folder)
    assert len(table) == 9 and (table["blinks_why"] == describe.UNREAD).all()


def test_channels_are_found_by_name_or_type_at_their_own_rate():
    rng = np.random.default_rng(0)
    rates = {"Fpz": 100, "Cz": 100, "EMG chin": 1, "EKG": 200, "EXG1": 100, "EOG old": 100}
    signals = [edfio.EdfSignal(rng.normal(size=8 * r), r, label=name) for name, r in rates.items()]
    edfio.Edf(signals).write("r.edf")
    Path("c.tsv").write_text("name\ttype\tstatus\nEXG1\tVEOG\tgood\nEOG old\tEOG\tbad\n")
    own = Recording(
        subject="s", name="r", path="r.edf", label="a", sidecars=Sidecars(channels="c.tsv")
    )
    found = other_channels(open_recording(own, Reading()))
    assert {kind: (c.stored, c.signal.sfreq) for kind, c in found.items()} == {
        "EOG": (["EXG1"], 100),
        "EMG": (["EMG chin"], 1),
        "ECG": (["EKG"], 200),
    }
