"""Look-alikes of how corpora and scorers keep stages and seizures."""

from pathlib import Path

import mne
import pandas as pd
import pytest

import made
from eegleak import InputError
from eegleak.cli.starter.recognising import recognise
from eegleak.config.event_names import without_doubt
from eegleak.config.reading import Reading
from eegleak.signal.reading import open_recording
from eegleak.sources.recording import Recording, Stretch
from held import SITES, edf, noise, write


def labelled(annotations, path="p1.edf", of=None, **reading):
    """The onset, duration and label of each event of a recording of 120 s."""
    if not Path(path).exists():
        Path(edf("new.edf", SITES[:1], noise(0, 1, 120))).rename(path)
    own = {"subject": "P1", "name": "a", "path": path, "annotations": annotations}
    events = open_recording(Recording(**own | (of or {})), Reading(**reading)).events
    return [(round(e.onset, 6), round(e.duration, 6), e.label) for e in events if e.label]


def text(name, *lines):
    return write(name, zip(lines))


def chb(*times):
    empty = ["File Name: p0.edf", "File Start Time: 11:42:54", "Number of Seizures in File: 0", ""]
    return text("s.txt", *empty, "File Name: p1.edf", "Number of Seizures in File: 1", *times)


def siena(start, end):
    lines = ["Seizure n 1", "File name: P1.edf", "Registration start time: 23.59.50"]
    return text("s.txt", *lines, f"Seizure start time: {start}", f"Seizure end time: {end}")


SEIZURES = {
    "units": lambda: text("s.csv", "Onset (s),duration (s),label", "16,12,seizure"),
    "offset": lambda: text("s.csv", "onset,offset,type", "16,28,seizure"),
    "other units": lambda: text("s.csv", "start_ms;End [min];Event", "16000;0,466666667;seizure"),
    "samples": lambda: text(
        "s.tsv", "onset_sample\tlength (samples)\tlabel", "1600\t1200\tseizure"
    ),
    "an end or a duration": lambda: text("s.csv", "onset,duration,end,label", "16,,28,seizure"),
    "no label": lambda: text("s.csv", "Seizure start time,Seizure end time", "16,28"),
    "several files": lambda: text(
        "s.csv", "file,start,stop,label", "p11.edf,1,9,seizure", "old/P1.REC,16,28,seizure"
    ),
    "several people": lambda: text(
        "s.csv", "patient,start,stop,label", "p01,16,28,seizure", "P2,1,9,seizure", ",40,50,seizure"
    ),
    "CHB-MIT": lambda: chb("Seizure 1 Start Time: 16 seconds", "Seizure 1 End Time:  28 seconds"),
    "Siena, past midnight": lambda: siena("00.00.06", "00:00:18"),
    "TUH": lambda: text(
        "s.csv_bi",
        "# version = csv_v1.0.0",
        "#",
        "channel,start_time,stop_time,label,confidence",
        "TERM,16.0000,28.0000,seizure,1.0000",
    ),
    "TUH before version 2": lambda: text(
        "s.tse", "version = tse_v1.0.0", "", "16.0 28.0 seizure 1"
    ),
}


@pytest.mark.parametrize("layout", SEIZURES)
def test_a_seizure_is_where_its_scorer_put_it(layout):
    file = SEIZURES[layout]()
    assert labelled(file, unlabelled="calm") == [(16, 12, "seizure")]
    assert recognise(Path(file)).holds == "events"


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (lambda: text("s.csv", "onset,end,label", "1,9,a", ",28,a"), "row 3 has no onset"),
        (lambda: text("s.csv", "onset,end,label", "1,9,a", "16,,a"), "row 3 has no duration"),
        (lambda: text("s.csv", "onset,end,label", "1,9,a", "16,28,"), "row 3 has no label"),
        (lambda: text("s.csv", "onset,end,label", "16000,28000,a"), r"'onset \(ms\)'"),
        (lambda: text("s.csv", "onset,duration,end,label", "16,5,28,a"), "row 2.*disagree"),
        (lambda: text("s.csv", "cue onset,go onset,label", "1,2,a"), "cue onset, go onset"),
        (lambda: text("s.csv", "event start,event end,kind", "1,2,a"), "dataset.event_column"),
        (lambda: text("s.eannot", "wake", "wake", "deep", "deep"), "dataset.stage_seconds"),
        (lambda: chb("Seizure Start Time: 16 seconds"), "lacks a time"),
        (lambda: siena("00.00.06", "01.00.18"), "ends after the recording's 120 s"),
        (lambda: siena("00.00.06 or 00.00.09", "00.00.18"), "is no time"),
        (lambda: text("s.txt", "File Name: p2.edf"), "does not list p1.edf"),
        (lambda: text("p1.edf.seizures", "x"), "summary.txt"),
        (lambda: text("s.txt", "W", "W", "N2", "N2"), "dataset.stage_seconds"),
        (lambda: text("s.xml", "<PSGAnnotation>"), "XML is damaged"),
        (lambda: text("s.xml", "<Other/>"), "neither NSRR's nor Profusion's"),
    ],
)
def test_what_cannot_be_placed_stops_the_run(file, cause):
    with pytest.raises(InputError, match=cause):
        labelled(file(), unlabelled="calm")


def scored(name, start, seconds, tag="EventConcept"):
    times = f"<Start>{start}</Start><Duration>{seconds}</Duration>"
    return f"<ScoredEvent><{tag}>{name}</{tag}>{times}</ScoredEvent>"


def workbook(*columns, header):
    pd.DataFrame(dict(columns)).to_excel("h.xlsx", index=False, header=header)
    return "h.xlsx"


CODES = [0, 2, 2, 0]
STAGES = {
    "a line each": lambda: text("h.txt", *CODES, "", ""),
    "with a heading": lambda: text("h.txt", "[HypnogramAASM]", *CODES),
    "from NumPy": lambda: text("h.txt", *(f"{code:.18e}" for code in CODES)),
    "numbered lines": lambda: text("h.txt", "1 0", "2 2", "3 2", "4 0"),
    "only onsets": lambda: text("h.csv", "onset,stage", "0,0", "30,2", "60,2", "90,0"),
    "numbered rows": lambda: text("h.csv", "Epoch,Stage", "1,0", "2,2", "3,2", "4,0"),
    "a worksheet": lambda: workbook(("Epoch", range(4)), ("Stage", CODES), header=True),
    "a bare worksheet": lambda: workbook(("", CODES), header=False),
    "NSRR": lambda: text(
        "h.xml",
        "<PSGAnnotation><ScoredEvents>",
        scored("Recording Start Time", 0, 120),
        scored("Arousal|Arousal ()", 40, 6),
        *(scored(["Wake|0", "", "Stage 2 sleep|2"][c], 30 * i, 30) for i, c in enumerate(CODES)),
        "</ScoredEvents></PSGAnnotation>",
    ),
    "Profusion": lambda: text(
        "h.xml",
        "<CMPStudyConfig><EpochLength>30</EpochLength>",
        f"<ScoredEvents>{scored('Hypopnea', 40, 6, 'Name')}</ScoredEvents><SleepStages>",
        *(f"<SleepStage>{code}</SleepStage>" for code in CODES),
        "</SleepStages></CMPStudyConfig>",
    ),
}


@pytest.mark.parametrize("layout", STAGES)
def test_stages_beside_an_edf_under_another_suffix(layout):
    file = STAGES[layout]()
    found = labelled(file, "p1.rec", stage_seconds=30, events={"0": "W", "2": "N2"})
    assert found == [(0, 30, "W"), (30, 30, "N2"), (60, 30, "N2"), (90, 30, "W")]
    assert len(labelled(file, "p1.rec", stage_seconds=30)) == 4
    assert recognise(Path("p1.rec")).holds == "recording"


def test_stages_that_do_not_fit_their_recording():
    assert len(labelled(text("h.txt", *"WWWWW"), stage_seconds=30)) == 5
    for lines, seconds, cause in (
        ("WWWWWW", 30, "last 180 s, and p1.edf lasts 120 s"),
        ("WWWW", 5, "They fit with dataset.stage_seconds: 30"),
        (["epoch,stage", "1,W", "2,W", "4,W"], 30, "without a gap"),
        (["W", "", "W", "W"], 30, "stage 2 is empty"),
    ):
        with pytest.raises(InputError, match=cause):
            labelled(text("h.txt", *lines), stage_seconds=seconds)


def test_a_class_may_be_named_like_a_break():
    names = ["boundary_extension", "edge", "Edges", "boundary"]
    rows = [f"{10 * i},5,{name}" for i, name in enumerate(names)]
    file = text("s.csv", "onset,duration,label", *rows, "50,0,boundary", "60,0,EDGE boundary")
    assert [label for *_, label in labelled(file)] == names


def test_a_name_may_start_with_its_run_or_session():
    file = text("s.csv", "onset,duration,label", "0,4,T1")
    events = {"T1": "other", "4/T1": "left", "b/T1": "fists", "b/6/T1": "feet"}
    for session, run, label in (
        (None, "04", "left"),
        ("b", "4", "left"),
        ("b", "5", "fists"),
        ("b", "6", "feet"),
        ("a", "14", "other"),
    ):
        assert labelled(file, of={"session": session, "run": run}, events=events) == [(0, 4, label)]
    pairs = [(session, run) for session in "12" for run in "123"]
    assert without_doubt({"1/T1": "a", "3/T1": "b"}, pairs) == {"run-1/T1": "a", "run-3/T1": "b"}
    with pytest.raises(InputError, match="'1' is both a session and a run"):
        without_doubt({"1/T1": "a", "2/T1": "b"}, pairs)
    assert not labelled(file, of={"session": "1", "run": "2"}, events={"run-1/T1": "a"})


def test_a_reader_that_crops_leaves_every_event_in_place():
    edf("p1.edf", SITES[:1], noise(0, 1, 120), events=[(30, 30, "a")])
    text("reader.py", "import mne", "def read(path): return mne.io.read_raw(path).crop(10)")
    expected, reader = [(20, 30, "a")], "reader.py:read"
    hypnogram = edf("h.edf", [], [], events=[(30, 30, "a")])
    for file in (None, hypnogram, text("s.csv", "onset,duration,label", "30,30,a")):
        assert labelled(file, reader=reader, events={"a": "a"}) == expected
    stretch = Stretch(onset=30, duration=30, label="a")
    assert labelled(None, of={"stretches": [stretch]}, reader=reader) == expected


@pytest.mark.parametrize("date", [None, 1e9])
def test_a_cropped_fif_and_the_annotations_that_go_with_it(date):
    raw = made.raw(0, SITES[:1], 60).set_meas_date(date)
    raw.set_annotations(mne.Annotations([30], [8], ["a"])).crop(10).save("a_raw.fif")
    for name in ("a.txt", "a.csv", "a-annot.fif"):
        raw.annotations.save(name)
        assert labelled(name, "a_raw.fif") == [(20, 8, "a")]
    assert labelled(text("s.csv", "start,end,label", "20,50,a"), "a_raw.fif") == [(20, 30, "a")]
    assert labelled(text("s.csv", "start,end,label", "30,60,a"), "a_raw.fif") == [(20, 30, "a")]
