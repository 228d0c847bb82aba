"""See the tables and arrays that a script reads, and perhaps change them on the way."""

from __future__ import annotations

import functools
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Callable

import numpy as np

from eegleak.harness import inside
from eegleak.tracing.people.columns import Wanted
from eegleak.tracing.people.names import SURE, column_certainty
from eegleak.tracing.rows import is_frame, is_tensor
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
GO_BETWEENS = (
    "pandas",
    "concurrent",
    "multiprocessing",
    "joblib",
    "_collections_abc",
    "collections",
)
DEEPEST = 6
# It gets a path with the keys inside the file, an array or a table, and the ids that lie beside it.
# It returns what the script gets instead.
Visit = Callable[[str, Any, "dict[str, Any]"], Any]


class Readers:
    def __init__(self, visit: Visit, wanted: Wanted, with_signals: bool = False) -> None:
        self.visit, self.wanted = visit, wanted
        # It is told of files that are opened in some other way than by these readers.
        self.on_bare_open: Callable[[str], None] = lambda named: None
        self._thread, self._last_opened = threading.local(), ""
        inside.on_open(self._opened)
        for module, names in READERS.items():
            inside.once_imported(module, functools.partial(self._functions, names))
        inside.once_imported("numpy", self._archives)
        inside.once_imported("h5py", self._datasets)
        if with_signals:
            inside.once_imported("mne", self._recordings)
            inside.once_imported("pyedflib", self._channels)

    def _opened(self, named: str, real: str, writing: bool) -> None:
        self._last_opened = named
        if not writing and not getattr(self._thread, "is_reading", False):
            self.on_bare_open(named)

    def _wrap(self, owner: Any, name: str, after: Callable[..., Any], always: bool = False) -> Any:
        function = getattr(owner, name)

        @functools.wraps(function)
        def read(*args: Any, **kwargs: Any) -> Any:
            caller = sys._getframe(1)
            while caller.f_code is sys._getframe(0).f_code and caller.f_back:  # stacked readers
                caller = caller.f_back
            is_asked = is_users(caller.f_code.co_filename) or (
                caller.f_globals.get("__name__", "").startswith(GO_BETWEENS)
            )
            if getattr(self._thread, "is_reading", False) or not (is_asked or always):
                return function(*args, **kwargs)
            self._thread.is_reading = True
            try:
                value = function(*args, **kwargs)
                # What cannot be looked at leaves its rows without people, and that is reported.
                with suppress(Exception), np.errstate(all="ignore"):
                    value = after(value, *args, **kwargs)
                return value
            finally:
                self._thread.is_reading = False

        setattr(owner, name, read)
        return read

    def _functions(self, names: list[str], module: Any) -> None:
        def after(value: Any, *args: Any, **kwargs: Any) -> Any:
            path = self._path(args[0] if args else next(iter(kwargs.values())))
            if isinstance(kwargs.get("sheet_name"), str):
                path += f"/{kwargs['sheet_name']}"
            return self._walk(path, value, {}, DEEPEST)

        for name in names:
            if hasattr(module, name):
                self._wrap(module, name, after).__module__ = module.__name__  # for pickle

    def _path(self, source: Any) -> str:
        name = source if isinstance(source, (str, os.PathLike)) else getattr(source, "name", None)
        return (
            inside.named_path(name) if isinstance(name, (str, os.PathLike)) else self._last_opened
        )

    def _archives(self, numpy: Any) -> None:
        def after(value: Any, archive: Any, key: str) -> Any:
            beside = {name: archive[name] for name in archive.files if self.wanted.may_be(name)}
            return self._walk(f"{self._path(archive.zip.filename)}/{key}", value, beside, DEEPEST)

        self._wrap(numpy.lib.npyio.NpzFile, "__getitem__", after)

    def _datasets(self, h5py: Any) -> None:
        def after(value: Any, dataset: Any, *index: Any, **options: Any) -> Any:
            rows = index[0][:1] if index and isinstance(index[0], tuple) else index[:1]
            beside = {
                name: other[()][tuple(row for row in rows if row is not None)]
                for name, other in dataset.parent.items()
                if self.wanted.may_be(name) and getattr(other, "shape", ())[:1] == dataset.shape[:1]
            }
            return self._walk(self._path(dataset.file.filename) + dataset.name, value, beside, 1)

        self._wrap(h5py.Dataset, "__getitem__", after)
        self._wrap(h5py.Dataset, "__array__", lambda value, it, *_, **__: after(value, it), True)

    def _recordings(self, mne: Any) -> None:
        def after(signal: Any, raw: Any, start: int = 0, *args: Any, **kwargs: Any) -> Any:
            ends = np.cumsum([0, *raw._raw_lengths]) - start  # recordings may have been joined
            for file, first, last in zip(raw.filenames, ends.clip(0), ends[1:].clip(0)):
                if signal[:, first:last].size:
                    signal[:, first:last] = self.visit(self._path(file), signal[:, first:last], {})
            return signal

        self._wrap(mne.io.BaseRaw, "_read_segment", after, always=True)

    def _channels(self, pyedflib: Any) -> None:
        def after(signal: Any, reader: Any, *args: Any, **kwargs: Any) -> Any:
            return self.visit(self._path(reader.file_name), signal, {})

        self._wrap(pyedflib.EdfReader, "readSignal", after, always=True)

    def _walk(self, path: str, value: Any, beside: dict[str, Any], depth: int) -> Any:
        """Containers are changed in place, and only where a part was replaced."""
        is_array = isinstance(value, np.ndarray)
        if is_frame(value) or is_tensor(value) or (is_array and value.dtype.kind in "iufUS"):
            return self.visit(path, value, beside)
        if hasattr(type(value), "drop_bad") and value.preload:  # MNE's epochs
            columns = dict(value.metadata) if value.metadata is not None else {}
            value._data = self.visit(path, value._data, columns)
            return value
        if (is_array or isinstance(value, list)) and self.wanted.may_be(Path(path).stem):
            self.visit(path, value, beside)
        if isinstance(value, tuple) and type(value) is tuple:
            return tuple(self._walk(path, list(value), beside, depth))
        entries = list(_entries(value)) if depth else []
        ids = {
            key: part for key, part in entries if isinstance(key, str) and self.wanted.may_be(key)
        }
        for key, part in ids.items():
            # A record of one person.
            one = np.asarray(part, dtype=object)
            if one.size == 1 and (self.wanted.is_name(key) or column_certainty(key) == SURE):
                beside = {key: one.ravel()}
        for key, part in entries:
            inner = f"{path}/{key}" if isinstance(key, str) or isinstance(value, dict) else path
            others = {**ids, **beside}
            if isinstance(value, list) or isinstance(key, tuple):
                others = _of_entry(beside, key, len(entries))
            got = self._walk(inner, part, others, depth - 1)
            if got is not part:
                (vars(value) if hasattr(value, "_fieldnames") else value)[key] = got
        return value


def _entries(value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, dict):
        yield from value.items()
    elif isinstance(value, list) and value and not np.isscalar(value[0]):
        yield from enumerate(value)
    elif hasattr(value, "_fieldnames"):  # a MATLAB struct
        yield from vars(value).items()
    elif isinstance(value, np.ndarray) and value.dtype.names:
        yield from ((name, value[name]) for name in value.dtype.names)
    elif isinstance(value, np.ndarray) and value.dtype == object:
        yield from ((at, value[at]) for at in np.ndindex(value.shape))


def _of_entry(beside: dict[str, Any], key: Any, count: int) -> dict[str, Any]:
    """A list with an entry for each id holds one person in each."""
    at = max(key, default=0) if isinstance(key, tuple) else key
    flat = {name: np.asarray(ids, dtype=object).ravel() for name, ids in beside.items()}
    return {name: ids[at : at + 1] if len(ids) == count else ids for name, ids in flat.items()}
