"""The speed targets, each as a ratio measured side by side on two otherwise idle cores.

Usage: python benchmarks/speed.py EEGMAT_FOLDER [study] [rerun] [permutations] [default] [network]
"""

import json
import os
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import ROOT, cpu_seconds, measure, workflow
from plain_study import MODELS
from threadpoolctl import threadpool_limits

from eegleak.cohort.loading import Cohort
from eegleak.fitting.learner import Learner
from eegleak.relabelling.null_scores import FAST_PATHS, label_free_folds, permuted_scores
from eegleak.relabelling.permutations import Permutations

STUDY = {"analyses": ["balanced", "identity", "per_subject"]}
# The loop's time is linear in the permutations, so it is timed on the first few of them.
PERMUTATIONS = {"logistic": (1000, 40), "svm": (50, 8)}
BARE = """
rule all:
    input: expand("out/{i}", i=range(%d))
rule one:
    output: touch("out/{i}")
"""


def against_plain(data: Path, folder: Path, configs: dict[str, dict]) -> None:
    script = [sys.executable, str(ROOT / "benchmarks/plain_study.py")]
    plain = measure([*script, str(data), str(folder / "plain")])
    print(f"plain script: {plain.seconds:.0f} s", (folder / "plain/scores.json").read_text())
    for name, config in configs.items():
        ours = measure(workflow(folder / name, config))
        print(
            f"{name}: {ours.seconds:.0f} s, {ours.seconds / plain.seconds:.2f} times the plain "
            f"script; largest process {ours.peak_mb:.0f} MB"
        )
        jobs = cpu_seconds(folder / name / "results/b")
        longest, total = max(jobs, key=jobs.get), sum(jobs.values())
        print(f"  longest job: {longest}, {jobs[longest] / total:.3f} of {total:.0f} CPU-seconds")
    ours = pd.read_parquet(folder / name / "results/b/features").query("label == 'rest'")
    first = np.sort(ours.query("subject == 'Subject00'").iloc[0, 9:].to_numpy(float))
    difference = np.abs(first - np.sort(np.load(folder / "plain/features.npy")[0])).max()
    print(f"the first window's features differ from the script's by {difference:.1g} at most")


def whole_cpu_seconds(command: list[str]) -> float:
    before = os.times()
    measure(command)
    after = os.times()
    return (
        after.children_user + after.children_system - before.children_user - before.children_system
    )


def rerun(folder: Path, config: dict) -> None:
    command = workflow(folder / "study", config)
    measure(command)
    jobs = int(re.findall(r"total +(\d+)", measure([*command, "-n", "--forceall"]).output)[0])
    (folder / "Snakefile").write_text(BARE % (jobs - 1))
    bare = [sys.executable, "-m", "snakemake", "-c2", f"-s{folder}/Snakefile", f"-d{folder}"]
    measure([*bare, "--scheduler", "greedy"])
    pairs = [(whole_cpu_seconds(command), whole_cpu_seconds(bare)) for _ in range(5)]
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


def main(data: Path, parts: list[str]) -> None:
    default = {"dataset": {"kind": "eegmat", "path": str(data)}}
    configs = {"study": default | STUDY, "default": default}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if timed := {name: config for name, config in configs.items() if name in parts}:
            against_plain(data, folder, timed)
        if "default" in parts:
            summary = json.loads((folder / "default/results/b/summary.json").read_text())
            print(*(entry["text"] for entry in summary["verdict"]), sep="\n")
        if "rerun" in parts:
            rerun(folder, configs["study"])
        if "permutations" in parts:
            permutations(folder, configs["study"])
        if "network" in parts:
            network(folder, default)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:] or ["study", "rerun", "permutations", "default"])
