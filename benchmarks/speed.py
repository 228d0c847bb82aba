"""The table of speeds, each as a ratio measured side by side on two otherwise idle cores.

Usage: python benchmarks/speed.py EEGMAT_FOLDER [SLEEP_PARQUET] [part ...]

The table's parts are default, study, sleep and growth. Others are rerun, permutations and network.
"""

import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import ROOT, Measured, cpu_seconds, measure, workflow
from plain_study import MODELS
from threadpoolctl import threadpool_limits

from eegleak.cohort.loading import Cohort
from eegleak.core.window_table import feature_names
from eegleak.fitting.learner import Learner
from eegleak.relabelling.null_scores import FAST_PATHS, label_free_folds, permuted_scores
from eegleak.relabelling.permutations import Permutations

LAST_RELEASE = "5595a30"
STUDY = {"analyses": ["balanced", "identity", "per_subject"]}
# The loop's time is linear in the permutations, so it is timed on the first few of them.
PERMUTATIONS = {"logistic": (1000, 40), "svm": (50, 8)}
BARE = """
rule all:
    input: expand("out/{i}", i=range(%d))
rule one:
    output: touch("out/{i}")
"""


def row(what: str, ours: Measured, theirs: Measured) -> str:
    return (
        f"| {what} | {ours.seconds:.0f} s | {theirs.seconds:.0f} s | "
        f"{ours.seconds / theirs.seconds:.2f} | {ours.cpu_seconds:.0f} | {ours.peak_mb:.0f} MB |"
    )


def against_plain(data: Path, folder: Path, configs: dict[str, dict]) -> Iterator[str]:
    script = [sys.executable, str(ROOT / "benchmarks/plain_study.py")]
    plain = measure([*script, str(data), str(folder / "plain")])
    for name, config in configs.items():
        began, results = time.time(), folder / name / "results/b"
        ours = measure(workflow(folder / name, config))
        for said in sorted(results.glob("work/early_verdict/*"), key=lambda f: f.stat().st_mtime):
            seconds = said.stat().st_mtime - began
            yield (
                f"| {said.stem}'s verdict on screen | {seconds:.0f} s | {plain.seconds:.0f} s | "
                f"{seconds / plain.seconds:.2f} | | |"
            )
        yield row(f"{name}, against the plain script", ours, plain)
    table = pd.read_parquet(results / "features").query("label == 'rest' & subject == 'Subject00'")
    first = np.sort(table[feature_names(list(table))].iloc[0].to_numpy(float))
    np.testing.assert_allclose(first, np.sort(np.load(folder / "plain/features.npy")[0]), atol=1e-6)


def sleep(table: Path, folder: Path) -> Iterator[str]:
    released = folder / "released"
    subprocess.run(["git", "clone", "--quiet", ROOT, released], check=True)
    subprocess.run(["git", "-C", released, "checkout", "--quiet", LAST_RELEASE], check=True)
    columns = {"label": "stage", "recording": "night", "time": "row"}
    config = {"dataset": {"kind": "table", "path": str(table), **columns}}
    runs = []
    for name, root in (("sleep", ROOT), ("sleep-before", released)):
        own_code = ["env", f"PYTHONPATH={root / 'workflow'}"]
        runs.append(measure([*own_code, *workflow(folder / name, config, root=root)]))
    yield row("the sleep table, against the last release", *runs)
    for name in ("sleep", "sleep-before"):
        for entry in json.loads((folder / name / "results/b/summary.json").read_bytes())["scores"]:
            if entry["classifier"] == "forest" and entry["subset"] == "all":
                yield f"{name}: forest, {entry['protocol']}: {entry['balanced_accuracy']:.4f}"


def growth(folder: Path) -> Iterator[str]:
    def run(people: int, seconds: int) -> Measured:
        dataset = {"kind": "simulated", "subjects": people, "seconds": seconds, "channels": 19}
        config = {"dataset": dataset, "classifiers": ["logistic"]}
        return measure(workflow(folder / f"{people}-{seconds}", config))

    small = run(36, 118)
    yield row("36 simulated people, with logistic regression", small, small)
    yield row("ten times the people", run(360, 118), small)
    yield row("ten times the windows", run(36, 1162), small)


def rerun(folder: Path, config: dict) -> None:
    command = workflow(folder / "study", config)
    measure(command)
    jobs = int(re.findall(r"total +(\d+)", measure([*command, "-n", "--forceall"]).output)[0])
    (folder / "Snakefile").write_text(BARE % (jobs - 1))
    bare = [sys.executable, "-m", "snakemake", "-c2", f"-s{folder}/Snakefile", f"-d{folder}"]
    measure([*bare, "--scheduler", "greedy"])
    pairs = [(measure(command).cpu_seconds, measure(bare).cpu_seconds) for _ in range(5)]
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    print(f"nothing to do, {jobs} jobs: {ours:.2f} CPU-s, {ours - theirs:.2f} more than bare")


def permutations(folder: Path, config: dict) -> None:
    measure(workflow(folder / "study", config, "results/b/work/cohort.json"))
    work = folder / "study/results/b/work"
    cohort = Cohort(table=work / "cohort.parquet", description=work / "cohort.json")
    X, folds = cohort.model_input(), label_free_folds(cohort.design, "subject_held_out", {}, 42)
    for name, (count, looped) in PERMUTATIONS.items():
        labels = Permutations(cohort.design, 42).arrangements(1, count + 1)
        learner = Learner(name, MODELS[name], X, cohort.design.y, 42)
        with threadpool_limits(1):
            began = time.perf_counter()
            permuted_scores(learner, folds, labels, FAST_PATHS[name])
            fast, began = (time.perf_counter() - began) / count, time.perf_counter()
            for y in labels[:looped]:
                for train, test in folds.rows():
                    MODELS[name].fit(X[train], y[train]).predict(X[test])
            loop = (time.perf_counter() - began) / looped
        print(
            f"{name}: {1000 * fast:.1f} ms a permutation, {loop / fast:.1f} times the loop's speed"
        )


def network(folder: Path, config: dict) -> None:
    measure(workflow(folder / "network", config | {"classifiers": ["cnn"], "analyses": []}))
    jobs = cpu_seconds(folder / "network/results/b")
    print(f"network: longest job {max(jobs.values()):.0f} of {sum(jobs.values()):.0f} CPU-seconds")
    for entry in json.loads((folder / "network/results/b/summary.json").read_text())["scores"]:
        print(f"  {entry['protocol']}: {entry['balanced_accuracy']:.3f}")


def show(rows: Iterable[str]) -> None:
    for line in rows:
        print(line, flush=True)


def main(data: Path, table: Path | None, parts: list[str]) -> None:
    default = {"dataset": {"kind": "eegmat", "path": str(data)}}
    configs = {"study": default | STUDY, "default": default}
    show(["| Work | Time | Against | Ratio | CPU-seconds | Largest process |", "| --- " * 6 + "|"])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if timed := {name: config for name, config in configs.items() if name in parts}:
            show(against_plain(data, folder, timed))
        if "sleep" in parts and table:
            show(sleep(table, folder))
        if "growth" in parts:
            show(growth(folder))
        if "rerun" in parts:
            rerun(folder, configs["study"])
        if "permutations" in parts:
            permutations(folder, configs["study"])
        if "network" in parts:
            network(folder, default)


if __name__ == "__main__":
    data, *words = sys.argv[1:]
    table = Path(words.pop(0)).resolve() if words and words[0].endswith(".parquet") else None
    main(Path(data).resolve(), table, words or ["study", "default", "sleep", "growth"])
