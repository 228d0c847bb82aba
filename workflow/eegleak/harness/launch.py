"""Start a run of the user's script or command, and gather what it left."""

import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from eegleak.core.errors import InputError, listing
from eegleak.harness.notebooks import read_notebook
from eegleak.harness.request import VARIABLE, ByHook, RunRequest
from eegleak.harness.system import processes
from eegleak.harness.system.overlay import Overlay

BOOT = Path(__file__).with_name("boot") / "sitecustomize.py"
WHILE_CONFINED = {
    **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMEXPR")},
    "PYTHONUNBUFFERED": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
    "MPLBACKEND": "agg",  # a plot's window would wait for somebody to close it
}
REFUSAL = (
    "A run that eegleak starts may change no file outside its own folder, and this write could "
    "not be redirected there. Have the script write a new file in its working directory instead"
)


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
        processes.check_supported()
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
        asking = [self.interpreter(), "-S", "-c", "import sys; print(sys.version_info >= (3, 8))"]
        if self.python and subprocess.run(asking, capture_output=True).stdout.strip() != b"True":
            raise InputError(f"--python: {self.python} is no Python 3.8 or later. Name one.")

    def interpreter(self) -> str:
        """Its link is not followed, since that would leave a virtual environment."""
        if not self.python:
            return sys.executable
        given = self.home / Path(self.python).expanduser()
        program = given if os.sep in self.python else self.python
        found = shutil.which(given / processes.VENV_PYTHON) or shutil.which(program)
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
    results: ByHook = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    opened: list[Path] = field(default_factory=list)

    @property
    def was_refused(self) -> bool:
        return bool(self.status and processes.REFUSED.search(self.printed[-2000:]))


def run_script(
    script: Script,
    folder: Path,
    hooks: ByHook | None = None,
    confined: bool = True,
    timeout: float | None = None,
    seed: int | None = None,
) -> Outcome:
    """A hook is a module whose `start(options)` returns `finish(failed)`, which gives its result.

    Unless it is `confined`, the script has the terminal, and writes where it says.
    """
    text, skipped = script.source()
    python = script.interpreter()
    request = RunRequest(
        folder=str(folder.resolve()),
        home=str(script.home.resolve()),
        hooks=dict(hooks or {}),
        confined=confined,
        script=str(script.path),
        args=script.args,
        text=" ".join([text, *script.args]),
        data=str((script.home / script.data).resolve()) if script.data else None,
        seed=seed,
    )
    variables = {"PATH": os.pathsep.join([os.path.dirname(python), *os.get_exec_path()])}
    if script.is_notebook:
        variables["MPLBACKEND"] = "agg"
    if seed is not None:
        variables["PYTHONHASHSEED"] = str(seed)
    _clear(folder)
    outcome = _run([python, str(BOOT)], request, variables, lambda: timeout or math.inf)
    if skipped:
        outcome.notes.insert(0, f"Installs and other commands were skipped: {listing(skipped, 5)}.")
    if outcome.failure and "FileNotFoundError" in outcome.failure:
        advice = (
            "Nothing in --data stands in for it" if script.data else "Say where it is with --data"
        )
        outcome.failure += f". {advice}"
    elif outcome.failure and "ModuleNotFoundError" in outcome.failure:
        outcome.failure += ". Name an interpreter that has the script's packages with --python"
    return outcome


def run_command(
    command: str,
    data: Path,
    folder: Path,
    copied: Sequence[Path],
    hooks: ByHook,
    limit: Callable[[], float],
) -> Outcome:
    """Run a shell command on `data`, confined. It may change what is `copied`, in any language.

    The `limit` is in seconds, and is asked for again as the command runs.
    """
    path = os.pathsep.join([*os.get_exec_path(), os.path.dirname(sys.executable)])
    request = RunRequest(str(folder.resolve()), str(Path.cwd().resolve()), hooks)
    variables = {"EEGLEAK_DATA": str(data), "PATH": path}
    return _run(processes.shell(command), request, variables, limit, copied)


def place_for_data(folder: Path) -> Path:
    """Python takes a link in there for the file itself, so its target's name tells no label."""
    return folder.resolve() / "files" / "eegleak-data"


@contextmanager
def temporary_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="eegleak-", ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()


def _run(
    words: list[str],
    request: RunRequest,
    variables: dict[str, str],
    limit: Callable[[], float],
    copied: Sequence[Path] = (),
) -> Outcome:
    folder, home = Path(request.folder), Path(request.home)
    overlay = Overlay(str(folder / "files"))
    overlay.create()
    # A worker's path has eegleak's packages, which are not the script's.
    search = [str(BOOT.parent), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    search = [entry for entry in search if entry not in ("", str(BOOT.parents[3]))]
    environment = {**os.environ, **variables, "PYTHONPATH": os.pathsep.join(search)}
    environment[VARIABLE] = str(folder / "run.json")
    # Not within the folder, whose path may be too long for a socket's.
    with temporary_folder() as temporary:
        (folder / "run.json").write_text(
            json.dumps(request._asdict() | {"temporary": str(temporary)})
        )
        began = time.monotonic()

        def is_overdue() -> bool:
            return time.monotonic() - began >= limit()

        try:
            if request.confined:
                environment |= WHILE_CONFINED
                environment |= dict.fromkeys(["TMPDIR", "JOBLIB_TEMP_FOLDER"], str(temporary))
                start, output = overlay.mirror(home, copied), folder / "output.txt"
                began = time.monotonic()
                status = processes.run_confined(
                    words, start, environment, output, temporary, is_overdue
                )
            else:
                status = subprocess.run(words, cwd=home, env=environment).returncode
            return _outcome(folder, home, status, time.monotonic() - began)
        finally:
            _clear(folder)


def _clear(folder: Path) -> None:
    shutil.rmtree(folder / "files", ignore_errors=True)
    for name in ("ending-*.json", "log.jsonl", "run.json", "lock"):
        for file in folder.glob(name):
            file.unlink()


def _outcome(folder: Path, home: Path, status: int | None, seconds: float) -> Outcome:
    def text(name: str) -> str:
        return (folder / name).read_text("utf-8", "replace") if (folder / name).exists() else ""

    outcome = Outcome(status, seconds, text("output.txt"))
    for file in sorted(folder.glob("ending-*.json")):
        with suppress(ValueError):  # a hook failed, or the process was killed, while it was written
            outcome.failure, results = json.loads(file.read_bytes())
            given = {name: result for name, result in results.items() if result is not None}
            outcome.results = {**outcome.results, **given}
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
