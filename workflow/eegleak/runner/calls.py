"""Calls that are written down while the workflow is read, and made later by a worker.

    with lazy_imports():
        from eegleak.features import covariances

    job = covariances.run(input.epochs, output.covariances)

An editor and a type checker see an ordinary import and an ordinary call. When it runs, nothing is
imported, and `job` is a `Call`. So reading the workflow loads neither MNE nor scikit-learn.
"""

import builtins
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic_core import to_jsonable_python

Returned = TypeVar("Returned")


@dataclass
class Call:
    """Of a function or class in eegleak. Each argument is plain JSON, a `Call` or a list of those.

    `depending` explains the last three fields.
    """

    module: str
    name: str
    args: list[object]
    keywords: dict[str, object]
    reads: list[str] = field(default_factory=list, repr=False)
    digests: list[str] = field(default_factory=list, repr=False)
    unused: list[str] = field(default_factory=list, repr=False)

    def with_nested(self) -> Iterator["Call"]:
        yield self
        for argument in (*self.args, *self.keywords.values()):
            for item in argument if isinstance(argument, list) else [argument]:
                if isinstance(item, Call):
                    yield from item.with_nested()


@dataclass
class Lazy:
    """Stands for whatever has this dotted path below `eegleak`."""

    _path: str

    def __getattr__(self, name: str) -> Self:
        return type(self)(f"{self._path}.{name}")

    def __call__(self, *args: object, **keywords: object) -> Call:
        module, _, name = self._path.rpartition(".")
        plain = {key: _plain(value) for key, value in keywords.items()}
        return Call(module, name, list(map(_plain, args)), plain)


@contextmanager
def lazy_imports() -> Iterator[None]:
    """Within this, `from eegleak.x import y` makes `y` a `Lazy`."""
    usual = builtins.__import__

    def lazily(name: str, *others: Any, **named: Any) -> Any:
        top, _, path = name.partition(".")
        return Lazy(path) if top == "eegleak" else usual(name, *others, **named)

    builtins.__import__ = lazily
    try:
        yield
    finally:
        builtins.__import__ = usual


def depending(
    call: Returned,
    reads: Iterable[Path] = (),
    digests: Iterable[str] = (),
    unused: Iterable[str] = (),
) -> Returned:
    """Say what decides a call's result, besides its arguments and the modules that it imports.

    `reads` are the user's files and folders: their content counts, and so does their absence.
    `digests` stand for code that it loads by name. `unused` are modules that it imports, but does
    not run with these arguments.
    """
    assert isinstance(call, Call), "import the function within lazy_imports()"
    call.reads += map(str, reads)
    call.digests += digests
    call.unused += unused
    return call


def _plain(value: object) -> object:
    if isinstance(value, list):
        return list(map(_plain, value))
    return value if isinstance(value, Call) else to_jsonable_python(value)
