"""Put watch between a script and its libraries, and take it out again."""

from __future__ import annotations

import builtins
import functools
import inspect
import itertools
import sys
import threading
from contextlib import ExitStack
from dataclasses import dataclass
from types import FunctionType, MethodType, ModuleType
from typing import Any, Callable, Dict

from eegleak.harness import inside
from eegleak.tracing.scope import user_namespaces

# A library's keywords or settings, whose types only that library knows.
Keywords = Dict[str, Any]


@dataclass
class PatchedCall:
    """A call that is on its way to a library. Calling this lets it through."""

    name: str
    function: Callable[..., Any]
    args: list[Any]
    kwargs: Keywords

    def __call__(self) -> Any:
        return self.function(*self.args, **self.kwargs)

    def argument(self, position: int, *names: str) -> Any:
        if len(self.args) > position:
            return self.args[position]
        return next((self.kwargs[name] for name in names if name in self.kwargs), None)

    def change(self, value: Any, position: int, *names: str) -> None:
        if len(self.args) > position:
            self.args[position] = value
        self.kwargs.update(dict.fromkeys(self.kwargs.keys() & names, value))

    def named(self) -> Keywords:
        return {**dict(zip(inspect.signature(self.function).parameters, self.args)), **self.kwargs}


# It stands in for a library's function, and returns what the script gets.
Handler = Callable[[PatchedCall], Any]
handlers: dict[int, Handler] = {}
_numbers = itertools.count()


class Busy:
    """Entered while a call is handled, so that what it calls in turn can be passed over."""

    def __init__(self) -> None:
        self.threads: list[int] = []

    def __enter__(self) -> None:
        self.threads.append(threading.get_ident())

    def __exit__(self, *error: object) -> None:
        self.threads.remove(threading.get_ident())

    def __bool__(self) -> bool:
        """A call of the main thread may share its work out to others."""
        return (
            threading.get_ident() in self.threads or threading.main_thread().ident in self.threads
        )


def has(kind: type, name: str) -> bool:
    """Not `hasattr`, which would run the code of a metaclass."""
    return any(name in vars(base) for base in kind.__mro__)


def _watched(number: int, name: str, function: Callable[..., Any]) -> Any:
    home = __name__

    @functools.wraps(function)
    def watched(*args: Any, **kwargs: Any) -> Any:
        # A script's class may be sent to a worker that has no eegleak, so this names none of it.
        module = sys.modules.get(home)
        if module is None or number not in module.handlers:
            return function(*args, **kwargs)
        return module.handlers[number](module.PatchedCall(name, function, list(args), kwargs))

    return watched


@dataclass
class _Conditional:
    """Wraps a method that only some instances have, such as a pipeline's `predict_proba`."""

    number: int
    name: str
    descriptor: Any

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        method = self.descriptor.__get__(instance, owner)
        if instance is None or not callable(method):
            return method

        @functools.wraps(getattr(method, "__func__", method))
        def unbound(_: Any, /, *args: Any, **kwargs: Any) -> Any:
            return method(*args, **kwargs)

        return MethodType(_watched(self.number, self.name, unbound), instance)

    def __reduce__(self) -> Any:
        return next, (iter([self.descriptor]),)


class Patches(ExitStack):
    """Closing it undoes every change."""

    def __init__(self) -> None:
        super().__init__()
        self._done: set[tuple[type, str]] = set()

    def replace(self, owner: Any, name: str, value: Any) -> None:
        if name in vars(owner):
            self.callback(setattr, owner, name, vars(owner)[name])
        else:
            self.callback(delattr, owner, name)
        setattr(owner, name, value)

    def wrap(self, owner: Any, name: str, handler: Handler) -> None:
        """A module's function, or a method in this class alone and not in its bases."""
        original = getattr(owner, name)
        watched = _watched(self._numbered(handler), name, original)
        is_static = isinstance(inspect.getattr_static(owner, name, None), staticmethod)
        self.replace(owner, name, staticmethod(watched) if is_static else watched)
        if isinstance(owner, ModuleType):
            # The library keeps its own, so pickle finds each of the two where it looks.
            watched.__module__ = owner.__name__
            for space in user_namespaces():  # which may have imported it already
                for alias in [alias for alias, value in list(space.items()) if value is original]:
                    self.callback(space.__setitem__, alias, original)
                    space[alias] = watched

    def library(self, name: str, handler: Handler, *paths: str) -> None:
        """Once the script imports it, wrap those that it has of paths such as `Booster.predict`."""

        def patch(module: ModuleType) -> None:
            for *steps, last in (path.split(".") for path in paths):
                owner: Any = module
                for step in steps:
                    owner = getattr(owner, step, None)
                if owner is not None and hasattr(owner, last):
                    self.wrap(owner, last, handler)

        self.once_imported(name, patch)

    def methods(self, kind: type, handler: Handler, *names: str) -> None:
        """In this class and its bases, wherever each is defined."""
        for base in kind.__mro__:
            for name in vars(base).keys() & names:
                method = vars(base)[name]
                if (base, name) in self._done:
                    continue
                self._done.add((base, name))
                if isinstance(method, FunctionType):
                    self.wrap(base, name, handler)
                elif hasattr(method, "__wrapped__") and not callable(method):
                    self.replace(base, name, _Conditional(self._numbered(handler), name, method))

    def every_class(self, *visitors: Callable[[type], None]) -> None:
        """Visit the classes that exist, and each that is defined from now on."""

        def visited(kind: Any) -> Any:
            for visit in visitors if isinstance(kind, type) else ():
                visit(kind)
            return kind

        seen, waiting = set(), [object]
        while waiting:
            kind = waiting.pop()
            if id(kind) not in seen:
                seen.add(id(kind))
                waiting += type.__subclasses__(visited(kind))
        build = builtins.__build_class__
        self.replace(builtins, "__build_class__", lambda *args, **kw: visited(build(*args, **kw)))

    def once_imported(self, name: str, then: Callable[[ModuleType], None]) -> None:
        waiting = [then]
        self.callback(waiting.clear)
        inside.once_imported(name, lambda module: waiting.pop()(module) if waiting else None)

    def _numbered(self, handler: Handler) -> int:
        number = next(_numbers)
        handlers[number] = handler
        self.callback(handlers.pop, number)
        return number
