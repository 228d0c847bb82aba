"""What happens around the jobs: starting, locking, retiring old results, and the last words."""

import re
import shutil
import signal
import sys
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from eegleak.config.loading import load_settings
from eegleak.core.errors import InputError
from eegleak.core.files import read_json
from eegleak.report.headline import headline
from eegleak.runner import dispatch
from eegleak.runner.plan import Plan

FINAL_FILES = ["report.html", "summary.json", "scores.tsv", "per_subject.tsv", "figures"]
_locks: dict[str, FileLock] = {}
_unprinted: list[Path] = []


def plan_run(workflow: Any, default_config: Path) -> Plan:
    """Check everything that can be checked without data, or exit with one message."""
    files = [Path(path) for path in workflow.overwrite_configfiles or [default_config]]
    try:
        settings = load_settings(files, workflow.config_settings.config)
    except InputError as error:
        sys.exit(f"Error: {error}")
    try:
        plan = Plan(settings)
        if workflow.is_main_process:
            plan.check_models()
    except InputError as error:
        results = Path("results", settings.name)
        if (
            workflow.is_main_process
            and not only_looks(sys.argv)
            and results.is_dir()
            and _lock(results)
        ):
            _retire(results, FINAL_FILES)
        sys.exit(f"Error: {error}")
    _unprinted[:] = [Path(plan.results).absolute()]
    return plan


def records_since(plan: Plan) -> str:
    """A file as old as Snakemake's records of this run, which every first job takes as input.

    Without its records Snakemake would take any old result as current, whatever the settings.
    """
    path = Path(".snakemake", "eegleak", plan.settings.name)
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    return str(path)


def start(workflow: Any, plan: Plan) -> None:
    results = Path(plan.results)
    if not _lock(results):
        sys.exit(
            f"Error: another run is writing to {results}. Wait for it to end, or give this one "
            "another name."
        )
    # Snakemake's handler takes locks, so it hangs if a second SIGTERM interrupts it.
    stop = workflow.scheduler.exit_gracefully
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=stop).start())
    for message in Path(plan.logs).rglob("*.error"):
        message.unlink()
    jobs = [job for job in workflow.dag.needrun_jobs() if job.output]
    if not workflow.touch and any(not job.rule.name.startswith("validat") for job in jobs):
        current = {
            str(f) for job in workflow.dag.jobs if not workflow.dag.needrun(job) for f in job.output
        }
        _retire(results, [name for name in FINAL_FILES if str(results / name) not in current])
    if workflow.local_exec and len(jobs) > 10:
        # The first job keeps one core busy, and the others can import meanwhile.
        modules = ["evaluation.evaluate", *["signal.preprocess"] * (not plan.is_table)]
        for _ in range(min(workflow.cores, 4) - 1):
            dispatch.start_worker([f"eegleak.{module}" for module in modules])
        dispatch.start_worker()


def succeed(plan: Plan) -> None:
    if Path(plan.results, "report.html").is_file():
        shutil.rmtree(Path(plan.results, "outdated"), ignore_errors=True)
    print_result_once()


def print_result_once() -> None:
    """`eegleak run` calls this too, since Snakemake calls no hook when nothing is to be done."""
    if not _unprinted:
        return
    results = _unprinted.pop()
    if (results / "report.html").is_file() and (results / "summary.json").is_file():
        print(f"\n{headline(read_json(results / 'summary.json'))}\n")
        print(f"Report: {results / 'report.html'}")
    if (results / "validation.md").is_file():
        print(f"Validation: {results / 'validation.md'}")


def fail(plan: Plan) -> None:
    left = [path.read_text(encoding="utf-8") for path in sorted(Path(plan.logs).rglob("*.error"))]
    for message in list(dict.fromkeys(filter(None, [*dispatch.failures.values(), *left])))[:5]:
        print(f"\nError: {message}\n", file=sys.stderr)


def only_looks(words: Iterable[str]) -> bool:
    """Snakemake says whether this is a dry run only after it has read the workflow."""
    flags = {"-n", "--dry-run", "--dryrun", "--lint", "--dag", "--rulegraph", "--summary", "--list"}
    return any(word in flags or re.fullmatch("-[a-zA-Z]*n[a-zA-Z]*", word) for word in words)


def _lock(results: Path) -> bool:
    """The system frees this lock when its process ends, so a killed run needs no unlocking."""
    (results / "work").mkdir(parents=True, exist_ok=True)
    lock = _locks.setdefault(str(results), FileLock(results / "work" / "lock", blocking=False))
    try:
        lock.acquire()
    except Timeout:
        return False
    return True


def _retire(results: Path, names: Iterable[str]) -> None:
    """Move results that are about to be replaced, so that a failure leaves none looking current."""
    for name in names:
        if (results / name).exists():
            old = results / "outdated" / name
            old.parent.mkdir(exist_ok=True)
            shutil.rmtree(old, ignore_errors=True)
            (results / name).replace(old)
