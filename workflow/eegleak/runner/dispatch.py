"""Hand a job to a warm worker, since importing MNE takes longer than most jobs.

Snakemake stays the only scheduler: there is one worker for each job that it runs at once. They are
no pool of concurrent.futures, whose workers outlive a killed parent, and all fail if one dies.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from eegleak.files.screen import say
from eegleak.runner import PACKAGE
from eegleak.runner.jobs import Job

# One thread a job, so that results do not depend on the number of cores.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
# Without these, glibc hands memory back after every small fit, and asks for it again.
KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": "64000000", "MALLOC_MMAP_THRESHOLD_": "16000000"}
# Arrow's own allocator holds on to the gigabytes that it took to read a large table.
ONE_ALLOCATOR = {"ARROW_DEFAULT_MEMORY_POOL": "system"}
FAILED = "\neegleak's job failed: "
_idle: queue.LifoQueue[subprocess.Popen[bytes]] = queue.LifoQueue()


class JobFailed(Exception):
    """The reason ends the job's log, where the end of the run finds it from any machine."""


def dispatch(job: Job) -> None:
    if message := ask(job):
        try:
            with Path(job.log).open("a", encoding="utf-8", errors="backslashreplace") as log:
                log.write(f"{FAILED}{message}\n")
        except OSError:
            say(message)
        raise JobFailed


def failure_in(log: Path) -> str:
    with suppress(OSError):
        return log.read_text(encoding="utf-8", errors="replace").partition(FAILED)[2].strip()
    return ""


def ask(job: Job) -> str | None:
    """Run a job, and return what went wrong, if anything."""
    worker = _take_worker()
    assert worker.stdin and worker.stdout
    with suppress(OSError, EOFError):
        pickle.dump(job, worker.stdin)
        worker.stdin.flush()
        failure = pickle.load(worker.stdout)
        _idle.put(worker)
        return failure
    if worker.wait() == -signal.SIGINT:
        return "The run was stopped. Run the same command again to go on from the finished jobs."
    return (
        f"The process of the job that writes {job.log} died (status {worker.wait()}). "
        "If the system killed it for its memory, use fewer --cores or ask for more memory. "
        "Run the same command again to go on from the finished jobs."
    )


def with_this_package() -> dict[str, str]:
    """The environment for a process that must import this very copy of eegleak."""
    search = [str(PACKAGE.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    return os.environ | {"PYTHONPATH": os.pathsep.join(search)}


def warm_up(count: int, modules: Sequence[str]) -> None:
    """Start workers that import these modules of eegleak while Snakemake plans the jobs."""
    for _ in range(count - _idle.qsize()):
        _idle.put(_new_worker(modules))


def end_workers() -> None:
    """A later run in this process may have another working directory."""
    while not _idle.empty():
        _idle.get().communicate()


def _take_worker() -> subprocess.Popen[bytes]:
    with suppress(queue.Empty):
        while (worker := _idle.get_nowait()).poll() is not None:
            pass
        return worker
    return _new_worker()


def _new_worker(modules: Sequence[str] = ()) -> subprocess.Popen[bytes]:
    fixed = ONE_THREAD | {"MNE_LOGGING_LEVEL": "WARNING"}
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "eegleak.runner.worker", *modules],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=KEEP_MEMORY | ONE_ALLOCATOR | with_this_package() | fixed,
    )
