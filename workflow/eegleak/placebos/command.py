"""Run the user's command in a shell, and read the score that it prints."""

import math
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

# The pipe on stdin closes when eegleak ends, even if it is killed. All that the command started
# then ends too.
SHELL = 'exec 3<&0 </dev/null; (read _ <&3; kill -9 0) & exec 3<&-; sh -c "$1"'
REFERENCES = {"": '"$EEGLEAK_DATA"', '"': "${EEGLEAK_DATA}", "'": "'\"$EEGLEAK_DATA\"'"}


@dataclass
class Outcome:
    """`status` is None if the command was stopped for taking too long."""

    status: int | None
    output: str
    seconds: float


def with_references(command: str) -> str:
    """Paths reach the shell in variables, so that no character in them is ever read as code.

    A word that starts with ../ is meant from the user's working directory.
    """
    quote, parts = "", []
    for token in re.split(r"""(\{data\}|(?<![^\s='"])\.\./|\\["'\\]|["'])""", command):
        if token == "{data}":
            token = REFERENCES[quote]
        elif token == "../":
            token = REFERENCES[quote].replace("DATA", "HOME") + "/../"
        elif token in ("'", '"') or (quote == "'" and token == "\\'"):
            quote = "" if quote == token[-1] else quote or token
        parts.append(token)
    return "".join(parts)


def execute(
    command: str, data: Path, folder: Path, log: Path, limit: Callable[[], float]
) -> Outcome:
    environment = os.environ | {
        "EEGLEAK_DATA": str(data),
        "EEGLEAK_HOME": str(Path.cwd()),
        "PATH": os.pathsep.join(
            [os.environ.get("PATH", os.defpath), str(Path(sys.executable).parent)]
        ),
        "PYTHONUNBUFFERED": "1",
        "MPLBACKEND": "agg",  # a plot's window would wait for somebody to close it
    }
    began, status = time.monotonic(), None
    with log.open("wb") as output:
        process = subprocess.Popen(
            ["sh", "-c", SHELL, "sh", with_references(command)],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.STDOUT,
            cwd=folder,
            env=environment,
            start_new_session=True,
        )
    with process:
        try:
            while status is None and time.monotonic() - began < limit():
                with suppress(subprocess.TimeoutExpired):
                    status = process.wait(0.5)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    return Outcome(status, log.read_text("utf-8", "replace"), time.monotonic() - began)


def printed_score(output: str, pattern: str, is_signed: bool = False) -> str | None:
    """The last match, without the colours of a terminal.

    A score that `is_signed` keeps its minus, even where the pattern has no place for one.
    """
    output = re.sub(r"\x1b\[[0-9;]*m", "", output)
    parts = re.split(r"(?<!\w)[-−](?=[\d.])", output) if is_signed else [output]
    matches = list(re.finditer(pattern, "".join(parts), re.MULTILINE))
    if not matches or matches[-1][1] is None:
        return None
    return "-" * (matches[-1].start(1) in accumulate(map(len, parts[:-1]))) + matches[-1][1]


def as_number(text: str | None, is_signed: bool = False) -> float | None:
    """A share or a percentage or, if it `is_signed`, an R². A full stop may follow it."""
    with suppress(ValueError):
        number = float((text or "").strip().rstrip(".,%").replace(",", "."))
        is_possible = -math.inf < number <= 1 if is_signed else 0 <= number <= 100
        return number if is_possible else None
    return None
