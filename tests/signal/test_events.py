"""Labels from wherever they are, with every event accounted for."""

import datetime
from pathlib import Path

import mne
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import made
from eegleak import InputError
from eegleak.cohort.accounting import account_for_events
from eegleak.config.cleaning import Window
from eegleak.config.reading import Reading
from eegleak.files.writing import read_json
from eegleak.signal.events.event import Event
from eegleak.signal.recorded import Signal
from eegleak.signal.results import SurveyedEvents, WindowNotes
from eegleak.signal.windows import lay_out
from eegleak.sources.recording import Recording
from held import SITES, Cut, edf, eeglab, listed, noise, vhdr, write
from running import findings, gathered

STAGES = [(0, 8, "W"), (8, 8, "2"), (16, 4, "?")]
STAGED = [(0, "wake"), (4, "wake"), (8, "N2"), (12, "N2")]
TRIALS = {"events": {"1": "left", "2": "right"}, "epoch": {"start": 0, "stop": 2}}


def night(annotations, **more):
    row = ["P", edf("night.edf", SITES, noise(0, 4, 20)), annotations]
    return listed([row], "subject,path,annotations", **{"events": {"W": "wake", "2": "N2"}} | more)


def saved_by_mne(name, **more):
    mne.Annotations(*zip(*STAGES, strict=True), **more).save(name)
    return name


FILES_OF_EVENTS = {
    "hypnogram": lambda: edf("h.edf", [], [], events=STAGES),
    "table": lambda: write("h.csv", [("Onset", "Duration", "Label"), *STAGES]),
    "semicolons": lambda: write(
        "h.csv",
        [
            ["scored"],
            ("label", "onset", "duration"),
            ("W", "0,0", 8),
            ("2.0", 8, "8,0"),
            ("?", 16, 4),
        ],
        ";",
    ),
    "by channel, with comments": lambda: write(
        "h.csv",
        [["# version = 1"], ("channel", "start_time", "stop_time", "label")]
        + [(site, onset, onset + length, name) for onset, length, name in STAGES for site in SITES],
    ),
    "text of MNE": lambda: saved_by_mne("h.txt"),
    "CSV of MNE": lambda: saved_by_mne("h.csv"),
    "FIF": lambda: saved_by_mne("h-annot.fif"),
}


@pytest.mark.parametrize("kind", FILES_OF_EVENTS)
def test_labels_from_a_file_beside_the_recording(kind):
    dataset = night(file := FILES_OF_EVENTS[kind]())
    cut = Cut(dataset)
    assert cut.windows == STAGED
    assert "'?'" in cut.finding("unmatched_events")
    assert Path(file) in cut.plan.preprocessing("P")["reads"]


def test_a_csv_of_mne_whose_first_event_is_late():
    mne.Annotations([8], [4], ["W"]).save("h.csv")
    assert Cut(night("h.csv", events={"W": "wake"})).windows == [(8, "wake")]


def test_a_hypnogram_that_starts_later_than_its_recording():
    cut = Cut(night(edf("h.edf", [], [], events=STAGES, starttime=datetime.time(0, 0, 2))))
    assert cut.windows == [(onset + 2, label) for onset, label in STAGED]
    assert "night.edf" in cut.finding("shifted_annotations")


def test_a_table_of_labels_needs_no_map():
    rows = [("onset", "duration", "label"), (0, 8, "calm"), (8, 8, "bad"), (5, 1, "BAD_blink")]
    cut = Cut(night(write("h.csv", rows), events=None))
    assert cut.windows == [(0, "calm"), (8, "bad"), (12, "bad")]


def test_an_event_called_na_is_no_class_unless_it_is_kept():
    dataset = night(write("h.csv", [("onset", "duration", "label"), (0, 4, "a"), (8, 4, "NA")]))
    with pytest.raises(InputError, match=r"the label is 'NA' for night.*keep"):
        Cut(dataset | {"events": None})
    assert Cut(dataset | {"events": None}, keep={"classes": ["a"]}).windows == [(0, "a")]


def test_another_spelling_does_not_pass_for_the_time_between_events():
    file = write("h.csv", [("onset", "duration", "label"), (0, 8, "ictal"), (12, 4, "Ictal.")])
    with pytest.raises(InputError, match=r"'Ictal.' is spelled almost like.*count as calm"):
        Cut(night(file, events={"ictal": "ictal"}, unlabelled="calm"))


def test_files_of_events_that_cannot_be_used():
    with pytest.raises(
        InputError, match=r"h.csv: events need the filled columns onset, duration and label"
    ):
        Cut(night(write("h.csv", [("when", "what"), (1, "W")])))
    with pytest.raises(InputError, match=r"h.csv.*'00:01'.*seconds"):
        Cut(night(write("h.csv", [("onset", "duration", "label"), ("00:01", 4, "W")])))
    with pytest.raises(InputError, match=r"h.edf: this holds annotations.*column annotations"):
        Cut(listed([["P", FILES_OF_EVENTS["hypnogram"](), "a"]]))


def test_stretches_in_the_sheet():
    values = noise(0, 4, 20)
    values[:, 1200:] += 40 * np.sin(np.arange(800) * 2 * np.pi / 10)
    file, quiet = edf("a.edf", SITES, values), edf("b.edf", SITES, noise(1, 4, 8))
    header = "subject,path,label,onset,duration,scorer"
    rows = [["P", file, "ictal", 12, 8, "x"], ["P", file, "calm", 0, 12, "x"]]
    cut = Cut(listed(rows, header))
    assert cut.windows == [(0, "calm"), (4, "calm"), (8, "calm"), (12, "ictal"), (16, "ictal")]
    assert (cut.table["Fz_alpha"] > 0.7).tolist() == [False] * 3 + [True] * 2
    assert set(cut.table["recording"]) == {"a"} and "scorer" in cut.finding("unused_column")
    rest = Cut(listed([rows[0], ["P", quiet, "", "", "", ""]], header, unlabelled="calm"))
    assert rest.windows == [*cut.windows, (0, "calm"), (4, "calm")]
    twice = Cut(listed([["P", file, "", "", "", ""], rows[0]], header, unlabelled="calm"))
    assert twice.windows == cut.windows
    with pytest.raises(InputError, match="one of them stands for the whole file"):
        Cut(listed([["P", file, "calm", "", "", ""], rows[0]], header, unlabelled="calm"))
    with pytest.raises(InputError, match=r"row 2: a stretch needs an onset, and a duration"):
        Cut(listed([["P", file, "ictal", 12, "", "x"]], header))
    with pytest.raises(InputError, match=r"rows 2, 3 list a.edf.*onset and duration"):
        Cut(listed(rows, "subject,path,label,a,b,scorer"))


def test_an_onset_that_is_a_covariate_is_no_stretch():
    rows = [["P", edf("a.edf", SITES, noise(0, 4, 8)), "a", 61, 4]]
    dataset = listed(rows, "subject,path,label,onset,duration", covariates=["onset", "duration"])
    assert Cut(dataset).windows == [(0, "a"), (4, "a")]


def test_a_stretch_bounds_the_files_own_events():
    file = edf("a.edf", SITES, noise(0, 4, 20), events=[(2, 0, "1"), (9, 0, "2"), (15, 0, "1")])
    cut = Cut(listed([["P", file, 0, 12]], "subject,path,onset,duration", **TRIALS))
    assert cut.windows == [(2, "left"), (9, "right")]
    assert cut.dropped == {"outside the listed stretches": 1}


def pulses(rest=0):
    codes = np.full(2000, rest)
    for start, code in ((0, 1), (500, 2), (1000, 3), (1500, 1)):
        codes[start : start + 4] += code
    codes[999] += 1  # one line of the code 3 rises a sample early
    return codes


def with_stim_channel():
    volts = np.vstack([noise(0, 4, 20) * 1e-6, pulses() & 1, pulses()])
    info = mne.create_info([*SITES, "STI 001", "STI 014"], 100, ["eeg"] * 4 + ["stim"] * 2)
    return made.save(mne.io.RawArray(volts, info, first_samp=777), "a_raw.fif")


def in_microvolts(path):
    """Some recorders give the status channel the range of the others, which means nothing."""
    content = Path(path).read_bytes()
    Path(path).write_bytes(content.replace(b"-8388608", b"-187470 ", 1))
    return path


WITH_TRIGGERS = {
    "BioSemi": lambda: edf("a.bdf", SITES, noise(0, 4, 20), codes={"Status": pulses(0x150000)}),
    "open inputs": lambda: edf("a.bdf", SITES, noise(0, 4, 20), codes={"Status": pulses(-256)}),
    "BDF with a scale": lambda: in_microvolts(WITH_TRIGGERS["BioSemi"]()),
    "FIF": with_stim_channel,
    "stored as EEG": lambda: vhdr(
        "a.vhdr", [*SITES, "MARKER"], np.vstack([noise(0, 4, 20), pulses()])
    ),
    "faster than the EEG": lambda: edf(
        "a.edf",
        SITES,
        noise(0, 4, 20),
        codes={"Trigger": pulses().repeat(2) * (np.arange(4000) != 1998)},
    ),
}


@pytest.mark.parametrize("kind", WITH_TRIGGERS)
def test_codes_on_a_trigger_channel(kind):
    cut = Cut(listed([["P", WITH_TRIGGERS[kind]()]], "subject,path", **TRIALS))
    assert cut.windows == [(0, "left"), (5, "right"), (15, "left")]
    assert cut.survey["events"]["unmatched"] == {"3": 1, "1 (on the way to another code)": 1}
    assert cut.channels == SITES


def test_pulses_need_an_epoch_and_states_do_not():
    dataset = listed([["P", WITH_TRIGGERS["BioSemi"]()]], "subject,path", events=TRIALS["events"])
    with pytest.raises(InputError, match=r"dataset.epoch"):
        Cut(dataset)
    edf("a.bdf", SITES, noise(0, 4, 20), codes={"Status": np.repeat([3, 1, 1, 0, 2], 400)})
    cut = Cut(dataset | {"events": {"1": "a", "0": "b"}})
    assert cut.windows == [(4, "a"), (8, "a"), (12, "b")]


def test_brainvision_markers_by_either_name():
    file = vhdr("a.vhdr", SITES, noise(0, 4, 20), markers=[("Stimulus", "S  1", 300)])
    for name in ("Stimulus/S  1", "S 1"):
        dataset = listed([["P", file]], "subject,path", **TRIALS | {"events": {name: "left"}})
        assert Cut(dataset).windows == [(3, "left")]


def test_an_eeglab_epoch_has_the_event_that_it_is_locked_to():
    epochs = [(["target", "rt"], [0.0, 400.0]), (["target"], [0.0])]
    epochs += [(["target", "standard", "rt"], [-150.0, 0.0, 300.0]), (["standard"], [0.0])]
    values = noise(0, 4, 4).reshape(4, 100, 4)
    file = eeglab("a.set", SITES, values, epochs=epochs, start=-0.2)
    cut = Cut(listed([["P", file]], "subject,path", events={"target": "T", "standard": "S"}))
    assert cut.table["label"].tolist() == list("TTSS") and cut.table["onset"].isna().all()
    assert cut.survey["events"]["unmatched"]["rt (not at time 0 of its epoch)"] == 2


@pytest.mark.parametrize("kind", ["boundary", -99])
@pytest.mark.parametrize("first", [700, 701])
def test_an_eeglab_boundary_is_cut_where_eeglab_cuts(kind, first):
    values = noise(0, 4, 20, 128)
    values[:, first:] += 2000
    file = eeglab("a.set", SITES, values, 128, events=[(kind, 0.5), (kind, first + 0.5)])
    cut = Cut(listed([["P", file, "a"]]), reject_uv=200)
    assert cut.table["onset"].tolist() == [0, *((first + 512 * i) / 128 for i in range(3))]
    assert not cut.dropped and not cut.finding("lost_annotations")


def test_epochs_without_events_have_no_time():
    def cut(data, index):
        epochs = mne.EpochsArray(np.stack(np.split(data.get_data(), 5, axis=1)), data.info)
        return made.save(epochs.drop([1]), f"r{index}-epo.fif")

    cohort = gathered(made.sheet(cut))
    assert cohort.windows["onset"].isna().all() and not findings(cohort, "overlapping_windows")
    described = read_json(cohort.description)
    assert not described["design"]["time_order"]


def test_two_identical_trials():
    def repeat(data, index):
        if index == 1:
            data[:, 1536:2048] = data.get_data(start=512, stop=1024)
        return data

    def as_epochs(data, index):
        return made.save(mne.make_fixed_length_epochs(repeat(data, index), 4), f"r{index}-epo.fif")

    for change in (repeat, as_epochs):
        (found,) = findings(gathered(made.sheet(change)), "duplicate_rows")
        assert found["subjects"] == ["s1"]


def test_every_event_is_accounted_for():
    events = [(1, 0, "1"), (1, 0, "1"), (4, 0, "2"), (8, 0, "1"), (8.5, 1, "BAD_"), (12, 0, "2")]
    events += [(14, 0, "One"), (19, 0, "2"), (25, 0, "1")]
    rows = [[f"P{i}", edf(f"{i}.edf", SITES, noise(i, 4, 20), events=events)] for i in range(3)]
    rows.append(["P3", edf("3.edf", SITES[:3], noise(3, 3, 20), events=events)])
    cohort = gathered(listed(rows, "subject,path", **TRIALS), bad_channels="skip_file")
    accounts = read_json(cohort.description)["data"]["events"]
    left, right = accounts["labels"]
    assert (left["found"], left["kept"], right["found"], right["windows_kept"]) == (16, 3, 12, 6)
    assert left["dropped"] == {
        "marked bad": 3,
        "outside the recording": 3,
        "within another event of its label": 3,
        "in a file that is left out": 4,
    }
    assert accounts["unmatched"] == {"One": 4}


def test_a_lost_event_or_window_stops_the_run():
    notes = [WindowNotes(laid_out={"a": 2}, events={"a": {"": 2}})]

    def account(found, rows):
        surveyed = SurveyedEvents(found={"a": found}, in_skipped_files={}, unmatched={})
        return account_for_events(surveyed, notes, pd.Series(["a"] * rows))

    assert account(2, 2).labels[0].kept == 2
    for found, rows in ((3, 2), (2, 1)):
        with pytest.raises(InputError, match="do not add up"):
            account(found, rows)


TEN_SECONDS = made.raw(0, SITES, 10, 100)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(st.integers(-20, 120), st.integers(0, 60), st.sampled_from("ab")), max_size=6
    ),
    st.sampled_from([None, {"start": -0.5, "stop": 1}]),
)
def test_any_event_gets_a_row_and_no_kept_window_another_label(drawn, epoch):
    events = [Event(name, at / 10, length / 10, label=name) for at, length, name in drawn]
    recording = Recording(subject="", name="", path="")
    signal = Signal(recording, Reading(epoch=epoch), TEN_SECONDS, events=events)
    windows = lay_out(signal, None if epoch else Window(seconds=1))
    assert set(windows["event"]) == set(range(len(events)))
    kept = windows[windows["reason"] == ""]
    assert kept["start"].is_unique and kept["start"].between(0, 900).all()
    for onset, label in zip(kept["onset"], kept["label"], strict=True) if not epoch else ():
        others = [e for e in events if e.label != label and e.duration]
        assert all(e.onset > onset + 0.98 or e.onset + e.duration < onset + 0.02 for e in others)
