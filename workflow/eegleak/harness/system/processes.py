"""Start a program that can change only some folders, and that ends when eegleak does."""

from __future__ import annotations

import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from eegleak.core.errors import InputError
from eegleak.harness.system import landlock

# The pipe on stdin closes when eegleak ends, even if it is killed. All that the run started then
# ends too.
TETHER = 'exec 3<&0 </dev/null; (read _ <&3; kill -9 0) & exec 3<&-; "$@"'
MACOS_PROFILE = (
    "(version 1) (allow default) (deny file-write*) (allow file-write* "
    '(subpath (param "FOLDER")) (subpath (param "TEMPORARY")) (subpath "/dev"))'
)
REFUSED = re.compile("Permission denied|not permitted|PermissionError|errno = 13|cannot be opened")
KILLED = (-9, 137)  # as Python and as a shell report it
VENV_PYTHON = Path("bin", "python")


def check_supported() -> None:
    if os.name != "posix":
        raise InputError(
            "eegleak cannot run your script on Windows itself, since it could not keep the script "
            "from changing your files. Run the same command in WSL 2."
        )


def can_confine() -> bool:
    """Whether the system refuses the writes that Python's redirects do not reach."""
    return bool(landlock.version() or _has_sandbox())


def _has_sandbox() -> bool:
    return sys.platform == "darwin" and bool(shutil.which("sandbox-exec"))


def can_link() -> bool:
    """Whether a confined program is sure to do no harm through a link to a user's file."""
    return landlock.version() >= landlock.GUARDS_TRUNCATION


def link(source: Path, target: Path) -> None:
    target.symlink_to(source.absolute())


def shell(command: str) -> list[str]:
    """{data} reaches the shell in EEGLEAK_DATA, so that no character in it is read as code."""
    references = {"": '"$EEGLEAK_DATA"', '"': "${EEGLEAK_DATA}", "'": "'\"$EEGLEAK_DATA\"'"}
    quote, parts = "", []
    for token in re.split(r"""(\{data\}|\\["'\\]|["'])""", command):
        if token == "{data}":
            token = references[quote]
        elif token in ("'", '"') or (quote == "'" and token == "\\'"):
            quote = "" if quote == token[-1] else quote or token
        parts.append(token)
    return ["sh", "-c", "".join(parts)]


def run_confined(
    words: list[str],
    start: str,
    environment: Mapping[str, str],
    output: Path,
    temporary: Path,
    is_overdue: Callable[[], bool],
) -> int | None:
    """Its status, or None if it was stopped. It may write in `temporary` and beside `output`."""
    if _has_sandbox():
        folders = ["-D", f"FOLDER={output.parent}", "-D", f"TEMPORARY={temporary}"]
        words = ["sandbox-exec", *folders, "-p", MACOS_PROFILE, *words]

    def begin() -> subprocess.Popen[bytes]:
        if landlock.version():
            landlock.confine_thread([output.parent, temporary])
        with output.open("wb") as file:
            return subprocess.Popen(
                ["sh", "-c", TETHER, "sh", *words],
                stdin=subprocess.PIPE,
                stdout=file,
                stderr=subprocess.STDOUT,
                cwd=start,
                env=environment,
                start_new_session=True,
            )

    with ThreadPoolExecutor(1) as thread:  # Landlock binds a thread for good
        process = thread.submit(begin).result()
    with process:
        try:
            while not is_overdue():
                with suppress(subprocess.TimeoutExpired):
                    return process.wait(0.5)
            return None
        finally:
            with suppress(ProcessLookupError, PermissionError):  # all have ended already
                os.killpg(process.pid, signal.SIGKILL)
