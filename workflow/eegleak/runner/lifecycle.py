"""What happens around the jobs: planning, locking, retiring old results, and the last words."""

import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from filelock import FileLock, Timeout
from snakemake.exceptions import WorkflowError

from eegleak.config.loading import check_settings, load_settings
from eegleak.core.errors import InputError, full_disk, listing
from eegleak.core.files import Json, read_json
from eegleak.core.paths import native_path
from eegleak.core.user_code import leave_user_file
from eegleak.report.headline import headline
from eegleak.runner import dispatch, waiting
from eegleak.runner.launch import ROOT
from eegleak.runner.ownership import FINAL_FILES, ResultsFolder
from eegleak.runner.plan import Plan
from eegleak.runner.progress import Progress, diverted_to
from eegleak.runner.records import Judge, Request, paths
from eegleak.runner.snakemake_internals import Call, runs_jobs
from eegleak.sources.checksums import CHECKSUM_LIST, listed_checksums
from eegleak.sources.eegmat import CHECKSUM_LIST_SHA256, DOWNLOAD_FOLDER

DEFAULT_CONFIG = ROOT / "config" / "config.yaml"
MOST_HEADLINE_LINES = 25
MOST_ERRORS = 5
FULL_DISK_BYTES = 1_000_000
CLOCKS_DIFFER_SECONDS = 60
is_brief = False  # `eegleak run` sets this, for progress by stage
_runs: dict[str, "Run"] = {}


def plan_run(workflow: Any, config: Json) -> "Run":
    """Check everything that can be checked without data, or exit with one message."""
    call = Call(workflow)
    try:
        if call.is_module:
            settings = check_settings(config, "the config of the module eegleak")
        else:
            settings = load_settings(call.config_files or [DEFAULT_CONFIG], call.overrides)
        results = f"results/{settings.name}"
        if call.moves(results):
            raise InputError(
                "the module eegleak takes no prefix, since that would also move the paths of your "
                "data. Remove it; the config's name sets the folder under results/."
            )
        # Each `use rule` reads a module again.
        if (run := _runs.get(results)) and run.call.workflow is workflow:
            if run.plan.settings == settings:
                return run
            raise InputError(f"name: two modules are both named '{settings.name}'. Rename one.")
        if call.is_main_process:
            ResultsFolder(Path(results)).refuse_if_foreign()
    except InputError as error:
        sys.exit(f"Error: {error}")
    try:
        plan = Plan(settings)
        if not call.is_module:  # there, another rule may be about to make them
            plan.check_files()
        if call.is_main_process:
            plan.check_models()
            leave_user_file()
    except InputError as error:
        if call.is_main_process and Path(results).is_dir() and runs_jobs():
            folder = ResultsFolder(Path(results))
            with suppress(Timeout, OSError), _lock(folder):
                folder.retire(FINAL_FILES)
            _say_what_moved(folder, sys.stderr)
        sys.exit(f"Error: {error}")
    _runs[results] = Run(call, plan)
    return _runs[results]


class Run:
    """One results folder in one call of Snakemake."""

    def __init__(self, call: Call, plan: Plan) -> None:
        self.call, self.plan, self.results = call, plan, Path(plan.results)
        self.log = Path(plan.logs, "snakemake.log")
        self.folder = ResultsFolder(self.results, [*call.config_files, *plan.model_files()])
        self.logs = [self.log] if is_brief and not call.is_module else []
        self.screen: TextIO | None = None
        self.progress: Progress | None = None
        self.has_started = False
        self.requests: list[Request] = []
        self.needed_first = 0
        call.ignore_dates(plan.results)
        if call.is_main_process:
            call.rerun_unless_current(plan.results, Judge())
            call.before_deleting_outputs(self._spare_users_files)
            call.around_jobs(self._whole, self._start, self._finished)

    @contextmanager
    def _whole(self, is_local: bool) -> Iterator[None]:
        with ExitStack() as held:
            try:
                held.enter_context(_lock(self.folder))
                self.folder.rotate(self.logs)
                held.callback(self._claim_logs)
                if self.logs:
                    self.screen = dispatch.screen = held.enter_context(diverted_to(self.log))
            except Timeout:
                sys.exit(
                    f"Error: another run is writing to {self.results}. Wait for it to end, or "
                    "give this one another name."
                )
            except OSError as error:
                sys.exit(
                    f"Error: {self.results} cannot be written ({error.strerror}). Run eegleak in "
                    "a folder that you can write to, on a disk with free space."
                )
            if is_local and not (self.results / "report.html").exists():
                self._warm_up()
            try:
                yield
            except (WorkflowError, OSError):
                if self.has_started and (last_words := self._errors()):
                    sys.exit(last_words)  # Python prints it after all else
                raise
            finally:
                dispatch.screen = None
                if self.progress:
                    self.progress.close()
            if self.screen and not self.has_started:
                print("Nothing to be done: the results are up to date.", file=self.screen)
            last_words = self._succeed()
        print(last_words, end="", flush=True)

    def _warm_up(self) -> None:
        """There is work to come, so workers can import while Snakemake plans it."""
        modules = ["evaluation.evaluate"] if self.plan.is_table else ["signal.preprocess"]
        for _ in range(min(self.call.cores, 4) * self.call.has_threads):
            dispatch.start_worker([f"eegleak.{module}" for module in modules])

    def _start(self) -> None:
        self.has_started = True
        self.requests = [request for request, runs in self.call.jobs(self.plan.results) if runs]
        jobs = [request.job for request in self.requests]
        current = self._outputs(of_jobs_that_run=False)
        is_audit = any(not job["task"].startswith("validation.") for job in jobs)
        self._clear_the_way([name for name in FINAL_FILES if is_audit and name not in current])
        for note in self._notes(jobs):
            print(f"Note: {note}", file=self.screen or sys.stderr, flush=True)
        if self.screen:
            self.progress = Progress(self.screen, jobs, self.log)
        self.needed_first = sum(job["task"] in waiting.NEEDED_FIRST for job in jobs)
        self._forecast_once_ready()

    def _clear_the_way(self, outdated: list[str]) -> None:
        """Snakemake deletes a job's outputs and log before it starts, whoever wrote them."""
        running = list(self.call.files(self.plan.results))
        records = [record for request in self.requests if (record := request.record)]
        outputs = [output for outputs, _ in running for output in outputs]
        self._make_room([*outputs, *records, *(self.results / name for name in outdated)])
        errors = [dispatch.error_file(str(log)) for _, log in running]
        logs = [*(log for _, log in running), *errors]
        self.folder.rotate(logs)
        for error in errors:
            error.unlink(missing_ok=True)
        self.logs += logs
        self.folder.retire(outdated)
        _say_what_moved(self.folder, self.screen or sys.stderr)

    def _spare_users_files(self) -> None:
        every = self.call.files(self.plan.results, of_all_jobs=True)
        self._make_room([output for outputs, _ in every for output in outputs])
        _say_what_moved(self.folder, sys.stderr)

    def _make_room(self, paths: list[Path]) -> None:
        for request, _ in self.call.jobs(self.plan.results):
            self.folder.inputs += request.users_files()
        if not self.plan.is_made_here:
            self.folder.inputs.append(native_path(self.plan.source))
        if (published := DOWNLOAD_FOLDER / CHECKSUM_LIST).is_file():
            listed = listed_checksums(published) | {CHECKSUM_LIST: CHECKSUM_LIST_SHA256}
            self.folder.published = {DOWNLOAD_FOLDER / name: sum for name, sum in listed.items()}
        try:
            self.folder.make_room(paths)
        except InputError as error:
            sys.exit(f"Error: {error}")

    def _claim_logs(self) -> None:
        with suppress(OSError):  # on a full disk, the next run keeps them as someone else's
            self.folder.claim(self.logs)

    def _finished(self, job: Json) -> None:
        if self.progress:
            self.progress.finished(job)
        if job["task"] in waiting.NEEDED_FIRST:
            self.needed_first -= 1
            self._forecast_once_ready()

    def _forecast_once_ready(self) -> None:
        if self.needed_first or not self.call.is_local:  # a cluster's cores are not known here
            return
        text = waiting.forecast(self.plan, self.requests, self.call.cores)
        if self.progress:
            self.progress.say(text)
        else:
            print(text, end="", file=sys.stderr, flush=True)

    def _notes(self, jobs: list[Json]) -> Iterator[str]:
        read = dict.fromkeys(Path(name) for job in jobs for name in job["reads"])
        if future := [path for path in read if _is_in_the_future(path)]:
            yield (
                f"dated in the future: {listing(future, 3)}. That does no harm, since "
                "files are judged by their content, but check the clock of whatever wrote them."
            )

    def _outputs(self, of_jobs_that_run: bool) -> set[str]:
        """What this call vouches for, as paths within the results folder."""
        return {
            path.removeprefix(f"{self.plan.results}/")
            for request, runs in self.call.jobs(self.plan.results)
            if of_jobs_that_run or not runs
            for path in paths(request.outputs)
        }

    def _succeed(self) -> str:
        folder, lines = self.results.absolute(), []
        made = {name for name in self._outputs(of_jobs_that_run=True) if (folder / name).exists()}
        if {"report.html", "summary.json"} <= made:
            self.folder.remove(self.results / "outdated")
            result = _shortened(headline(read_json(folder / "summary.json")))
            lines += ["", result, "", f"Report: {folder / 'report.html'}"]
        if "validation.md" in made:
            lines.append(f"Validation: {folder / 'validation.md'}")
        return "".join(f"{line}\n" for line in lines)

    def _errors(self) -> str:
        files = sorted(log for log in self.logs if log.suffix == ".error" and log.exists())
        left = [file.read_text(encoding="utf-8") for file in files]
        messages = list(dict.fromkeys(filter(None, [*dispatch.failures.values(), *left])))
        if not messages and shutil.disk_usage(self.results).free < FULL_DISK_BYTES:
            messages = [full_disk(self.results)]
        if self.screen and not messages:
            messages = [
                f"the run stopped before its end, and {self.log} says why. Run the same command "
                "again to go on from the finished jobs."
            ]
        return "\n".join(f"\nError: {message}" for message in messages[:MOST_ERRORS])


def _is_in_the_future(path: Path) -> bool:
    with suppress(OSError):
        return path.stat().st_mtime > time.time() + CLOCKS_DIFFER_SECONDS
    return False


def _shortened(text: str) -> str:
    """Cut between paragraphs where there are too many models for one screen."""
    lines = text.splitlines()
    if len(lines) <= MOST_HEADLINE_LINES:
        return text
    kept = "\n".join(lines[: MOST_HEADLINE_LINES - 1])
    whole = kept.rpartition("\n\n")[0]
    return (whole if "\n\n" in whole else kept) + "\n\nThe rest is in the report."


def _lock(folder: ResultsFolder) -> FileLock:
    """The system frees this lock when its process ends, so a killed run needs no unlocking."""
    lock = folder.path / "work" / "lock"
    if not lock.is_file() or lock.stat().st_size:
        folder.make_room([lock])
    lock.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(lock, blocking=False)


def _say_what_moved(folder: ResultsFolder, screen: TextIO) -> None:
    if note := folder.note():
        print(f"Note: {note}", file=screen, flush=True)
