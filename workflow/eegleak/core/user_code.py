"""Load a user's `file.py:function`, so that it imports its own neighbours and nobody else's.

Two files may each have a `utils.py` beside them, and Python knows one module of that name at a
time. So each file has its own set of modules, which is swapped in whenever its code imports.
"""

import builtins
import importlib
import importlib.util
import sys
from collections.abc import Callable, Iterable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from eegleak.core.errors import InputError, suggestion
from eegleak.core.paths import native_path
from eegleak.core.seen_files import is_installed, watch_user_code

FUNCTION_PATTERN = r"^.+\.py:\w+$"


def load_function(reference: str) -> Callable[..., Any]:
    """Run `file.py` afresh and return its `function`, or raise an InputError that says why not.

    The file can import its neighbours, its own package and modules in the working directory, also
    later, inside a function.
    """
    watch_user_code()
    typed, name = reference.rsplit(":", 1)
    return callable_in(UserFile(typed).module, name, typed)


def import_current(name: str) -> ModuleType:
    """Import a module by name, from the working directory if it is nowhere else.

    One of the user's own is compiled from its source.
    """
    leave_user_file()
    top, here = name.partition(".")[0], str(Path.cwd())
    if top not in ("eegleak", "sklearn"):
        watch_user_code()
    if not importlib.util.find_spec(top) and PathFinder.find_spec(top, [here]):
        sys.path.append(here)
    return importlib.import_module(name)


def leave_user_file() -> None:
    """Put the last file's modules away. They come back when its code next imports."""
    _finder.switch_to(None)


def callable_in(module: ModuleType, name: str, where: str) -> Callable[..., Any]:
    if not callable(getattr(module, name, None)):
        names = [n for n in dir(module) if not n.startswith("_") and callable(getattr(module, n))]
        raise InputError(f"{where} has no '{name}'. {suggestion(name, names)}")
    return getattr(module, name)


class UserFile:
    """A file that has been run, with the `folders` that it imports from and their `modules`."""

    def __init__(self, typed: str) -> None:
        self.path = native_path(typed).resolve()
        if not self.path.is_file():
            raise InputError(
                f"there is no file {typed}. A relative path starts at the working directory."
            )
        root = self.path.parent
        while (root / "__init__.py").is_file() and root.name.isidentifier():
            root = root.parent
        self.folders = list(dict.fromkeys(map(str, [self.path.parent, root, Path.cwd()])))
        self.modules: dict[str, ModuleType] = {}
        self.builtins = vars(builtins) | {"__import__": self._import}
        importlib.invalidate_caches()
        _finder.switch_to(self)
        try:
            self.module = self._run(root)
        except InputError:
            raise
        except (Exception, SystemExit) as error:  # the user's own code can raise anything
            raise InputError(
                f"{typed} cannot be loaded ({type(error).__name__}: {error}). Correct it, and "
                'keep whatever should not run on import under if __name__ == "__main__".'
            ) from error

    def search_path(self) -> list[str]:
        """Its folders, with any that its code has added to `sys.path`."""
        _finder.switch_to(self)
        added = [entry for entry in sys.path if entry not in _finder.usual_path]
        return list(dict.fromkeys([*map(str, added), *self.folders]))

    def _run(self, root: Path) -> ModuleType:
        name = ".".join(self.path.relative_to(root).with_suffix("").parts)
        if all(map(str.isidentifier, name.split("."))):
            top = _finder.find_spec(name.partition(".")[0], None)
            if top and Path(top.origin or "") in (self.path, root / top.name / "__init__.py"):
                return importlib.import_module(name.removesuffix(".__init__"))
        # Its name is no identifier, or is that of an installed package.
        name = "eegleak_user_file"
        spec = importlib.util.spec_from_loader(name, _Loader(name, str(self.path), self))
        assert spec and spec.loader
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    def _import(self, *arguments: Any, **named: Any) -> ModuleType:
        _finder.switch_to(self)
        return builtins.__import__(*arguments, **named)


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, owner: UserFile | None) -> None:
        super().__init__(name, path)
        self.owner = owner

    def get_code(self, fullname: str) -> CodeType:
        # Cached bytecode misses an edit that keeps the file's length and time.
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        if self.owner:
            vars(module)["__builtins__"] = self.owner.builtins
            self.owner.modules[self.name] = module
        super().exec_module(module)


class _Finder:
    """Finds users' modules, and keeps those of one file at a time in `sys.modules`."""

    def __init__(self) -> None:
        self.active: UserFile | None = None
        self.usual_path: list[str] = []
        self.hidden: dict[str, ModuleType] = {}

    def switch_to(self, file: UserFile | None) -> None:
        if self not in sys.meta_path:
            sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        if (old := self.active) is file:
            return
        if old:
            old.folders = old.search_path()
            old.modules = _take_modules({name.partition(".")[0] for name in old.modules})
            sys.modules.update(self.hidden)
            sys.path[:] = self.usual_path
            _end_joblib_processes()
        self.active, self.usual_path, self.hidden = file, list(sys.path), {}
        if file:
            # Processes that the user's code starts find its modules through sys.path.
            sys.path += [folder for folder in file.folders if folder not in sys.path]
            beside = {path.stem for folder in file.folders for path in Path(folder).glob("*")}
            imported = beside & sys.modules.keys()
            self.hidden = _take_modules(name for name in imported if self._beside(name))
            sys.modules.update(file.modules)

    def find_spec(self, name: str, path: Sequence[str] | None, _: Any = None) -> ModuleSpec | None:
        top = name.partition(".")[0]
        if top == "eegleak" or top in sys.stdlib_module_names:
            return None
        beside = self._beside(name) if path is None else None
        spec = beside or PathFinder.find_spec(name, path)
        if not spec or not (spec.origin or "").endswith(".py") or is_installed(str(spec.origin)):
            return None
        is_own = beside or (path is not None and self._beside(top))
        spec.loader = _Loader(name, str(spec.origin), self.active if is_own else None)
        return spec

    def _beside(self, name: str) -> ModuleSpec | None:
        """The active file's own module of this name. It never hides an installed one."""
        if not self.active or name in ("eegleak", "__main__") or name in sys.stdlib_module_names:
            return None
        own = PathFinder.find_spec(name, self.active.search_path())
        usual = own and PathFinder.find_spec(name, self.usual_path)
        # A folder without __init__.py, which has no origin, gives way to any real module.
        if own and usual and usual.origin and (is_installed(usual.origin) or not own.origin):
            return None
        if own and not own.origin and _is_imported_from_elsewhere(name):
            return None
        return own


def _is_imported_from_elsewhere(name: str) -> bool:
    module = sys.modules.get(name)
    places = getattr(module, "__path__", [])
    return bool(getattr(module, "__file__", None)) or any(map(is_installed, places))


def _take_modules(packages: Iterable[str]) -> dict[str, ModuleType]:
    tops = set(packages)
    names = [name for name in sys.modules if name.partition(".")[0] in tops] if tops else []
    return {name: sys.modules.pop(name) for name in names}


def _end_joblib_processes() -> None:
    """They outlive a fit with n_jobs, and would keep the modules of the file before."""
    multiprocessing = sys.modules.get("multiprocessing")
    if multiprocessing and "joblib" in sys.modules and multiprocessing.active_children():
        from joblib.externals.loky import get_reusable_executor

        get_reusable_executor().shutdown()


_finder = _Finder()
