"""How a watched run asks eegleak for the runs with noise: through files in a folder.

The run waits for them. That keeps its record in memory, and them confined.
"""

from __future__ import annotations

import json
import os
import time
from pathlib import Path

ASKED, ANSWERED = "asked.json", "answered.json"


def ask(folder: Path, runs: int) -> list[str]:
    """It returns how they failed, if any did."""
    leave(folder / ASKED, runs)
    parent = os.getppid()
    while not (folder / ANSWERED).exists():
        if os.getppid() != parent:
            return ["eegleak was stopped"]
        time.sleep(0.05)
    return list(json.loads((folder / ANSWERED).read_bytes()))


def leave(file: Path, content: int | list[str]) -> None:
    """So that the other side never reads half of it."""
    file.with_suffix(".part").write_text(json.dumps(content), encoding="utf-8")
    file.with_suffix(".part").replace(file)
