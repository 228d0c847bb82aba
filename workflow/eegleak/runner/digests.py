"""Digests of the code and packages that a job depends on, and of nothing else.

Snakemake notices edits to a rule, but not to the modules that it calls.
"""

import ast
import hashlib
import importlib.util
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

from eegleak.config.models import Model
from eegleak.core.errors import InputError
from eegleak.files.paths import native_path
from eegleak.files.seen_files import is_installed
from eegleak.files.user_code import UserFile, import_current, leave_user_file
from eegleak.files.writing import sha256
from eegleak.runner import PACKAGE
from eegleak.runner.contents import content_digest

DISTRIBUTIONS = {"sklearn": "scikit-learn", "yaml": "PyYAML"}
RE_EXPORTS = PACKAGE / "__init__.py"
# eegleak's own imports are formatted alike, and parsing all its files would delay every start.
IMPORT = re.compile(r"^ *(?:import ([\w.]+)|from ([\w.]+) import (\([^)]*\)|.*))", re.MULTILINE)
FOR_TYPES = re.compile(r"^if TYPE_CHECKING:\n(?:    .*\n|\n)+", re.MULTILINE)


@cache
def code_digest(module: str, unused: tuple[str, ...] = ()) -> str:
    """Of one of eegleak's modules, all that it imports, and the templates of those."""
    path = _own_file(module)
    assert path, f"eegleak has no module {module}"
    files, packages, waiting = set(), set(), [path]
    while waiting:
        if (file := waiting.pop()) not in files and file != RE_EXPORTS:
            files.add(file)
            modules, others = _own_imports(file)
            waiting += [found for name, found in modules.items() if name not in unused]
            packages |= others
    pages = [file for file in files if file.stem in ("page", "templating")]
    files.update(template for page in pages for template in page.parent.glob("templates/*"))
    return _joined([*map(_file_digest, sorted(files)), *map(_version, sorted(packages))])


@cache
def function_digest(reference: str) -> str:
    """Of a user's `file.py:function` and all that it imports. The file is run to find out."""
    try:
        file = UserFile(reference.rsplit(":", 1)[0])
        loaded = filter(None, (getattr(m, "__file__", None) for m in file.modules.values()))
        return _user_digest([file.path, *map(Path, loaded)], file.search_path())
    except InputError:
        return ""  # whatever loads it next says what is wrong
    finally:
        leave_user_file()


def model_digest(model: Model) -> str:
    """Of the code that builds the estimator, and of the other files that it is said to read."""
    named = "".join(content_digest(native_path(path)) for path in model.files)
    if model.factory:
        return function_digest(model.factory) + named
    return _module_digest((model.estimator or "").replace(":", ".").rpartition(".")[0]) + named


@cache
def _own_imports(path: Path) -> tuple[dict[str, Path], set[str]]:
    """The modules of eegleak that one of its files imports, and the other packages."""
    modules, packages = {}, set()
    for whole, parent, names in IMPORT.findall(FOR_TYPES.sub("", path.read_text("utf-8"))):
        top, _, rest = (whole or parent).partition(".")
        if top != "eegleak":
            packages.add(top)
            continue
        for name in (rest, *(f"{rest}.{n}".lstrip(".") for n in re.findall(r"\w+", names))):
            if found := _own_file(name):
                modules[name] = found
    return modules, packages - sys.stdlib_module_names


@cache
def _module_digest(module: str) -> str:
    top, _, rest = module.partition(".")
    if top == "eegleak":
        return code_digest(rest)
    if not top or top == "sklearn":
        return top and _version(top)
    with suppress(Exception, SystemExit):  # whatever imports it next says what is wrong
        import_current(module)  # it may add to sys.path
    files, package = _resolve(module, None)
    return _user_digest(files, []) + package


def _user_digest(start: list[Path], folders: list[str]) -> str:
    files, packages, waiting = set(), set(), list(start)
    while waiting:
        if (path := waiting.pop()) not in files:
            files.add(path)
            for level, name in _imports(path):
                if level:
                    beside = path.parents[min(level, len(path.parents)) - 1]
                    waiting += [*beside.glob("__init__.py"), *_files_of(name, [str(beside)])]
                else:
                    found, package = _resolve(name, folders)
                    waiting += found
                    packages.add(package)
    return _joined(sorted([*(p.name + sha256(p) for p in files), *packages]))


def _resolve(name: str, folders: Sequence[str] | None) -> tuple[list[Path], str]:
    """The source files that importing `name` runs, or else what stands for its package."""
    top, _, rest = name.partition(".")
    if top in sys.stdlib_module_names or top == "__main__":
        return [], ""
    if top == "eegleak":
        return [], code_digest(rest) if _own_file(rest) else ""
    files = list(_files_of(name, folders)) if folders else []
    try:
        spec = importlib.util.find_spec(top)
    except (ImportError, ValueError):
        spec = None
    places = (spec and (spec.submodule_search_locations or [spec.origin or ""])) or []
    if any(place and is_installed(place) for place in places) and (installed := _installed(top)):
        return files, installed
    return [*files, *(_descend(spec, rest) if spec else [])], ""


def _files_of(name: str, folders: Sequence[str]) -> Iterator[Path]:
    top, _, rest = name.partition(".")
    if top == "*":  # __all__ may name any module of the package
        yield from (path for folder in folders for path in Path(folder).glob("*.py"))
    elif top and (spec := PathFinder.find_spec(top, folders)) and spec.origin:
        yield from _descend(spec, rest)
    elif top and rest:  # a package without __init__.py
        yield from _files_of(rest, [str(Path(folder, top)) for folder in folders])


def _descend(spec: ModuleSpec, rest: str) -> Iterator[Path]:
    if spec.origin and Path(spec.origin).is_file():
        yield Path(spec.origin)
    yield from _files_of(rest, list(spec.submodule_search_locations or []))


def _imports(path: Path) -> list[tuple[int, str]]:
    """Each import in a user's file as its number of leading dots and its name."""
    try:
        tree = ast.parse(path.read_bytes() if path.suffix == ".py" else "")
    except (SyntaxError, ValueError):
        return []
    found = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            found += [(0, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parent = [node.module] if node.module else []
            found += [(node.level, ".".join([*parent, alias.name])) for alias in node.names]
            found += [(node.level, name) for name in parent]
        elif isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.Constant):
            called = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
            if called in ("import_module", "__import__"):
                name = str(node.args[0].value)
                found.append((len(name) - len(name.lstrip(".")), name.lstrip(".")))
    return found


@cache
def _own_file(module: str) -> Path | None:
    base = PACKAGE.joinpath(*module.split("."))
    return next((f for f in (base / "__init__.py", base.with_suffix(".py")) if f.is_file()), None)


@cache
def _installed(package: str) -> str:
    """By the checksums of its files, since people reinstall their own without a new version."""
    try:
        found = [metadata.distribution(DISTRIBUTIONS.get(package, package))]
    except metadata.PackageNotFoundError:
        found = list(map(metadata.distribution, _distributions().get(package, [])))
    listed = "".join(distribution.read_text("RECORD") or "" for distribution in found)
    checksums = re.findall(r"(?m)^[^.].*\.py,(sha256=[^,]+)", listed)
    return _joined([*(d.version for d in found), *sorted(checksums)]) if found else ""


@cache
def _version(package: str) -> str:
    try:
        return metadata.version(DISTRIBUTIONS.get(package, package))
    except metadata.PackageNotFoundError:
        return ""


def _joined(parts: Iterable[str]) -> str:
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16]


_distributions = cache(metadata.packages_distributions)
_file_digest = cache(sha256)
