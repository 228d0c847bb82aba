"""A placebo has the data's layout and names, and only its labels differ."""

import hashlib
from pathlib import Path

import mne
import numpy as np
import openpyxl
import pandas as pd
import pytest
import yaml

import made
from eegleak.cli.main import main
from eegleak.config.loading import check_settings
from eegleak.core.errors import NotApplicable
from eegleak.placebos.copying import Placebos


def placebos(dataset):
    return Placebos(check_settings({"name": "t", "dataset": dataset}).dataset, seed=0)


def copy(dataset, draw=1):
    return placebos(dataset).write(draw, Path(f"copy{draw}")).data


def names(folder):
    return sorted(str(f.relative_to(folder)) for f in Path(folder).rglob("*") if f.is_file())


def signal(path):
    return hashlib.sha256(mne.io.read_raw(path).get_data().tobytes()).hexdigest()


def by_class(counts, suffix=".fif", absolute=False):
    """Folders by class, in which files have the same names. `counts` has each person's files."""
    rows = []
    for person, count in enumerate(counts):
        label = "ab"[person % 2]
        Path("data", label).mkdir(parents=True, exist_ok=True)
        for run in range(count):
            path = Path(label, f"p{person // 2}_{run}{suffix}")
            made.save(made.raw(10 * person + run, seconds=2), Path("data", path))
            listed = Path("data", path).absolute() if absolute else path
            rows.append({"subject": f"s{person}", "path": str(listed), "label": label})
    pd.DataFrame(rows).to_csv("data/sheet.csv", index=False)
    return {"kind": "recordings", "path": "data/sheet.csv"}


def donors(sheet_of_copy):
    """For each row of the copy's sheet, the real row whose signal it has."""
    real, rows = pd.read_csv("data/sheet.csv"), pd.read_csv(sheet_of_copy)
    whose = {signal(Path("data", path)): row for row, path in real["path"].items()}
    taken = [whose[signal(sheet_of_copy.parent / path)] for path in rows["path"]]
    return rows, real.loc[taken].reset_index(drop=True)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_only_the_label_cells_of_a_text_table_change(encoding):
    def text(labels):
        rows = [
            f'00{row // 3};"é;\r\n""x""";{label};{row},50\r\n' for row, label in enumerate(labels)
        ]
        return "".join(["Study 1\r\n", "Subject;note;Label;x\r\n", *rows[:9], "\r\n", *rows[9:]])

    real = np.repeat(['"a; b"', "c"] * 4, 3)
    Path("t.csv").write_text(text(real), encoding, newline="")
    data = copy({"kind": "table", "path": "t.csv", "encoding": encoding, "ignore": ["note"]})
    read = pd.read_csv(data, sep=";", skiprows=1, encoding=encoding)["Label"]
    labels = read.replace("a; b", '"a; b"').to_numpy()
    assert data.read_bytes() == text(labels).encode(encoding)
    assert sorted(labels) == sorted(real) and (labels != real).any()
    assert (labels.reshape(8, 3) == labels[::3, None]).all()


@pytest.mark.parametrize("suffix", [".parquet", ".xlsx"])
def test_a_typed_table_keeps_its_types(suffix):
    frame = made.table("subject").assign(label=lambda t: (t["label"] == "a").astype(int))
    frame.to_parquet("t.parquet") if suffix == ".parquet" else frame.to_excel("t.xlsx", index=False)
    read = pd.read_parquet if suffix == ".parquet" else pd.read_excel
    real, copied = read(f"t{suffix}"), read(copy({"kind": "table", "path": f"t{suffix}"}))
    pd.testing.assert_frame_equal(real, copied.assign(label=real["label"]))
    assert copied["label"].dtype == real["label"].dtype and not copied.equals(real)
    assert (copied.groupby("subject")["label"].nunique() == 1).all()
    if suffix == ".xlsx":
        assert openpyxl.load_workbook("copy1/t.xlsx").sheetnames == ["Sheet1"]


@pytest.mark.parametrize("level", ["subject", "recording"])
def test_numbers_stay_as_typed_and_leave_their_people_and_families(level):
    frame = made.table(level, people=12, windows=2)
    person = frame["subject"].str[1:].astype(int)
    later = (frame["recording"] == "b") & (level == "recording")
    frame = frame.assign(label=[f"{v:05.2f}" for v in 3 * person + later], family=person // 2)
    data = copy(made.table_config(frame, label_type="number", family="family"))
    copied = pd.read_csv(data, dtype={"label": str})
    assert sorted(copied["label"]) == sorted(frame["label"])
    assert (copied.groupby(["subject", "recording"])["label"].nunique() == 1).all()
    means = [t["label"].astype(float).groupby(t["family"]).mean() for t in (frame, copied)]
    assert (means[0] != means[1]).sum() > 3


def test_signals_move_between_numbers():
    dataset = by_class([1] * 6) | {"label_type": "number"}
    pd.read_csv(dataset["path"]).assign(label=np.arange(6) / 2).to_csv(dataset["path"], index=False)
    rows, taken = donors(copy(dataset))
    assert sorted(taken["label"]) == rows["label"].tolist() != taken["label"].tolist()


@pytest.mark.parametrize("suffix", [".edf", ".vhdr"])
def test_signals_move_and_every_name_stays(suffix):
    data = copy(by_class([1, 1, 2, 2] * 2, suffix))
    assert names(data.parent) == names("data")
    assert data.read_bytes() == Path("data/sheet.csv").read_bytes()
    rows, taken = donors(data)
    assert sorted(taken["path"]) == sorted(rows["path"]) and (taken["label"] != rows["label"]).any()
    assert (taken.groupby(rows["subject"])["subject"].nunique() == 1).all()


def test_an_eeglab_header_names_its_new_samples():
    from scipy.io import loadmat, savemat

    dataset = by_class([1] * 8, ".set")
    for path in Path("data").rglob("*.set"):
        content = {key: value for key, value in loadmat(path).items() if key[0] != "_"}
        content["data"].astype("<f4").T.tofile(path.with_suffix(".fdt"))
        savemat(path, content | {"data": path.with_suffix(".fdt").name}, appendmat=False)
    rows, taken = donors(copy(dataset))
    assert sorted(taken["path"]) == sorted(rows["path"]) and (taken["label"] != rows["label"]).any()
    assert set(taken["path"].str[2:] == rows["path"].str[2:]) != {True}


def test_people_trade_places_where_the_number_of_files_tells_the_label():
    dataset = by_class([2, 1] * 4, absolute=True)
    rows, taken = donors(copy(dataset))
    assert rows["path"].str.contains("copy1").all() and (taken["label"] != rows["label"]).any()
    people = pd.crosstab(rows["subject"], taken["subject"]) > 0
    assert (people.sum(axis=0) == 1).all() and (people.sum(axis=1) == 1).all()


@pytest.mark.parametrize("label", ["task", "group"])
def test_bids_recordings_move_with_their_sidecars_and_derivatives(label):
    made.write_bids()
    for path in Path("data/bids").glob("sub-*/*/eeg/*_eeg.vhdr"):
        derived = Path("data/bids/derivatives", path.relative_to("data/bids")).with_suffix(".txt")
        derived.parent.mkdir(parents=True, exist_ok=True)
        derived.write_text(signal(path))
    root = copy({"kind": "bids", "path": "data/bids", "label": label})
    assert names(root) == names("data/bids")
    real = {signal(path): path.name for path in Path("data/bids").rglob("*.vhdr")}
    moves = {path.name: real[signal(path)] for path in root.rglob("*.vhdr")}
    assert sorted(moves) == sorted(moves.values()) and any(a != b for a, b in moves.items())
    kept = slice(0, 6) if label == "task" else slice(6, None)
    assert all(name[kept] == donor[kept] for name, donor in moves.items())
    for path in root.glob("sub-*/*/eeg/*_eeg.vhdr"):
        derived = root / "derivatives" / path.relative_to(root).with_suffix(".txt")
        assert derived.read_text() == signal(path)


@pytest.mark.parametrize("where", ["annotations", "sheet"])
def test_events_in_text_are_relabelled(where):
    dataset = made.sheet()
    sheet = pd.read_csv("sheet.csv").drop(columns="label")
    events = pd.DataFrame({"onset": range(9), "duration": 1, "label": [*"abbabaab", "rest"]})
    if where == "sheet":
        sheet.merge(events, how="cross").to_csv("sheet.csv", index=False)
    else:
        sheet.assign(annotations=sheet["subject"] + ".tsv").to_csv("sheet.csv", index=False)
        for person in sheet["subject"]:
            events.assign(value=events["label"].str.upper()).to_csv(f"{person}.tsv", sep="\t")
    data = copy(dataset | {"events": {"a": "left", "b": "right"}})
    files = [data] if where == "sheet" else sorted(data.parent.glob("*.tsv"))
    copied = pd.concat(pd.read_csv(file, sep=None, engine="python") for file in files)
    labels = copied["label"].to_numpy().reshape(4, 9)
    assert (np.sort(labels) == np.sort(events["label"])).all() and (labels[:, -1] == "rest").all()
    assert (labels != events["label"].to_numpy()).any()
    assert where == "sheet" or copied["value"].tolist() == copied["label"].str.upper().tolist()
    assert (data.parent / "r0.fif").read_bytes() == Path("r0.fif").read_bytes()


def test_where_labels_cannot_move_it_says_why():
    with pytest.raises(NotApplicable, match=r"lie inside r0\.fif"):
        placebos(made.sheet() | {"events": {"1": "a", "2": "b"}})
    with pytest.raises(NotApplicable, match="only 5 other arrangements"):
        copy(made.sheet(), draw=6)


def test_a_copy_by_hand_links_to_nothing_of_the_users(capsys):
    Path("c.yaml").write_text(yaml.safe_dump({"name": "t", "dataset": by_class([1] * 6)}))
    before = {file: file.read_bytes() for file in Path("data").rglob("*.*")}
    assert (
        main(["placebo", "c.yaml", "one"]) == main(["placebo", "c.yaml", "two", "--draw", "2"]) == 0
    )
    links = [file for folder in ("one", "two") for file in Path(folder).rglob("*.fif")]
    assert len(links) == 12
    for link in links:
        link.write_bytes(b"overwritten")
    assert before == {file: file.read_bytes() for file in Path("data").rglob("*.*")}
    assert main(["placebo", "c.yaml", "three"]) == 0
    assert len(set(donors(Path("three/sheet.csv"))[1]["path"])) == 6
    assert main(["placebo", "c.yaml", "one"]) == 2 and "no empty folder" in capsys.readouterr().err
