"""Samples in text, one file a recording or stacked in one table."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import made
from eegleak import InputError
from eegleak.cli.main import main
from eegleak.tables.spreadsheets import read_sheet
from held import SITES, Cut, listed, noise, vhdr, write
from running import findings, gathered

RATE = {"sampling_rate": 100}


def samples(seed=0, start=1.6e9):
    table = pd.DataFrame(noise(seed, 4, 12).T.round(3), columns=SITES)
    return table.assign(timestamps=(start + np.arange(1200) / 100).round(2))


def features(cut):
    return cut.table.filter(like="_").reset_index(drop=True)


def saved(table, **more):
    table.to_csv("a.csv", index=False)
    return listed([["P", "a.csv", "x"]], **RATE, **more)


SAVED_AS = {
    "plain": lambda table: table.to_csv(index=False),
    "with an index": lambda table: table.to_csv(),
    "semicolons": lambda table: table.to_csv(index=False, sep=";", decimal=","),
    "comments": lambda table: "%Raw data, 4 channels\n%Rate = 100\n" + table.to_csv(index=False),
    "dates": lambda table: table.assign(
        timestamps=pd.to_datetime(table["timestamps"], unit="s")
    ).to_csv(index=False),
    "other columns": lambda table: table.assign(note="x", eyes=table.index // 600).to_csv(
        index=False
    ),
}


@pytest.mark.parametrize("kind", SAVED_AS)
def test_samples_equal_the_same_recording_in_another_format(kind):
    expected = Cut(listed([["P", vhdr("a.vhdr", SITES, samples()[SITES].to_numpy().T), "x"]]))
    dataset = saved(samples())
    Path("a.csv").write_text(SAVED_AS[kind](samples()))
    cut = Cut(dataset)
    pd.testing.assert_frame_equal(features(cut), features(expected), atol=1e-6)
    assert not cut.finding("sampling_rates")


def test_a_file_without_a_header_and_its_unit():
    dataset = saved(samples(), unit="mV")
    (samples()[SITES] / 1000).assign(code=np.arange(1200) // 600).to_csv(
        "a.csv", index=False, header=False
    )
    with pytest.raises(InputError, match=r"first row is numbers.*dataset.columns"):
        Cut(dataset)
    for names in (SITES, [*SITES, "other", "other"]):
        with pytest.raises(InputError, match=f"5 columns, and there are {len(names)} names"):
            Cut(dataset | {"columns": names})
    assert Cut(dataset, channels=["column 2"]).channels == ["column 2"]
    cut = Cut(dataset | {"columns": [*"abcde"]})
    assert len(cut.table) == 3 and "a, b, c, d. If" in cut.finding("unsure_channels")
    assert 7 < cut.notes[0]["amplitude_uv"]["a"] < 11


def test_the_clock_shows_gaps_and_a_wrong_rate():
    table = samples()
    table["timestamps"] = (table.index // 10) * 100 + 3000 * (table.index >= 500)  # bursts, in ms
    assert Cut(saved(table)).table["onset"].tolist() == [0, 5]
    doubt = Cut(saved(table) | {"sampling_rate": 110}).finding("sampling_rates")
    assert "as 110, but the clock counts about 10" in doubt
    with pytest.raises(InputError, match=r"about 10.*rows a second, and sampling_rate says 128"):
        Cut(saved(table) | {"sampling_rate": 128})


def test_a_row_with_more_cells_than_the_header_is_refused():
    dataset = saved(samples())
    Path("a.csv").write_text(Path("a.csv").read_text() + "1,5,2,5,3,5,4,5,9\n")
    with pytest.raises(InputError, match="row 1202 has 9 cells"):
        Cut(dataset)


def test_a_column_of_markers():
    trials = {"events": {"1": "a", "go": "b"}, "epoch": {"start": 0, "stop": 2}}
    table = samples().assign(Marker=pd.Series({100: "1.0", 600: "go", 900: "7"}))
    cut = Cut(saved(table, **trials))
    assert cut.windows == [(1, "a"), (6, "b")] and "'7'" in cut.finding("unmatched_events")
    table = samples().assign(eyes=np.repeat([0, 1, 1], 400))
    cut = Cut(saved(table, event_column="eyes", events={"0": "open", "1": "shut"}))
    assert cut.windows == [(0, "open"), (4, "shut"), (8, "shut")] and cut.channels == SITES


def stacked(gap):
    parts = {
        (f"P{person}", label): samples(2 * person + index, 1000 * person + (12 + gap) * index)
        for person in range(2)
        for index, label in enumerate(["open", "shut"])
    }
    return parts, pd.concat(parts, names=["subject", "label"]).reset_index([0, 1])


@pytest.mark.parametrize("has_clock", [True, False])
def test_a_stacked_table_equals_its_files(has_clock):
    parts, table = stacked(gap=50)
    for (person, label), part in parts.items():
        part.to_csv(f"{person}{label}.csv", index=False)
    expected = Cut(listed([[p, f"{p}{label}.csv", label] for p, label in parts], **RATE))
    cut = Cut(made.table_config(table if has_clock else table.drop(columns="timestamps"), **RATE))
    pd.testing.assert_frame_equal(features(cut), features(expected))
    assert cut.windows == expected.windows


def test_labels_that_change_while_the_clock_runs_on_are_one_recording():
    table = stacked(gap=0)[1].assign(video=lambda t: t["label"] + "ing", age=30)
    cut = Cut(made.table_config(table, **RATE, stimulus="video", covariates=["age"]))
    assert cut.table["onset"].tolist() == list(range(0, 24, 4)) * 2
    assert (cut.table["stimulus"] == cut.table["label"] + "ing").all() and cut.channels == SITES
    by_events = made.table_config(table, **RATE, event_column="label", events={"shut": "S"})
    assert Cut(by_events).windows == [(12, "S"), (16, "S"), (20, "S")] * 2
    with pytest.raises(InputError, match="no samples in time order"):
        Cut(made.table_config(table.sample(frac=1, random_state=0), **RATE))


def test_without_a_rate_the_rows_are_said_to_look_like_samples(capsys):
    dataset = made.table_config(stacked(gap=50)[1])
    assert "about 100" in findings(gathered(dataset), "rows_look_like_samples")[0]["message"]
    assert main(["init", "table.csv"]) == 0
    assert "sampling_rate. The rows look like samples" in capsys.readouterr().out


def test_a_line_longer_than_the_csv_module_allows():
    names = [f"{'coherence' * 20}{number}" for number in range(800)]
    sheet = read_sheet(Path(write("t.csv", [["subject", *names], ["a", *range(800)]])), ["subject"])
    assert sheet.numbers(names).to_numpy().tolist() == [list(range(800))]
