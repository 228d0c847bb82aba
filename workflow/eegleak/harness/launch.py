"""Start a run of the user's script or command, and gather what it left."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from eegleak.core.errors import InputError, listing
from eegleak.harness import landlock
from eegleak.harness.notebooks import read_notebook
from eegleak.harness.overlay import Overlay

BOOT = Path(__file__).with_name("boot") / "sitecustomize.py"
# The pipe on stdin closes when eegleak ends, even if it is killed. All that the run started then
# ends too.
TETHER = 'exec 3<&0 </dev/null; (read _ <&3; kill -9 0) & exec 3<&-; "$@"'
THREADS = ("OMP", "OPENBLAS", "MKL", "NUMEXPR")
REFUSED = re.compile(r"Permission denied|PermissionError|errno = 13|cannot be opened")
REFUSAL = (
    "A run that eegleak starts may change no file outside its own folder, and this write could "
    "not be redirected there. Have the script write a new file in its working directory instead"
)
Limit = float | Callable[[], float] | None


@dataclass(frozen=True)
class Script:
    """Relative paths start from `home`, which is the script's working directory."""

    path: Path
    args: tuple[str, ...] = ()
    python: str | None = None
    data: Path | None = None
    home: Path = field(default_factory=Path.cwd)

    @property
    def is_notebook(self) -> bool:
        return self.path.suffix.lower() == ".ipynb"

    def check(self) -> None:
        if not (self.home / self.path).is_file():
            raise InputError(f"{self.path}: there is no such script. Check the path.")
        if self.path.suffix.lower() in (".r", ".rmd", ".m", ".jl", ".sh", ".pl"):
            raise InputError(
                f"{self.path}: this command runs Python scripts and notebooks. For another "
                "language, use placebos (the config key script)."
            )
        if self.data and not (self.home / self.data).exists():
            raise InputError(f"--data: there is no file or folder {self.data}. Check the path.")
        self.source()
        if self.python:
            asking = [
                self.interpreter(),
                "-S",
                "-c",
                "import sys; print(sys.version_info >= (3, 8))",
            ]
            if subprocess.run(asking, capture_output=True, check=False).stdout.strip() != b"True":
                raise InputError(f"--python: {self.python} is no Python 3.8 or later. Name one.")

    def interpreter(self) -> str:
        """Its link is not followed, since that would leave a virtual environment."""
        if not self.python:
            return sys.executable
        given = self.home / Path(self.python).expanduser()
        found = shutil.which(given / "bin" / "python") or shutil.which(
            given if os.sep in self.python else self.python
        )
        if not found:
            raise InputError(f"--python: there is no program {self.python}. Check the path.")
        return os.path.abspath(found)

    def source(self) -> tuple[str, list[str]]:
        """Its code, and what is left out of a notebook."""
        content = (self.home / self.path).read_bytes()
        if not self.is_notebook:
            return content.decode("utf-8", "replace"), []
        try:
            notebook = read_notebook(content)
        except (ValueError, LookupError, TypeError):
            raise InputError(
                f"{self.path}: this is no notebook that Jupyter could open. Save it again."
            ) from None
        return "\n".join(notebook.cells), notebook.skipped


@dataclass
class Outcome:
    """`status` is None if the run was stopped for taking too long. `results` has what each hook
    gave, and `opened` the user's files and folders that were read."""

    status: int | None
    seconds: float
    printed: str
    failure: str | None = None
    results: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    opened: list[Path] = field(default_factory=list)

    @property
    def was_refused(self) -> bool:
        return bool(self.status and landlock.version() and REFUSED.search(self.printed[-2000:]))


def run_script(
    script: Script,
    folder: Path,
    hooks: Mapping[str, Any] | None = None,
    confined: bool = True,
    timeout: Limit = None,
    seed: int | None = None,
) -> Outcome:
    """A hook is a module whose `start(options)` returns `finish(failed)`, which gives its result.

    Unless it is `confined`, the script has the terminal, and writes where it says.
    """
    text, skipped = script.source()
    _clear(folder)
    python = script.interpreter()
    run = {
        "script": str(script.path),
        "args": script.args,
        "text": " ".join([text, *script.args]),
        "data": script.data and str((script.home / script.data).resolve()),
        "hooks": dict(hooks or {}),
        "seed": seed,
        "confined": confined,
    }
    environment = {"PATH": os.pathsep.join([os.path.dirname(python), *os.get_exec_path()])}
    if script.is_notebook:
        environment["MPLBACKEND"] = "agg"
    outcome = _run([python, str(BOOT)], script.home, folder, run, environment, timeout)
    if skipped:
        outcome.notes.insert(0, f"Installs and other commands were skipped: {listing(skipped, 5)}.")
    if outcome.failure and "FileNotFoundError" in outcome.failure:
        outcome.failure += (
            ". Nothing in --data stands in for it"
            if script.data
            else ". Say where it is with --data"
        )
    elif outcome.failure and "ModuleNotFoundError" in outcome.failure:
        outcome.failure += ". Name an interpreter that has the script's packages with --python"
    return outcome


def run_command(
    command: str,
    folder: Path,
    environment: Mapping[str, str],
    copied: Sequence[Path],
    hooks: Mapping[str, Any],
    timeout: Limit,
) -> Outcome:
    """Run a shell command, confined. It may change what is `copied`, in any language."""
    run = {"script": None, "data": None, "hooks": dict(hooks), "seed": None, "confined": True}
    return _run(["sh", "-c", command], Path.cwd(), folder, run, environment, timeout, copied)


def _run(
    words: list[str],
    home: Path,
    folder: Path,
    run: dict[str, Any],
    variables: Mapping[str, str],
    timeout: Limit,
    copied: Sequence[Path] = (),
) -> Outcome:
    folder, home = folder.resolve(), home.resolve()
    overlay = Overlay(str(folder / "files"))
    overlay.create()
    # Not within the folder, whose path may be too long for a socket's.
    with tempfile.TemporaryDirectory(prefix="eegleak-", ignore_cleanup_errors=True) as temporary:
        run |= {"folder": str(folder), "home": str(home), "temporary": temporary}
        (folder / "run.json").write_text(json.dumps(run), encoding="utf-8")
        # A worker's path has eegleak's packages, which are not the script's.
        search = [str(BOOT.parent), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
        search = [entry for entry in search if entry not in ("", str(BOOT.parents[3]))]
        environment = {**os.environ, **variables, "EEGLEAK_RUN": str(folder / "run.json")}
        environment["PYTHONPATH"] = os.pathsep.join(search)
        if run["seed"] is not None:
            environment["PYTHONHASHSEED"] = str(run["seed"])
        began = time.monotonic()
        try:
            if run["confined"]:
                start = _mirror(overlay, home, copied)
                status = _confined(words, start, folder, Path(temporary), environment, timeout)
            else:
                status = subprocess.run(words, cwd=home, env=environment, check=False).returncode
            return _outcome(folder, home, status, time.monotonic() - began)
        finally:
            _clear(folder)


def place_for_data(folder: Path) -> Path:
    """Python takes a link in there for the file itself, so its target's name tells no label."""
    return folder.resolve() / "files" / "eegleak-data"


def _clear(folder: Path) -> None:
    shutil.rmtree(folder / "files", ignore_errors=True)
    for name in ("ending-*.json", "log.jsonl", "run.json", "lock"):
        for file in folder.glob(name):
            file.unlink()


def _mirror(overlay: Overlay, home: Path, copied: Sequence[Path]) -> str:
    """The working directory in the layer, where a program in any language can read and write."""
    for path in (home / name for name in copied):
        if path.is_file():
            overlay.file(str(path), str(path))
    for folder in {above for name in copied for above in [name, *name.parents]}:
        if (home / folder).is_dir():
            overlay.whole_folder(str(home / folder))
    for folder in home.parents:  # for paths that start with ../
        with suppress(PermissionError):
            overlay.link_entries(str(folder))
    return overlay.whole_folder(str(home))


def _confined(
    words: list[str],
    start: str,
    folder: Path,
    temporary: Path,
    environment: dict[str, str],
    timeout: Limit,
) -> int | None:
    environment |= {f"{library}_NUM_THREADS": "1" for library in THREADS} | {
        "TMPDIR": str(temporary),
        "JOBLIB_TEMP_FOLDER": str(temporary),
        "PYTHONUNBUFFERED": "1",
        "PYTHONDONTWRITEBYTECODE": "1",
        "MPLBACKEND": "agg",  # a plot's window would wait for somebody to close it
    }

    def begin() -> subprocess.Popen[bytes]:
        landlock.confine_thread([folder, temporary])
        with (folder / "output.txt").open("wb") as output:
            return subprocess.Popen(
                ["sh", "-c", TETHER, "sh", *words],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=subprocess.STDOUT,
                cwd=start,
                env=environment,
                start_new_session=True,
            )

    with ThreadPoolExecutor(1) as thread:
        process = thread.submit(begin).result()
    began, status = time.monotonic(), None
    limit = timeout if callable(timeout) else lambda: timeout or float("inf")
    with process:
        try:
            while status is None and time.monotonic() - began < limit():
                with suppress(subprocess.TimeoutExpired):
                    status = process.wait(0.5)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    return status


def _outcome(folder: Path, home: Path, status: int | None, seconds: float) -> Outcome:
    def text(name: str) -> str:
        return (folder / name).read_text("utf-8", "replace") if (folder / name).exists() else ""

    outcome = Outcome(status, seconds, text("output.txt"))
    for file in sorted(folder.glob("ending-*.json")):
        with suppress(ValueError):  # a hook failed, or the process was killed, while it was written
            ending = json.loads(file.read_bytes())
            outcome.failure = ending["failure"]
            outcome.results |= {
                name: got for name, got in ending["results"].items() if got is not None
            }
    if status is None:
        outcome.failure = f"it was stopped after {seconds:.0f} seconds"
    elif status and not outcome.failure:
        outcome.failure = f"it ended with the status {status}"
    if outcome.was_refused:
        outcome.failure = f"{outcome.failure}. {REFUSAL}"
    entries = [json.loads(line) for line in text("log.jsonl").splitlines()]
    outcome.opened = sorted({Path(entry[1]) for entry in entries if entry[0] == "opened"})
    pairs = (_shortest(Path(it[1]), Path(it[2]), home) for it in entries if it[0] == "stood_in")
    if stood_in := list(dict.fromkeys(pairs)):
        outcome.notes.append(f"From --data, {listing(stood_in, 3)}.")
    return outcome


def _shortest(named: Path, real: Path, home: Path) -> str:
    """One clause for all the files of a folder, and no absolute path in it."""
    while named.name == real.name and real.parent != home and named.parent.name:
        named, real = named.parent, real.parent
    return f"{real.name} stood in for {'the working directory' if named == home else named.name}"
