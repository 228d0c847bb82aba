"""Where each path of the script leads, to read and to write, and the record of what it opened."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from eegleak.harness.request import RunRequest
from eegleak.harness.system.overlay import Overlay, is_within
from eegleak.harness.system.stand_ins import StandIns

# A library may have put the working directory before the drive.
DRIVE = re.compile(r"(?:^|.*/)([A-Za-z]:(?:/.*)?)$")
SYSTEM = ("/dev/", "/proc/", "/sys/")
INSTALLED = ("/etc/", "/usr/lib", "/usr/share/", "/lib", "/run/systemd/", "/var/cache/")
PACKAGE = os.path.abspath(os.path.join(__file__, "../../.."))


class Paths:
    def __init__(self, run: RunRequest) -> None:
        self.folder, self.home, self.confined = run.folder, run.home, run.confined
        self.own = (run.folder + "/", run.temporary + "/")
        self.overlay = Overlay(run.folder + "/files")
        self.stand_ins = StandIns(run.data, run.home, run.text) if run.data else None
        self.swaps: dict[str, str] = {}
        self.listeners: list[Callable[[str, str, bool], object]] = []
        self.named_as: dict[str, str] = {}
        self._logged: set[tuple[str, ...]] = set()
        self._libraries = (os.path.dirname(os.__file__) + "/", PACKAGE + "/", *INSTALLED)
        self._settings = os.path.expanduser("~/."), os.path.join(sys.prefix, "pyvenv.cfg")

    def named(self, path: Any) -> str:
        text = os.fsdecode(path)
        if ("\\" in text or ":" in text) and not os.path.lexists(text):
            text = DRIVE.sub(r"/\1", text.replace("\\", "/"))
        if not text.startswith("/"):
            text = os.path.join(self.outside_layer(os.getcwd()), text)
        before, up, after = text.rpartition("/../")
        if up and os.path.isdir(before):  # it may be a link
            text = os.path.realpath(before) + up + after
        return self.outside_layer("/" + os.path.normpath(text).lstrip("/"))

    def outside_layer(self, path: str) -> str:
        root = self.overlay.root
        return (path[len(root) :] or "/") if is_within(path, root) else path

    def is_left_alone(self, named: str) -> bool:
        is_system = named.startswith(SYSTEM) and not named.startswith("/dev/shm/")
        return is_system or (named + "/").startswith(self.own)

    def real(self, named: str) -> str:
        if self.is_left_alone(named):
            return named
        if named in self.swaps:
            return self.swaps[named]
        found = self.overlay.find(named)
        if self.stand_ins and not os.path.lexists(found) and not os.path.lexists(named):
            found = self.stand_ins.find(named) or found
        return self.swaps.get(found, found)

    def to_read(self, named: str) -> str:
        real = self.real(named)
        if os.path.exists(real):
            self._seen(named, real, writing=False)
        return real

    def names(self, named: str) -> list[str]:
        real = self.to_read(named)
        if self.is_left_alone(named) or not os.path.isdir(self.overlay.find(named)):
            return os.listdir(real)
        names = self.overlay.names(named)
        is_made = not os.path.isdir(named)
        beside = self.stand_ins and self.stand_ins.beside(named, names, is_made)
        if beside:
            self._seen(named, beside, writing=False)
            names = list(dict.fromkeys([*names, *os.listdir(beside)]))
        elif real != named and not is_made:
            self._seen(named, named, writing=False)
        return names

    def is_diverted(self, named: str) -> bool:
        """Whether a change to this path goes to the run's own folder."""
        if self.is_left_alone(named):
            return False
        if self.confined:
            return True
        if not self.stand_ins or os.path.lexists(named):
            return False
        parent = os.path.dirname(named)
        return parent == "/" or not os.path.isdir(parent) or bool(self.stand_ins.namesake(named))

    @contextmanager
    def changing(self, named: str) -> Iterator[str]:
        """Gives where the file is now. One process at a time changes the layer."""
        import fcntl  # not at the top, since Windows lacks it

        with open(self.folder + "/lock", "ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not self.stand_ins:
                os.stat(self.real(os.path.dirname(named)))
            source = self.overlay.find(named)
            if self.stand_ins and not os.path.lexists(source) and not os.path.lexists(named):
                source = self.stand_ins.namesake(named) or source
            yield self.swaps.get(source, source)

    def to_write(self, named: str, keep: bool = True) -> str:
        real = named
        if self.is_diverted(named):
            with self.changing(named) as source:
                if keep and os.path.isfile(source):
                    self._seen(named, source, writing=False)
                real = self.overlay.file(named, source, keep)
        self._seen(named, real, writing=True)
        return real

    def to_open(self, path: str, mode: str) -> str:
        named = self.named(path)
        return self.to_read(named) if mode == "r" else self.to_write(named, keep=mode != "w")

    def _seen(self, named: str, real: str, writing: bool) -> None:
        parts = real.split("/")
        if "site-packages" in parts or "dist-packages" in parts or real.startswith(self._libraries):
            return
        is_setting = real.startswith(self._settings) and not is_within(real, self.home)
        if real.startswith(SYSTEM[1:]) or os.path.dirname(real) == "/dev":
            return
        self.named_as.setdefault(real, named)
        is_data = self.stand_ins and is_within(real, self.stand_ins.top)
        if not writing and not real.startswith(self.own) and (is_data or not is_setting):
            self.log("opened", real)
            if self.stand_ins and is_data and real != named:
                self.stand_ins.used(named, real)
                if not os.path.isdir(real):
                    self.log("stood_in", named, real)
            elif self.stand_ins:
                self.stand_ins.read_with(real)
        if not os.path.isdir(real):
            for listener in self.listeners:
                listener(named, real, writing)

    def log(self, *entry: str) -> None:
        """At once, since a child process may end without notice."""
        if entry not in self._logged:
            self._logged.add(entry)
            with open(self.folder + "/log.jsonl", "a", encoding="utf-8") as file:
                file.write(json.dumps(entry) + "\n")
