"""The workflow among Snakemake's other tools, and `eegleak run` as people see it."""

import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
import yaml
from snakemake.cli import get_argument_parser

import forked
import made
from eegleak.core.errors import InputError
from eegleak.runner import contents
from eegleak.runner.command_line import LOOKING, purpose
from eegleak.runner.launch import run_config
from eegleak.runner.plan import COMPARED

pytestmark = pytest.mark.xdist_group("at home")
CONFIG = {"name": "t", "classifiers": ["logistic"], "analyses": ["verdict"], "repeats": 1}
NET = "from sklearn.dummy import DummyClassifier\ndef make(device): return DummyClassifier()"


def eegleak_run(*flags, **environment):
    words = [sys.executable, "-m", "eegleak", "run", "config.yaml", "-c1", *flags]
    merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.run(words, env=os.environ | environment, **merged)


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    """With a table that is dated tomorrow, and a home that cannot be written to."""
    folder = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.delenv("XDG_CACHE_HOME", raising=False)
        config = CONFIG | {"dataset": made.table_config(made.table(effect=1))}
        Path("config.yaml").write_text(yaml.safe_dump(config))
        os.utime("table.csv", (time.time() + 86_400,) * 2)
        return folder, config, eegleak_run(HOME=str(folder / "table.csv"))


@pytest.fixture
def config(first_run):
    shutil.copytree(first_run[0], ".", dirs_exist_ok=True)
    return first_run[1]


def test_a_run_shows_its_progress_and_then_the_result(first_run):
    folder, _, done = first_run
    lines = done.stdout.splitlines()
    assert done.returncode == 0 and len(lines) <= 40 and lines[-1].startswith("Report: ")
    for said in ("jobs are done", "future: table.csv", "cannot be written to"):
        assert said in done.stdout
    assert "jobid" not in done.stdout
    assert "Finished jobid" in (folder / "results/t/logs/snakemake.log").read_text()


def test_a_folder_brings_its_own_records(config):
    shutil.rmtree(".snakemake")
    run = forked.snakemake(config)
    assert not run.jobs and "new people" in run.output


def test_an_error_is_the_last_thing_on_the_screen(config):
    made.table().assign(x0="high").to_csv("table.csv", index=False)
    done = eegleak_run("--verbose")
    assert done.returncode and "jobid" in done.stdout and "Traceback" not in done.stdout
    assert done.stdout.splitlines()[-1].startswith("Error: table.csv: ")
    assert not Path("results/t/report.html").exists()
    with pytest.raises(InputError, match=r"^table\.csv: .*'high'"):
        run_config(Path("config.yaml"), cores=1)


@pytest.mark.parametrize(
    "flag", ["--list-rules", "--detailed-summary", "--filegraph", "--list-target", "-pn", "--touch"]
)
def test_a_call_that_only_looks_moves_nothing_and_prints_no_result(config, flag):
    def stored():
        return {path: path.is_file() and path.read_bytes() for path in Path("results").rglob("*")}

    before = stored()
    assert "new people" not in forked.snakemake(config | {"seed": 1}, flag).output
    Path("table.csv").unlink()
    assert "there is no file" in forked.snakemake(config, flag, fails=True).output
    assert stored() == before


def test_a_run_whose_data_is_gone_retires_the_report(config):
    Path("table.csv").unlink()
    forked.snakemake(config, fails=True)
    assert Path("results/t/outdated/report.html").exists()
    assert not Path("results/t/report.html").exists()


def test_the_flags_that_only_look_are_snakemakes():
    assert set(LOOKING.split()) <= set(vars(get_argument_parser().parse_args([])))
    assert purpose(["-c2", "--nolock", "-pk"]) == "run" and purpose(["-e", "dryrun"]) == "look"


def test_snakemakes_report_holds_the_figures(config):
    forked.snakemake(config, "--report", "report.zip")
    held = {Path(name).name for name in zipfile.ZipFile("report.zip").namelist()}
    figures = {path.name for path in Path("results/t/figures").glob("*.png")}
    assert len(figures) > 2 and figures <= held


def test_the_module_in_the_docs():
    page = (made.ROOT / "docs/cluster.md").read_text()
    (snakefile,) = re.findall("```python\n(.*?)```", page, re.DOTALL)
    Path("eegleak").symlink_to(made.ROOT)
    Path("Snakefile").write_text(snakefile.replace('"python ', f'"{sys.executable} '))
    Path("export_features.py").write_text("import shutil\nshutil.copy('raw.csv', 'features.csv')")
    importers = {"name": "the importer's own", "seed": "none"}
    scores = Path("results/pilot/scores.tsv")

    def run(**expected):
        return forked.snakemake(
            importers, str(scores), "--force-use-threads", root=Path(), **expected
        )

    made_so_far = []
    for effect in (0, 3):  # the second run makes the table anew, and must notice
        table = made.table(effect=effect).drop(columns=["recording", "onset"])
        table.to_csv("raw.csv", index=False)
        assert run().jobs["eegleak_evaluate"] == 2
        made_so_far.append(scores.read_text())
    assert made_so_far[0] != made_so_far[1] and not run().jobs

    scores.write_text("mine")
    assert run().jobs == {"eegleak_summary": 1} and scores.read_text() == made_so_far[1]
    assert [file.read_text() for file in scores.parent.glob("set-aside/*/*")] == ["mine"]

    Path("Snakefile").write_text(snakefile.replace("    config:", '    prefix: "a"\n    config:'))
    assert "takes no prefix" in run(fails=True).output


def test_only_jobs_that_fit_ask_for_a_gpu():
    Path("net.py").write_text(NET)
    net = {"factory": "net.py:make", "params": {"device": "cuda"}}
    config = {
        "dataset": made.table_config(made.table()),
        "models": {cost: net | {"refits": cost} for cost in ("dear", "prohibitive")},
        "classifiers": ["dear", "prohibitive"],
        "analyses": ["verdict", "nulls", "balanced"],
    }
    output = forked.snakemake(config, "--dry-run").output
    asking = re.findall(r"(?s)log: \S+?/logs/(\w+)/(?:\w+/)?(dear|prohibitive).*?gpu=(\d)", output)
    assert {(rule, cost) for rule, cost, gpus in asking if gpus == "1"} == {
        *((rule, "dear") for rule in ("evaluate", "balanced", "draw", "within_person")),
        *((rule, "prohibitive") for rule in ("evaluate", "within_person")),
    }


def test_an_unchanged_file_is_read_once(monkeypatch):
    read, sha256 = [], contents.sha256
    monkeypatch.setattr(contents, "sha256", lambda path: read.append(path) or sha256(path))
    monkeypatch.setattr(contents, "COARSE_TICK_NS", contents.FINE_TICK_NS)
    path, digests = Path("recording"), []
    for text in ("one", "two", "two"):
        path.write_text(text)
        os.utime(path, (1e9, 1e9))
        time.sleep(0.1)
        digests += [contents.content_digest(path), contents.content_digest(path)]
    assert len(read) == 3 and digests[0] == digests[1] != digests[2] == digests[5]


def test_jobs_on_one_machine_take_its_gpu_in_turn():
    Path("net.py").write_text(NET)
    config = {
        "dataset": made.table_config(made.table()),
        "models": {"net": {"factory": "net.py:make", "params": {"device": "cuda"}}},
        "classifiers": ["net"],
    }
    both = [f"results/t/work/evaluate/{protocol}/net.json" for protocol in COMPARED]
    forked.snakemake(config, *both)
    for flags, at_once in (([], 1), (["--resources", "gpu=2"], 2)):
        output = forked.snakemake(config, *both, "--force", "--touch", *flags, cores=2).output
        assert set(re.findall(r"Execute (\d) jobs", output)) == {str(at_once)}
