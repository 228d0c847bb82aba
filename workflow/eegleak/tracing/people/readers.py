"""See the tables and arrays that a script reads, and perhaps change them on the way."""

from __future__ import annotations

import inspect
import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Callable

import numpy as np

from eegleak.harness import inside
from eegleak.tracing import patching
from eegleak.tracing.patching import Busy, PatchedCall, Patches
from eegleak.tracing.people.columns import Beside, Wanted
from eegleak.tracing.record.rows import is_frame, is_tensor
from eegleak.tracing.scope import is_users

_TABLES = "csv table excel parquet feather pickle hdf json fwf"
READERS = {
    "pandas": [f"read_{kind}" for kind in _TABLES.split()],
    "numpy": ["load", "loadtxt", "genfromtxt", "fromfile"],
    "scipy.io": ["loadmat"],
    "mat73": ["loadmat"],
    "pymatreader": ["read_mat"],
    "pickle": ["load"],
    "_pickle": ["load"],
    "joblib": ["load"],
    "torch": ["load"],
    "mne": ["read_epochs", "read_epochs_eeglab"],
}
# Libraries that call a reader for the script. Any other reads files of its own, or headers.
GO_BETWEENS = ("pandas", "concurrent", "multiprocessing", "joblib", "collections")
DEEPEST = 6
# It gets a path with the keys inside the file, an array or a table, and the ids that lie beside it.
# It returns what the script gets instead.
Visit = Callable[[str, Any, Beside], Any]
After = Callable[[PatchedCall, Any], Any]


class Readers:
    def __init__(self, visit: Visit, wanted: Wanted, with_signals: bool = False) -> None:
        self.visit, self.wanted = visit, wanted
        # It is told of files that are opened in some other way than by these readers.
        self.on_bare_open: Callable[[str], None] = lambda named: None
        self._patches, self._reading, self._last_opened = Patches(), Busy(), ""
        inside.on_open(self._opened)
        for library, names in READERS.items():
            self._hear(library, self._file, *names)
        self._hear("numpy", self._archive, "lib.npyio.NpzFile.__getitem__")
        self._hear("h5py", self._dataset, "Dataset.__getitem__")
        self._hear("h5py", self._dataset, "Dataset.__array__", always=True)
        if with_signals:
            # MNE has no public call through which all of a recording's samples pass.
            self._hear("mne", self._recording, "io.BaseRaw._read_segment", always=True)
            self._hear("pyedflib", self._channel, "EdfReader.readSignal", always=True)

    def _opened(self, named: str, real: str, writing: bool) -> None:
        self._last_opened = named
        if not writing and threading.get_ident() not in self._reading.threads:
            self.on_bare_open(named)

    def _hear(self, library: str, after: After, *paths: str, always: bool = False) -> None:
        self._patches.library(library, partial(self._read, after, always), *paths)

    def _read(self, after: After, always: bool, call: PatchedCall) -> Any:
        if threading.get_ident() in self._reading.threads or not (always or _is_for_the_script()):
            return call()
        with self._reading:
            value = call()
            # What cannot be looked at leaves its rows without people, and that is reported.
            with suppress(Exception), np.errstate(all="ignore"):
                value = after(call, value)
            return value

    def _path(self, source: Any) -> str:
        name = source if isinstance(source, (str, os.PathLike)) else getattr(source, "name", None)
        is_path = isinstance(name, (str, os.PathLike))
        return inside.named_path(name) if is_path else self._last_opened

    def _file(self, call: PatchedCall, value: Any) -> Any:
        path = self._path(call.argument(0, *call.kwargs))
        if isinstance(call.kwargs.get("sheet_name"), str):
            path += f"/{call.kwargs['sheet_name']}"
        return self._walk(path, value, {}, DEEPEST)

    def _archive(self, call: PatchedCall, value: Any) -> Any:
        archive, key = call.args
        beside = {name: archive[name] for name in archive.files if self.wanted.may_be(name)}
        return self._walk(f"{self._path(archive.zip.filename)}/{key}", value, beside, DEEPEST)

    def _dataset(self, call: PatchedCall, value: Any) -> Any:
        dataset, index = call.args[0], call.args[1] if call.name == "__getitem__" else None
        rows = index[:1] if isinstance(index, tuple) else (index,)
        beside = {
            name: other[()][tuple(row for row in rows if row is not None)]
            for name, other in dataset.parent.items()
            if self.wanted.may_be(name) and getattr(other, "shape", ())[:1] == dataset.shape[:1]
        }
        return self._walk(self._path(dataset.file.filename) + dataset.name, value, beside, 1)

    def _recording(self, call: PatchedCall, signal: Any) -> Any:
        raw, start = call.args[0], call.argument(1, "start") or 0
        ends = np.cumsum([0, *raw._raw_lengths]) - start  # recordings may have been joined
        for file, first, last in zip(raw.filenames, ends.clip(0), ends[1:].clip(0)):
            if signal[:, first:last].size:
                signal[:, first:last] = self.visit(self._path(file), signal[:, first:last], {})
        return signal

    def _channel(self, call: PatchedCall, signal: Any) -> Any:
        return self.visit(self._path(call.args[0].file_name), signal, {})

    def _walk(self, path: str, value: Any, beside: Beside, depth: int) -> Any:
        """Containers are changed in place, and only where a part was replaced."""
        is_array = isinstance(value, np.ndarray)
        if is_frame(value) or is_tensor(value) or (is_array and value.dtype.kind in "iufUS"):
            return self.visit(path, value, beside)
        if hasattr(type(value), "drop_bad") and value.preload:  # MNE's epochs
            columns = dict(value.metadata) if value.metadata is not None else {}
            return value.apply_function(
                lambda data: self.visit(path, data, columns), picks="all", channel_wise=False
            )
        if (is_array or isinstance(value, list)) and self.wanted.may_be(Path(path).stem):
            self.visit(path, value, beside)
        if type(value) is tuple:
            return tuple(self._walk(path, list(value), beside, depth))
        entries = list(_entries(value)) if depth else []
        ids = {key: it for key, it in entries if isinstance(key, str) and self.wanted.may_be(key)}
        for key, part in ids.items():
            # A record of one person.
            one = np.asarray(part, dtype=object)
            if one.size == 1 and self.wanted.is_surely(key):
                beside = {key: one.ravel()}
        for key, part in entries:
            inner = f"{path}/{key}" if isinstance(key, str) or isinstance(value, dict) else path
            others = {**ids, **beside}
            if isinstance(value, list) or isinstance(key, tuple):
                others = _of_entry(beside, key, len(entries))
            got = self._walk(inner, part, others, depth - 1)
            if got is not part:
                (vars(value) if _is_struct(value) else value)[key] = got
        return value


def _is_for_the_script() -> bool:
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__") in (__name__, patching.__name__):
        frame = frame.f_back
    if frame is None or is_users(frame.f_code.co_filename):
        return True
    return frame.f_globals.get("__name__", "").lstrip("_").startswith(GO_BETWEENS)


def _is_struct(value: Any) -> bool:
    return type(value).__name__ == "mat_struct"


def _entries(value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, dict):
        yield from value.items()
    elif isinstance(value, list) and value and not np.isscalar(value[0]):
        yield from enumerate(value)
    elif _is_struct(value):
        yield from vars(value).items()
    elif isinstance(value, np.ndarray) and value.dtype.names:
        yield from ((name, value[name]) for name in value.dtype.names)
    elif isinstance(value, np.ndarray) and value.dtype == object:
        yield from ((at, value[at]) for at in np.ndindex(value.shape))


def _of_entry(beside: Beside, key: Any, count: int) -> Beside:
    """A list with an entry for each id holds one person in each."""
    at = max(key, default=0) if isinstance(key, tuple) else key
    flat = {name: np.asarray(ids, dtype=object).ravel() for name, ids in beside.items()}
    return {name: ids[at : at + 1] if len(ids) == count else ids for name, ids in flat.items()}
