"""Who is one person, one family and one stimulus."""

from pathlib import Path

import pandas as pd
import pytest

import made
from eegleak import InputError
from eegleak.cli.main import main
from eegleak.sources.ids import check_ids
from made import sheet, table_config
from running import findings, gathered

ALIKE = [
    ("3", "3.0"),
    ("01", "1"),
    ("3", "3e0"),
    ("3", "3,0"),
    ("0", "0.00E+00"),
    ("P01", "p1"),
    ("P 1", "P\u00a01"),
    ("P1", "P1\u200b"),
    ("S-01", "S_01"),
    ("sub-01", "01"),
    ("'07", "07"),
    ("\uff13", "3"),
]


@pytest.mark.parametrize("pair", ALIKE)
def test_ids_that_may_be_one_person(pair):
    with pytest.raises(InputError, match=r"here.*distinct_ids") as error:
        check_ids("here", [*pair, "other"])
    assert all(repr(text) in str(error.value) for text in pair)
    assert check_ids("here", pair, distinct=True)[0]["subjects"] == sorted(pair)


def test_ids_that_differ():
    ids = ["1", "10", "-1", "1.05", "1.5", "1_11", "11_1", "111", "CS", "CS-", "S1", "S10", "inf"]
    assert check_ids("here", [*ids, "12345678901234567890", "12345678901234567891"]) == []


def test_every_source_and_check_split_refuse_them(capsys):
    table = made.table(people=4).replace({"s00": "3", "s01": "3.0"})
    for dataset in (table_config(table), sheet(subject=["3", "3.0", "4", "5"])):
        with pytest.raises(InputError, match=r"'3' and '3\.0'"):
            gathered(dataset)
        assert findings(gathered(dataset | {"distinct_ids": True}), "similar_ids")
    Path("split.csv").write_text("subject,role\n3,train\n3.0,test\n")
    assert main(["check-split", "split.csv"]) == 2
    assert "--distinct-ids" in capsys.readouterr().err
    assert main(["check-split", "split.csv", "--distinct-ids"]) == 0


def described(dataset, column):
    table = pd.read_parquet(gathered(dataset).table)
    return table.groupby("subject")[column].first().fillna("-").tolist()


def test_family_and_stimulus_of_a_table():
    table = made.table(people=6)
    table["pair"] = table["subject"].map({"s00": "x", "s01": "x", "s02": "NA", "s03": "NA"})
    table.loc[0, "pair"] = None
    dataset = table_config(table, family="pair", stimulus="recording")
    assert described(dataset, "family") == list("xx----")
    assert described(dataset, "stimulus") == ["a"] * 6
    table.loc[0, "pair"] = "y"
    with pytest.raises(InputError, match="s00 is in the families 'y', 'x'"):
        gathered(table_config(table, family="pair"))
    with pytest.raises(InputError, match="'pair' is empty in row"):
        gathered(table_config(table, stimulus="pair"))


def test_a_column_called_family_is_no_feature():
    cohort = gathered(table_config(made.table(people=4).assign(Family=1)))
    assert findings(cohort, "unused_column")[0]["columns"] == ["Family"]
    assert "family" not in pd.read_parquet(cohort.table)


def test_family_and_stimulus_of_a_sheet():
    dataset = sheet(people=6, family=["07", "07", "", "", "", ""], stimulus=list("uvwuvw"))
    assert described(dataset, "family") == ["07", "07", *"----"]
    assert described(dataset, "stimulus") == list("uvwuvw")
    with pytest.raises(InputError, match="family ids differ only"):
        gathered(sheet(family=["1", "1.0", "2", "3"]))
