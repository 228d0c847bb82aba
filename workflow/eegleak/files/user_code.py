"""Load a user's `file.py:function` or estimator, with its own neighbours and nobody else's.

Two files may each have a `utils.py` beside them, and Python knows one module of that name at a
time. So one file is active at a time, and the modules of the others are put away.
"""

import importlib
import importlib.util
import multiprocessing
import sys
from collections.abc import Callable, Sequence
from functools import wraps
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from eegleak.core.errors import InputError, suggestion
from eegleak.files.paths import native_path
from eegleak.files.seen_files import is_installed, watch_user_code

FUNCTION_PATTERN = r"^.+\.py:\w+$"


def load_function(reference: str) -> Callable[..., Any]:
    """Run `file.py` afresh and return its `function`, or raise an InputError that says why not."""
    watch_user_code()
    typed, name = reference.rsplit(":", 1)
    file = UserFile(typed)
    function = callable_in(file.module, name, typed)

    @wraps(function, updated=())
    def call(*arguments: Any, **named: Any) -> Any:
        file.activate()  # the function, or the model that it makes, may import more
        return function(*arguments, **named)

    return call


def import_current(name: str) -> ModuleType:
    """Import a module by name. One in the working directory is run afresh."""
    leave_user_file()
    if (top := name.partition(".")[0]) not in ("eegleak", "sklearn"):
        watch_user_code()
        here = PathFinder.find_spec(top, [str(Path.cwd())])
        # A mere folder, such as the clone of a package, must not hide that package.
        is_here = here and (here.origin or not importlib.util.find_spec(top))
        Imports([Path.cwd()] if is_here else []).activate()
    return importlib.import_module(name)


def leave_user_file() -> None:
    for finder in list(sys.meta_path):
        if isinstance(finder, Imports):
            finder.put_away()


def callable_in(module: ModuleType, name: str, where: str) -> Callable[..., Any]:
    if not callable(getattr(module, name, None)):
        names = [n for n in dir(module) if not n.startswith("_") and callable(getattr(module, n))]
        raise InputError(f"{where} has no '{name}'. {suggestion(name, names)}")
    return getattr(module, name)


class Imports:
    """While it is active, it finds the modules in `folders`. They never hide an installed one."""

    def __init__(self, folders: list[Path]) -> None:
        self.folders = list(map(str, folders))
        self.found: set[str] = set()
        self.stored: dict[str, ModuleType] = {}
        importlib.invalidate_caches()

    @property
    def modules(self) -> dict[str, ModuleType]:
        return {name: sys.modules[name] for name in self.found & sys.modules.keys()}

    def search_path(self) -> list[str]:
        """Its folders, after any that the user's code has added to `sys.path`."""
        added = [str(entry) for entry in sys.path if entry not in self.usual_path + self.folders]
        return added + self.folders

    def activate(self) -> None:
        if self not in sys.meta_path:
            leave_user_file()
            sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
            self.usual_path = list(sys.path)
            sys.path += self.folders  # for the processes that the user's code starts
            sys.modules.update(self.stored)

    def put_away(self) -> None:
        sys.meta_path.remove(self)
        self.folders, sys.path[:] = self.search_path(), self.usual_path
        self.stored = {name: sys.modules.pop(name) for name in self.modules}
        # joblib's processes outlive a fit with n_jobs, and would keep these modules.
        if "joblib" in sys.modules and multiprocessing.active_children():
            from joblib.externals.loky import get_reusable_executor

            get_reusable_executor().shutdown()

    def find_spec(self, name: str, path: Sequence[str] | None, _: Any = None) -> ModuleSpec | None:
        top, spec = name.partition(".")[0], PathFinder.find_spec(name, path)
        origin = spec and spec.origin
        if top == "eegleak" or top in sys.stdlib_module_names or (origin and is_installed(origin)):
            return None
        own = PathFinder.find_spec(name, path or self.search_path())
        # A folder without __init__.py has no origin, and gives way to any real module.
        if own and (own.origin or not origin):
            spec = own if own.origin else spec
            if name == top or top in self.found:
                self.found.add(name)
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _FromSource(name, str(spec.origin))
        return spec


class UserFile(Imports):
    """A file that has been run. It imports from its folder, its package and the working folder."""

    def __init__(self, typed: str) -> None:
        self.path = native_path(typed).resolve()
        if not self.path.is_file():
            raise InputError(
                f"there is no file {typed}. A relative path starts at the working directory."
            )
        root = self.path.parent
        while (root / "__init__.py").is_file() and root.name.isidentifier():
            root = root.parent
        super().__init__([self.path.parent, root, Path.cwd()])
        self.activate()
        try:
            self.module = self._run(root)
        except InputError:
            raise
        except (Exception, SystemExit) as error:  # the user's own code can raise anything
            raise InputError(
                f"{typed} cannot be loaded ({type(error).__name__}: {error}). Correct it, and "
                'keep whatever should not run on import under if __name__ == "__main__".'
            ) from error

    def _run(self, root: Path) -> ModuleType:
        parts = self.path.relative_to(root).with_suffix("").parts
        top = self.find_spec(parts[0], None) if all(map(str.isidentifier, parts)) else None
        if top and Path(top.origin or "") in (self.path, root / top.name / "__init__.py"):
            return importlib.import_module(".".join(parts).removesuffix(".__init__"))
        # Its name is no identifier, or is that of an installed package.
        name = "eegleak_user_file"
        loader = _FromSource(name, str(self.path))
        spec = importlib.util.spec_from_loader(name, loader)
        assert spec
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        self.found.add(name)
        loader.exec_module(module)
        return module


class _FromSource(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        """Cached bytecode misses an edit that keeps the file's length and time."""
        return self.source_to_code(self.get_data(self.path), self.path)
