"""A label that is a number, from each source."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import eegleak
import made
from eegleak import InputError
from eegleak.cli.main import main
from eegleak.config.loading import read_config
from eegleak.files.writing import read_json
from held import SITES, bids, edf, listed, noise, write
from running import gathered

NUMBER = {"label_type": "number"}
PEOPLE = range(4)


def labels(dataset, **settings):
    return gathered(dataset | NUMBER, **settings).windows["label"].tolist()


def test_a_sheet_and_its_stretches():
    files = [edf(f"{i}.edf", SITES, noise(i, 4, 8)) for i in PEOPLE]
    rows = [[i, files[i], age] for i, age in enumerate(["3", "3.0", "-4.5", "1e1"])]
    assert labels(listed(rows))[::2] == [3, 3, -4.5, 10]
    with pytest.raises(InputError, match="the label of row 6 is 'NA', so it is not known"):
        labels(listed([*rows, [4, files[0], "NA"]]))
    rows = [[i, files[i], i + at / 8, at, 4] for i in PEOPLE for at in (0, 4)]
    assert labels(listed(rows, "subject,path,label,onset,duration")) == [i / 2 for i in range(8)]


def test_a_table_names_the_row():
    table = made.table(people=4, windows=2).assign(label=["3", "3.0", "4", "5"] * 4)
    assert sorted(set(labels(made.table_config(table)))) == [3, 4, 5]
    table.loc[5, "label"] = "high"
    with pytest.raises(InputError, match=r"table.csv: the label 'high' of row 7"):
        labels(made.table_config(table))


def test_participants_and_a_column_of_events(capsys):
    header = ("onset", "duration", "trial_type", "rating")
    for i in range(5):
        rows = [(0, 4, "x", i), (4, 4, "x", "n/a"), (8, 4, "x", i + 0.5), (20, 4, "x", 9 + i)]
        edf(f"{bids(f'sub-{i}_task-x', [header, *rows])}.edf", SITES, noise(i, 4, 12))
    ages = [("participant_id", "age"), *((f"sub-{i}", 20 + i) for i in PEOPLE), ("sub-4", "n/a")]
    write("bids/participants.tsv", ages, "\t")
    dataset = {"kind": "bids", "path": "bids"}
    with pytest.raises(InputError, match="no 'age' for sub-4"):
        labels(dataset | {"label": "age"})
    assert labels(dataset | {"label": "age"}, keep={"subjects": list("0123")})[::3] == [
        20,
        21,
        22,
        23,
    ]

    cohort = gathered(dataset | NUMBER | {"event_column": "rating"})
    assert cohort.windows["label"].tolist() == [i / 2 for i in range(10)]
    data = read_json(cohort.description)["data"]
    (account,) = data["events"]["labels"]
    assert (account["found"], account["kept"], data["events"]["unmatched"]) == (15, 10, {"n/a": 5})
    assert [entry["windows"] for entry in data["dropped"]] == [5]
    with pytest.raises(InputError, match=r"events.tsv: the label 'x' of row 2"):
        labels(dataset | {"event_column": "trial_type"})
    assert main(["init", "bids"]) == 0
    assert 'label_type: number, and dataset.label to one of "age"' in capsys.readouterr().out


def test_regressors_make_the_labels_of_a_notebook_numbers(monkeypatch):
    def stop(config, cores):
        raise KeyboardInterrupt

    monkeypatch.setattr("eegleak.api.whole_run.run_config", stop)
    X, y = noise(0, 16, 2).reshape(8, 2, 200), np.arange(8) / 3
    with pytest.raises(KeyboardInterrupt):
        eegleak.run(X, y, {"subject": np.repeat(PEOPLE, 2)}, sampling_rate=100, regressors="ridge")
    cohort = gathered(**read_config(Path("results/audit/input/config.yaml")))
    np.testing.assert_allclose(cohort.windows["label"], y)


@pytest.mark.parametrize(("values", "line"), [(2, None), (5, "# label_type"), (16, "label_type")])
def test_init_notices_numbers(values, line):
    table = made.table(people=4, windows=2)
    table.assign(label=pd.RangeIndex(16) % values).to_csv("t.csv", index=False)
    assert main(["init", "t.csv"]) == 0
    written = [own.strip() for own in Path("eegleak.yaml").read_text().splitlines()]
    assert [own.partition(":")[0] for own in written if "label_type" in own] == [line] * bool(line)
