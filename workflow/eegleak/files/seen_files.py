"""The files that the user's code is seen to open during a job. They are inputs of that job."""

import inspect
import itertools
import os
import site
import sys
import sysconfig
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

# Where these do not exist they match nothing, and a file is only watched needlessly.
SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/lib", "/usr/share/", "/lib/", "/System/")
OWN_FOLDERS = ("work", "logs", "preprocessed")
PACKAGE = str(Path(__file__).parents[1] / "_")[:-1]


@dataclass
class Seen:
    """Absolute paths. `imported` are the modules from before any code of the user's ran."""

    on_user_code: Callable[[], None]
    read: set[str] = field(default_factory=set)
    listed: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)
    imported: set[str] = field(default_factory=set)


_job: Seen | None = None


def start_job(on_user_code: Callable[[], None]) -> None:
    """`on_user_code` is called before the job loads any code of the user's."""
    global _job
    _job = Seen(on_user_code)


def end_job(declared: set[str], results: str) -> tuple[list[Path], list[Path]]:
    """The files read and the folders listed, beyond the `declared` ones and the job's own."""
    global _job
    assert _job
    seen, _job = _job, None
    if seen.imported:
        _forget_users_packages(sys.modules.keys() - seen.imported)
    own = tuple(_absolute(Path(results, name, "_"))[:-1] for name in OWN_FOLDERS)

    def kept(paths: set[str]) -> list[Path]:
        others = (path for path in paths if not path.startswith(own) and ".partial-" not in path)
        return sorted(map(_shortest, others))

    return kept(seen.read - seen.written - set(map(_absolute, declared))), kept(seen.listed)


def watch_user_code() -> None:
    """From now to the end of the job, if there is one, note whatever Python opens."""
    if _job and not _job.imported:
        _install_hook()
        _job.on_user_code()
        _job.imported = set(sys.modules)


def note_read(path: str | Path) -> None:
    # A library's own settings and caches differ between machines, and decide no result.
    is_hidden = (file := _absolute(path)).startswith(str(Path.home() / "._")[:-1])
    if _job and _is_the_users(file) and (not is_hidden or _is_called_by_the_user()):
        _job.read.add(file)


def note_listed(folder: str | Path) -> None:
    if _job and _is_the_users(whole := _absolute(folder)):
        _job.listed.add(whole)


def note_opened(path: str, is_write: bool) -> str:
    if _job and _job.imported:
        _job.written.add(_absolute(path)) if is_write else note_read(path)
    return path


def is_installed(path: str | Path) -> bool:
    """Whether a file belongs to Python or to a package that was installed into it."""
    return str(path).startswith(_installation())


@cache
def _install_hook() -> None:
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in ("open", "sqlite3.connect", "os.listdir", "os.scandir"):
        return
    if not (_job and _job.imported) or isinstance(arguments[0], int):
        return
    path = os.fsdecode(arguments[0] or ".")
    if event == "open" and not Path(path).is_dir():
        note_opened(path, bool(arguments[2] & (os.O_WRONLY | os.O_CREAT | os.O_TRUNC)))
    elif event == "sqlite3.connect":
        note_read(path)
    elif event != "open":
        _, (caller, _) = itertools.islice(traceback.walk_stack(inspect.currentframe()), 2)
        if "importlib" not in caller.f_code.co_filename and _is_called_by_the_user():
            note_listed(path)


def _is_called_by_the_user() -> bool:
    """Whether code of theirs stands between the last call from eegleak and here."""
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        name = frame.f_code.co_filename
        if not name.startswith(("<", PACKAGE)) and not is_installed(name):
            return True
        if name.startswith(PACKAGE) and name != __file__ and "harness" not in Path(name).parts:
            break
    return False


def _forget_users_packages(new: set[str]) -> None:
    """One that stayed imported would not open its files, nor make its settings, in the next job."""
    for top in (name for name in new if "." not in name):
        modules = {name: sys.modules[name] for name in new if name.partition(".")[0] == top}
        files = [
            vars(module).get("__file__") for module in modules.values() if inspect.ismodule(module)
        ]
        sources = [file for file in files if file]
        # Compiled code cannot be imported twice.
        if sources and all(file.endswith(".py") and _is_the_users(file) for file in sources):
            for name in modules:
                del sys.modules[name]


def _is_the_users(path: str) -> bool:
    is_cache = "__pycache__" in path or f"{os.sep}.snakemake{os.sep}" in path
    return not (is_cache or is_installed(path) or path.startswith((PACKAGE, *SYSTEM)))


def _absolute(path: str | Path) -> str:
    return os.path.abspath(path)  # noqa: PTH100, as resolving would miss a link that is changed


def _shortest(path: str) -> Path:
    """Relative within the working directory, so that a project can be moved."""
    return (
        Path(path).relative_to(Path.cwd()) if Path(path).is_relative_to(Path.cwd()) else Path(path)
    )


@cache
def _installation() -> tuple[str, ...]:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    folders += [entry for entry in sys.path if Path(entry).name.endswith("-packages")]
    return tuple({str(Path(folder, "_"))[:-1] for folder in folders})
