"""`eegleak compare`, on runs of both kinds of label and on a folder of the first release."""

import html
import json
import re
import shutil
import tarfile
from pathlib import Path

import pytest
import yaml

import forked
import made
from eegleak.cli.main import main
from eegleak.compare.runs import open_runs
from eegleak.config.loading import check_settings
from made import ROOT

pytestmark = pytest.mark.xdist_group("compare")
AWKWARD = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compare")
    people = made.table("subject", people=12, offset=4, classes=3, width=12)
    people["label"] = people["label"].replace("a", AWKWARD)
    ages = people.assign(label=people["subject"].str[1:].astype(int) + 20)
    configs = {
        "people": {
            "dataset": made.table_config(people, folder / "a.csv"),
            "classifiers": ["logistic"],
            "analyses": ["verdict", "nulls"],
            "permutations": 9,
        },
        "ages": {
            "dataset": made.table_config(ages, folder / "b.csv", label_type="number"),
            "regressors": ["ridge"],
            "analyses": [],
        },
    }
    for name, config in configs.items():
        config |= {"name": name, "repeats": 1, "protocols": {"subject_held_out": {"folds": 3}}}
        forked.snakemake(config, f"results/{name}/summary.json", folder=folder)
    return folder / "results"


def compared(*folders):
    assert main(["compare", *map(str, folders), "-o", "new/page.html"]) == 0
    return Path("new/page.html").read_text()


def table_rows(page):
    rows = (re.findall(r"<td.*?>(.*?)</td>", row) for row in page.split("<tr"))
    return [[html.unescape(re.sub("<.*?>", "", cell)) for cell in row] for row in rows if row]


def edited(source, name, edit):
    summary = json.loads((source / "summary.json").read_text())
    edit(summary)
    Path(name).mkdir()
    Path(name, "summary.json").write_text(json.dumps(summary))
    return Path(name)


def test_each_number_is_the_runs_own_and_each_metric_has_its_table(runs):
    page = compared(runs / "people", runs / "ages", runs / "people")
    summary = json.loads((runs / "people/summary.json").read_text())
    (verdict,), (null, _) = summary["verdict"], summary["nulls"]
    new, gap = (
        "{:.3f} ({:.3f} to {:.3f})".format(verdict[key]["value"], *verdict[key]["ci"])
        for key in ("new_subjects", "gap")
    )
    people, ages = table_rows(page)
    assert null["protocol"] == "random_window" and null["mean"] > 0.8
    assert people[1:6] == ["logistic", new, f"{verdict['window_split']:.3f}", gap, "0.333"]
    assert people[6:] == ["the person or their recording", f"{null['mean']:.3f}"]
    assert ages[1] == "ridge" and ages[5:] == ["0.000", "not looked for", "–"]
    assert page.count("<img") == 2 and "<h2>R² on new people</h2>" in page
    assert "dataset.label_type: number" in page and not re.search(
        "seed:|permutations:|null[,}<]", page
    )
    assert "<script" not in page and html.escape(AWKWARD) in page


@pytest.mark.parametrize(
    ("section", "change", "cause"),
    [
        ("verdict", {"inflated": False}, "no gap is shown"),
        ("verdict", {"inflated": None}, "the person or their recording"),
        ("ladder", {"largest_part": None}, "no single cause is shown"),
        ("ladder", {"largest_part": "time"}, "nearness in time"),
        ("ladder", {"time": None}, "the design cannot tell"),
    ],
)
def test_a_cause_is_named_only_where_one_is_shown(runs, section, change, cause):
    folder = edited(runs / "people", "x", lambda summary: summary[section][0].update(change))
    assert next(open_runs([folder])[0].rows()).cause == cause


def test_runs_of_one_name_are_told_apart_and_simulated_ones_marked(runs):
    copy = edited(runs / "people", "a #copy", lambda s: s["data"].update(simulated=True))
    (copy / "report.html").touch()
    page = compared(copy, runs / "people")
    names = [row[0].removesuffix(" *") for row in table_rows(page)]
    assert names == ["a #copy (simulated)", str(runs / "people")]
    assert re.findall('href="([^#d].*?)"', page) == ["../a%20%23copy/report.html"]


def test_a_folder_of_the_first_release(runs):
    with tarfile.open(ROOT / "tests/workflow/released-0.1.0.tar.xz") as archive:
        archive.extractall(filter="data")
    scores = json.loads(Path("results/t/summary.json").read_text())["scores"]
    page = compared("results/t", runs / "people")
    assert all(
        f"{s['balanced_accuracy']:.3f}" in page for s in scores if s["protocol"] == "random_window"
    )
    older = edited(runs / "people", "older", lambda s: s["verdict"][0].pop("window_split"))
    assert "An earlier eegleak made this run" in compared(older)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["nowhere"], "nowhere: there is no such folder"),
        (["good/summary.json"], "this is a file"),
        (["good", "empty"], "empty: there is no summary.json"),
        (["."], "this holds runs. Name their folders: cut, good"),
        (["cut"], "cut/summary.json: this is damaged"),
        (["other"], "other/summary.json: this is damaged, or is not eegleak's"),
        (["later"], "a later eegleak wrote this (format 2)"),
        (["good", "-o", "good/summary.json"], "ends in .html"),
        (["good", "-o", "good/summary.json/x.html"], "not a folder"),
        (["good", "-o", "good/report.html"], "a run's own report"),
    ],
)
def test_bad_input_gets_one_message_and_no_page(runs, capsys, words, message):
    shutil.copytree(runs / "ages", "good")
    edited(runs / "ages", "later", lambda summary: summary.update(format=2))
    edited(runs / "ages", "other", dict.clear)
    (edited(runs / "ages", "cut", id) / "summary.json").write_text('{"format": 1, "da')
    Path("empty").mkdir()
    assert main(["compare", *words]) == 2
    assert message in capsys.readouterr().err and not list(Path().rglob("*.html"))


@pytest.mark.parametrize("path", sorted(ROOT.glob("config/atlas/*.yaml")), ids=lambda p: p.stem)
def test_each_config_of_the_atlas_is_valid_and_in_its_table(path):
    settings = check_settings(yaml.safe_load(path.read_text()))
    rows = re.findall(rf"\| {settings.name} .*?\| (\w+) \|", (ROOT / "docs/atlas.md").read_text())
    assert rows == settings.classifiers
