"""A warm process that runs jobs, one JSON line in and one out. It ends with its parent."""

import errno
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

from eegleak.core.errors import InputError, NotApplicable
from eegleak.core.files import Json, sha256, write_json


def serve(preload: list[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Keep both pipes away from anything that a job reads or prints.
    source, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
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
        print(json.dumps(attempt(json.loads(requests.get()))), file=replies, flush=True)


def attempt(request: Json) -> str | None:
    """Run a job with its output in its log. Return what went wrong, if anything."""
    log = Path(request["log"])
    try:
        with log.open("w", encoding="utf-8") as file, redirect_stdout(file), redirect_stderr(file):
            try:
                began = time.process_time()
                with warnings.catch_warnings():
                    execute(request)
                print(
                    f"{request['job']['task']} took {time.process_time() - began:.2f} CPU-seconds"
                )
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
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return (
                f"{request['results']} cannot be written: the disk is full, or a quota is reached. "
                "Free some space and run the same command again; finished jobs are kept."
            )
        if isinstance(error, OSError) and error.filename:
            return (
                f"{error.filename}: {error.strerror}. Correct that and run the same command again."
            )
        return f"eegleak has a bug ({type(error).__name__}: {error}). Please report it with {log}."
    return None


def execute(request: Json) -> None:
    job, results = request["job"], Path(request["results"])
    for path in _paths(request["inputs"]):
        record = _checksum_record(path, results)
        if record and record.is_file() and record.read_text() != sha256(path):
            raise InputError(
                f"{path} is damaged, or was changed after it was written. Delete it and run the "
                "same command again, which makes it anew."
            )
    # Outputs appear under their own names only once all of them are whole.
    stages = {path: path.parent / f".partial-{path.name}" for path in _paths(request["outputs"])}
    try:
        for stage in stages.values():
            shutil.rmtree(stage, ignore_errors=True)
            stage.mkdir(parents=True)
        staged = {
            name: [stages[Path(p)] / Path(p).name for p in given]
            if isinstance(given, list)
            else stages[Path(given)] / Path(given).name
            for name, given in request["outputs"].items()
        }
        result_file = staged.pop("result", None)
        try:
            result = task_named(job["task"])(
                **_nested(request["inputs"]), **staged, **job["settings"]
            )
        except NotApplicable as reason:
            result = {"skipped": [{**job["analysis"], "reason": str(reason)}]}
        if isinstance(result_file, Path):
            write_json(result_file, result)
        for path, stage in stages.items():
            _publish(stage, path, results)
    finally:
        for stage in stages.values():
            shutil.rmtree(stage, ignore_errors=True)


@cache
def task_named(name: str) -> Any:
    module, _, function = name.partition(":")
    return validate_call(getattr(importlib.import_module(f"eegleak.{module}"), function or "run"))


def _nested(inputs: Json) -> Json:
    """Inputs named cohort_x become the field x of the argument `cohort`."""
    cohort = {k.removeprefix("cohort_"): v for k, v in inputs.items() if k.startswith("cohort_")}
    others = {k: v for k, v in inputs.items() if not k.startswith("cohort_") and k != "tracked"}
    return others | ({"cohort": cohort} if cohort else {})


def _paths(named: Json) -> list[Path]:
    return [
        Path(p) for given in named.values() for p in (given if isinstance(given, list) else [given])
    ]


def _checksum_record(path: Path, results: Path) -> Path | None:
    if not path.is_relative_to(results):
        return None
    return results / "work" / "checksums" / f"{path.relative_to(results)}.sha256"


def _publish(stage: Path, path: Path, results: Path) -> None:
    if (stage / path.name).is_file() and (record := _checksum_record(path, results)):
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_text(sha256(stage / path.name))
    # MNE writes long files in parts. The one that names them comes last.
    for part in sorted(stage.iterdir(), key=lambda part: part.name == path.name):
        part.replace(path.parent / part.name)


if __name__ == "__main__":
    serve(sys.argv[1:])
