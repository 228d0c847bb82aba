"""BIDS as it is published."""

from pathlib import Path

import numpy as np
import pytest

from eegleak import InputError
from eegleak.cli.main import main
from held import SITES, Cut, bids, edf, eeglab, listed, noise, vhdr, write

BIDS = {"kind": "bids", "path": "bids"}
SIDES = {"events": {"left": "L", "right": "R"}}


def with_events(header, *rows, stem="sub-1_task-x", **more):
    start = bids(stem, [("onset", "duration", *header.split()), *rows])
    return vhdr(f"{start}.vhdr", SITES, noise(0, 4, 16), **more)


def people(header, *rows):
    write("bids/participants.tsv", [("participant_id", *header.split()), *rows], "\t")


def resting(*stems):
    for index, stem in enumerate(stems):
        edf(f"{bids(stem)}.edf", SITES, noise(index, 4, 4))


def started(capsys):
    assert main(["init", "bids"]) == 0
    return Path("eegleak.yaml").read_text() + capsys.readouterr().out


def test_one_type_with_several_values_keeps_its_name(capsys):
    with_events("trial_type value", (0, 4, "left", 1), (4, 4, "right", 2), (8, 4, "left", 11))
    assert Cut(BIDS | SIDES).windows == [(0, "L"), (4, "R"), (8, "L")]
    assert Cut(BIDS | {"events": {"left/11": "L"}}).windows == [(8, "L")]
    assert '{"left": a label, "right": a label}' in started(capsys)


def test_codes_only_under_value(capsys):
    with_events("trial_type value", (0, 4, "n/a", 1), (4, 4, "n/a", "2.0"), ("n/a", 4, "n/a", 1))
    cut = Cut(BIDS | {"events": {"1": "L", "2": "R"}})
    assert cut.windows == [(0, "L"), (4, "R")] and cut.dropped == {"without a time": 1}
    assert '{"1": a label, "2.0": a label}' in started(capsys)


def test_another_column_a_stimulus_and_one_of_two_devices(capsys):
    rows = [(0, 4, "go", 0, "a.png"), (4, 8, "go", 2, "b.png")]
    with_events("trial_type stage stim_file", *rows, stem="sub-1_task-x_acq-psg")
    edf(f"{bids('sub-1_task-x_acq-band')}.edf", ["HB_1", "HB_2"], noise(1, 2, 16))
    dataset = BIDS | {"events": {"0": "W", "2": "N2"}}
    with pytest.raises(InputError, match=r"(?s)dataset.acquisitions.*'stage'.*event_column"):
        Cut(dataset)
    cut = Cut(dataset | {"event_column": "stage", "acquisitions": "psg", "stimulus": "stim_file"})
    assert cut.windows == [(0, "W"), (4, "N2"), (8, "N2")]
    assert cut.table["stimulus"].tolist() == ["a.png", "b.png", "b.png"]
    with pytest.raises(InputError, match=r"dataset.stimulus: 'picture'"):
        Cut(dataset | {"event_column": "stage", "acquisitions": "psg", "stimulus": "picture"})
    offered = started(capsys)
    assert '# event_column: "stage"' in offered and '# acquisitions: ["band", "psg"]' in offered


def test_the_session_as_the_label():
    resting("sub-1_ses-on_task-x", "sub-1_ses-off_task-x")
    cut = Cut(BIDS | {"label": "session"})
    assert (
        cut.table["label"].tolist() == ["off", "on"] and cut.plan.manifest.labels.kind == "session"
    )


def test_one_person_under_several_ids(capsys):
    resting(*(f"sub-{i}_task-x" for i in range(4)))
    people(
        "group pid kin", *((f"sub-{i}", "a", "ppqr"[i], "ff"[i : i + 1] or "n/a") for i in range(4))
    )
    assert "dataset.subject: pid" in Cut(BIDS | {"label": "group"}).finding("repeated_people")
    table = Cut(BIDS | {"label": "group", "subject": "pid", "family": "kin"}).table
    assert table["subject"].tolist() == list("ppqr") and table["session"].tolist() == list("0123")
    assert table["family"].fillna("-").tolist() == list("ff--")
    assert 'subject: "pid"   # GUESS' in started(capsys)


def test_a_person_who_is_not_kept_cannot_stop_the_run():
    resting("sub-1_task-x", "sub-2_task-x", "sub-3_task-x")
    people("group note", ("sub-1", "a", '"open'), ("sub-1", "a"), ("sub-2", "n/a", ""))
    Path("bids/sub-3/eeg/sub-3_task-x_eeg.edf").write_bytes(b"")
    with pytest.raises(InputError, match=r"no 'group' for sub-2.*keep"):
        Cut(BIDS | {"label": "group"})
    for keep in ({"subjects": ["1"]}, {"classes": ["a"]}):
        cut = Cut(BIDS | {"label": "group"}, keep=keep)
        assert cut.windows == [(0, "a")] and "2 recordings" in cut.finding("dropped_recordings")


@pytest.mark.parametrize("suffix", [".edf", ".vhdr", ".set", "epochs.set"])
def test_channels_are_matched_by_name_and_typed_where_they_have_a_type(suffix):
    names = [*SITES, "VEOG", "C3"]
    rows = [("C3", "ECG", "good"), ("Oz", "eeg", "bad"), *((n, "n/a", "n/a") for n in names[:3])]
    start = bids("sub-1_task-x", channels=[("name", "type", "status"), *rows])
    with Path(f"{start[:-3]}channels.tsv").open("ab") as file:
        file.write("VEOG\tn/a\tµV".encode("latin-1"))
    if suffix == "epochs.set":
        eeglab(f"{start}.set", names, noise(0, 6, 8).reshape(6, 400, 2), epochs=[(["x"], [0])] * 2)
    else:
        {".edf": edf, ".vhdr": vhdr, ".set": eeglab}[suffix](start + suffix, names, noise(0, 6, 8))
    assert Cut(BIDS | {"label": "task"}).channels == ["Fz", "Cz", "Pz"]


def test_sidecars_that_are_not_needed_or_are_inherited():
    resting("sub-1_task-x_run-01")
    for name in ("electrodes.tsv", "coordsystem.json", "task-x_run-01_eeg.json"):
        write(f"bids/sub-1/eeg/sub-1_{name}", [["{broken"]])
    write("bids/sub-1/eeg/sub-1_task-x_run-1_events.tsv", [["onset"], ["soon"]])
    write("bids/participants.tsv", [["nothing"]])
    write("bids/task-x_channels.tsv", [("name", "type"), ("Oz", "MISC")], "\t")
    scans = [("filename", "acq_time"), ("eeg/sub-1_task-x_run-01_eeg.edf", "1970-01-02T00:00:00")]
    write("bids/sub-1/sub-1_scans.tsv", scans, "\t")
    cut = Cut(BIDS | {"label": "task"})
    assert cut.channels == SITES[:3] and cut.survey["recordings"][0]["started"] == 86400
    assert "events.tsv cannot be read" in cut.finding("unused_sidecar")
    read = {path.name for path in cut.plan.preprocessing("1")["reads"]}
    assert {"sub-1_scans.tsv", "task-x_channels.tsv", "sub-1_task-x_run-1_events.tsv"} < read


def test_marks_in_the_file_and_in_the_table_both_count():
    markers = [("New Segment", "", 150), ("Comment", "BAD_blink", 500)]
    file = with_events(
        "trial_type value", (0, 16, "left", 1), (9, 0, "n/a", "boundary"), markers=markers
    )
    cut = Cut(BIDS | {"events": {"left": "L"}})
    assert cut.windows == [(12, "L")] and cut.dropped == {"across a break": 2, "marked bad": 1}
    vhdr(file, SITES, noise(0, 4, 16), markers=[*markers, ("New Segment", "", 900)])
    through_a_sheet = Cut(listed([["1", file, "x"]]))
    assert Cut(BIDS | {"label": "task"}).windows == through_a_sheet.windows == [(9, "x")]
    Path(file).with_suffix(".vmrk").unlink()
    with pytest.raises(InputError, match=r"MarkerFile= names .*vmrk, which is missing"):
        Cut(BIDS | {"label": "task"})


@pytest.mark.parametrize("suffix", [".set", ".edf"])
def test_epochs_are_labelled_by_the_row_at_their_time_zero(suffix):
    rows = [(0.5, 0, "left"), (1.1, 0, "right"), (2.5, 0, "right"), (4.5, 0, "left")]
    description = {"RecordingType": "epoched", "EpochLength": 2}
    start = bids("sub-1_task-x", [("onset", "duration", "trial_type"), *rows], None, description)
    values = noise(0, 4, 6)
    if suffix == ".set":
        cut = np.stack(np.split(values, 3, axis=1), axis=-1)
        eeglab(f"{start}.set", SITES, cut, epochs=[(["x"], [0])] * 3, start=-0.5)
    else:
        edf(f"{start}.edf", SITES, values)
    table = Cut(BIDS | SIDES).table
    assert table["label"].tolist() == list("LRL") and set(table["duration"]) == {2}
    assert table["onset"].isna().all()


def test_a_discontinuous_recording_is_cut_at_its_breaks_or_refused():
    def windows(*rows):
        events = [("onset", "duration", "trial_type"), *rows]
        start = bids("sub-1_task-x", events, None, {"RecordingType": "discontinuous"})
        edf(f"{start}.edf", SITES, noise(0, 4, 16))
        return Cut(BIDS | {"label": "task"}).table["onset"].tolist()

    assert windows((0, 7, "trial"), (7, 9, "trial")) == windows((7, 0, "boundary")) == [0, 7, 11]
    with pytest.raises(InputError, match="discontinuous, and nothing says where the breaks are"):
        windows((7, 1, "cue"))


def test_na_is_no_person_site_or_class():
    resting("sub-1_task-x", "sub-2_task-x")
    people("mixed known", ("sub-1", "a", "x"), ("sub-2", "NA", "y"))
    for key in ("subject", "site", "label"):
        with pytest.raises(InputError, match=r"no 'mixed' for sub-2|the label is 'NA'"):
            Cut(BIDS | {"label": "known", key: "mixed"})


def test_a_processed_copy_is_not_counted_twice():
    resting("sub-1_task-x", "sub-1_task-x_desc-clean", "sub-1_task-x_desc-ica")
    cut = Cut(BIDS | {"label": "task"})
    assert cut.table["recording"].tolist() == ["sub-1_task-x"]
    assert "desc-clean" in cut.finding("dropped_recordings")
    Path("bids/sub-1/eeg/sub-1_task-x_eeg.edf").unlink()
    with pytest.raises(InputError, match="desc-ica is also stored as sub-1_task-x_desc-clean"):
        Cut(BIDS | {"label": "task"})


def test_people_by_a_pattern_and_events_by_run():
    for stem in ("sub-21A_task-x_run-04", "sub-21B_task-x_run-06"):
        with_events("trial_type", (0, 4, "T1"), stem=stem)
    named = {"subject_pattern": r"^(\d+)", "events": {"4/T1": "hand", "6/T1": "foot"}}
    table = Cut(BIDS | named).table
    assert set(table[["subject", "session", "label"]].sum(axis=1)) == {"2121Ahand", "2121Bfoot"}
