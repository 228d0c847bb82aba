"""The table of participants, and the flow from what was listed to what was analysed."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from eegleak.analyses.cohort import compute, flow
from eegleak.analyses.cohort.listing import Listed, listed
from eegleak.cohort import gather
from eegleak.cohort.loading import Cohort
from eegleak.config.datasets import Keep, Table
from eegleak.config.schema import Settings
from eegleak.signal.cleaning import TOO_LARGE
from eegleak.signal.results import LostWindows
from eegleak.sources import feature_table, sheet
from made import table


def losses(steps):
    return {step.reason: tuple(dict(step.lost).values()) for step in steps[1:]}


def described(frame, keep=None, **keys):
    """Through the jobs that import and gather a table."""
    frame.to_csv(file := Path("table.csv"), index=False)
    dataset = Table(kind="table", path=str(file), recording="recording", time="onset", **keys)
    rows, notes, tsv = Path("rows.parquet"), Path("notes.json"), Path("cohort.tsv")
    feature_table.run(file, dataset, keep or Keep(), Path("features"), rows, notes)
    files = {"table": Path("cohort.parquet"), "description": Path("cohort.json")}
    gather.run([rows], [notes], "t", [], [], False, None, **files, label_type=dataset.label_type)
    found = compute.run(Cohort(**files), [], [notes], None, (file, dataset), False, tsv).cohort
    return found, pd.read_csv(tsv, sep="\t", index_col=0, dtype=str)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_table_adds_up_from_its_rows_and_its_text_stays_text():
    frame = table(people=8, windows=4, classes=3)
    person = frame["subject"].str[1:].astype(int)
    frame = frame.assign(
        age=(20 + person).mask(person == 2), **{"=sex": np.where(person < 4, "f", "m")}
    )
    is_empty = (person == 7) | ((person == 6) & (frame["label"] == "a")) | (frame.index == 0)
    frame.loc[is_empty, frame.filter(regex=r"^x\d").columns] = np.nan
    found, shown = described(frame, Keep(classes=["a", "b"]), covariates=["age", "=sex"])
    assert dict(found.flow[0].left) == {"people": 8, "recordings": 24, "windows": 96}
    assert losses(found.flow) == {"keep": (0, 8, 32), "without any feature": (1, 3, 13)}
    assert dict(found.flow[-1].left) == {"people": 7, "recordings": 13, "windows": 51}
    assert shown.loc["People, n"].to_dict() == {"a": "6", "b": "7", "All": "7"}
    assert shown.loc["age, mean (SD)", "a"] == "22.6 (2.07)"
    assert shown.loc["age missing, n (%)", "All"] == "1 (14%)"
    assert shown.loc["'=sex: m, n (%)", "a"] == "2 (33%)"


def test_a_numeric_label_is_described_overall():
    frame = table("subject", people=8, windows=3)
    frame["label"] = frame["subject"].str[1:].astype(float).replace(7, np.nan)
    found, shown = described(frame, label_type="number")
    assert losses(found.flow) == {"without a label": (1, 1, 3)}
    assert shown.loc["Label, median (range)"].to_dict() == {"All": "3 (0 to 6)"}


def test_one_person():
    found, shown = described(table(people=2), Keep(subjects=["s00"]))
    assert losses(found.flow) == {"keep": (1, 2, 24)}
    assert shown["All"].tolist() == ["1", "2", "24"]


def test_recordings_are_lost_at_the_step_that_emptied_them():
    every = [Listed(subject=s, name=n, label="a", is_kept=s != "u") for s in "uvwxy" for n in "12"]
    read = {(s, n) for s in "wxy" for n in "12"} | {("v", "1")}
    dropped = [
        LostWindows(subject=subject, label="a", reason=reason, windows=count)
        for subject, reason, count in [
            *(("v", "flat", 1), ("v", TOO_LARGE, 9), ("w", "flat", 10)),
            *(("x", "flat", 10), ("x", TOO_LARGE, 10)),
        ]
    ]
    steps = flow.flow(every, read, dropped, {("w", "1"): 10, ("y", "1"): 10, ("y", "2"): 10})
    assert list(losses(steps).items()) == [
        ("keep (recordings)", (1, 2, None)),
        ("skip_file", (0, 1, None)),
        ("flat", (0, 1, 21)),
        (TOO_LARGE, (1, 1, 19)),
        ("no window left", (1, 2, 0)),
    ]
    assert [step.left.people for step in steps] == [5, 4, 4, 4, 3, 2]
    assert [step.left.windows for step in steps] == [None, None, 70, 49, 30, 30]


def test_recordings_that_keep_leaves_out_are_still_listed():
    for name in "abc":
        Path(f"{name}.edf").write_text(name)
    Path("sheet.csv").write_text("subject,path,label\na,a.edf,x\nb,b.edf,y\nc,c.edf,z\n")
    dataset = {"kind": "recordings", "path": "sheet.csv"}
    settings = Settings(name="n", dataset=dataset, keep={"classes": ["x", "y"]})
    kept = sheet.manifest(settings.dataset, Path()).recordings[:2]
    assert [own.is_kept for own in listed(settings, kept, "work")] == [True, True, False]
