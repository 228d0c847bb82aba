from pathlib import Path

import pandas as pd
import pytest
import yaml

import made
from eegleak import InputError
from eegleak.cli.main import main
from eegleak.config.loading import load_settings
from made import sheet
from running import gathered


def test_a_sheet_from_windows_in_another_order():
    dataset = sheet()
    expected = pd.read_parquet(gathered(dataset).table)
    Path("lists").mkdir()
    rows = [f" s{i};..\\r{i}.fif;{'ab'[i % 2]}" for i in (3, 1, 0, 2)]
    Path("lists/my.csv").write_bytes(
        "\r\n".join(["\ufeffSubject;Path ;LABEL", *rows, ";;"]).encode()
    )
    cohort = gathered(dataset | {"path": "lists\\my.csv"})
    pd.testing.assert_frame_equal(pd.read_parquet(cohort.table), expected)


def test_every_missing_file_is_listed():
    dataset = sheet()
    Path("r1.fif").unlink(), Path("r3.fif").unlink()
    with pytest.raises(InputError, match=r"(?s)row 3.*r1.fif.*row 5.*r3.fif"):
        gathered(dataset)


def test_bids(capsys):
    made.write_bids()
    dataset = {"kind": "bids", "path": "data/bids"}
    by_task = gathered(dataset | {"label": "task"})
    assert by_task.design.classes == ["count", "rest"] and by_task.features.shape == (40, 24)
    by_group = gathered(dataset | {"label": "group", "tasks": ["rest"]}).design
    assert (by_group.level, len(by_group), by_group.subjects[0]) == ("subject", 20, "00")
    with pytest.raises(InputError, match="Did you mean 'rest'"):
        gathered(dataset | {"label": "group", "tasks": ["rests"]})
    assert main(["init", "data/bids"]) == 0
    assert 'label: "group", or else one of "task"' in capsys.readouterr().out


def test_init_finds_the_sheet_and_overwrites_nothing(capsys):
    sheet()
    assert main(["init", "."]) == 0
    assert len(gathered(load_settings([Path("eegleak.yaml")]).dataset.model_dump()).design) == 20
    assert main(["init", "."]) == 2
    assert "exists already" in capsys.readouterr().err


def test_init_leaves_unknown_columns_open():
    made.table().rename(columns={"subject": "who\nname: x"}).to_csv("t.csv", index=False)
    assert main(["init", "t.csv"]) == 0
    written = Path("eegleak.yaml").read_text()
    assert yaml.safe_load(written)["name"] == "t" and "who" in written
    with pytest.raises(InputError, match=r"dataset.subject.*empty"):
        load_settings([Path("eegleak.yaml")])
