"""On a cluster, and installed outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import forked
import made
from made import ROOT
from running import command, snakemake


def test_cluster_jobs_give_the_local_results():
    dataset = made.table_config(made.table(effect=1), Path("table.csv").resolve())
    config = {"dataset": dataset, "classifiers": ["logistic"], "analyses": []}
    Path("submit").write_text('#!/bin/sh\n"$1" >/dev/null 2>&1 &\necho $!\n')
    Path("submit").chmod(0o755)
    target = "results/t/work/evaluate/subject_held_out/logistic.json"
    cluster = [
        "--executor",
        "cluster-generic",
        "--jobs",
        "2",
        "--seconds-between-status-checks",
        "1",
    ]
    cluster += ["--cluster-generic-submit-cmd", str(Path("submit").resolve())]
    run = snakemake(config, target, *cluster, folder="cluster")
    assert run.output.count("Submitted job") == 4
    assert not forked.snakemake(config, target, folder="cluster").jobs  # the nodes' records hold
    forked.snakemake(config, target, folder="local")
    assert Path("cluster", target).read_text() == Path("local", target).read_text()


def test_the_installed_package_runs_in_any_folder():
    install = ["pip", "install", "--quiet", "--no-deps", "--target", "site", str(ROOT)]
    subprocess.run([sys.executable, "-m", *install], check=True)
    Path("my.yaml").write_text(
        "name: tiny\ndataset: {kind: simulated, subjects: 4, seconds: 16, channels: 2}\n"
        "classifiers: [logistic]\nanalyses: []\n"
    )
    environment = os.environ | {"PYTHONPATH": str(Path("site").resolve())}
    for expected in ("jobs are done", "Nothing to be done"):
        words = ["site/bin/eegleak", "run", "my.yaml", "--cores", "1"]
        done = subprocess.run(words, env=environment, capture_output=True, text=True, check=True)
        assert expected in done.stderr and "site/eegleak/bundle/profiles" in done.stderr
        assert done.stdout.count("SIMULATED") == 1 and "results/tiny/report.html" in done.stdout


def test_reading_the_workflow_imports_nothing_heavy():
    run = "from snakemake import cli\ntry: cli.main()\nfinally: print(*sys.modules)"
    words = command({"dataset": {"kind": "simulated"}}, "--dry-run", "--quiet", "all")[3:]
    script = [sys.executable, "-c", f"import sys\n{run}", *words]
    loaded = subprocess.check_output(script, text=True).split()
    assert "eegleak.runner.staleness" in loaded
    assert not {"mne", "sklearn", "matplotlib", "pandas"} & set(loaded)
