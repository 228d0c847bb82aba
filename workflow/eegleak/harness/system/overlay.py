"""The file system as a run sees it: the real one, under a layer that takes every change.

The layer is a tree of folders below `root`. A link in it stands for the file that it points to. A
folder that holds the link `REST` also has whatever lies where that points. All state is on disk,
so the processes of a run share it.
"""

from __future__ import annotations

import os
import shutil
import stat
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

REST = ".eegleak-rest"


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


class Overlay:
    """Its methods take absolute, normalised paths, as the script names them."""

    def __init__(self, root: str) -> None:
        self.root = root

    def create(self) -> None:
        os.makedirs(self.root, exist_ok=True)
        os.symlink("/", f"{self.root}/{REST}")

    def mirror(self, home: Path, copied: Sequence[Path]) -> str:
        """The working directory in the layer, where any program can read and write."""
        for path in (home / name for name in copied):
            if path.is_file():
                self.file(str(path), str(path))
        for folder in {above for name in copied for above in [name, *name.parents]}:
            if (home / folder).is_dir():
                self.whole_folder(str(home / folder))
        for folder in home.parents:  # for paths that start with ../
            with suppress(PermissionError):
                self.link_entries(str(folder))
        return self.whole_folder(str(home))

    def find(self, named: str) -> str:
        """Where the file is now. That path does not exist if the file does not."""
        folder, parts = self.root, named.split("/")[1:]
        for depth, part in enumerate(parts):
            try:
                is_link = stat.S_ISLNK(os.lstat(f"{folder}/{part}").st_mode)
            except (OSError, ValueError):
                return os.path.join(_rest(folder) or folder, *parts[depth:])
            if is_link:
                return os.path.join(folder, os.readlink(f"{folder}/{part}"), *parts[depth + 1 :])
            folder = f"{folder}/{part}"
        return _rest(folder) or folder

    def names(self, named: str) -> list[str]:
        names = os.listdir(self.find(named))
        if self._is_own_folder(named):
            names += os.listdir(self.root + named)
        return [name for name in dict.fromkeys(names) if name != REST]

    def folder(self, named: str) -> str:
        """The layer's own folder of this name, which is made if need be."""
        own = self.root + named
        if not self._is_own_folder(named):
            self.folder(os.path.dirname(named))
            source = self.find(named)
            if os.path.islink(own) and os.path.isdir(own):
                os.unlink(own)
            if not os.path.isfile(source):
                os.mkdir(own)
            if source != own and os.path.isdir(source):
                os.symlink(source, f"{own}/{REST}")
        return own

    def link_entries(self, named: str) -> str:
        """The same with a link for each entry, so that any program finds them there."""
        own = self.folder(named)
        source = _rest(own)
        for name in os.listdir(source) if source else ():
            with suppress(FileExistsError):
                os.symlink(os.path.join(source or "", name), f"{own}/{name}")
        return own

    def whole_folder(self, named: str) -> str:
        """The same, but it has those entries only, so that they can go."""
        own = self.link_entries(named)
        if _rest(own):
            os.unlink(f"{own}/{REST}")
        return own

    def file(self, named: str, source: str, keep: bool = True) -> str:
        """The layer's own file of this name. If it must `keep` its content, `source` is copied."""
        if os.path.isdir(source):
            return self.folder(named)
        self.folder(os.path.dirname(named))
        own = self.root + named
        if source != own:
            if os.path.islink(own):
                os.unlink(own)
            if os.path.isfile(source):
                shutil.copyfile(source if keep else os.devnull, own)
                status = os.stat(source)
                os.chmod(own, status.st_mode | stat.S_IWUSR)
                os.utime(own, ns=(status.st_atime_ns, status.st_mtime_ns))
        return own

    def entry(self, named: str, source: str) -> str:
        """The name in the layer, to remove or to rename."""
        self.whole_folder(os.path.dirname(named))
        if os.path.isdir(source) and not os.path.islink(source):
            return self.whole_folder(named)
        if os.path.lexists(source) and not os.path.lexists(self.root + named):
            os.symlink(source, self.root + named)
        return self.root + named

    def _is_own_folder(self, named: str) -> bool:
        own = self.root + named.rstrip("/")
        return os.path.isdir(own) and os.path.realpath(own) == own


def _rest(folder: str) -> str | None:
    try:
        return os.readlink(f"{folder}/{REST}")
    except OSError:
        return None
