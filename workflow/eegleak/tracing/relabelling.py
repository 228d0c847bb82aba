"""The hook that makes a script's labels mean nothing as it reads them.

On the real labels it finds the columns and arrays that may hold them. On a placebo it rewrites one
of those, or changes whose file stands behind each name. Either way it saves which row got which
label, so that the audit can check that they did move.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from eegleak.harness import inside
from eegleak.tracing import reporting, source_code
from eegleak.tracing.labels import MOST_CLASSES, are_classes
from eegleak.tracing.people.columns import Wanted, in_table
from eegleak.tracing.people.names import column_certainty
from eegleak.tracing.people.readers import Readers
from eegleak.tracing.rows import Lookup, Rows, is_frame, is_tensor
from eegleak.tracing.session import Session

NAMED_AS_LABEL = re.compile(
    r"(?i)(^|[\W_])y($|[\W_])|label|class|target|diagnos|group|disorder|condition|state|stage"
    r"|emotion|status|categor|outcome|event|marker|valence|arousal"
)
MOST_COLUMNS, MOST_SOURCES, MOST_KEYS, WIDEST_LABEL = 60, 4, 20_000, 12
# Files that a header names. They follow their header, under their own names.
COMPANIONS = (".eeg", ".vmrk", ".fdt", ".dat")


def start(options: dict[str, Any]) -> Callable[[bool], Any]:
    """`save` is the file to write. `swaps` or `rewrite` make the run a placebo."""
    opened: dict[str, str] = {}
    inside.on_open(lambda named, real, writing: opened.setdefault(named, "" if writing else real))
    columns = Columns(options.get("subject"), options.get("rewrite"), options.get("swaps", {}))
    if options.get("save"):
        _LabelReaders(columns)

    def finish(failed: bool) -> Any:
        session = Session.current
        if session is None or not session.recorder.tests:
            return None
        results = reporting.results(session.following.judge())
        given = session.following.labels.largest
        told: dict[str, Any] = {"shares": {it.key: _shares(it, given) for it in results}}
        if options.get("save") and given is not None:
            arrays: dict[str, Any] = _labels_by_row(session, given)
            if not options.get("is_placebo"):
                told["sources"] = columns.likeliest(arrays, session.recorder.files)
                told["files"] = {named: real for named, real in opened.items() if real}
            np.savez(options["save"], **arrays)
        return told

    return finish


def _shares(result: reporting.Result, given: Any) -> dict[str, float] | None:
    """Of each class among the labels on which one model's accuracy was tested."""
    true: list[Any] = [score.true for score in result.scores]
    is_one = len({score.tests[0].fit for score in result.scores}) == 1
    if not is_one or result.scores[0].metric != "accuracy" or given is None:
        return None
    tested, every = (Counter(labels.tolist()) for labels in (np.concatenate(true), given.labels))
    if not tested.keys() <= every.keys():  # named in another way
        return None
    counts = {**{str(name): tested[name] for name in every}, "": tested[every.most_common(1)[0][0]]}
    return {name: count / sum(tested.values()) for name, count in counts.items()}


def _labels_by_row(session: Session, given: Any) -> dict[str, np.ndarray]:
    """A row is known by the hash of its values, which is the same in every run."""
    labels = given.labels.astype(
        str if are_classes(given.labels) else _number_or_text(given.labels)
    )
    # Not by a label among its columns, or only the rows that kept their label would be found.
    lookups = [
        Lookup(
            Rows(view.rows.values.take(view.rows.measured[:MOST_COLUMNS], 1)).keys, view.trace.ids
        )
        for view in session.recorder.ledger.views
        if view.rows and len(view.rows.measured)
    ] or [view.lookup for view in session.recorder.ledger.views]
    keys, first = np.unique(np.concatenate([it.keys for it in lookups]), return_index=True)
    at = given.positions(np.concatenate([it.ids for it in lookups])[first])
    return {
        "keys": keys[at >= 0][:MOST_KEYS],
        "labels": labels[at[at >= 0][:MOST_KEYS]],
        "in_order": labels[np.argsort(given.ids, kind="stable")],
    }


def _number_or_text(labels: np.ndarray) -> type:
    return float if labels.dtype.kind in "iuf" else str


class Columns:
    """A source is a column's name, or an array's without its digits. Each file has a part of it."""

    def __init__(self, subject: str | None, rewrite: Any, swaps: dict[str, str]) -> None:
        self.subject, self.rewrite, self.swaps = subject, rewrite, swaps
        self.parts: dict[str, dict[str, np.ndarray]] = {}
        self.last: set[str] = set()
        self.ids: dict[str, dict[str, np.ndarray]] = {}
        for named, real in swaps.items():
            assert inside.paths
            inside.paths.swaps[named] = real
            for companion in map(Path(real).with_suffix, COMPANIONS):
                if str(companion) not in swaps.values() and companion.exists():
                    inside.paths.swaps[str(Path(named).with_name(companion.name))] = str(companion)

    def visit(self, path: str, value: Any, beside: dict[str, Any]) -> Any:
        if self.swaps:
            return value
        if is_frame(value):
            levels = [name for name in value.index.names if name and column_certainty(name)]
            beside = {**beside, **{name: value.index.get_level_values(name) for name in levels}}
            found = None if self.rewrite else in_table(value, path, Wanted(self.subject))
            if found and found.column:  # the person may be only a part of each cell
                beside[found.column] = np.array([*found.people, ""])[found.numbers]
        for source, column, values in list(self._vectors(path, value)):
            part = f"{path}#{len(values)}"
            if self.rewrite is None:
                self.parts.setdefault(source, {})[part] = values.copy()
                if source == self.subject or column_certainty(source):
                    self.ids.setdefault(part, {})[source] = self.parts[source][part]
                for name, ids in beside.items():
                    self.ids.setdefault(part, {})[str(name)] = np.asarray(ids)
            elif source == self.rewrite["source"] and part in self.rewrite["parts"]:
                value = _with(value, column, self._relabelled(part, values))
        return value

    def _vectors(self, path: str, value: Any) -> Iterator[tuple[str, Any, np.ndarray]]:
        """Each with the name of its source, and its column. None is the whole value."""
        if is_frame(value):
            table, names = value.iloc, list(map(str, value.columns))
        else:
            name = re.sub(r"\d+", "#", Path(path).name)
            if len(getattr(value, "shape", ())) > 2:
                return
            table = np.asarray(value)
            if table.size == max(table.shape, default=1):
                if _may_be_labels(name, table.ravel()):
                    yield name, None, table.ravel()
                return
            if table.shape[1] <= WIDEST_LABEL and NAMED_AS_LABEL.search(name):
                yield name, None, table
                return
            names = [f"{name}[:, {n}]" for n in range(table.shape[1])]
        ends = range(len(names))
        ends = sorted({*ends[:MOST_COLUMNS], *ends[-MOST_COLUMNS:]})  # type: ignore[assignment]
        self.last.update(names[-1:])
        for n, name in enumerate(names):
            is_named = NAMED_AS_LABEL.search(name) and is_frame(value)
            if (n in ends or is_named) and _may_be_labels(name, np.asarray(table[:, n])):
                yield name, n, np.asarray(table[:, n])

    def _relabelled(self, part: str, values: np.ndarray) -> np.ndarray:
        with inside.unseen():
            codes = np.load(self.rewrite["codes"])[self.rewrite["parts"][part] :][: len(values)]
        pool = np.array(self.rewrite["values"], dtype=object)
        changed = values.astype(object)
        changed[codes >= 0] = pool[codes[codes >= 0]]
        return changed.astype(values.dtype.kind if values.dtype.kind in "US" else values.dtype)

    def likeliest(
        self, arrays: dict[str, np.ndarray], code_files: set[str]
    ) -> list[dict[str, Any]]:
        """The sources that are most like the labels. Their codes and people go into `arrays`."""
        found, labels = [], arrays["in_order"]
        for source, parts in self.parts.items():
            if len({part.shape[1:] for part in parts.values()}) > 1:
                continue
            values, codes = _coded(parts.values())
            is_person = source == self.subject or bool(column_certainty(source))
            likeness = _likeness(values, codes, labels) + (source in self.last)
            likeness += 2 * bool(NAMED_AS_LABEL.search(source))
            likeness += 0.75 * source_code.mentions(code_files, source)  # it only breaks ties
            if len(values) > 1:
                found.append((0.5 if is_person else likeness, source, values, codes, is_person))
        sources: list[dict[str, Any]] = []
        for likeness, source, values, codes, is_person in sorted(found, key=lambda it: -it[0]):
            if len(sources) < MOST_SOURCES or is_person:
                parts, number = self.parts[source], len(sources)
                arrays[f"codes{number}"] = codes
                for name, ids in self._ids_of(parts).items():
                    arrays[f"ids{number} {name}"] = ids
                sources.append(
                    {
                        "source": source,
                        "likeness": likeness,
                        "is_person": is_person,
                        "values": values,
                        "sizes": {part: len(own) for part, own in parts.items()},
                    }
                )
        return sources

    def _ids_of(self, parts: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Those that every part has beside it, or in another file with as many rows."""
        found: dict[str, list[np.ndarray]] = {}
        for part, values in parts.items():
            alike = [ids for other, ids in self.ids.items() if other.endswith(f"#{len(values)}")]
            for name, ids in self.ids.get(part, alike[0] if len(alike) == 1 else {}).items():
                if ids.size in (1, len(values)):
                    found.setdefault(name, []).append(np.resize(ids.astype(str), len(values)))
        return {name: np.concatenate(ids) for name, ids in found.items() if len(ids) == len(parts)}


def _may_be_labels(name: str, values: np.ndarray) -> bool:
    if values.dtype.kind != "f":
        return values.dtype.kind in "biuUSO" and len(values) > 0
    sample = values[:: max(1, len(values) // 500)]
    has_repeats = 2 * len(np.unique(sample)) <= len(sample)
    is_whole = bool((np.nan_to_num(sample) % 1 == 0).all())
    return has_repeats or is_whole or bool(NAMED_AS_LABEL.search(name))


def _coded(parts: Any) -> tuple[list[Any], np.ndarray]:
    """The distinct values in order, and each row's number among them. A missing one has -1."""
    rows = [row for part in parts for row in part.tolist()]
    rows = list(map(tuple, rows)) if isinstance(rows[0], list) else rows
    rows = [row if isinstance(row, (str, int, float, tuple)) else None for row in rows]
    known = {row for row in rows if row is not None and row == row and "nan" not in repr(row)[:4]}
    values = sorted(known, key=lambda row: (isinstance(row, str), row))
    numbers = {value: number for number, value in enumerate(values)}
    return values, np.array([numbers.get(row, -1) for row in rows])


def _likeness(values: list[Any], codes: np.ndarray, labels: np.ndarray) -> float:
    """Points for each way in which a source agrees with the labels that the script used."""
    names, theirs = np.unique(labels, return_inverse=True)
    points = 0.0
    if len(codes) == len(labels) and (len(values) <= MOST_CLASSES or len(values) == len(names)):
        pairs = len(np.unique(codes * len(names) + theirs))
        points += (pairs <= len(values)) * (4 + 2 * (len(values) == len(names)))
    if len(values) == len(names):
        ours = np.sort(np.bincount(codes[codes >= 0])) / (codes >= 0).sum()
        points += 1 + (np.abs(ours - np.sort(np.bincount(theirs)) / len(labels)).max() < 0.05)
    return float(points + 2 * ({*map(str, names.tolist())} <= {*map(str, values)}))


def _with(value: Any, column: int | None, new: np.ndarray) -> Any:
    if is_frame(value):
        name = value.columns[column]
        kind = str(value[name].dtype)
        value[name] = new
        value[name] = value[name].astype(kind)
        return value
    if isinstance(value, list):
        return new.tolist()
    changed = np.array(value, dtype=new.dtype if column is None else None)
    changed[... if column is None else (slice(None), column)] = new.reshape(
        changed.shape if column is None else -1
    )
    return value.new_tensor(changed) if is_tensor(value) else changed


class _LabelReaders(Readers):
    """Labels are also lists, arrays of text or truth values, and MNE's events."""

    def __init__(self, columns: Columns) -> None:
        super().__init__(columns.visit, Wanted(columns.subject))
        self.swaps = columns.swaps
        inside.once_imported("mne", self._events)

    def _events(self, mne: Any) -> None:
        def after(value: Any, source: Any, *args: Any, **kwargs: Any) -> Any:
            path = self._path(getattr(source, "filenames", [source])[0])
            events = value[0] if isinstance(value, tuple) else value
            events[:, 2] = self.visit(f"{path}/events", events[:, 2], {})
            return value

        for name in ("events_from_annotations", "find_events", "read_events"):
            self._wrap(mne, name, after)

    def _walk(self, path: str, value: Any, beside: dict[str, Any], depth: int) -> Any:
        if isinstance(value, dict) and path in self.swaps:
            # A MATLAB file's variable is often named after the file.
            ours, theirs = (Path(p).name.split(".")[0] for p in (path, self.swaps[path]))
            return {ours if key == theirs else key: part for key, part in value.items()}
        if hasattr(type(value), "drop_bad"):
            value.events[:, 2] = self.visit(f"{path}/events", value.events[:, 2], {})
            return value
        is_flat = isinstance(value, list) or getattr(value, "dtype", None) in (bool, object)
        if is_flat and len(value) and np.isscalar(next(iter(getattr(value, "flat", value)))):
            return self.visit(path, value, beside)
        return super()._walk(path, value, beside, depth)
