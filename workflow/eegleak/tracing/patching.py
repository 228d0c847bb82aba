"""Put watch between a script and whatever has scikit-learn's methods, and take it out again."""

import builtins
import functools
import importlib.abc
import importlib.util
import sys
from collections.abc import Callable
from contextlib import ExitStack
from types import FunctionType, MethodType, ModuleType
from typing import Any

from eegleak.tracing.scope import user_frames

Handler = Callable[[Callable[..., Any], tuple[Any, ...], dict[str, Any]], Any]

# Empty in a worker process, where a class that was sent along then behaves as if unwatched.
_handlers: dict[str, Handler] = {}


def _dispatch(name: str, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    handler = _handlers.get(name)
    return handler(function, args, kwargs) if handler else function(*args, **kwargs)


def _watched(name: str, function: Callable[..., Any]) -> Any:
    @functools.wraps(function)
    def watched(*args: Any, **kwargs: Any) -> Any:
        return _dispatch(name, function, args, kwargs)

    return watched


class _Conditional:
    """Wraps a method that only some instances have, such as a pipeline's `predict_proba`."""

    def __init__(self, name: str, descriptor: Any) -> None:
        self.name, self.descriptor = name, descriptor

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        method = self.descriptor.__get__(instance, owner)
        if isinstance(method, MethodType) and method.__self__ is instance:
            return MethodType(_watched(self.name, method.__func__), method.__self__)
        return method


class Patches(ExitStack):
    """Closing it undoes every change."""

    def __init__(self, handlers: dict[str, Handler]) -> None:
        super().__init__()
        self._done: set[tuple[type, str]] = set()
        _handlers.update(handlers)
        self.callback(_handlers.clear)

    def replace(self, owner: Any, name: str, value: Any) -> None:
        self.callback(setattr, owner, name, vars(owner)[name])
        setattr(owner, name, value)

    def methods(self, kind: type, names: tuple[str, ...]) -> None:
        for base in kind.__mro__:
            for name in vars(base).keys() & names:
                method = vars(base)[name]
                if (base, name) in self._done:
                    continue
                self._done.add((base, name))
                if isinstance(method, FunctionType):
                    self.replace(base, name, _watched(name, method))
                elif hasattr(method, "__wrapped__") and not callable(method):
                    self.replace(base, name, _Conditional(name, method))

    def functions(self, module: ModuleType, names: tuple[str, ...]) -> None:
        """Also where the script has imported them already."""
        users = [frame.f_globals for frame in user_frames()]
        modules = [vars(m) for m in list(sys.modules.values()) if type(m) is ModuleType]
        modules = [space for space in modules if not space.keys().isdisjoint(names)]
        for name in names:
            original = getattr(module, name)
            watched = _watched(name, original)
            uses = [(space, alias) for space in users for alias in space]
            for space, alias in uses + [(space, name) for space in modules]:
                if space.get(alias) is original:
                    self.callback(space.__setitem__, alias, original)
                    space[alias] = watched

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

    def once_imported(self, name: str, then: Callable[[], None]) -> None:
        if name in sys.modules:
            return then()
        finder = _AfterImport(name, then)
        sys.meta_path.insert(0, finder)
        self.callback(sys.meta_path.remove, finder)


class _AfterImport(importlib.abc.MetaPathFinder):
    def __init__(self, name: str, then: Callable[[], None]) -> None:
        self.name, self.then, self.is_finding = name, then, False

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name != self.name or self.is_finding:
            return None
        self.is_finding = True
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self.is_finding = False
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_tell(module: ModuleType) -> None:
                execute(module)
                self.then()

            spec.loader.exec_module = execute_and_tell
        return spec
