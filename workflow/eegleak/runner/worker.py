"""A warm process that runs jobs, one JSON line in and one out. It ends with its parent."""

import errno
import gc
import importlib
import json
import os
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

from pydantic import validate_call

from eegleak.core import seen_files
from eegleak.core.errors import InputError, NotApplicable, full_disk
from eegleak.core.files import write_json
from eegleak.core.user_code import leave_user_file
from eegleak.harness.inside import once_imported
from eegleak.harness.native import on_native_open
from eegleak.runner.ownership import ResultsFolder
from eegleak.runner.records import Request, paths, seen_inputs, write_record

# At Python's 700, imports and figures spend a fifth of their time in the garbage collector.
OBJECTS_BETWEEN_COLLECTIONS = 50_000
_usual_sklearn_settings: dict[str, Any] = {}


def serve(preload: list[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    # Keep both pipes away from anything that a job reads or prints.
    source, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.__stderr__ = os.fdopen(os.dup(2), "w")  # type: ignore[misc]
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.dup2(1, 2)
    requests: queue.Queue[str] = queue.Queue()

    def listen() -> None:
        for line in source:
            requests.put(line)
        os._exit(0)  # the parent is gone, even if it was killed

    threading.Thread(target=listen, daemon=True).start()
    for module in preload:
        with suppress(Exception):  # the job that needs it will say what is wrong
            importlib.import_module(module)
    while True:
        failure = attempt(Request(**json.loads(requests.get())), owns_process=True)
        print(json.dumps(failure), file=replies, flush=True)


def attempt(request: Request, owns_process: bool = False) -> str | None:
    """Run a job with its output in its log. Return what went wrong, if anything."""
    log = Path(request.log)
    try:
        file = log.open("w", buffering=1, encoding="utf-8", errors="backslashreplace")
        if owns_process:  # compiled libraries and child processes write to the log too
            os.dup2(file.fileno(), 1)
            os.dup2(file.fileno(), 2)
        with file, redirect_stdout(file), redirect_stderr(file):
            try:
                began = time.process_time()
                with warnings.catch_warnings():
                    execute(request)
                print(f"{request.job['task']} took {time.process_time() - began:.2f} CPU-seconds")
            except BaseException as error:
                if isinstance(error, InputError) and not error.__cause__:
                    print(error)
                else:
                    traceback.print_exc()
                raise
    except InputError as error:
        return str(error)
    except MemoryError:
        return (
            f"The job of {log} ran out of memory. Use fewer --cores, or fewer windows or features."
        )
    except (Exception, SystemExit) as error:
        if isinstance(error, OSError) and _is_lack_of_space(error):
            return full_disk(request.results)
        if isinstance(error, OSError) and error.filename:
            return (
                f"{error.filename}: {error.strerror}. Correct that and run the same command again."
            )
        return f"eegleak has a bug ({type(error).__name__}: {error}). Please report it with {log}."
    return None


def _is_lack_of_space(error: OSError) -> bool:
    is_numpys = " requested and " in str(error)  # a short write, for which it gives no errno
    return is_numpys or error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def execute(request: Request) -> None:
    job, origin = request.job, request.origin({})
    # Outputs appear under their own names only once all of them are whole.
    stages = {p: p.parent / f".partial-{p.name}" for p in map(Path, paths(request.outputs))}
    try:
        for stage in stages.values():
            shutil.rmtree(stage, ignore_errors=True)
            stage.mkdir(parents=True)
        staged = {
            name: [stages[Path(p)] / Path(p).name for p in given]
            if isinstance(given, list)
            else stages[Path(given)] / Path(given).name
            for name, given in request.outputs.items()
        }
        result_file = staged.pop("result", None)
        task = task_named(job["task"])
        seen_files.start_job(_expect_user_code)
        try:
            result = task(**request.arguments(), **staged)
        except NotApplicable as reason:
            result = {"skipped": [{**job["analysis"], "reason": str(reason)}]}
        finally:
            leave_user_file()
            if _usual_sklearn_settings:  # one model's metadata routing must not reach the next
                sys.modules["sklearn"].set_config(**_usual_sklearn_settings)
            seen = seen_files.end_job(set(origin["inputs"]), request.results)
        if isinstance(result_file, Path):
            write_json(result_file, result)
        written = {
            file: path.parent / file.relative_to(stage)
            for path, stage in stages.items()
            for file in stage.rglob("*")
            if file.is_file()
        }
        # The later parts of a long FIF file, or a file that someone saved while the job ran.
        folder = ResultsFolder(Path(request.results))
        folder.make_room(written.values())
        if note := folder.note():
            print(f"Note: {note}", file=sys.__stderr__, flush=True)
        write_record(request, origin | seen_inputs(*seen), written)
        for path, stage in stages.items():
            _publish(stage, path)
    finally:
        for stage in stages.values():
            shutil.rmtree(stage, ignore_errors=True)


@cache
def _expect_user_code() -> None:
    on_native_open(lambda path, mode: seen_files.note_opened(path, is_write=mode == "w"))
    once_imported("sklearn", lambda sklearn: _usual_sklearn_settings.update(sklearn.get_config()))


@cache
def task_named(name: str) -> Any:
    module, _, function = name.partition(":")
    return validate_call(getattr(importlib.import_module(f"eegleak.{module}"), function or "run"))


def _publish(stage: Path, path: Path) -> None:
    # MNE writes long files in parts. The one that names them comes last.
    for part in sorted(stage.iterdir(), key=lambda part: part.name == path.name):
        part.replace(path.parent / part.name)


if __name__ == "__main__":
    serve(sys.argv[1:])
