"""What in `--data` stands in for a path that does not exist on this machine."""

from __future__ import annotations

import os
import re
import sys
from functools import cached_property
from itertools import takewhile
from operator import eq

from eegleak.harness.system.overlay import is_within

SETTINGS = (".py", ".yaml", ".yml", ".json", ".toml", ".ini", ".cfg")


class StandIns:
    """`text` is the script's, which tells its paths from those that a library looks for."""

    def __init__(self, data: str, home: str, text: str) -> None:
        self.data, self.home, self.text = data, home, text
        self.top = data if os.path.isdir(data) else os.path.dirname(data)
        self.names_of_top: set[str] = set()
        self.listed_as: str | None = None
        self.read_as: dict[str, str] = {}
        self._read: set[str] = set()

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        paths = [self.data]
        for folder, folders, files in os.walk(self.data, followlinks=True):
            is_foreign = "pyvenv.cfg" in files or folder == os.path.join(self.home, "results")
            folders[:] = [name for name in folders if name[0] != "." and not is_foreign]
            if not is_foreign:
                paths += [os.path.join(folder, name) for name in [*folders, *files]]
        found: dict[str, list[str]] = {}
        for path in paths:
            found.setdefault(os.path.basename(path).lower(), []).append(path)
        return found

    def namesake(self, named: str) -> str | None:
        """The one entry whose path ends most like this one. Windows ignores case, so this does."""
        wanted, ranked = named.lower().split("/")[::-1], []
        for path in self.by_name.get(wanted[0], ()):
            parts = path[len(os.path.dirname(self.data)) :].lower().strip("/").split("/")[::-1]
            shared = len(list(takewhile(bool, map(eq, wanted, parts))))
            # patients/07.edf is missing, even if there is a controls/07.edf.
            elsewhere = self.by_name.get(wanted[shared], [self.data]) != [self.data]
            if not elsewhere or shared >= len(parts) - 1 > 1:
                is_top = path == self.data
                ranked.append((-shared, is_top, len(parts), not path.endswith(named[-1]), path))
        ranked.sort()
        if not ranked or (ranked[1:] and ranked[0][:-1] == ranked[1][:-1]):
            return None
        return ranked[0][-1]

    def find(self, named: str) -> str | None:
        """Failing a namesake, the data is taken for the one folder or file that the script names.

        Nothing stands in for two names, or a training and a test set would be the same.
        """
        if named.startswith((f"{sys.prefix}/lib/", f"{sys.prefix}/bin/")):  # a library's search
            return None
        found = self.namesake(named)
        if found or not self._is_mentioned(named):
            return found
        suffix = os.path.splitext(named)[1].lower()
        if not (suffix[1:].isalnum() and not suffix[1:].isdigit()):
            listed = self.listed_as or named
            is_free = is_within(listed, named) or (is_within(named, listed) and not self.read_as)
            return self.top if is_free or named in self.names_of_top else None
        alike = [p for name, paths in self.by_name.items() if name.endswith(suffix) for p in paths]
        return alike[0] if len(alike) == 1 and self.read_as.get(alike[0], named) == named else None

    def beside(self, named: str, names: list[str], is_made: bool) -> str | None:
        """A folder that exists, but lacks the data that the script expects in it."""
        if is_within(named, self.top) or is_within(self.top, named):
            return None
        if named == self.home or named in self.names_of_top:
            return self.top
        is_empty = all(name.lower().startswith((".", "readme")) for name in names)
        if not is_made and not (is_empty and is_within(named, self.home)):
            return None
        found = self.namesake(named) if self.names_of_top else self.find(named)
        return found if found and os.path.isdir(found) else None

    def used(self, named: str, found: str) -> None:
        if named == self.home:  # libraries list it too, as they look for packages
            return
        if not os.path.isdir(found):
            self.read_as.setdefault(found, named)
        elif found == self.top:
            self.listed_as = named
        inside = found[len(self.top) :]
        if named.lower().endswith(inside.lower()):
            self.names_of_top.add(named[: len(named) - len(inside)])

    def read_with(self, file: str) -> None:
        """A script may keep its paths in a module or in a file of settings."""
        if file.endswith(SETTINGS) and file not in self._read and os.path.isfile(file):
            self._read.add(file)
            with open(file, encoding="utf-8", errors="replace") as opened:
                self.text += "\n" + opened.read(100_000)

    def _is_mentioned(self, named: str) -> bool:
        first = named
        while not os.path.isdir(os.path.dirname(first)):
            first = os.path.dirname(first)
        return all(
            name[:1] != "." and re.search(rf"(?<![A-Za-z]){re.escape(name)}(?![A-Za-z])", self.text)
            for name in map(os.path.basename, (first, named))
        )
