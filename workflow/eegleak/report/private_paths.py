"""Take the folders out of absolute paths, since they name the user and pages get shared."""

import os
import re
from pathlib import PureWindowsPath
from typing import Any

START = re.compile(r"(?<![\w.…~/\\:)\]}])(?:/|[A-Za-z]:[/\\]|\\\\)(?=[^/\\\s])")
WHOLE_PATH = re.compile(r"(?:/[^/\s]|[A-Za-z]:[/\\]|\\\\)[^\s]*[/\\][^\s/\\]+[/\\]?")


def without_folders(value: Any) -> Any:
    """In every text of a summary or a setting, /home/me/study/table.csv becomes …/table.csv."""
    if isinstance(value, dict):
        return {key: without_folders(part) for key, part in value.items()}
    if isinstance(value, list):
        return list(map(without_folders, value))
    if not isinstance(value, str):
        return value
    if WHOLE_PATH.fullmatch(value) and not value.endswith("/"):  # perhaps of another machine
        return f"…/{PureWindowsPath(value).name}"
    position = 0
    while start := START.search(value, position):
        position, rest = start.start(), value[start.start() :]
        # Only the disk can tell where a name with spaces ends, or that /ba/ is a syllable.
        ends = [found.start() for found in re.finditer(r"[/\\]", rest)]
        if folders := [end for end in ends if end and os.path.isdir(rest[:end])]:  # noqa: PTH112
            value = f"{value[:position]}…{rest[folders[-1] :]}"
        position += 2
    return value
