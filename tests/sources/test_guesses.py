"""What `eegleak init` guesses of people, labels and covariates. With no edit, it must run."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import made
from eegleak.cli.main import main
from eegleak.cli.starter.file_names import read_names
from eegleak.config.loading import load_settings
from eegleak.core.window_table import feature_names
from eegleak.runner.data_plan import DataPlan
from eegleak.sources.feature_table import read_table
from held import SITES, edf, noise, write
from made import DATA, needs_data

FOUR = ["01", "02", "03", "04"]
NAMES = ["anna", "ben", "cem", "dina"]


def each(form, *parts):
    index = pd.MultiIndex.from_product(parts)
    return [form.format(*values) for values in index]


@pytest.mark.parametrize(
    ("files", "people", "labels"),
    [
        (each("{}{}.edf", ["h", "s"], FOUR), 8, "h s"),
        (each("{}{}.edf", ["EO", "EC"], FOUR), 4, "ec eo"),
        (each("{}/s{}.edf", ["adhd", "control"], FOUR), 8, "adhd control"),
        (each("{}/{}.edf", ["Healthy", "Patients"], FOUR), 8, "healthy patients"),
        (each("{}/s{}.edf", ["caffeine", "control"], FOUR), 4, "caffeine control"),
        (each("{}/s{}.edf", ["joy", "fear", "anger", "calm"], FOUR), 4, "anger calm fear joy"),
        (each("a/x{}.edf", FOUR[:2]) + each("b/x{}.edf", FOUR[2:]), 4, "a b"),
        (each("class_{}/p{}.edf", [0, 1], FOUR), 4, "class_0 class_1"),
        (each("{}/p{}.edf", [0, 1], FOUR), 4, ""),
        (each("{}_{}.edf", ["patient", "control"], FOUR), 8, "control patient"),
        (each("{}{}_{}.edf", ["patient", "control"], FOUR, ["EO", "EC"]), 8, "control patient"),
        (each("patient_{}/{}.edf", FOUR, ["rest", "maths"]), 4, "maths rest"),
        (each("ad/{}.edf", NAMES[:2]) + each("hc/{}.edf", NAMES[2:]), 4, "ad hc"),
        (each("{0}/{0}{1}.edf", ["x", "y", "z"], NAMES), 12, "x y z"),
        (each("{}/{}.edf", NAMES, ["rest", "maths"]), 4, "maths rest"),
        (each("{}_{}.csv", NAMES[:2], ["open", "closed"]), 2, "closed open"),
        (each("{}/{}.edf", NAMES, range(9)), 4, ""),
        (each("{0}/{0}_s00{1}_t000.edf", ["aab", "aac", "aad", "aae"], [1, 2]), 4, ""),
        (each("chb{0}/chb{0}_{1}.edf", FOUR, range(10, 19)), 4, ""),
        (each("S0{0}/S0{0}R{1}.edf", FOUR, ["03", "07"]), 4, ""),
        (each("ses-{}/sub-{}_{}.edf", [1, 2], FOUR, ["pre", "post"]), 4, "post pre"),
        (each("2021-03-0{0}_P{0}_{1}.edf", range(1, 5), ["EO", "EC"]), 4, "ec eo"),
        (each("{} S{} {}.edf", ["H", "MDD"], FOUR, ["EC", "EO"]), 8, "h mdd"),
        (each("{}/p{}.edf", ["train", "test"], FOUR), 4, ""),
        (each("SC4{}{}E0-PSG.edf", FOUR, [1, 2]), 4, ""),
        (each("21{}{}.edf", FOUR, ["", "A"]), 4, ""),
        (["v1p.edf", "v3p.edf", "v107.edf", "v108.edf"], 4, ""),
        (each("museMonitor_2021-03-0{}--10-00-00.csv", range(1, 5)), 0, ""),
        (each("run{}.edf", FOUR), 0, ""),
        (each("subjecta-{}-{}.csv", ["busy", "relaxed"], [1, 2]), 1, "busy relaxed"),
        (each("subject{}-{}-{}.csv", ["a", "b"], ["busy", "relaxed"], [1, 2]), 2, "busy relaxed"),
        (each("P01_{}{}.csv", ["left", "right"], FOUR), 1, "left right"),
        (each("sub-me/{}.edf", FOUR), 1, ""),
        (each("subjects/{}.edf", FOUR), 4, ""),
        (each("P300_{}.edf", FOUR), 4, ""),
        (each("P01/user{}.edf", FOUR), 4, ""),
        (each("{}-{}.csv", ["neutral", "relaxed"], [1, 2, 3]), 0, "neutral relaxed"),
        (each("{}{}.csv", ["neutral", "relaxed"], [1, 2]), 0, "neutral relaxed"),
        (each("{}_{}.csv", [1, 2], ["neutral", "relaxed"]), 2, "neutral relaxed"),
        (each("ses-{}/{}.edf", [1, 2], NAMES), 4, ""),
        (each("ses-{}/{}.edf", [1, 2], ["adhd", "control"]), 0, ""),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_names(files, people, labels):
    found = read_names(list(map(Path, files))).columns.reindex(columns=["subject", "label"])
    assert found["subject"].nunique() == people
    assert sorted(found["label"].dropna().unique()) == labels.split()


def started(path="data"):
    assert main(["init", str(path)]) == 0
    return load_settings([Path("eegleak.yaml")])


def recordings(path="data"):
    return DataPlan(started(path)).every_recording


def files(*names):
    for name in names:
        edf(f"data/{name}.edf", SITES, noise(0, 4, 4))


def test_a_folder_for_each_class(capsys):
    files(*each("{}/s{}", ["adhd", "control"], FOUR[:2]))
    found = {(r.subject, r.label) for r in recordings()}
    assert found == {(f"{c} s{n}", c) for c in ("adhd", "control") for n in FOUR[:2]}
    assert "is taken for different people" in capsys.readouterr().out
    assert "# GUESS" in Path("eegleak.yaml").read_text("utf-8")


def test_sessions_without_a_name_are_guessed_to_be_one_persons():
    files(*each("ses-{}/{}", [1, 2, 10], ["left", "right"]))
    settings = started()
    assert len({r.subject for r in DataPlan(settings).every_recording}) == 1
    assert "claim: next_session   # GUESS" in Path("eegleak.yaml").read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "line"),
    [("rating", 'label: "rating"'), ("mood", 'label:   # FILL IN. Candidates: "mood"')],
)
def test_a_number_for_each_trial_of_dated_sessions(name, line):
    rng, trial = np.random.default_rng(0), np.arange(120) // 2
    frame = pd.DataFrame(rng.normal(size=(120, 3)), columns=["alpha", "beta", "theta"])
    frame = frame.assign(session=[f"2024-01-2{t // 20}" for t in trial], trial=trial % 20)
    frame.assign(**{name: rng.random(60)[trial]}).to_csv("t.csv", index=False)
    assert main(["init", "t.csv"]) == 0
    text = Path("eegleak.yaml").read_text("utf-8")
    assert line in text and "label_type: " in text and "claim: next_session" in text


@pytest.mark.parametrize(
    ("names", "sessions"),
    [
        (each("2024-03-{}/MI_run{}.edf", ["04", "11"], [1, 2]), ["2024-03-04", "2024-03-11"]),
        (each("P{}_202403{}.edf", FOUR, ["04", "11"]), ["2024-03-04", "2024-03-11"]),
        (each("2021-03-0{0}_P{0}_{1}.edf", range(1, 5), ["EO", "EC"]), []),
        (each("P01_2024-03-04_1{}-00.edf", [0, 1]), []),
    ],
)
def test_each_day_on_which_someone_came_back_is_a_session(names, sessions):
    assert sorted(set(read_names(list(map(Path, names))).columns.get("session", []))) == sessions


def test_a_column_of_days_gives_the_sessions():
    frame = made.table().drop(columns="recording")
    frame.assign(Day=[f"Day {n % 2 + 1}" for n in range(len(frame))]).to_csv("t.csv", index=False)
    assert started("t.csv").dataset.session == "Day"


def test_a_second_condition_in_the_names_is_not_pooled_silently(capsys):
    files(*each("P{}_{}_{}", FOUR[:2], ["pre", "post"], ["EO", "EC"]))
    started()
    assert 'also hold "ec", "eo"' in capsys.readouterr().out


@pytest.mark.parametrize("form", ["{}_{}", "other {}{}"])
def test_a_table_of_participants_is_matched_by_the_start_of_the_names_or_named(form, capsys):
    files(*each("Healthy/HC_{}_rest", FOUR[:2]), *each("MDD/MDD_{}_rest", FOUR[:2]))
    ids = each(form, ["HC", "MDD"], FOUR[:2])
    write("data/people.csv", [("ID", "Age"), *zip(ids, range(20, 24), strict=True)])
    ages = [own.covariates.get("Age") for own in recordings()]
    is_named = "so it was not used" in " ".join(capsys.readouterr().out.split())
    assert (ages, is_named) in ((["20", "21", "22", "23"], False), ([None] * 4, True))
    assert is_named == form.startswith("other")


def test_a_table_of_participants_among_the_recordings():
    files(*each("S{}_{}", [*FOUR, "05"], [1, 2]))
    rows = [(n, "ab"[n % 2], 20 + n, "FM"[n // 3], 30 - n) for n in range(1, 5)]
    write("data/people.csv", [("ID", "Diagnosis", "Age (years)", "Gender", "mmse"), *rows])
    found = recordings()
    assert {r.subject: r.label for r in found} == {"S01": "b", "S02": "a", "S03": "b", "S04": "a"}
    assert found[0].covariates == {"Age (years)": "21", "Gender": "F"}


@pytest.mark.parametrize("path", ["data", "data/list.csv"])
def test_a_list_of_files_under_other_headers(path):
    files(*"wxyz")
    rows = [(f"{name}.edf", f"P{i // 2}", "ab"[i % 2]) for i, name in enumerate("wxyz")]
    write("data/list.csv", [("File name", "Participant", "Condition"), *rows])
    assert [(f"{r.name}.edf", r.subject, r.label) for r in recordings(path)] == rows


def test_bids_with_a_column_of_groups():
    subs = ["1", "2", "3", "4", "4A", "5"]
    files(*(f"sub-{sub}/eeg/sub-{sub}_task-rest_eeg" for sub in subs))
    groups = ["a", "b", "a", "b", "b", "n/a"]
    rows = [
        (f"sub-{s}", "FM"[s > "2"], 20 + int(s[0]), g) for s, g in zip(subs, groups, strict=True)
    ]
    write("data/participants.tsv", [("participant_id", "sex", "age", "Group"), *rows], "\t")
    found = recordings()
    assert [r.subject + r.label for r in found] == ["1a", "2b", "3a", "4b", "4b"]
    assert found[0].covariates == {"age": "21", "sex": "F"}


def table(path):
    dataset = started(path).dataset
    return read_table(Path(path), dataset)[0], dataset


def test_no_give_away_stays_among_the_features():
    frame = made.table("subject").drop(columns="recording")
    frame = frame.rename(columns={"subject": "Patient ID", "label": "dx"})
    number = frame["Patient ID"].str[1:].astype(int)
    frame.assign(age=20 + number, memory=number / 3, is_ill=number % 2).to_csv("t.csv")
    rows, dataset = table("t.csv")
    assert feature_names(rows.columns) == [f"x{i}" for i in range(5)]
    assert (dataset.label, dataset.covariates, dataset.time) == ("dx", ["age"], "onset")
    assert rows["subject"].nunique() == 8


def test_rows_are_people_only_where_neighbours_are_no_more_alike():
    frame = made.table("subject", people=60, windows=1).drop(
        columns=["subject", "recording", "onset"]
    )
    frame.assign(memory=np.arange(60) * 7 % 11, MMSE=29.5).to_csv("t.csv", index=False)
    rows, _ = table("t.csv")
    assert rows["subject"].nunique() == 60 and len(feature_names(rows.columns)) == 5
    windows = made.table("subject", offset=1).drop(columns=["subject", "recording", "onset"])
    windows.to_csv("u.csv", index=False)
    assert main(["init", "u.csv", "--output", "u.yaml"]) == 0
    assert "subject:   # FILL IN" in Path("u.yaml").read_text("utf-8")


def test_init_touches_nothing_of_the_users(capsys):
    files("p1", "p2")
    Path("eegleak-recordings.csv").write_text("mine")
    Path("link.yaml").symlink_to("absent.yaml")
    for output in ("eegleak.yaml", "link.yaml", "no/such/folder.yaml"):
        assert main(["init", "data", "--output", output]) == 2
    assert sorted(p.name for p in Path().iterdir()) == [
        "data",
        "eegleak-recordings.csv",
        "link.yaml",
    ]
    assert Path("eegleak-recordings.csv").read_text() == "mine"


@needs_data
@pytest.mark.parametrize(
    ("name", "people", "label", "features"),
    [("dementia.parquet", 88, "group", 95), ("parkinsons.csv", 32, "status", 22)],
)
def test_public_tables(name, people, label, features):
    rows, dataset = table(DATA / "tables" / name)
    found = rows["subject"].nunique(), dataset.label, len(feature_names(rows.columns))
    assert found == (people, label, features)


def test_what_a_label_may_follow_is_proposed_and_not_ignored():
    frame = made.table("subject").drop(columns=["recording", "onset"])
    number = frame["subject"].str[1:].astype(int)
    given = {
        "age (5-year bins)": np.where(number < 4, "20-25", "65-70"),
        "batch": number // 2,
        "device": np.where(number % 2, "ANT", "BioSemi"),
        "recording_date": number.map("2022-05-1{}".format),
    }
    frame.assign(**given, epoch=frame.groupby("subject").cumcount()).to_csv("t.csv", index=False)
    _, dataset = table("t.csv")
    assert (dataset.covariates, dataset.site, dataset.time) == (list(given), "batch", "row")
    assert dataset.ignore == ["epoch"]
