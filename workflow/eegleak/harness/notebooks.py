"""Turn a notebook into Python with the same lines, and stand in for Colab and IPython."""

from __future__ import annotations

import ast
import builtins
import importlib.util
import json
import os
import re
import shlex
import sys
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

ESCAPE = re.compile(r"(\s*)(?:([\w, ]+?)\s*=\s*)?(!|%(?=[a-zA-Z]))(.*)")
# IPython takes these without their % or !, and shows help for a name with a question mark.
BARE = re.compile(
    r"(\s*)()()((?:(?:pip3?|conda) (?:un)?install |(?:cd|ls|mkdir) [^=(,]).*"
    r"|\?+[\w.]+|[\w.]+\?+)"
)
TRANSPARENT = ("time", "timeit", "capture", "prun")
SILENT = ("matplotlib", "config", "load_ext", "reload_ext", "autoreload", "pwd", "ls")


@dataclass
class Notebook:
    """`cells` holds the Python of each code cell, and `skipped` what was left out of them."""

    cells: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


def read_notebook(content: bytes) -> Notebook:
    document, notebook = json.loads(content), Notebook()
    cells = document["cells"] if "cells" in document else document["worksheets"][0]["cells"]
    for cell in cells:
        if cell["cell_type"] == "code":
            source = "".join(cell.get("source") or cell.get("input") or "")
            code, skipped = as_python(source.replace("\r\n", "\n"))
            notebook.cells.append(code)
            notebook.skipped += [f"cell {len(notebook.cells)}: `{line}`" for line in skipped]
    return notebook


def as_python(source: str) -> tuple[str, list[str]]:
    lines = source.split("\n")
    skipped: list[str] = []
    first = next((n for n, line in enumerate(lines) if line.strip()[:1] not in ("", "#")), 0)
    if lines[first].lstrip().startswith("%%"):
        magic, *words = lines[first].lstrip()[2:].split() or [""]
        if magic == "writefile" and words:
            text = "\n".join(lines[first + 1 :]) + "\n"
            call = f"get_ipython().write({words[-1]!r}, {text!r}, {'-a' in words})"
            return call + "\n" * (len(lines) - 1), []
        if magic not in TRANSPARENT:
            return "\n" * (len(lines) - 1), [lines[first].strip()]
        lines[first] = ""
    margin = re.match(r"[ \t]*", lines[first])[0]  # type: ignore[index]
    lines = [line[len(margin) :] if line.startswith(margin) else line for line in lines]
    lines = ["" if line.rstrip() in ("ls", "pwd") else line for line in lines]
    # Only a line at which Python stumbles is IPython's: a string may hold one that looks alike.
    while True:
        try:
            compile("\n".join(lines), "<cell>", "exec", dont_inherit=True, flags=ast.PyCF_ONLY_AST)
            break
        except SyntaxError as error:
            number = min((error.lineno or 1), len(lines)) - 1
        found = ESCAPE.fullmatch(lines[number]) or BARE.fullmatch(lines[number].rstrip())
        if not found:
            break
        last = number
        while lines[last].endswith("\\") and last + 1 < len(lines):
            last += 1
        code = _escape_as_python(found[4].strip(), is_shell=found[3] == "!")
        if code is None:
            skipped.append((found[3] + found[4]).strip()[:60])
        target = f"{found[2]} = " if found[2] else ""
        lines[number : last + 1] = [found[1] + target + (code or "[]")] + [""] * (last - number)
    return "\n".join(lines), skipped


def _escape_as_python(command: str, is_shell: bool) -> str | None:
    name, _, rest = command.partition(" ")
    if name == "mkdir" or (name == "cd" and not is_shell):
        return f"get_ipython().{name}({rest.strip()!r})"
    if is_shell:
        return None
    if name in TRANSPARENT:
        return re.sub(r"^(-\w ?\d* +)*", "", rest.strip()) or "[]"
    if name == "pylab":
        return "import numpy as np, matplotlib.pyplot as plt; from pylab import *"
    return "[]" if name in SILENT else None


class _Nothing(ModuleType):
    """Has every attribute, and does nothing when it is called."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return _Nothing(name)

    def __call__(self, *args: Any, **options: Any) -> Any:
        return self


class _Shell(_Nothing):
    """What `get_ipython` gives, also in a notebook that was saved as a script."""

    def cd(self, words: str) -> None:
        folder = os.path.expanduser(self._filled(words).strip("'\"").replace("\\ ", " "))
        if os.path.isdir(folder):  # IPython goes on if it is not
            os.chdir(folder)

    def mkdir(self, words: str) -> None:
        for folder in shlex.split(self._filled(words)):
            if not folder.startswith(("-", "~")):
                os.makedirs(folder, exist_ok=True)

    def write(self, path: str, text: str, append: bool) -> None:
        with open(path, "a" if append else "w", encoding="utf-8") as file:
            file.write(text)

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        if name in TRANSPARENT:
            exec(cell, vars(sys.modules["__main__"]))

    def _filled(self, words: str) -> str:
        names = vars(sys.modules["__main__"])
        return re.sub(r"\$?\{(\w+)\}|\$(\w+)", lambda m: str(names.get(m[1] or m[2], m[0])), words)


def stand_in(main: ModuleType, text: str, data: str | None) -> None:
    """Give the script's names what a notebook has without an import, and Colab's modules."""
    vars(builtins).setdefault("display", lambda *shown, **options: print(*shown, sep="\n"))
    # Only in the script, since libraries must not think that they are in a notebook.
    vars(main)["get_ipython"] = lambda: _Shell("shell")
    absent = []
    if "google.colab" in text:
        if not importlib.util.find_spec("google"):
            absent.append("google")
        parts = ["", ".drive", ".files", ".patches", ".output", ".auth", ".data_table"]
        absent += [f"google.colab{part}" for part in parts]
    if "IPython" in text and not importlib.util.find_spec("IPython"):
        parts = ["", ".display", ".core", ".core.display", ".core.interactiveshell"]
        absent += [f"IPython{part}" for part in parts]
    if data and "kagglehub" in text:
        absent.append("kagglehub")
    for name in absent:
        sys.modules[name] = _Nothing(name)
        parent, _, child = name.rpartition(".")
        if parent:
            setattr(importlib.import_module(parent), child, sys.modules[name])
    if "IPython" in absent:  # what matplotlib and pandas ask of it
        vars(sys.modules["IPython"]).update(get_ipython=lambda: None, version_info=(9, 0))
    if "kagglehub" in absent:
        vars(sys.modules["kagglehub"]).update(dataset_download=lambda *args, **options: data)
    if "google.colab" in absent and data:
        vars(sys.modules["google.colab.files"]).update(upload=lambda: _uploaded(data))


def _uploaded(data: str) -> dict[str, bytes]:
    files = sorted(Path(data).iterdir()) if os.path.isdir(data) else [Path(data)]
    return {file.name: file.read_bytes() for file in files if file.is_file()}
