"""Start the workflow: in this process for the command line, or in another for a notebook."""

import gc
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from eegleak.config.loading import load_settings
from eegleak.core.errors import InputError
from eegleak.runner import OBJECTS_BETWEEN_COLLECTIONS, ROOT
from eegleak.runner.dispatch import with_this_package


def run_snakemake(words: list[str], is_verbose: bool, snakefile: str = "Snakefile") -> None:
    """Run the workflow with Snakemake's arguments. It raises SystemExit unless all went well."""
    _find_room_for_caches()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)

    from snakemake import cli

    from eegleak.runner import lifecycle

    lifecycle.is_brief = not is_verbose
    words = words if is_verbose else ["--nocolor", *words]  # its output goes to a file
    own, sys.argv = sys.argv, ["snakemake", f"--snakefile={ROOT / snakefile}", *words]
    status = None
    try:
        cli.main(sys.argv[1:])
    except SystemExit as stop:
        status = stop.code
    finally:
        sys.argv = own
    if status := lifecycle.close_runs(has_failed=bool(status)) or status:
        sys.exit(status)


def run_config(config: Path, directory: Path = Path(), cores: int | None = None) -> Path:
    """Run a config file in `directory`, print the progress, and return the results folder.

    A failure raises InputError with the message that `eegleak run` would have ended with.
    """
    name = load_settings([config]).name
    command = [sys.executable, "-P", "-m", "eegleak", "run", str(config.absolute())]
    directory.mkdir(parents=True, exist_ok=True)
    with subprocess.Popen(
        [*command, "--cores", str(cores or "all")],
        cwd=directory,
        env=with_this_package() | {"PYTHONIOENCODING": "utf-8"},
        stdout=subprocess.DEVNULL,  # the caller shows the result in its own way
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    ) as process:
        assert process.stderr
        shown: list[str] = []
        error: list[str] = []
        try:
            for line in process.stderr:
                if error or line.startswith("Error: "):
                    error.append(line)
                elif line.strip() and not line.startswith("Using workflow specific profile"):
                    shown.append(line)
                    print(line, end="", flush=True)
        except BaseException:
            process.kill()  # a notebook's interrupt reaches only this process
            raise
    if process.returncode:
        raise InputError(re.sub(r"(?m)^Error: ", "", "".join(error or shown[-10:])).strip())
    return directory.absolute() / "results" / name


def _find_room_for_caches() -> None:
    """Snakemake writes to the user's cache folder before it reads the workflow."""
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    if sys.platform == "linux" and not _is_writable(usual / "snakemake"):
        spare = Path(".snakemake", "cache").absolute()
        if not _is_writable(spare):
            raise InputError(
                f"neither {usual} nor this folder can be written to. Run eegleak in a folder that "
                "can, or set XDG_CACHE_HOME to one."
            )
        os.environ["XDG_CACHE_HOME"] = str(spare)
        os.environ.setdefault("MPLCONFIGDIR", str(spare / "matplotlib"))
        print(
            f"Note: {usual} cannot be written to, so caches go to {spare}. Set XDG_CACHE_HOME to "
            "choose another folder.",
            file=sys.stderr,
        )


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True
