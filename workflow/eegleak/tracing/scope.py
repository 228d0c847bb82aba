"""Where in the user's code a call comes from, and which arrays that code holds."""

from __future__ import annotations

import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from eegleak.tracing.rows import is_tensor

LIBRARIES = (sysconfig.get_path("stdlib"), str(Path(__file__).parents[1]) + "/", "<frozen")
LONGEST_CONTAINER = 20


@dataclass(frozen=True, order=True)
class Place:
    """A line of the user's code. `callers` tells apart the uses of one function."""

    file: str
    line: int
    callers: tuple[int, ...] = field(default=(), compare=False)


@lru_cache(maxsize=None)
def is_users(file: str) -> bool:
    return not file.startswith(LIBRARIES) and not {"site-packages", "dist-packages"} & {
        *Path(file).parts
    }


def user_frames() -> list[FrameType]:
    """Innermost first."""
    frames = []
    frame: FrameType | None = sys._getframe(1)
    while frame:
        if is_users(frame.f_code.co_filename):
            frames.append(frame)
            if frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") == "__main__":
                break
        frame = frame.f_back
    return frames


def here() -> Place:
    frames = user_frames()
    if not frames:
        return Place("<library>", 0)
    return Place(
        frames[0].f_code.co_filename, frames[0].f_lineno, tuple(f.f_lineno for f in frames)
    )


def mentions(*names: str) -> bool:
    """Whether the running code of the user names any of these attributes."""
    return any(name in frame.f_code.co_names for frame in user_frames() for name in names)


def named_values() -> dict[str, Any]:
    """The variables of the user's running code. Those of an inner function hide the others."""
    named: dict[str, Any] = {}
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
        issubclass(kind, np.ndarray)
        or (
            kind.__module__.startswith("pandas")
            and hasattr(kind, "value_counts")
            and hasattr(kind, "shape")
        )
        or is_tensor(value)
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
