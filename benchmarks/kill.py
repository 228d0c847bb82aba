"""Kill a run at 20 seeded moments. Each time it must resume, and end in the same results.

Usage: python benchmarks/kill.py [MOMENTS]
"""

import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from measuring import measure, workflow

CONFIG = {
    "dataset": {"kind": "simulated", "subjects": 6, "seconds": 24, "channels": 3},
    "classifiers": ["logistic", "boosting"],
    "analyses": ["verdict"],
    "protocols": {"random_window": {"splits": 2}, "subject_held_out": {"folds": 2}},
    "repeats": 2,
}
MOMENTS = int(sys.argv[1]) if sys.argv[1:] else 20
SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGKILL]


def finished(output: str) -> set[str]:
    """The logs of the jobs that Snakemake reported as finished."""
    logs = {job: log for log, job in re.findall(r"log: (\S+)\n +jobid: (\d+)", output)}
    return {logs[job] for job in re.findall(r"Finished jobid: (\d+)", output) if job in logs}


def killed(command: list[str], log: Path, progress: float, how: int, whole_group: bool) -> int:
    """Signal a run once it has printed `progress` lines. Return the processes that are left."""
    with log.open("w") as file:
        process = subprocess.Popen(
            command,
            stdout=file,
            stderr=file,
            start_new_session=True,
            # A shell's background job ignores SIGINT, and its children would inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    # Moments by the clock would nearly all fall in the few slow jobs.
    while log.read_text().count("\n") < progress:
        time.sleep(0.005)
    workers = psutil.Process(process.pid).children(recursive=True)
    (os.killpg if whole_group else os.kill)(process.pid, how)
    process.wait(120)
    _, alive = psutil.wait_procs(workers, timeout=5)
    return sum(worker.status() != psutil.STATUS_ZOMBIE for worker in alive)


def main(folder: Path) -> bool:
    whole = measure(workflow(folder / "whole", CONFIG))
    lines = whole.output.partition("localrule default:")[0].count("\n")
    rng, is_sound = random.Random(42), True
    for moment in range(MOMENTS):
        own, how = folder / str(moment), SIGNALS[moment % 3]
        command, share = workflow(own, CONFIG), (moment + rng.random()) / MOMENTS
        left = killed(command, own / "first.log", share * lines, how, moment % 2 == 0)
        before = finished((own / "first.log").read_text())
        repeated = before & finished(measure(command).output)
        is_same = all(
            (own / "results/b" / name).read_bytes()
            == (folder / "whole/results/b" / name).read_bytes()
            for name in ("summary.json", "scores.tsv", "report.html")
        )
        print(
            f"{how.name} after {len(before)} jobs: {left} processes left, {len(repeated)} jobs "
            f"repeated, {'the same' if is_same else 'OTHER'} results",
            *repeated,
            flush=True,
        )
        is_sound &= is_same and not left and not repeated
    return is_sound


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        sys.exit(not main(Path(name)))
