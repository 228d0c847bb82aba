"""Look-alikes of what headsets' programs save. Each must give the samples that went in."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import made
from eegleak import InputError
from eegleak.cli.starter.recognising import recognise
from eegleak.config.cleaning import Cleaning
from eegleak.config.reading import Reading
from eegleak.signal.reading import open_recording
from eegleak.sources.recording import Recording
from held import SITES, Cut, edf, listed, noise, write

RATE, COUNT = 200, 600
VALUES = noise(0, 4, COUNT / RATE, RATE).T.round(2)
UNIX = (1.6e9 + np.arange(COUNT) / RATE).round(3)
DATES = pd.to_datetime(UNIX, unit="s").round("ms").strftime("%Y-%m-%d %H:%M:%S.%f").str[:-3]
MUSE = ["TP9", "AF7", "AF8", "TP10"]
EXG = [f"EXG Channel {number}" for number in range(4)]
OPENBCI = ["%OpenBCI Raw EEG Data"], ["%Sample Rate = 200.0 Hz"]


def rows(before, after, between=None):
    """`between` makes a row without samples, which follows every hundredth."""
    made = []
    for i, values in enumerate(VALUES.tolist()):
        made += [
            [*before(i), *values, *after(i)],
            *([between(i)] if between and i % 100 == 9 else []),
        ]
    return made


def mind_monitor(time=DATES.__getitem__):
    header = ["TimeStamp", "Alpha_TP9", *(f"RAW_{site}" for site in MUSE), "HeadBandOn", "Elements"]
    return [
        header,
        *rows(
            lambda i: [time(i), i // 20 / 7],
            lambda i: [1],
            lambda i: [time(i), *[""] * 6, f"/Marker/{i // 100}"],
        ),
    ]


# The rows, the delimiter, the names of the four channels, and the settings that are needed.
SAVED = {
    "Mind Monitor": (mind_monitor(), ",", MUSE, {"sampling_rate": RATE}),
    "muselsl": (
        [["timestamps", *MUSE, "Right AUX"], *rows(lambda i: [UNIX[i]], lambda i: [i % 31])],
        ",",
        MUSE,
        {"sampling_rate": RATE},
    ),
    "Muse Direct": (
        [
            ["timestamps", *(f"eeg_{n}" for n in range(1, 7)), "acc_1"],
            *rows(
                lambda i: [UNIX[i]], lambda i: [i % 31, "", ""], lambda i: [UNIX[i], *[""] * 6, 1]
            ),
        ],
        ",",
        ["eeg_1", "eeg_2", "eeg_3", "eeg_4"],
        {"sampling_rate": RATE},
    ),
    "OpenBCI": (
        [
            *OPENBCI,
            ["Sample Index", *EXG, "Other", "Other", "Timestamp", "Timestamp (Formatted)"],
            *rows(lambda i: [i % 200], lambda i: [192, i % 31, UNIX[i], DATES[i]]),
        ],
        ", ",
        EXG,
        {},
    ),
    "OpenBCI before version 5": (
        [*OPENBCI, *rows(lambda i: [i % 200], lambda i: [i % 31, 0, 0, DATES[i][11:], UNIX[i]])],
        ", ",
        EXG,
        {},
    ),
    "BrainFlow": (
        rows(lambda i: [i % 200], lambda i: [i % 31, 0, UNIX[i]]),
        "\t",
        SITES,
        {"sampling_rate": RATE, "columns": ["counter", *SITES, "other", "other", "time"]},
    ),
    "BrainFlow through pandas": (
        [["", *range(5)], *rows(lambda i: [i, i % 200], lambda i: [])],
        ",",
        SITES,
        {"sampling_rate": RATE, "columns": ["counter", *SITES]},
    ),
    "no header, and an early marker": (
        rows(lambda i: [i % 32], lambda i: ["start" * (i == 3), UNIX[i] * 1000]),
        ",",
        SITES,
        {"sampling_rate": RATE, "columns": ["counter", *SITES, "marker", "time"]},
    ),
    "EmotivPRO": (
        [
            ["title:a", " headset type:EPOC", " sampling rate:eeg_200;mot_32", *[" key:value"] * 7],
            ["Timestamp", "EEG.Counter", *(f"EEG.{site}" for site in SITES), "CQ.Fz"],
            *rows(lambda i: [UNIX[i], i % 128], lambda i: [4]),
        ],
        ",",
        SITES,
        {},
    ),
    "Emotiv TestBench": (
        [
            ["title:a", " sampling:200", f" labels:COUNTER {' '.join(SITES)} GYROX ", " chan:6"],
            *rows(lambda i: [i % 128], lambda i: [i % 31]),
        ],
        ",",
        SITES,
        {},
    ),
    "Unicorn": (
        [
            [*(f"EEG {n}" for n in range(1, 5)), "Gyroscope X", "Counter", "Validation Indicator"],
            *rows(lambda i: [], lambda i: [i % 31, i, 1]),
        ],
        ",",
        ["EEG 1", "EEG 2", "EEG 3", "EEG 4"],
        {"sampling_rate": RATE},
    ),
    "OpenViBE": (
        [
            ["Time:200Hz", "Epoch", *SITES, "Event Id", "Event Date", "Event Duration"],
            *rows(lambda i: [i / RATE, i // 32], lambda i: [""] * 3),
        ],
        ",",
        SITES,
        {},
    ),
    "savetxt": (
        rows(lambda i: [], lambda i: []),
        " ",
        SITES,
        {"sampling_rate": RATE, "columns": SITES},
    ),
    "units in the header": (
        [["Fz (uV)", "Cz [µV]", "Pz_uV", "Oz uv"], *VALUES.tolist()],
        ",",
        SITES,
        {"sampling_rate": RATE, "unit": "mV"},
    ),
}


def opened(file, cleaning=None, **reading):
    recording = Recording(subject="P", name="a", path=str(file))
    return open_recording(recording, Reading(**reading), cleaning=cleaning)


@pytest.mark.parametrize("program", SAVED)
def test_the_samples_that_went_in_come_out(program):
    table, delimiter, names, settings = SAVED[program]
    signal = opened(write("a.csv", table, delimiter), **settings)
    assert (signal.channels.eeg, signal.sfreq, signal.segments()) == (names, RATE, [(0, COUNT)])
    np.testing.assert_allclose(signal.read(names, 0, COUNT).T * 1e6, VALUES)
    assert not signal.notes
    found = recognise(Path("a.csv"))
    assert found.holds == "samples" and found.rate_is_stated == (not settings)
    assert found.sampling_rate is None or found.sampling_rate == pytest.approx(RATE, rel=0.01)


def test_markers_in_rows_of_their_own_are_events_and_an_empty_sample_stays():
    table = mind_monitor()
    table[50][2:6] = [""] * 4
    signal = opened(write("a.csv", table), sampling_rate=RATE, events={"/Marker/2": "go"})
    assert [event.onset for event in signal.events if event.label] == [210 / RATE]
    assert signal.samples == COUNT and np.isnan(signal.read(MUSE, 48, 49)).all()


@pytest.mark.parametrize(
    "time",
    [
        lambda at: f"{at:%Y-%m-%d %H:%M:%S}.5",
        lambda at: f"{at:%d/%m/%Y %H:%M:%S}",
        lambda at: f"{at:%M:%S}.5",
        lambda at: at.timestamp(),
    ],
)
@pytest.mark.parametrize("claimed", [1, 256, 1000])
def test_one_row_a_second_is_said_to_be_that(time, claimed):
    start = pd.Timestamp("2021-03-04 23:58")
    write("a.csv", mind_monitor(lambda i: time(start + pd.Timedelta(seconds=i))))
    with pytest.raises(InputError, match=r"one row a second.*did not save every sample"):
        opened("a.csv", sampling_rate=claimed)


@pytest.mark.parametrize("program", ["Mind Monitor", "muselsl"])
def test_a_row_of_totals_is_no_sample(program):
    write("a.csv", [*SAVED[program][0], ["Total", *[9] * 5]])
    with pytest.raises(InputError, match=r"'Total' in row 60\d.*remove it"):
        opened("a.csv", sampling_rate=RATE)


def test_a_rate_that_the_file_contradicts():
    write("a.txt", SAVED["OpenBCI"][0])
    with pytest.raises(InputError, match="header says 200 samples a second, and sampling_rate"):
        opened("a.txt", sampling_rate=250)
    file = edf("a.edf", SITES, noise(0, 4, 4))
    with pytest.raises(InputError, match="it has 100 samples a second, and the sheet says 250"):
        open_recording(Recording(subject="P", name="a", path=file, sampling_rate=250), Reading())


def test_a_stacked_table_whose_clock_shows_another_rate():
    table = pd.DataFrame(VALUES, columns=SITES).assign(subject="P", label="a", time=UNIX)
    with pytest.raises(InputError, match="200 rows a second, and sampling_rate says 100"):
        Cut(made.table_config(table, sampling_rate=100))


def test_channels_are_renamed_to_their_sites():
    write("a.txt", SAVED["OpenBCI"][0])
    sites = {"EXG Channel 0": "Fp1", "exg channel 1": "O2", "Other-1": "Cz"}
    signal = opened("a.txt", Cleaning(rename_channels=sites))
    assert signal.channels.eeg == ["Fp1", "O2", "Cz"] and not signal.channels.unsure
    np.testing.assert_allclose(signal.read(["O2"], 0, COUNT)[0] * 1e6, VALUES[:, 1])

    files = [edf(f"{i}.edf", names, noise(0, 2, 4)) for i, names in enumerate([SITES[:2], "AB"])]
    dataset = listed([[f"P{i}", file, "a"] for i, file in enumerate(files)])
    table = Cut(dataset, rename_channels={"A": "Cz", "B": "Fz"}).table
    assert table["Fz_alpha"].tolist() == table["Cz_alpha"].tolist()[::-1]
    with pytest.raises(InputError, match="rename_channels: no recording has 'C'"):
        Cut(dataset, rename_channels={"A": "Cz", "B": "Fz", "C": "Pz"})
    with pytest.raises(InputError, match="A, B all stand for Cz"):
        Cut(dataset, rename_channels={"A": "Cz", "B": "Cz"})
