"""Each recipe in "Audit your own data", on a look-alike of its data."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.io import savemat

import made
from eegleak.files.writing import read_json
from forked import snakemake
from held import SITES, bids, edf, noise, vhdr, write
from running import gathered

SECTIONS = {
    section.partition("\n")[0]: dict(re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL))
    for section in (made.ROOT / "docs/own-data.md").read_text("utf-8").split("\n## ")
}
RECIPES = {yaml.safe_load(own["yaml"])["name"]: own for own in SECTIONS.values() if "yaml" in own}


def clinic(path, seed):
    edf(path, SITES, noise(seed, 4, 12))


age = clinic


def sleep(path, seed):
    if "Hypnogram" in path:
        stages = [(30 * i, 30, f"Sleep stage {name}") for i, name in enumerate("W1234R?")]
        edf(path, [], [], events=stages)
    else:
        slow = {"Resp oro-nasal": np.arange(210), "Event marker": np.arange(210)}
        edf(path, ["EEG Fpz-Cz", "EEG Pz-Oz", "EOG horizontal"], noise(seed, 3, 210), codes=slow)


def seizures(path, seed):
    edf(path, ["FP1-F7", "T8-P8", "-", "T8-P8"], noise(seed, 3, 60)[[0, 1, 2, 1]])


def imagery(path, seed):
    status = np.zeros(2000, int)
    status[[100, 600, 1100, 1600]] = [769, 770, 769, 770]
    edf(path, SITES, noise(seed, 4, 20), codes={"Status": status + 0x140000})


def oddball(path, seed):
    markers = [("Stimulus", f"S  {1 + (i % 3 == 2)}", 100 + 150 * i) for i in range(6)]
    vhdr(path, SITES, noise(seed, 4, 40), markers=markers)


def headset(path, seed):
    table = pd.DataFrame(
        noise(seed, 5, 8, 256).T, columns=["TP9", "AF7", "AF8", "TP10", "Right AUX"]
    )
    table.assign(timestamps=1.6e9 + table.index / 256).round(3).to_csv(path, index=False)


def valence(path, seed):
    ratings = np.repeat([[2], [8], [3], [7]], 4, axis=1)
    savemat(path, {"data": noise(seed, 160, 8, 128).reshape(4, 40, -1), "labels": ratings})


def openneuro():
    for night in range(4):
        for device, names in (("psg", SITES), ("headband", ["HB_1", "HB_2"])):
            events = [("onset", "duration", "stage"), (0, 30, 0), (30, 30, 2)]
            start = bids(f"sub-{night}_task-sleep_acq-{device}", events)
            edf(f"{start}.edf", names, noise(night, len(names), 60))
    people = [("participant_id", "pid"), *((f"sub-{night}", night // 2) for night in range(4))]
    write("bids/participants.tsv", people, "\t")
    Path("bids").rename("data/bids")


def embeddings():
    table = made.table(people=2).rename(columns={"subject": "participant", "label": "condition"})
    table.assign(notes="fine").to_csv("data/features.csv", index=False)


def prepared(name):
    recipe = RECIPES[name]
    Path("data").mkdir()
    Path("lab.py").write_text(recipe.get("python", ""))
    if "csv" in recipe:
        Path("data/recordings.csv").write_text(recipe["csv"])
        for seed, file in enumerate(re.findall(r"[\w-]+\.\w+", recipe["csv"])):
            globals()[name](f"data/{file}", seed)
    else:
        globals()[name]()
    return yaml.safe_load(recipe["yaml"])


# The people, the features, and the windows of each class.
EXPECTED = {
    "clinic": (4, 16, {"control": 6, "patient": 6}),
    "age": (4, 16, {}),
    "sleep": (2, 10, {"N1": 3, "N2": 3, "N3": 6, "REM": 3, "wake": 3}),
    "seizures": (2, 8, {"ictal": 9, "interictal": 36}),
    "imagery": (2, 18, {"left": 4, "right": 4}),
    "oddball": (2, 64, {"standard": 8, "target": 4}),
    "headset": (2, 16, {"closed": 4, "open": 4}),
    "openneuro": (2, 16, {"N2": 4, "wake": 4}),
    "embeddings": (2, 5, {"a": 24, "b": 24}),
}


@pytest.mark.parametrize("name", [name for name in RECIPES if name != "valence"])
def test_a_recipe_gives_its_windows(name):
    data = read_json(gathered(**prepared(name)).description)["data"]
    assert (data["subjects"], data["features"], data["classes"]) == EXPECTED[name]


def test_a_reader_and_own_features_reach_the_report():
    run = snakemake(prepared("valence") | {"classifiers": ["logistic"], "analyses": []})
    assert run.summary["data"]["classes"] == {"high": 8, "low": 8}
    assert run.summary["data"]["features"] == 32 * 5
    page = (run.results / "report.html").read_text("utf-8")
    assert "cannot see what such a function was trained on" in page and "Events found" in page
    assert "our own function lab.py:mobility" in page


def test_the_notebook_recipe():
    X = noise(0, 32 * 3, 4, 128).reshape(32, 3, -1)
    X[::2] += 20 * np.sin(np.arange(512) * 2 * np.pi * 10 / 128)
    metadata = pd.DataFrame({"subject": np.repeat([1, 2, 3, 4], 8), "session": "0", "run": "0"})
    given = {"X": X, "labels": np.array(["left", "right"] * 16), "metadata": metadata}
    code = SECTIONS["From a notebook"]["python"]
    exec(code.replace('"moabb"', '"moabb", cores=1, analyses=[]'), given)
    result = given["result"]
    assert {score["balanced_accuracy"] for score in result.summary["scores"]} == {1}
    assert result.report.is_file() and "4 people" in repr(result)
    assert "&lt;section" in result._repr_html_()
