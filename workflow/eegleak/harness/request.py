"""What eegleak tells the Python processes of a run, in a file that a variable names."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Mapping, NamedTuple

VARIABLE = "EEGLEAK_RUN"
# By the name of each hook's module: its options or its result, which only that hook understands.
ByHook = Mapping[str, Any]


class RunRequest(NamedTuple):
    """A shell command has no `script`. `text` is the script's code and arguments."""

    folder: str
    home: str
    hooks: ByHook
    confined: bool = True
    temporary: str = ""
    script: str | None = None
    args: Sequence[str] = ()
    text: str = ""
    data: str | None = None
    seed: int | None = None
