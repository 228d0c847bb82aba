"""What happens around the jobs: locking, making room, retiring old results, and the last words.

Snakemake ignores the `onstart`, `onsuccess` and `onerror` of a module, and has no hook for one
job. So a run follows the events that Snakemake logs for its logger plugins, and ends at exit.
"""

import atexit
import shutil
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, chdir, contextmanager, suppress
from logging import FileHandler, StreamHandler
from pathlib import Path
from typing import Any, NoReturn

from filelock import Timeout
from snakemake.io import ancient
from snakemake.logging import logger
from snakemake_interface_executor_plugins.settings import ExecMode
from snakemake_interface_logger_plugins.common import LogEvent

from eegleak.core.errors import InputError, full_disk
from eegleak.files.screen import say
from eegleak.runner import dispatch
from eegleak.runner.command_line import purpose
from eegleak.runner.jobs import Job
from eegleak.runner.ownership import FINAL_FILES, ResultsFolder
from eegleak.runner.records import JobRecord
from eegleak.runner.staleness import STAMP_FILE, Judge

MOST_ERRORS = 5
MOST_WARMED = 4
FULL_DISK_BYTES = 1_000_000
is_brief = False  # `eegleak run` sets this, to keep Snakemake's own output off the screen
open_runs: list["Run"] = []


class Run:
    """One results folder in one call of Snakemake. `outcome` words a finished folder's result."""

    first_modules: tuple[str, ...] = ()  # what nearly every worker will import

    def __init__(
        self, workflow: Any, folder: ResultsFolder, outcome: Callable[[Path], str]
    ) -> None:
        self.workflow, self.folder, self.outcome = workflow, folder, outcome
        self.results, self.directory = folder.path.as_posix(), Path.cwd()
        self.is_main = is_main_process(workflow)
        self.purpose = purpose() if self.is_main else "look"
        self.has_started = self.is_up_to_date = self.is_warm = False
        self.own_log: Path | None = None  # Snakemake's output, where that is not on the screen
        self.logs: set[Path] = set()  # of the jobs that are expected to run
        self.errors: list[str] = []
        self.held = ExitStack()
        if self.purpose == "run" and (refusal := self._lock()):
            sys.exit(f"Error: {refusal}")
        if self.is_main:
            self.judge = Judge(folder, may_redate=self.purpose != "look")
        logger.addFilter(self._on_event)
        self.held.callback(logger.removeFilter, self._on_event)
        open_runs.append(self)

    def stamp(self, rule: Any, wildcards: Any, after: Iterable[str]) -> list[str]:
        """The input that makes a job run if it is out of date, and wait for the checks `after`."""
        checks = list(map(str, after))  # `ancient` would mark a rule's own file for every job
        if not self.is_main:  # this process was started for jobs that are already chosen
            return ancient([STAMP_FILE, *checks])
        job = Job.of_rule(self.results, rule, wildcards)
        files = self.judge.stamp(job, checks)
        if self.judge.stale and not self.is_warm:
            self._warm_up()
        if self.purpose in ("delete", "unknown"):  # no event comes before --delete-all-output
            with self._stopping_on_error():
                self.folder.keep_copies(map(Path, job.outputs))
        return files

    def work(
        self, wildcards: Any, inputs: Any, outputs: Any, params: Any, log: Any, threads: int = 1
    ) -> None:
        """Run a rule's job. With more than one thread, its function is given `threads`."""
        named = dict(inputs.items()), dict(outputs.items())
        job = Job.of(self.results, wildcards, *named, params, str(log[0]))
        job.threads = threads
        dispatch.dispatch(job)

    def close(self, has_failed: bool) -> list[str]:
        """Print the result, or else return what went wrong."""
        with self.held, chdir(self.directory):
            self.folder.say_note()
            errors = [*self.errors, *filter(None, map(dispatch.failure_in, sorted(self.logs)))]
            with suppress(OSError):  # on a full disk, the next run keeps them as someone else's
                self.folder.claim([*self.logs, *filter(None, [self.own_log])])
            if not errors and self.has_started and self._is_disk_full():
                errors = [full_disk(self.results)]
            if not errors and has_failed and self.own_log:
                errors = [
                    f"the run stopped before its end, and {self.own_log} says why. Run the same "
                    "command again to go on from the finished jobs."
                ]
            if not (errors or has_failed) and (self.logs or self.is_up_to_date):
                self._succeed()
            return errors

    def _warm_up(self) -> None:
        """Only once there is work, so that a rerun with nothing to do starts no process."""
        self.is_warm, executor = True, self.workflow.executor_plugin
        if self.purpose == "run" and executor and executor.common_settings.local_exec:
            dispatch.warm_up(min(self.workflow.cores, MOST_WARMED), self.first_modules)

    def _lock(self) -> str | None:
        """Return why the folder cannot be had, if it cannot."""
        try:
            self.held.enter_context(self.folder.lock())
            if is_brief:
                self._divert(self.folder.path / "logs" / "snakemake.log")
        except Timeout:
            return (
                f"another run is writing to {self.results}. Wait for it to end, or give this one "
                "another name."
            )
        except OSError as error:
            return (
                f"{self.results} cannot be written ({error.strerror}). Run eegleak in a folder "
                "that you can write to, on a disk with free space."
            )
        return None

    def _divert(self, log: Path) -> None:
        self.folder.rotate([log])
        log.parent.mkdir(exist_ok=True)
        self.own_log = log
        file = self.held.enter_context(log.open("w", encoding="utf-8", errors="backslashreplace"))
        for handler in logger.handlers:
            if isinstance(handler, StreamHandler) and not isinstance(handler, FileHandler):
                self.held.callback(handler.setStream, handler.setStream(file))

    def _on_event(self, record: Any) -> bool:
        """Snakemake waits for this, and logs the record only if it returns true."""
        event = getattr(record, "event", None)
        if event == LogEvent.ERROR and dispatch.JobFailed.__name__ in record.getMessage():
            return False  # a traceback that would say nothing
        if self.purpose == "look":
            return True
        if event == LogEvent.JOB_STARTED and not self.has_started:
            self._start()
        elif event == LogEvent.JOB_INFO and self.has_started:
            self._before(record.rule_name, record.log)
        elif record.getMessage().startswith("Nothing to be done"):
            self.is_up_to_date = True
        elif self.own_log:
            self._show(event, record)
        return True

    def _show(self, event: LogEvent | None, record: Any) -> None:
        if event == LogEvent.RUN_INFO:
            say(f"{record.stats['total']:,} jobs to run. Snakemake's output is in {self.own_log}")
        elif event == LogEvent.PROGRESS and 10 * record.done % record.total < 10:  # each tenth
            say(f"{record.done:,} of {record.total:,} jobs are done.")
        elif event == LogEvent.ERROR and not self.has_started:
            self.errors.append(record.getMessage())

    def _start(self) -> None:
        if self.purpose != "run" and (refusal := self._lock()):
            self._stop(refusal)
        self.has_started = True
        _survive_two_sigterms()
        for job in self.judge.jobs.values():
            record = job.record and JobRecord.load(job.record)
            self.folder.protect(map(Path, [*job.users_files, *(record.read if record else ())]))
        self._expect_outdated()

    def _before(self, rule: str, logs: list[str]) -> None:
        """Snakemake is about to delete a job's outputs and log, whoever wrote them."""
        for log in (log for log in logs if log.startswith(f"{self.results}/logs/")):
            if not (job := self.judge.jobs.get(log)):
                self._stop(f'the rule {rule} needs the input stamp=stamp("{rule}").')
            if Path(log) not in self.logs:  # it is forced, or Snakemake has a reason of its own
                self.judge.stale.add(log)
                self._expect_outdated()
            self._clear_the_way([job], [])

    def _expect_outdated(self) -> None:
        """Retire what they will replace, so that a failure leaves nothing looking current."""
        jobs, retired = [job for job in self.judge.outdated() if Path(job.log) not in self.logs], []
        if any(not job.call.module.startswith("validation.") for job in jobs):
            kept = self._names(self.judge.jobs.values()) - self._names(jobs)
            retired = [name for name in FINAL_FILES if name not in kept]
        self._clear_the_way(jobs, retired)

    def _clear_the_way(self, jobs: list[Job], retired: list[str]) -> None:
        paths = [Path(path) for job in jobs for path in (*job.outputs, job.record) if path]
        logs = [Path(job.log) for job in jobs]
        with self._stopping_on_error():
            self.folder.make_room([*paths, *(self.folder.path / name for name in retired)])
            self.folder.rotate(logs)
            self.folder.retire(retired)
        self.folder.say_note()
        for log in logs:
            log.unlink(missing_ok=True)  # its failure would be taken for this run's
        self.logs.update(logs)

    @contextmanager
    def _stopping_on_error(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._stop(str(error))

    def _stop(self, message: str) -> NoReturn:
        self.errors.append(message)
        sys.exit(1)

    def _is_disk_full(self) -> bool:
        return shutil.disk_usage(self.results).free < FULL_DISK_BYTES

    def _succeed(self) -> None:
        folder = self.folder.path.absolute()
        made = {name for name in self._names(self.judge.jobs.values()) if (folder / name).exists()}
        if self.own_log and self.is_up_to_date:
            say("Nothing to be done: the results are up to date.")
        if {"report.html", "summary.json"} <= made:
            self.folder.remove(self.folder.path / "outdated")
            print(f"\n{self.outcome(folder)}\n\nReport: {folder / 'report.html'}", flush=True)
        if "validation.md" in made:
            print(f"Validation: {folder / 'validation.md'}", flush=True)

    def _names(self, jobs: Iterable[Job]) -> set[str]:
        """Of their outputs, within the results folder."""
        return {path.removeprefix(f"{self.results}/") for job in jobs for path in job.outputs}


def _survive_two_sigterms() -> None:
    """Snakemake's handler takes locks, so it hangs if a second SIGTERM interrupts it."""
    stop = signal.getsignal(signal.SIGTERM)
    if callable(stop) and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, lambda *on: threading.Thread(target=stop, args=on).start())


def is_main_process(workflow: Any) -> bool:
    """As against one that Snakemake has started for a job, here or on a cluster's node."""
    return workflow.workflow_settings.exec_mode == ExecMode.DEFAULT


def close_runs(has_failed: bool = False) -> str:
    """End every run of this process, and return their errors."""
    errors = []
    while open_runs:
        errors += open_runs.pop(0).close(has_failed)
    dispatch.end_workers()
    return "\n".join(f"\nError: {error}" for error in list(dict.fromkeys(errors))[:MOST_ERRORS])


@atexit.register
def say_last_words() -> None:
    if errors := close_runs():
        say(errors)
