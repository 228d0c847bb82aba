"""Digests of the code and packages that a job depends on, and of nothing else.

Snakemake notices edits to a rule, but not to the modules that it calls.
"""

import hashlib
import importlib.util
import re
import sys
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path

from eegleak.config.models import Model
from eegleak.core.paths import native_path

PACKAGE = Path(__file__).parents[1]
IMPORT = re.compile(
    rb"^[ \t]*(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE
)
DISTRIBUTIONS = {"sklearn": "scikit-learn", "yaml": "PyYAML"}
# Settings reach a job as values, and the package's own __init__ only re-exports.
NOT_CODE = (PACKAGE / "config", PACKAGE / "__init__.py")


@cache
def code_digest(module: str) -> str:
    """Of one of eegleak's modules, all that it imports, and any templates beside it."""
    path = PACKAGE.joinpath(*module.split(".")).with_suffix(".py")
    templates = sorted((path.parent / "templates").glob("*")) if path.stem == "page" else []
    return _digest(path, PACKAGE.parent, templates)


def model_digest(model: Model) -> str:
    """Of what builds the estimator: a built-in module, the user's file, or another package."""
    if model.factory:
        path = native_path(model.factory.rsplit(":", 1)[0])
        return _digest(path, path.parent, []) if path.is_file() else ""
    module = (model.estimator or "").replace(":", ".").rpartition(".")[0]
    if module.startswith("eegleak."):
        return code_digest(module.removeprefix("eegleak."))
    top = module.partition(".")[0]
    if not top or top == "sklearn":
        return _version(top)
    # It may be the user's own package, which changes without a new version.
    found = importlib.util.find_spec(module)
    path = Path(found.origin if found and found.origin else "")
    return _version(top) + (_digest(path, path.parent, []) if path.is_file() else "")


def _digest(start: Path, root: Path, extra: list[Path]) -> str:
    files, packages, waiting = set(), set(), [start]
    while waiting:
        path = waiting.pop()
        if path not in files and not any(path.is_relative_to(other) for other in NOT_CODE):
            files.add(path)
            local, outside = _imports(path, root)
            waiting += local
            packages |= outside
    parts = [*map(_file_digest, [*sorted(files), *extra]), *map(_version, sorted(packages))]
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16]


@cache
def _imports(path: Path, root: Path) -> tuple[list[Path], set[str]]:
    local, outside = [], set()
    for module in _imported_names(path):
        top = module.partition(".")[0]
        base = (root if top else path.parent).joinpath(*module.split("."))
        # An installed eegleak lies among its dependencies, whose versions stand for their code.
        if top == "eegleak" or root != PACKAGE.parent:
            local += [
                file for file in (base.with_suffix(".py"), base / "__init__.py") if file.is_file()
            ]
        if top and top != "eegleak" and top not in sys.stdlib_module_names:
            outside.add(top)
    return local, outside


def _imported_names(path: Path) -> Iterator[str]:
    for parent, names, plain in IMPORT.findall(path.read_bytes()):
        yield (parent or plain).decode()
        yield from (f"{parent.decode()}.{name.decode()}" for name in re.findall(rb"\w+", names))


@cache
def _file_digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@cache
def _version(package: str) -> str:
    try:
        return metadata.version(DISTRIBUTIONS.get(package, package)) if package else ""
    except metadata.PackageNotFoundError:
        return ""
