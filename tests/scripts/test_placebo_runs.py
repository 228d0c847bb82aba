"""Running the user's command: its folder, its guards, and the whole workflow."""

import time
from pathlib import Path

import psutil
import pytest

import made
from eegleak.config.loading import check_settings
from eegleak.core.errors import InputError
from eegleak.files.writing import write_json
from eegleak.harness.system import processes
from eegleak.placebos import runs
from eegleak.placebos.printed_scores import as_number, printed_score
from eegleak.runner.plan import Plan
from eegleak.runner.script_plan import script_arguments
from eegleak.runner.worker import task_named
from forked import planned
from running import gathered, snakemake

# The share of rows whose label is that of the row before, for the same person.
NEIGHBOURS = """
BEGIN { FS = "," }
NR > 2 { rows++; same += ($7 == last) }
{ last = $7 }
END { if (!rows) exit 1; print "epoch score: 0.1"; print "score: " same / rows "." }
"""
TWO_OF_THREE = """
import sys
import numpy as np
class First:
    def fit(self, X, y):
        return self
    def predict(self, X):
        return np.full(len(X), "c0")
cells = np.loadtxt(sys.argv[1], str, delimiter=",", skiprows=1)
cells = cells[cells[:, 6] != "c2"]
X, y, folds = cells[:, :5].astype(float), cells[:, 6], np.arange(len(cells)) % 2
tests = (folds == 0, folds == 1)
print("score:", np.mean([First().fit(X[~t], y[~t]).predict(X[t]) == y[t] for t in tests]))
"""


def config(command, path="table.csv", **script):
    Path("neighbours.awk").write_text(NEIGHBOURS)
    dataset = made.table_config(made.table("subject", people=10), path)
    script = {"command": command, "score": "score: ([0-9.]+)", "placebos": 4} | script
    return {"name": "t", "dataset": dataset, "classifiers": [], "script": script}


def run(settings, task="placebos.runs", **more):
    arguments = script_arguments(Plan(check_settings(settings)))
    more |= {"printed": "output.txt"} if "draw" in more else {}
    return task_named(task)(**arguments, **more)


def verdict(settings):
    files = [Path(f"{draw}.json") for draw in range(settings["script"]["placebos"] + 1)]
    for draw, file in enumerate(files):
        write_json(file, run(settings, draw=draw))
    write_json(Path("emptied.json"), run(settings, "placebos.runs:on_nothing", placebos=4))
    cohort = gathered(settings["dataset"])
    compute = task_named("analyses.script.compute")
    return compute(
        cohort, files, Path("emptied.json"), check_settings(settings).script.metric, is_alone=True
    ).script


@pytest.mark.parametrize("use", ["{data}", '"{data}"', "'{data}'"])
def test_a_path_stays_text(use):
    name = "a b;touch gone $(touch gone) `touch gone` 'c' \"d\" {data}.csv"
    command = f"awk -f neighbours.awk {use} && test ! -e gone"
    assert run(config(command, name), draw=0).score == pytest.approx(110 / 119, abs=1e-5)


def test_a_script_has_its_files_and_cannot_change_the_users():
    Path("lib").mkdir()
    Path("lib/value.txt").write_text("score: 0.7")
    Path("model.txt").write_text("mine")
    Path("go.sh").write_text('echo x > "$1"; echo x > model.txt; cat lib/value.txt')
    settings = config("sh go.sh {data}")
    before = Path("table.csv").read_bytes()
    assert run(settings, draw=1).score == 0.7
    assert (Path("table.csv").read_bytes(), Path("model.txt").read_text()) == (before, "mine")


@pytest.mark.skipif(not processes.can_link(), reason="needs Linux 6.2 with Landlock")
def test_large_data_is_linked_and_no_language_writes_through_the_link(monkeypatch):
    monkeypatch.setattr(runs, "LARGEST_OWN_COPY", 0)
    Path("go.sh").write_text("""
        file=$(find "$(dirname "$1")" -type l -name '*.fif' | head -1)
        python -c 'import sys; open(sys.argv[1], "a").write("x")' "$file" && echo redirected
        echo x >> "$(find "$(dirname "$1")" -type l -name '*.fif' | head -1)"
    """)
    settings = config("sh go.sh {data}") | {"dataset": made.sheet()}
    before = {file: file.read_bytes() for file in Path().rglob("*.fif")}
    with pytest.raises(InputError, match=r"(?s)no file outside its own folder.*redirected"):
        run(settings, draw=1)
    assert before and before == {file: file.read_bytes() for file in before}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("echo score: 0.7; echo no luck; exit 3", r"(?s)failed on the real .*status 3.*no luck"),
        ("echo accuracy 0.7", "matches nothing"),
        ("echo score: 700", "script.metric cannot be"),
        ("read answer", "failed"),
        ("awk -f neighbours.awk table.csv", "ignores the copy"),
        ("test -s {data} && awk -f neighbours.awk table.csv", "ignores the labels"),
    ],
)
def test_a_script_that_gives_no_answer_gets_no_verdict(command, message):
    with pytest.raises(InputError, match=message):
        verdict(config(f"{command} # {{data}}"))


def test_a_script_that_hangs_is_ended_with_all_that_it_started():
    with pytest.raises(InputError, match=r"stopped on placebo 1 .* script\.timeout") as error:
        run(config("sleep 600 & echo $!; wait # {data}", timeout=1), draw=1)
    for _ in range(100):
        try:
            if psutil.Process(int(str(error.value).split()[-1])).status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.1)
    pytest.fail("the script's child still runs")


@pytest.mark.parametrize(
    ("output", "score"),
    [("s: 0.2\ns: 0.81.", 0.81), ("s: \x1b[1m81,5%\x1b[0m", 81.5), ("s: nan", None), ("", None)],
)
def test_the_last_score_is_read_as_printed(output, score):
    assert as_number(printed_score(output, r"s: (\S+)")) == score


def test_a_perfect_leak_is_no_ignored_copy_and_percentages_are_shares():
    found = verdict(config("test -s {data} && echo score: 100"))
    assert (found.score, found.leaks, found.p, found.in_percent) == (1, True, 1, True)


def test_a_script_that_guesses_on_empty_files_has_read_its_copy():
    assert verdict(config("awk -f neighbours.awk {data} || echo score: 0.5")).leaks


def test_an_r2_keeps_its_sign_and_is_set_against_zero():
    settings = config("awk -F, 'NR == 2 { print \"score: -\" $7 / 100; exit }' {data}")
    frame = made.table("subject", people=10)
    frame["label"] = 20 + frame["subject"].str[1:].astype(int)
    settings["dataset"] = made.table_config(frame, label_type="number")
    settings["regressors"] = settings.pop("classifiers")
    found = verdict(settings)
    assert (found.metric, found.score, found.chance, found.leaks) == ("r2", -0.2, 0, False)
    assert found.placebo.ci[0] < found.placebo.value < -0.2


@pytest.mark.parametrize("score", [None, "score: ([0-9.]+)"])
def test_chance_comes_from_the_classes_that_python_tested(score):
    Path("two.py").write_text(TWO_OF_THREE)
    settings = config("python two.py {data}", score=score)
    frame = made.table("subject", people=12)
    frame["label"] = "c" + (frame["subject"].str[1:].astype(int) % 3).astype(str)
    settings["dataset"] = made.table_config(frame)
    found = verdict(settings)
    assert (found.score, found.chance, found.leaks) == (0.5, 0.5, False)


def test_settings_that_could_give_no_verdict_are_refused():
    for settings, message in [
        (config("python train.py"), "has no {data}"),
        (config("x {data}", score="score"), "one group"),
        (config("x {data}", metric="r2"), "label_type: number"),
        (config("x {data}") | {"script": None}, "add a script"),
    ]:
        with pytest.raises(InputError, match=message):
            check_settings(settings)


def test_the_workflow_reports_a_script_alone_and_reruns_it_when_edited():
    Path("../unlisted").write_text("1")
    Path("go.py").write_text("print(open('../un' + 'listed').read()); open('../unlisted', 'w')")
    settings = config("python go.py && awk -f neighbours.awk {data}")
    done = snakemake(settings)
    found = done.summary["script"]
    assert found["leaks"] and found["chance"] == 0.5 and len(found["values"]) == 4
    assert found["placebo"]["value"] == pytest.approx(sum(found["values"]) / 4)
    assert found["p"] == (1 + sum(value >= found["score"] for value in found["values"])) / 5
    assert "It leaks" in done.output and "It leaks" in (done.results / "report.html").read_text()
    settings["script"]["placebos"] = 6
    assert planned(settings)["placebo"] == 2
    assert Path("../unlisted").read_text() == "1"
    Path("../unlisted").write_text("2")
    assert planned(settings)["placebo"] == 7
    Path("../unlisted").write_text("1")
    Path("neighbours.awk").write_text(NEIGHBOURS + "# edited")
    jobs = planned(settings)
    assert (jobs["placebo"], jobs["cohort"]) == (7, 0)
