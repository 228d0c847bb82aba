"""Which of the user's files a command names. Every start of the workflow reads this.

Only Python is seen to open files, and only its writes are redirected. For other languages, what
the command or its code names counts as an input, and is copied so that it can be overwritten.
"""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from eegleak.core.errors import InputError
from eegleak.files.paths import native_path

CODE = (".py", ".r", ".rmd", ".m", ".jl", ".sh", ".pl", ".pm", ".awk", ".js", ".ipynb", ".smk")
SETTINGS = (".yaml", ".yml", ".toml", ".json", ".ini", ".cfg")
MOST_FILES, MOST_BYTES = 1000, 50_000_000
LONGEST_CODE = 2_000_000


@dataclass
class ScriptFiles:
    """`taken` are entries of the working directory. An edit to one of `tracked` reruns all."""

    taken: list[Path] = field(default_factory=list)
    tracked: list[Path] = field(default_factory=list)


def script_files(command: str, reads: list[str]) -> ScriptFiles:
    named = [native_path(path) for path in reads]
    if absent := [path for path in named if not path.exists()]:
        raise InputError(f"script.reads: there is no file {absent[0]}. Correct the path.")
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f"script.command: {error}. Correct its quotes.") from None
    given = [Path(word.rpartition("=")[2]).expanduser() for word in words if len(word) < 255]
    code = [path for path in given if os.path.isfile(path) and _is_code(path)]  # noqa: PTH113
    # Code outside the working directory runs in place, with the code beside it.
    homes = [Path(), *(path.parent for path in code if _is_outside(path))]
    unnamed = [entry for home in dict.fromkeys(homes) for entry in sorted(home.iterdir())]
    files = ScriptFiles(tracked=[*named, *code])
    texts = [" ".join([command, *map(str, named)]), *map(_text, code)]
    while texts:
        text = texts.pop()
        for entry in [entry for entry in unnamed if _is_named(entry, text)]:
            unnamed.remove(entry)
            if not _is_outside(entry):
                files.taken.append(entry)
            inside = [file for file in _small_tree(entry) or () if _is_code(file)]
            files.tracked += inside
            texts += [_text(file) for file in inside if file.suffix != ".json"]
    files.tracked = list(dict.fromkeys(files.tracked))
    return files


def copied(taken: list[Path]) -> list[Path]:
    """The files of small entries, and the folders in which a command may make new ones."""
    small = [file for entry in taken for file in _small_tree(entry) or ()]
    return [*small, *filter(Path.is_dir, taken)]


def _is_outside(path: Path) -> bool:
    return path.is_absolute() or path.parts[0] == ".."


def _is_code(file: Path) -> bool:
    if file.suffix.lower() in (*CODE, *SETTINGS) or file.name in ("Makefile", "Snakefile"):
        return True
    with suppress(OSError), file.open("rb") as opened:
        return not file.suffix and opened.read(2) == b"#!"
    return False


def _is_named(entry: Path, text: str) -> bool:
    """A module is named without its suffix, and a Makefile by `make`."""
    name = entry.stem if entry.suffix.lower() in CODE else entry.name
    name = "make" if name == "Makefile" else name
    return name in text and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))


def _text(file: Path) -> str:
    with suppress(OSError), file.open(errors="replace") as opened:
        return opened.read(LONGEST_CODE)
    return ""


def _small_tree(entry: Path) -> list[Path] | None:
    """Its files, or None if they are too many or too large to copy for each run."""

    def walk() -> Iterator[Path]:
        for folder, _, names in os.walk(entry, followlinks=True):
            yield from (Path(folder, name) for name in sorted(names) if "__pycache__" not in folder)

    if entry == Path("results") or entry.name in (".snakemake", ".git"):
        return None
    files = list(islice(walk(), MOST_FILES + 1)) if entry.is_dir() else [entry]
    files = sorted(file for file in files if file.is_file())
    is_small = len(files) <= MOST_FILES and sum(f.stat().st_size for f in files) <= MOST_BYTES
    return files if is_small else None
