"""Hand a rule's job to a warm worker, since importing MNE takes longer than most jobs.

Snakemake stays the only scheduler: there is one worker for each job that it runs at once.
"""

import json
import os
import queue
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TextIO

from eegleak.core.files import Json
from eegleak.runner.records import Request
from eegleak.runner.snakemake_internals import JobFailed

# One thread a job, so that results do not depend on the number of cores.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
# Without these, glibc hands memory back after every small fit, and asks for it again.
KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": "64000000", "MALLOC_MMAP_THRESHOLD_": "16000000"}
# Arrow's own allocator holds on to the gigabytes that it took to read a large table.
ONE_ALLOCATOR = {"ARROW_DEFAULT_MEMORY_POOL": "system"}
_idle: queue.LifoQueue[subprocess.Popen[str]] = queue.LifoQueue()
failures: dict[str, str] = {}
screen: TextIO | None = None  # where a worker's notices go, if not to stderr


def start_worker(preload: Sequence[str] = ()) -> None:
    search = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
    settings = {"PYTHONPATH": os.pathsep.join(search), "MNE_LOGGING_LEVEL": "WARNING"}
    _idle.put(
        subprocess.Popen(
            [sys.executable, "-P", "-m", "eegleak.runner.worker", *preload],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=screen,
            encoding="utf-8",
            env=KEEP_MEMORY | ONE_ALLOCATOR | os.environ | ONE_THREAD | settings,
        )
    )


def dispatch(
    job: Json, inputs: Any, outputs: Any, log: str, results: str, threads: int = 1
) -> None:
    failures.pop(log, None)
    error_file(log).unlink(missing_ok=True)
    request = Request.of(job, inputs, outputs, results, log)
    request.threads = threads
    if message := ask(request):
        failures[log] = message
        try:
            error_file(log).write_text(message, encoding="utf-8")
        except OSError:
            print(message, file=sys.stderr)
        raise JobFailed


def error_file(log: str) -> Path:
    """Where a job on another machine leaves its message for the end of the run."""
    return Path(log).with_suffix(".error")


def ask(request: Request) -> str | None:
    """Run a job, and return what went wrong, if anything."""
    worker = _take_worker()
    assert worker.stdin and worker.stdout
    try:
        print(json.dumps(vars(request)), file=worker.stdin, flush=True)
        reply = worker.stdout.readline()
    except BrokenPipeError:
        reply = ""
    if not reply and worker.wait() == -signal.SIGINT:
        return "The run was stopped. Run the same command again to go on from the finished jobs."
    if not reply:
        return (
            f"The process of the job that writes {request.log} died (status {worker.wait()}). "
            "If the system killed it for its memory, use fewer --cores or ask for more memory. "
            "Run the same command again to go on from the finished jobs."
        )
    _idle.put(worker)
    return json.loads(reply)


def _take_worker() -> subprocess.Popen[str]:
    while True:
        try:
            worker = _idle.get_nowait()
            if worker.poll() is None:
                return worker
        except queue.Empty:
            start_worker()
