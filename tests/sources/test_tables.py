"""Tables as people save them give the clean file's result, or a message that names the cause."""

from pathlib import Path

import pandas as pd
import pytest

import made
from eegleak import InputError
from eegleak.config.datasets import Table
from eegleak.core.window_table import in_order
from eegleak.sources.feature_table import read_table
from eegleak.splits.protocols import make_folds
from eegleak.tables.spreadsheets import read_sheet
from made import DATA, needs_data, table_config
from running import findings, gathered

CLEAN = made.table(people=4).round(5)
TEXT = CLEAN.to_csv(index=False)
HEADER, BODY = TEXT.split("\n", 1)
SAVED_AS = {
    "semicolons and decimal commas": CLEAN.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": CLEAN.to_csv(index=False, decimal=","),
    "tabs": CLEAN.to_csv(index=False, sep="\t"),
    "byte order mark": "\ufeff" + TEXT,
    "Windows line ends": TEXT.replace("\n", "\r\n"),
    "case and spaces": HEADER.replace("subject", " Subject ").replace("label", "LABEL")
    + "\n"
    + BODY,
    "empty rows": TEXT.replace("\n", "\n,,,,\n\n", 3),
    "a title": "My study, by subject\n\n" + TEXT,
    "trailing commas": TEXT.replace("\n", ",\n"),
    "rows in another order": CLEAN.sample(frac=1, random_state=0).to_csv(index=False),
}


def contents(dataset):
    return in_order(read_table(Path(dataset["path"]), Table(**dataset))[0])


@pytest.mark.parametrize("variant", SAVED_AS)
def test_text_variants(variant):
    dataset = table_config(CLEAN)
    expected = contents(dataset)
    Path("table.csv").write_bytes(SAVED_AS[variant].encode())
    pd.testing.assert_frame_equal(contents(dataset), expected)


def test_xlsx_and_parquet():
    dataset = table_config(CLEAN)
    CLEAN.to_excel("table.xlsx", index=False, startrow=2)
    CLEAN.to_parquet("table.parquet")
    for path in ("table.xlsx", "table.parquet"):
        pd.testing.assert_frame_equal(contents(dataset | {"path": path}), contents(dataset))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (TEXT.encode("utf-16"), "dataset.encoding"),
        (TEXT.replace("subject", "subjcet").encode(), "Did you mean 'subjcet'"),
        (TEXT[:-20].encode(), "row 97 has"),
        (TEXT.replace("s00", "", 1).encode(), "'subject' is empty in row 2"),
        (TEXT.replace(",a,", ",,", 1).encode(), "'label' is empty in row 2"),
        (TEXT.replace(",a,", ",A,", 1).encode(), "look like one class"),
        (TEXT.replace(str(CLEAN["x1"][0]), "high").encode(), "'high' in row 2.*dataset.ignore"),
        (TEXT.replace("x1", "x0").encode(), "2 columns named 'x0'"),
    ],
    ids=range(9),
)
def test_errors_name_the_file_and_the_cause(content, message):
    dataset = table_config(CLEAN)
    Path("table.csv").write_bytes(content)
    with pytest.raises(InputError, match=f"table.csv.*{message}"):
        gathered(dataset)


def test_a_mark_that_could_be_thousands_is_not_guessed():
    Path("t.csv").write_text("a;b\nx;1,234\n")
    with pytest.raises(InputError, match="fraction or thousands"):
        read_sheet(Path("t.csv")).numbers(["b"])


def test_missing_cells_of_any_type_stay_missing():
    cells = {"words": ["a", None], "whole": [1, None], "fractions": [0.5, None], "none": None}
    pd.DataFrame(cells).to_parquet("t.parquet")
    sheet = read_sheet(Path("t.parquet"))
    found = [sheet.known(name).fillna("-").tolist() for name in cells]
    assert found == [["a", "-"], ["1", "-"], ["0.5", "-"], ["-", "-"]]


def test_columns_that_give_the_label_or_the_person_away():
    table = CLEAN.assign(row=range(len(CLEAN)), age=CLEAN["subject"].str[1:].astype(int) + 20)
    suspects = findings(gathered(table_config(table)), "suspect_feature")
    assert [f["column"] for f in suspects] == ["row", "age"]
    assert all("dataset.ignore" in f["message"] for f in suspects)
    assert findings(gathered(table_config(table, ignore=["row", "age"]))) == []


def test_empty_cells_are_a_finding():
    table = CLEAN.assign(x0=CLEAN["x0"].mask(CLEAN.index < 3))
    assert findings(gathered(table_config(table)), "missing_values")[0]["columns"] == ["x0"]


def test_a_label_that_follows_site_or_length():
    table = made.table("subject", people=16, windows=20)
    assert findings(gathered(table_config(table.assign(site=table.index // 160)))) == []
    confounded = table.assign(site=table["label"]).query("label == 'a' or onset < 40")
    codes = [f["code"] for f in findings(gathered(table_config(confounded)))]
    assert codes == ["label_follows_site", "label_follows_length"]


def test_too_large_a_table_is_refused(monkeypatch):
    monkeypatch.setattr("eegleak.core.limits.MOST_WINDOWS", 50)
    with pytest.raises(InputError, match=r"96 windows, and the limit is 50. Save a table"):
        gathered(table_config(CLEAN))


@needs_data
def test_parkinsons():
    path = str(DATA / "tables/parkinsons.csv")
    named = {"subject": "name", "label": "status", "subject_pattern": r"_(S\d+)_"}
    cohort = gathered({"kind": "table", "path": path, **named})
    assert len(cohort.design.subjects) == 32 and cohort.design.level == "subject"
    assert not findings(cohort, "duplicate_recording") + findings(cohort, "suspect_feature")


@needs_data
def test_confused_students():
    path = str(DATA / "tables/confused_students.csv")
    named = {"subject": "subject ID", "label": "user-definedlabeln", "recording": "VideoID"}
    cohort = gathered({"kind": "table", "path": path, **named})
    pairs = [f["subjects"] for f in findings(cohort, "duplicate_recording")]
    assert sorted(pairs) == [["0.00E+00", "9.00E+00"], ["3.00E+00", "8.00E+00"]]
    assert [f["column"] for f in findings(cohort, "suspect_feature")] == ["predefinedlabel"]
    for protocol in ("subject_held_out", "leave_one_subject_out"):
        fold = make_folds(cohort.design, protocol, {}, 42).test.argmax(axis=0)
        assert all(len(set(fold[cohort.windows["subject"].isin(pair)])) == 1 for pair in pairs)
