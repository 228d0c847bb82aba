"""Put watch between a script and its libraries, and take it out again."""

from __future__ import annotations

import builtins
import functools
import inspect
import sys
from contextlib import ExitStack
from types import FunctionType, MethodType, ModuleType
from typing import TYPE_CHECKING, Any

from eegleak.harness import inside
from eegleak.tracing.scope import is_users, user_frames

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    Function = Callable[..., Any]
    Handler = Callable[[Function, Any, Any], Any]

handlers: list[Handler | None] = []


def argument(args: Any, kwargs: Any, position: int, *names: str) -> Any:
    if len(args) > position:
        return args[position]
    return next((kwargs[name] for name in names if name in kwargs), None)


def named(function: Function, args: Any, kwargs: Any) -> dict[str, Any]:
    return {**dict(zip(inspect.signature(function).parameters, args)), **kwargs}


def has(kind: type, name: str) -> bool:
    """Not `hasattr`, which would run the code of a metaclass."""
    return any(name in vars(base) for base in kind.__mro__)


def _watched(number: int, function: Function) -> Any:
    home = __name__

    @functools.wraps(function)
    def watched(*args: Any, **kwargs: Any) -> Any:
        # A script's class may be sent to a worker that has no eegleak, so this names none of it.
        known = getattr(sys.modules.get(home), "handlers", ())
        handler = known[number] if number < len(known) else None
        return handler(function, args, kwargs) if handler else function(*args, **kwargs)

    return watched


class _Conditional:
    """Wraps a method that only some instances have, such as a pipeline's `predict_proba`."""

    def __init__(self, number: int, descriptor: Any) -> None:
        self.number, self.descriptor = number, descriptor

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        method = self.descriptor.__get__(instance, owner)
        if instance is None or not callable(method):
            return method

        @functools.wraps(getattr(method, "__func__", method))
        def unbound(_: Any, /, *args: Any, **kwargs: Any) -> Any:
            return method(*args, **kwargs)

        return MethodType(_watched(self.number, unbound), instance)

    def __reduce__(self) -> Any:
        return next, (iter([self.descriptor]),)


class Patches(ExitStack):
    """Closing it undoes every change."""

    def __init__(self) -> None:
        super().__init__()
        self._done: set[tuple[type, str]] = set()

    def _numbered(self, handler: Handler) -> int:
        handlers.append(handler)
        self.callback(handlers.__setitem__, len(handlers) - 1, None)
        return len(handlers) - 1

    def replace(self, owner: Any, name: str, value: Any) -> None:
        self.callback(setattr, owner, name, vars(owner)[name])
        setattr(owner, name, value)

    def methods(self, kind: type, by_name: Mapping[str, Handler]) -> None:
        for base in kind.__mro__:
            for name in vars(base).keys() & by_name:
                method = vars(base)[name]
                if (base, name) in self._done:
                    continue
                self._done.add((base, name))
                if isinstance(method, FunctionType):
                    self.replace(base, name, _watched(self._numbered(by_name[name]), method))
                elif hasattr(method, "__wrapped__") and not callable(method):
                    self.replace(base, name, _Conditional(self._numbered(by_name[name]), method))

    def inherited(self, kind: type, name: str, handler: Handler) -> None:
        """Watch a method in this class alone, and not in the base that it comes from."""
        if name in vars(kind):
            self.callback(setattr, kind, name, vars(kind)[name])
        else:
            self.callback(delattr, kind, name)
        watched = _watched(self._numbered(handler), getattr(kind, name))
        is_static = isinstance(inspect.getattr_static(kind, name), staticmethod)
        setattr(kind, name, staticmethod(watched) if is_static else watched)

    def functions(self, module_name: str, by_name: Mapping[str, Handler]) -> None:
        """Once the script imports that module, and where it has imported them already."""

        def patch(module: ModuleType) -> None:
            spaces = [vars(m) for m in list(sys.modules.values()) if type(m) is ModuleType]
            spaces = [s for s in spaces if is_users(s.get("__file__") or "<frozen")]
            spaces += [frame.f_globals for frame in user_frames()] + [vars(module)]
            watched = {}
            for name in by_name.keys() & vars(module):
                original = getattr(module, name)
                watched[id(original)] = _watched(self._numbered(by_name[name]), original)
                # The library keeps its own, so pickle finds each of the two where it looks.
                watched[id(original)].__module__ = module_name
            for space in spaces:
                for alias, value in list(space.items()):
                    if id(value) in watched:
                        self.callback(space.__setitem__, alias, value)
                        space[alias] = watched[id(value)]

        self.once_imported(module_name, patch)

    def every_class(self, visit: Callable[[type], None]) -> None:
        """Visit the classes that exist, and each that is defined from now on."""
        seen, waiting = set(), [object]
        while waiting:
            kind = waiting.pop()
            if id(kind) not in seen:
                seen.add(id(kind))
                waiting += type.__subclasses__(kind)
                visit(kind)
        build = builtins.__build_class__

        def build_and_visit(*args: Any, **kwargs: Any) -> Any:
            kind = build(*args, **kwargs)
            if isinstance(kind, type):
                visit(kind)
            return kind

        self.replace(builtins, "__build_class__", build_and_visit)

    def once_imported(self, name: str, then: Callable[[ModuleType], None]) -> None:
        waiting = [then]
        self.callback(waiting.clear)
        inside.once_imported(name, lambda module: waiting.pop()(module) if waiting else None)
