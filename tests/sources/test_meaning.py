"""Every cell and column is used as its author meant, or the run stops and says why."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import made
from eegleak import InputError
from eegleak.cli.main import main
from eegleak.cohort.covariates import as_columns
from eegleak.config.loading import check_settings
from eegleak.runner.data_plan import DataPlan
from eegleak.sources.ids import check_ids, cut_ids
from eegleak.sources.parted_ids import pieces, visits
from eegleak.sources.table_size import import_mb
from eegleak.tables.typed_numbers import as_numbers
from made import table_config
from running import findings, gathered


def listed(columns, sep=",", keep=None, **dataset):
    """The recordings of a sheet of four files, which are not opened."""
    paths = [f"{i}.csv" for i in range(4)]
    for path in paths:
        Path(path).touch()
    usual = {"subject": list("pqrs"), "path": paths, "label": list("abab")}
    pd.DataFrame(usual | columns).to_csv("sheet.csv", index=False, sep=sep)
    dataset |= {"kind": "recordings", "path": "sheet.csv"}
    settings = check_settings({"name": "t", "dataset": dataset, "keep": keep or {}})
    return DataPlan(settings).every_recording


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("sampling_rate", [128, 1000] * 2),
        ("Sampling Rate (Hz)", ["128.0", "1 kHz"] * 2),
        ("sfreq", ["128,0", "1.000"] * 2),
        ("SamplingFrequency [kHz]", ["0.128", "1"] * 2),
    ],
)
def test_rates_under_any_spelling(header, cells):
    assert [r.sampling_rate for r in listed({header: cells}, ";")] == [128, 1000] * 2


def test_units_and_runs():
    found = listed({"Units": ["mV", "microvolts", "", "V"], "Run no.": [4, 6, 4, 6]})
    assert [(r.unit, r.run) for r in found] == [("mV", "4"), ("uV", "6"), (None, "4"), ("V", "6")]
    assert not any(r.unit for r in listed({"unit": ["ICU", "ward"] * 2}))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"rate": [128, 256] * 2}, "may be the sampling_rate"),
        ({"unit": ["mV", "counts"] * 2}, "'counts' in row 3"),
        ({"start": [1, 2, 3, 4], "end": [5, 6, 7, 8]}, "'start' may be the onset"),
        ({"exclude": ["", "x", "", ""]}, "which rows to use"),
        ({"pair": [1, 1, 2, 3]}, "may be the family"),
        ({"patient_id": [1, 1, 2, 3]}, "the same 'patient_id'"),
        ({"site": ["x", "y", "NA", "x"]}, "the site is 'NA'"),
    ],
)
def test_a_doubtful_column_stops_the_run_until_it_is_ignored(columns, message):
    with pytest.raises(InputError, match=f"sheet.csv.*{message}"):
        listed(columns)
    assert len(listed(columns, ignore=list(columns))) == 4


def test_doubtful_times_are_named_before_the_labels_that_they_leave_empty():
    with pytest.raises(InputError, match="'start' may be the onset"):
        listed({"start": [1, 2, 3, ""], "label": [*"aaa", ""]}, unlabelled="between")


def test_stretches_with_units_and_an_end():
    times = {"Onset (ms)": [500, 1000, 0, "NA"], "offset (s)": [2, 4, 1, "NA"]}
    found = listed(times | {"label": ["ictal"] * 3 + ["NA"]}, unlabelled="between")
    assert [(s.onset, s.duration) for r in found for s in r.stretches] == [
        (0.5, 1.5),
        (1, 3),
        (0, 1),
    ]
    with pytest.raises(InputError, match="row 5 has no onset"):
        listed(times | {"label": "ictal"}, unlabelled="between")


def remedy(error):
    return yaml.safe_load(
        re.search(r"(keep: \{.*?\}|subject_pattern: '.*?')[.] ", str(error.value))[1]
    )


@pytest.mark.parametrize("word", ["NA", "n/a", "NaN", "#N/A", "?"])
def test_an_unknown_label_is_no_class(word):
    with pytest.raises(InputError, match="not known") as error:
        listed({"label": ["a", "b", word, "b"]})
    assert [r.subject for r in listed({"label": ["a", "b", word, "b"]}, **remedy(error))] == list(
        "pqs"
    )


def test_unknown_labels_of_a_table():
    table = made.table("subject", people=6, classes=3).replace({"label": {"c": "NA"}})
    with pytest.raises(InputError, match="'NA' for row 26") as error:
        gathered(table_config(table))
    cohort = gathered(table_config(table), **remedy(error))
    assert cohort.design.classes == ["a", "b"]
    assert "NA: 24" in findings(cohort, "dropped_windows")[0]["message"]
    assert "NA" in gathered(table_config(table), keep={"classes": ["a", "NA"]}).design.classes


def test_words_that_are_values():
    assert len(listed({"label": list("+-+-")})) == len(listed({"label": ["none", "mood"] * 2})) == 4
    typed = pd.DataFrame({"drug": ["none", "x", "NA"], "age": ["89+", "?", "30"]}, dtype="str")
    expected = [[1, 0, 89], [0, 1, np.nan], [np.nan, np.nan, 30]]
    np.testing.assert_array_equal(as_columns(typed)[0], expected)


def test_an_unknown_id_is_no_person():
    with pytest.raises(InputError, match=r"subject is 'NA'.*initials.*distinct_ids"):
        listed({"subject": ["p", "NA", "NA", "s"]})
    assert listed({"subject": ["p", "NA", "r", "s"]}, distinct_ids=True)[0].subject == "NA"


@pytest.mark.parametrize(
    ("label", "other", "value"),
    [
        ("1.370", "0,5", 1370),
        ("1,370", "0,5", 1.37),
        ("1.370", "0.5", 1.37),
        ("1,370", "0.5", 1370),
    ],
)
def test_the_other_cells_say_what_a_mark_means(label, other, value):
    columns = {"label": [label, 940, 950, 960], "score": label, "other": other}
    first = listed(columns, ";", label_type="number", covariates=["score"])[0]
    cells = pd.DataFrame({"typed": [first.label, first.covariates["score"]]})
    assert as_numbers(Path(), cells, None, None, "")["typed"].tolist() == [value, value]


@pytest.mark.parametrize("sep", ";\t")
def test_a_mark_that_nothing_settles(sep):
    columns = {"label": ["1.370", 940, 950, 960]}
    with pytest.raises(InputError, match=r"'1\.370'.*dataset\.decimal"):
        listed(columns, sep, label_type="number")
    assert listed(columns, sep, label_type="number", decimal=",")[0].label == "1370"


@pytest.mark.parametrize(
    "pair",
    [("2174", "2174A"), ("P1", "P1_2"), ("ana", "ana (2)"), ("S1_pre", "S1_post"), ("7v1", "7v2")],
)
def test_a_second_visit(pair):
    columns = {"subject": [*pair, "x8", "x9"]}
    with pytest.raises(InputError, match="second visit") as error:
        listed(columns)
    assert len({r.subject for r in listed(columns, **remedy(error))}) == 3
    assert check_ids("here", pair, distinct=True)[0]["subjects"] == sorted(pair)


@pytest.mark.parametrize("seed", range(10))
def test_the_offered_pattern_joins_visits_and_nobody_else(seed):
    rng = np.random.default_rng(seed)
    people = [f"{rng.choice(['', 'P', 'a+b '])}{n}" for n in rng.permutation(120)[:30]]
    assert visits(people) is None
    again = [person + rng.choice(["A", "b", "_2", "-retest", " (2)"]) for person in people[:5]]
    ids = pd.Series(people + again)
    assert cut_ids("here", ids, visits(ids).pattern).tolist() == people + people[:5]


@pytest.mark.parametrize(
    ("form", "people"),
    [
        ("X{piece}.V1.{who}", 6),
        ("phon_R01_S{who}_{piece}", 6),
        ("S{who}_rec{piece}_w{piece}", 6),
        ("{who}e{piece}", 6),
        ("{who}{letter}", None),
        ("{label}_{row}", None),
        ("sub-{row}", None),
    ],
)
def test_ids_of_pieces(form, people):
    rows = [(who, piece) for who in range(6) for piece in range(8)]
    labels = pd.Series([["AD", "HC", "FTD"][who % 3] for who, _ in rows])
    ids = pd.Series(
        form.format(who=who, piece=piece, letter="ABCDEFGH"[piece], label=labels[row], row=row)
        for row, (who, piece) in enumerate(rows)
    )
    joining = pieces(ids, labels)
    assert (joining and cut_ids("here", ids, joining.pattern).nunique()) == people


def test_rows_that_are_pieces_of_a_trace():
    noise = np.random.default_rng(0).normal(size=48 * 40 + 7)
    table = pd.DataFrame(np.convolve(noise, np.hanning(8), "valid").reshape(48, 40)).add_prefix("X")
    table = table.assign(
        subject=[f"X{i % 8}.V1.{i // 8}" for i in range(48)], label=table.index // 24
    )
    with pytest.raises(InputError, match=r"every row has its own id.*6 groups of 8") as error:
        gathered(table_config(table))
    assert findings(gathered(table_config(table, **remedy(error))), "rows_look_like_samples")
    table.iloc[:, :40] += np.linspace(20, 0, 40)  # now they are spectra
    assert not findings(gathered(table_config(table, **remedy(error))), "rows_look_like_samples")


def test_one_row_a_person():
    table = made.table("subject", people=12, windows=1).drop(columns=["recording", "onset"])
    dataset = table_config(table.drop(columns="subject").assign(gap=np.nan), subject="row")
    cohort = gathered(dataset)
    assert len(cohort.design.subjects) == 12 and cohort.features.shape == (12, 5)
    with pytest.raises(InputError, match="the same 'participant'"):
        gathered(
            table_config(
                table.assign(subject=table.index // 2).rename(columns={"subject": "participant"}),
                subject="row",
            )
        )


def test_rows_without_any_feature_are_left_out_and_counted_once():
    table = made.table()
    table.loc[table["onset"] < 12, table.columns[:5]] = np.nan
    cohort = gathered(table_config(table))
    assert [f["code"] for f in findings(cohort)] == ["dropped_windows"]
    assert len(cohort.design) == 144


def test_a_family_and_a_site_that_the_config_does_not_name():
    table = made.table()
    number = table["subject"].str[1:].astype(int)
    cohort = gathered(table_config(table.assign(FamilyID=number // 2, Hospital=number // 4)))
    assert cohort.features.shape[1] == 5
    assert pd.read_parquet(cohort.table)[["family", "site"]].nunique().tolist() == [4, 2]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("subject,role\nNA,train\nb,test\n", 2),
        ("subject,role\n12,train\n12A,test\n", 2),
        ("subject,role\n" + "".join(f"S{n}_1,train\nS{n}_2,test\n" for n in range(3)), 2),
        ("subject,role,family\na,train,x\nb,test,x\n", 1),
        ("subject,role,family\na,train,NA\nb,test,NA\n", 0),
    ],
)
def test_check_split_gives_no_false_all_clear(text, status):
    Path("split.csv").write_text(text)
    assert main(["check-split", "split.csv"]) == status


def test_a_parquet_file_is_judged_by_its_header(monkeypatch):
    pd.DataFrame(np.zeros((20_000, 50))).add_prefix("x").to_parquet("t.parquet")
    assert import_mb(Path("t.parquet")) - import_mb(Path("absent.parquet")) > 5 * 8  # 8 MB, read
    monkeypatch.setattr("eegleak.core.limits.MOST_WINDOWS", 50)
    with pytest.raises(InputError, match="20,000 windows"):  # before its columns are missed
        gathered({"kind": "table", "path": "t.parquet"})


@pytest.mark.parametrize("column", ["x0", "label", "age"])
def test_a_code_for_unknown_is_no_measurement(column):
    table = made.table("subject", people=10)
    person = table["subject"].str[1:].astype(int)
    table = table.assign(label=20.0 + person, age=60 + person)
    more = {"label_type": "number", "covariates": ["age"]}
    table.loc[person == 3, column] = -999
    with pytest.raises(InputError, match=f"'{column}' holds -999, .* Empty those cells"):
        gathered(table_config(table, **more))
    table[column] = table[column].mask(person != 3, -40.0 * (person + 1))
    assert len(gathered(table_config(table, **more)).design.subjects) == 10


def test_a_row_of_means_is_no_person():
    table = made.table("subject").replace({"subject": {"s07": "Mean"}})
    with pytest.raises(InputError, match="'Mean' looks like a row that sums up"):
        gathered(table_config(table))


def test_a_family_of_0_for_most_people_is_none():
    table = made.table(people=12)
    person = table["subject"].str[1:].astype(int)
    cohort = gathered(
        table_config(table.assign(family=np.where(person < 2, 7, 0)), family="family")
    )
    assert cohort.design.group.max() + 1 == 11


@pytest.mark.parametrize(
    ("cells", "years"),
    [
        (["62 y", "7 years"], [62, 7]),
        (["62y 3m", "0y 6m"], [62.25, 0.5]),
        (["20-25", "65-70"], [22.5, 67.5]),
        (["2020-07-01", "2021-12-31T10:00"], [2020.5, 2021.997]),
    ],
)
def test_ages_and_dates_as_people_write_them(cells, years):
    columns, kinds = as_columns(pd.DataFrame({"age": [*cells, None]}, dtype="str"))
    assert kinds == {"age": "number"}
    assert columns[0].tolist() == pytest.approx([*years, np.nan], abs=0.001, nan_ok=True)


def test_a_dose_that_is_0_for_every_control_is_suspect():
    table = made.table("subject", people=20).drop_duplicates("subject")
    table["dose"] = (table["label"] == "b") * np.arange(1.5, 21)
    (found,) = findings(gathered(table_config(table)), "suspect_feature")
    assert found["column"] == "dose"
