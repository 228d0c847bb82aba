"""Send Python's own file functions through `Paths`. pathlib, shutil and most libraries use them."""

from __future__ import annotations

import builtins
import errno
import functools
import importlib
import io
import ntpath
import os
import shutil
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from stat import S_IFDIR, S_IFLNK, S_IFMT, S_IFREG
from typing import Any, Dict

from eegleak.harness.inside import is_path, is_unseen, named_path, unseen
from eegleak.harness.system.paths import Paths

ASKING = ("stat", "lstat", "access", "readlink", "statvfs", "listxattr", "getxattr")
ALTERING = ("chmod", "chown", "lchown", "utime", "truncate", "setxattr", "removexattr")
OWN_METHODS = ("link", "symlink", "chdir", "open", "listdir", "scandir")
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
Keywords = Dict[str, Any]  # of the call that is redirected


class _Redirected:
    """Not a function, which would turn into a method where a class keeps it, as pathlib's do."""

    def __init__(self, original: Any, instead: Callable[..., Any]) -> None:
        functools.update_wrapper(self, original)
        self.original, self.instead = original, instead
        self.__module__ = "os" if original.__module__ == "posix" else "io"  # for pickle

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if is_unseen():
            return self.original(*args, **kwargs)
        args += tuple(kwargs.pop(key) for key in ("path", "file", "src", "dst") if key in kwargs)
        if args in ((), (None,)) and self.original.__name__ in ("listdir", "scandir"):
            args = (".",)
        if not args or not is_path(args[0]):
            return self.original(*args, **kwargs)
        try:
            with unseen():
                return self.instead(self.original, *args, **kwargs)
        except OSError as error:
            error.filename = error.filename and os.fspath(args[0])
            raise

    def __reduce__(self) -> Any:
        return self.original.__name__


class _Entry:
    """As `os.DirEntry`, which cannot be made."""

    def __init__(self, folder: Any, name: Any, real: str) -> None:
        self.name, self.path, self._real = name, os.path.join(folder, name), real

    def __fspath__(self) -> Any:
        return self.path

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        with unseen():
            return os.stat(self._real, follow_symlinks=follow_symlinks)

    def _is(self, kind: int, *, follow_symlinks: bool = True) -> bool:
        try:
            return S_IFMT(self.stat(follow_symlinks=follow_symlinks).st_mode) == kind
        except OSError:
            return False

    is_dir = functools.partialmethod(_is, S_IFDIR)
    is_file = functools.partialmethod(_is, S_IFREG)
    is_symlink = functools.partialmethod(_is, S_IFLNK, follow_symlinks=False)
    is_junction = functools.partialmethod(_is, -1)

    def inode(self) -> int:
        return self.stat(follow_symlinks=False).st_ino


class _Entries:
    def __init__(self, entries: list[_Entry]) -> None:
        self._entries = iter(entries)

    def __next__(self) -> _Entry:
        return next(self._entries)

    def __iter__(self) -> _Entries:
        return self

    def close(self, *error: object) -> None:
        pass

    __enter__, __exit__ = __iter__, close


class Redirects:
    """Each method takes the function that it replaces, and that function's arguments."""

    def __init__(self, paths: Paths) -> None:
        self.paths, self.overlay = paths, paths.overlay
        self.folders: dict[int, str] = {}

    def install(self) -> None:
        methods: dict[str, Callable[..., Any]] = {
            **dict.fromkeys(ASKING, self.ask),
            **dict.fromkeys(ALTERING, self.alter),
            **dict.fromkeys(("remove", "unlink", "rmdir"), self.remove),
            **dict.fromkeys(("rename", "replace"), self.rename),
            **dict.fromkeys(("mkdir", "mkfifo"), self.make),
            **{name: getattr(self, name) for name in OWN_METHODS},
        }
        pairs = [(getattr(os, name), ours) for name, ours in methods.items() if hasattr(os, name)]
        pairs += [(open, self.open_file), (io.open_code, self.read)]
        replaced = {id(original): _Redirected(original, method) for original, method in pairs}
        for able in (os.supports_follow_symlinks, os.supports_fd, os.supports_effective_ids):
            able |= {replaced[id(function)] for function in able if id(function) in replaced}
        # These modules keep references of their own, if they are loaded already.
        names = ("pathlib", "glob", "tokenize", "bz2", "tarfile")
        owners: list[Any] = [sys.modules[name] for name in names if name in sys.modules]
        owners += [kind for m in owners for kind in vars(m).values() if isinstance(kind, type)]
        for owner in (os, io, builtins, *owners):
            for name, value in list(vars(owner).items()):
                value = value.__func__ if isinstance(value, staticmethod) else value
                if id(value) in replaced:
                    setattr(owner, name, replaced[id(value)])
        importlib.reload(shutil)  # so that it sees that these functions take no descriptors
        self._follow_imports_and_folder()
        if self.paths.stand_ins:
            _understand_windows()
            # The data also stands in for the copy that is about to be made of it.
            same, real = os.path.samefile, lambda path: os.path.realpath(named_path(path))
            os.path.samefile = lambda f1, f2: same(f1, f2) and real(f1) == real(f2)

    def _follow_imports_and_folder(self) -> None:
        get_code, getcwd = SourceFileLoader.get_code, os.getcwd

        def seen_code(loader: Any, name: str) -> Any:
            if "site-packages" not in loader.path:
                with unseen():
                    self.paths.to_read(self.paths.named(loader.path))
            return get_code(loader, name)

        SourceFileLoader.get_code = seen_code  # type: ignore[method-assign,assignment]
        os.getcwd = lambda: self.paths.outside_layer(getcwd())

    def _named(self, path: Any, options: Keywords, key: str = "dir_fd") -> str:
        folder = options.pop(key, None)
        if folder is not None:
            start = self.folders.get(folder) or os.readlink(f"/proc/self/fd/{folder}")
            path = os.path.join(start, os.fsdecode(path))
        return self.paths.named(path)

    def ask(self, function: Any, path: Any, *args: Any, **options: Any) -> Any:
        named = self._named(path, options)
        if function.__name__ == "access" and args and self.paths.is_diverted(named):
            args = (args[0] & ~os.W_OK,)
        return function(self.paths.real(named), *args, **options)

    def read(self, function: Any, path: Any) -> Any:
        return function(self.paths.to_read(self.paths.named(path)))

    def open(self, function: Any, path: Any, flags: int, *args: Any, **options: Any) -> int:
        named = self._named(path, options)
        if flags & WRITING:
            real = self.paths.to_write(named, keep=not flags & os.O_TRUNC)
        else:
            real = self.paths.to_read(named)
        descriptor: int = function(real, flags, *args, **options)
        self.folders[descriptor] = named
        return descriptor

    def open_file(self, function: Any, path: Any, *args: Any, **options: Any) -> Any:
        """Through an opener, so that the file keeps the name that the script gave."""
        theirs = options.pop("opener", None)

        def opener(name: Any, flags: int) -> int:
            if not theirs:
                return self.open(os.open, name, flags, 0o666)
            with unseen(False):
                return int(theirs(name, flags))

        return function(path, *args[:6], opener=opener, **options)

    def listdir(self, function: Any, path: Any) -> list[Any]:
        names = self.paths.names(self.paths.named(path))
        return list(map(os.fsencode, names)) if isinstance(os.fspath(path), bytes) else names

    def scandir(self, function: Any, path: Any) -> Any:
        named, names = self.paths.named(path), self.listdir(function, path)
        if self.paths.is_left_alone(named):
            return function(named)
        real = (self.paths.real(os.path.join(named, os.fsdecode(name))) for name in names)
        return _Entries([_Entry(os.fspath(path), *entry) for entry in zip(names, real)])

    def chdir(self, function: Any, path: Any) -> None:
        """Into the layer, where even a library that is not redirected can write a new file."""
        named = self.paths.named(path)
        real = self.paths.real(named)
        if os.path.isdir(real) and self.paths.is_diverted(named):
            with self.paths.changing(named):
                if not os.path.isdir(self.overlay.find(named)):
                    self.overlay.folder(os.path.dirname(named))
                    os.symlink(real, self.overlay.root + named)
                real = self.overlay.whole_folder(named)
        function(real)

    def alter(self, function: Any, path: Any, *args: Any, **options: Any) -> None:
        function(self.paths.to_write(self._named(path, options)), *args, **options)

    def make(self, function: Any, path: Any, *args: Any, **options: Any) -> None:
        function(self._new(self._named(path, options)), *args, **options)

    def _new(self, named: str) -> str:
        if not self.paths.is_diverted(named):
            return named
        with self.paths.changing(named) as source:
            if os.path.lexists(source):
                raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), named)
            return self.overlay.file(named, source)

    def _entry(self, named: str) -> str:
        if not self.paths.is_diverted(named):
            return named
        with self.paths.changing(named) as source:
            if not os.path.lexists(source):
                return self.overlay.file(named, source)
            return self.overlay.entry(named, source)

    def remove(self, function: Any, path: Any, **options: Any) -> None:
        function(self._entry(self._named(path, options)))

    def rename(self, function: Any, source: Any, target: Any, **options: Any) -> None:
        old = self._entry(self._named(source, options, "src_dir_fd"))
        function(old, self._entry(self._named(target, options, "dst_dir_fd")))

    def link(self, function: Any, source: Any, target: Any, **options: Any) -> None:
        old = self.paths.to_write(self._named(source, options, "src_dir_fd"))
        function(old, self._new(self._named(target, options, "dst_dir_fd")), **options)

    def symlink(self, function: Any, source: Any, target: Any, *args: Any, **options: Any) -> None:
        named = self._named(target, options)
        if self.paths.confined or self.paths.is_diverted(named):
            meant = os.path.join(os.path.dirname(named), os.fsdecode(source))
            source = self.paths.real(self.paths.named(meant))
        function(source, self._new(named))


def _understand_windows() -> None:
    """A script from Windows takes its paths apart at backslashes, and gets them from `glob`."""

    def either(ours: Any, theirs: Any) -> Any:
        @functools.wraps(ours)
        def chosen(*parts: Any, **options: Any) -> Any:
            is_theirs = parts and isinstance(parts[0], str) and "\\" in parts[0]
            return (theirs if is_theirs and not is_unseen() else ours)(*parts, **options)

        return chosen

    for name in ("join", "split", "basename", "dirname"):
        setattr(os.path, name, either(getattr(os.path, name), getattr(ntpath, name)))
