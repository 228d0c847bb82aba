"""What happens in the script's interpreter: set up its paths, start the hooks, and run it."""

from __future__ import annotations

import atexit
import functools
import importlib
import json
import linecache
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType
from typing import Any

from eegleak.harness import inside, native
from eegleak.harness.request import VARIABLE, RunRequest
from eegleak.harness.seeding import seed_all
from eegleak.harness.system.paths import PACKAGE, Paths
from eegleak.harness.system.redirects import Redirects


@functools.lru_cache(maxsize=1)
def enter() -> RunRequest:
    """Once in every Python process of a run."""
    with open(os.environ[VARIABLE], encoding="utf-8") as file:
        request = RunRequest(**json.load(file))
    inside.paths = Paths(request)
    Redirects(inside.paths).install()
    native.on_native_open(inside.paths.to_open)
    if request.data:
        inside.once_imported("pandas", _save_anywhere)
    if request.seed is not None:
        seed_all(request.seed)
    if not request.script and request.hooks and "EEGLEAK_HOOKED" not in os.environ:
        os.environ["EEGLEAK_HOOKED"] = "1"  # a shell started it, and its children are its own
        with suppress(ImportError):  # a Python without NumPy has no scores to follow
            atexit.register(_start_hooks(request), None)
    return request


def _save_anywhere(pandas: Any) -> None:
    """A folder of the author's machine is made when it is first written to."""
    pandas.io.common.check_parent_directory = lambda path: None


def _start_hooks(request: RunRequest) -> Callable[[str | None], None]:
    hooks = {
        name: importlib.import_module(name).start(options)
        for name, options in request.hooks.items()
    }
    process = os.getpid()

    def finish(failure: str | None) -> None:
        if os.getpid() == process:
            with inside.unseen():
                results = {name: end(failure is not None) for name, end in hooks.items()}
                with open(f"{request.folder}/ending-{time.time_ns()}.json", "w") as file:
                    json.dump([failure, results], file, default=lambda value: value.tolist())

    def stop() -> None:
        finish(None)
        for stream in (sys.stdout, sys.stderr):
            stream.flush()
        os._exit(0)

    inside.ending.append(stop)
    return finish


def run(request: RunRequest) -> None:
    """As `python` would, or as Jupyter runs all cells."""
    from eegleak.harness import notebooks

    assert request.script
    file = os.path.normpath(os.path.join(request.home, request.script))
    module = ModuleType("__main__")
    with open(file, "rb") as opened:
        content = opened.read()
    pieces: list[Any] = [content]
    if file.lower().endswith(".ipynb"):
        pieces = _numbered(file, notebooks.read_notebook(content).cells)
        sys.path.insert(0, "")
    else:
        module.__file__ = file
    sys.path.insert(0, os.path.dirname(os.path.realpath(file)))
    sys.argv, sys.modules["__main__"] = [request.script, *request.args], module
    if not hasattr(module, "__file__") or any(w in content for w in (b"colab", b"get_ipython")):
        notebooks.stand_in(module, request.text, request.data)
    finish, failure, streams = _start_hooks(request), None, (sys.stdout, sys.stderr)
    try:
        for piece in pieces:
            exec(compile(piece, file, "exec", dont_inherit=True), vars(module))
    except SystemExit as stop:
        if isinstance(stop.code, int):
            failure = f"it exited with the status {stop.code}" if stop.code else None
        elif stop.code is not None:
            print(stop.code, file=sys.stderr)
            failure = f"it exited with: {stop.code}"
    except BaseException as error:
        failure = _report(error, file)
    sys.stdout, sys.stderr = streams
    finish(failure)
    sys.exit(failure is not None)


def _numbered(file: str, cells: list[str]) -> list[str]:
    """The cells count as the lines of one file, so that a frame looks like a script's."""
    starts = inside.cell_starts.setdefault(file, [])
    lines: list[str] = []
    for cell in cells:
        starts.append(len(lines) + 1)
        lines += [line + "\n" for line in cell.split("\n")]
    linecache.cache[file] = (0, None, lines, file)
    return ["\n" * (start - 1) + cell for start, cell in zip(starts, cells)]


def _report(error: BaseException, file: str) -> str:
    """Print the traceback without eegleak's frames, and give its gist."""
    import traceback

    shown = traceback.TracebackException.from_exception(error)
    shown.stack[:] = [frame for frame in shown.stack if not frame.filename.startswith(PACKAGE)]
    print(*shown.format(), sep="", end="", file=sys.stderr)
    lines = [frame.lineno for frame in shown.stack if frame.filename == file]
    if isinstance(error, SyntaxError) and error.filename == file:
        lines, error = [error.lineno], SyntaxError(error.msg)
    where = f"{inside.place(file, lines[-1] or 1)}: " if lines else ""
    return f"{where}{type(error).__name__}: {' '.join(str(error).split())[:300]}".rstrip(": ")
