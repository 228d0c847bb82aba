"""A warm process that runs jobs, as its parent sends them. It ends with its parent."""

import errno
import gc
import importlib
import os
import pickle
import queue
import shutil
import signal
import sys
import threading
import time
import traceback
import warnings
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, validate_call

from eegleak.config.external import about_external
from eegleak.core.errors import InputError, NotApplicable, full_disk
from eegleak.files import seen_files
from eegleak.files.user_code import leave_user_file
from eegleak.files.writing import sha256, write_json
from eegleak.harness.inside import once_imported
from eegleak.harness.native import on_native_open
from eegleak.runner import OBJECTS_BETWEEN_COLLECTIONS
from eegleak.runner.calls import Call
from eegleak.runner.contents import content_digest, listing_digest
from eegleak.runner.jobs import Job
from eegleak.runner.ownership import ResultsFolder
from eegleak.runner.records import JobRecord

_usual_sklearn_settings: dict[str, object] = {}


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    # Keep both pipes away from anything that a job reads or prints.
    source, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.__stderr__ = os.fdopen(os.dup(2), "w")  # type: ignore[misc]
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.dup2(1, 2)
    jobs: queue.Queue[Job] = queue.Queue()

    def listen() -> None:
        try:
            while True:
                jobs.put(pickle.load(source))
        finally:
            os._exit(0)  # the parent is gone, even if it was killed

    threading.Thread(target=listen, daemon=True).start()
    for module in sys.argv[1:]:
        with suppress(Exception):  # the job that needs it will say what is wrong
            importlib.import_module(f"eegleak.{module}")
    while True:
        pickle.dump(attempt(jobs.get(), owns_process=True), replies)


def attempt(job: Job, owns_process: bool = False) -> str | None:
    """Run a job with its output in its log. Return what went wrong, if anything."""
    log = Path(job.log)
    try:
        file = log.open("w", buffering=1, encoding="utf-8", errors="backslashreplace")
        if owns_process:  # compiled libraries and child processes write to the log too
            os.dup2(file.fileno(), 1)
            os.dup2(file.fileno(), 2)
        with file, redirect_stdout(file), redirect_stderr(file):
            try:
                began = time.process_time()
                with warnings.catch_warnings():
                    _execute(job)
                print(f"{job.call.module} took {time.process_time() - began:.2f} CPU-seconds")
            except BaseException as error:
                if isinstance(error, InputError) and not error.__cause__:
                    print(error)
                else:
                    traceback.print_exc()
                raise
    except InputError as error:
        return about_external(error) if job.reads_external_cohort else str(error)
    except MemoryError:
        return (
            f"The job of {log} ran out of memory. Use fewer --cores, or fewer windows or features."
        )
    except (Exception, SystemExit) as error:
        if isinstance(error, OSError) and _is_lack_of_space(error):
            return full_disk(job.results)
        if isinstance(error, OSError) and error.filename:
            return (
                f"{error.filename}: {error.strerror}. Correct that and run the same command again."
            )
        return f"eegleak has a bug ({type(error).__name__}: {error}). Please report it with {log}."
    return None


def _is_lack_of_space(error: OSError) -> bool:
    is_numpys = " requested and " in str(error)  # a short write, for which it gives no errno
    return is_numpys or error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def _execute(job: Job) -> None:
    """Outputs appear under their own names only once all of them are whole, and recorded."""
    record = JobRecord({}, job.key)
    record.inputs = {path: content_digest(Path(path)) for path in (*job.inputs, *job.users_files)}
    stages = {path: path.parent / f".partial-{path.name}" for path in map(Path, job.outputs)}
    try:
        for stage in stages.values():
            shutil.rmtree(stage, ignore_errors=True)
            stage.mkdir(parents=True)
        _produce(job, {name: stages[Path(name)] / Path(name).name for name in job.outputs}, record)
        written = {
            path.parent / file.relative_to(stage): file
            for path, stage in stages.items()
            for file in stage.rglob("*")
            if file.is_file()
        }
        # The later parts of a long FIF file, or a file that someone saved while the job ran.
        folder = ResultsFolder(Path(job.results))
        folder.make_room(written)
        folder.say_note()
        if job.record:
            record.outputs = {str(final): sha256(file) for final, file in written.items()}
            record.save(job.record)
        for path, stage in stages.items():
            # MNE writes long files in parts. The one that names them comes last.
            for part in sorted(stage.iterdir(), key=lambda part: part.name == path.name):
                part.replace(path.parent / part.name)
    finally:
        for stage in stages.values():
            shutil.rmtree(stage, ignore_errors=True)


def _produce(job: Job, staged: dict[str, Path], record: JobRecord) -> None:
    """Make the job's call, and note in its record what the user's code opened."""
    if job.threads > 1:
        job.call.keywords["threads"] = job.threads
    seen_files.start_job(_expect_user_code)
    try:
        result = evaluate(job.call, staged)
    except NotApplicable as reason:
        if not job.skips:
            raise
        result = {"skipped": [{**job.skips, "reason": str(reason)}]}
    finally:
        leave_user_file()
        if _usual_sklearn_settings:  # one model's metadata routing must not reach the next
            sys.modules["sklearn"].set_config(**_usual_sklearn_settings)
        read, listed = seen_files.end_job(set(record.inputs), job.results)
    record.read = {str(path): content_digest(path) for path in read}
    record.listed = {str(folder): listing_digest(folder) for folder in listed}
    if job.result and result is not None:
        write_json(staged[job.result], result)


def evaluate(value: object, staged: dict[str, Path]) -> object:
    """Make a call and those among its arguments. `staged` says where to write each output."""
    if isinstance(value, Call):
        function = task_named(f"{value.module}:{value.name}")
        keywords = {name: evaluate(given, staged) for name, given in value.keywords.items()}
        return function(*(evaluate(given, staged) for given in value.args), **keywords)
    if isinstance(value, list):
        return [evaluate(item, staged) for item in value]
    return staged.get(value, value) if isinstance(value, str) else value


@cache
def _expect_user_code() -> None:
    on_native_open(lambda path, mode: seen_files.note_opened(path, is_write=mode == "w"))
    once_imported("sklearn", lambda sklearn: _usual_sklearn_settings.update(sklearn.get_config()))


@cache
def task_named(name: str) -> Any:
    """`module:function`, which converts its arguments to the types that it declares."""
    module, _, function = name.partition(":")
    found = getattr(importlib.import_module(f"eegleak.{module}"), function or "run")
    if isinstance(found, type):
        adapter: TypeAdapter[object] = TypeAdapter(found)
        return lambda **fields: adapter.validate_python(fields)
    return validate_call(found)


if __name__ == "__main__":
    serve()
