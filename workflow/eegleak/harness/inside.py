"""What a hook may ask while the script runs. Outside a run, paths and lines are what they seem."""

from __future__ import annotations

import importlib.util
import os
import sys
import threading
from collections.abc import Callable
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eegleak.harness.system.paths import Paths

paths: Paths | None = None
# For each notebook, the line at which each of its code cells starts.
cell_starts: dict[str, list[int]] = {}
ending: list[Callable[[], None]] = []
_thread = threading.local()


class unseen:
    """Within it, this thread's use of files is neither redirected nor reported."""

    def __init__(self, is_on: bool = True) -> None:
        self.is_on = is_on

    def __enter__(self) -> None:
        self.before, _thread.is_unseen = is_unseen(), self.is_on

    def __exit__(self, *error: object) -> None:
        _thread.is_unseen = self.before


def is_unseen() -> bool:
    return getattr(_thread, "is_unseen", False)


def is_path(value: object) -> bool:
    return isinstance(value, (str, bytes, os.PathLike)) and bool(os.fspath(value))


def named_path(path: Any) -> str:
    """The absolute path as the script sees it."""
    with unseen():
        if not paths:
            return os.path.abspath(os.fsdecode(path))
        named = paths.named(path)
        return named if named in paths.named_as.values() else paths.named_as.get(named, named)


def real_path(path: Any) -> str:
    """The file that the script gets if it reads this path."""
    with unseen():
        return paths.real(paths.named(path)) if paths else os.path.abspath(os.fsdecode(path))


def on_open(listener: Callable[[str, str, bool], object]) -> None:
    """It gets the path as named, the real one, and whether the file is opened to write."""
    if paths:
        paths.listeners.append(listener)


def locate(file: str, line: int) -> tuple[int | None, int]:
    """The cell, if the file is a notebook, and the line within it."""
    starts = [start for start in cell_starts.get(file, ()) if start <= line]
    return (len(starts), line - starts[-1] + 1) if starts else (None, line)


def place(file: str, line: int) -> str:
    cell, line = locate(file, line)
    return f"cell {cell}, line {line}" if cell else f"{os.path.basename(file)}:{line}"


def stop() -> None:
    """End the run here, as a success."""
    for end in ending:
        end()


def once_imported(name: str, then: Callable[[ModuleType], None]) -> None:
    if name in sys.modules:
        return then(sys.modules[name])
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)
    _FINDER.pending.setdefault(name, []).append(then)


class _AfterImport:
    def __init__(self) -> None:
        self.pending: dict[str, list[Callable[[ModuleType], None]]] = {}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in self.pending:
            return None
        calls = self.pending.pop(name)
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self.pending[name] = calls  # a library may only be asking whether it is there
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_tell(module: ModuleType) -> None:
                execute(module)
                for call in self.pending.pop(name, ()):
                    call(module)

            spec.loader.exec_module = execute_and_tell
        return spec


_FINDER = _AfterImport()
