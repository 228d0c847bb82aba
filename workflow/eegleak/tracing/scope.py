"""Where in the user's code a call comes from, and which arrays that code holds."""

from __future__ import annotations

import inspect
import os
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any, Dict

import numpy as np

from eegleak.tracing.record.rows import has_rows, is_series, is_tensor

LIBRARIES = (sysconfig.get_path("stdlib"), f"{Path(__file__).parents[1]}{os.sep}", "<frozen")
LONGEST_CONTAINER = 20
# The user's own, by name.
Variables = Dict[str, Any]


@dataclass(frozen=True, order=True)
class Place:
    """A line of the user's code. `callers` tells apart the uses of one function."""

    file: str
    line: int
    callers: tuple[int, ...] = field(default=(), compare=False)


@lru_cache(maxsize=None)
def is_users(file: str) -> bool:
    is_installed = {"site-packages", "dist-packages"}.intersection(Path(file).parts)
    return not file.startswith(LIBRARIES) and not is_installed


def user_frames() -> list[FrameType]:
    """Innermost first."""
    frames, frame = [], inspect.currentframe()
    while frame:
        if is_users(frame.f_code.co_filename):
            frames.append(frame)
            if frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") == "__main__":
                break
        frame = frame.f_back
    return frames


def here() -> Place:
    frames = user_frames()
    lines = tuple(frame.f_lineno for frame in frames)
    return Place(frames[0].f_code.co_filename, lines[0], lines) if frames else Place("<library>", 0)


def running_files() -> set[str]:
    return {frame.f_code.co_filename for frame in user_frames()}


def user_namespaces() -> list[Variables]:
    """The globals of the user's modules, and of their running code."""
    spaces = [vars(it) for it in list(sys.modules.values()) if type(it) is ModuleType]
    own = [space for space in spaces if is_users(space.get("__file__") or "<frozen")]
    return own + [frame.f_globals for frame in user_frames()]


def is_named(*names: str) -> bool:
    """Whether the running code of the user names any of these attributes."""
    return any(name in frame.f_code.co_names for frame in user_frames() for name in names)


def named_values() -> Variables:
    """The variables of the user's running code. Those of an inner function hide the others."""
    named: Variables = {}
    for frame in reversed(user_frames()):
        named.update(frame.f_globals)
        named.update(frame.f_locals)
    return named


def variables() -> tuple[list[Any], list[np.ndarray]]:
    """The tables that the user's code holds, longest first, and what could index their rows."""
    found: dict[int, Any] = {}
    for frame in user_frames():
        for value in [*frame.f_locals.values(), *frame.f_globals.values()]:
            found.update((id(array), array) for array in _arrays(value, depth=4))
    tables, indices = [], []
    for array in found.values():
        if isinstance(array, list) or array.ndim == 1:
            if not is_tensor(array):
                indices.append(np.asarray(array))
            elif not array.is_floating_point():
                indices.append(array.cpu().numpy())
        elif array.ndim > 1:
            tables.append(array)
    usable = [index for index in indices if index.dtype.kind in "biu" and len(index)]
    return sorted(tables, key=len, reverse=True), usable


def _arrays(value: Any, depth: int) -> Iterator[Any]:
    kind = type(value)
    if (
        has_rows(value)
        or is_series(value)
        or (kind is list and value and all(isinstance(item, (int, np.integer)) for item in value))
    ):
        yield value
    elif depth:
        inside: Any = ()
        if kind in (list, tuple, dict) and len(value) <= LONGEST_CONTAINER:
            inside = value.values() if kind is dict else value
        elif any(base.__name__ in ("Dataset", "DataLoader") for base in kind.__mro__):
            inside = getattr(value, "__dict__", {}).values()
        for item in list(inside):
            yield from _arrays(item, depth - 1)
