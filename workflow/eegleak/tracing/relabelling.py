"""The hook that makes a script's labels mean nothing as it reads them.

On the real labels it finds the columns and arrays that may hold them. On a placebo it rewrites one
of those, or changes whose file stands behind each name. Either way it saves which row got which
label, so that the audit can check that they did move.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from eegleak.harness import inside
from eegleak.tracing import session, source_code
from eegleak.tracing.findings import reporting
from eegleak.tracing.findings.judging import judge
from eegleak.tracing.labels import MOST_CLASSES, RowLabels, are_classes
from eegleak.tracing.patching import Keywords, PatchedCall
from eegleak.tracing.people.columns import Beside, Wanted
from eegleak.tracing.people.names import column_certainty
from eegleak.tracing.people.readers import Readers
from eegleak.tracing.record.ledger import Ledger
from eegleak.tracing.record.rows import Lookup, is_frame, is_tensor

NAMED_AS_LABEL = re.compile(
    r"(?i)(^|[\W_])y($|[\W_])|label|class|target|diagnos|group|disorder|condition|state|stage"
    r"|emotion|status|categor|outcome|event|marker|valence|arousal"
)
MOST_COLUMNS, MOST_SOURCES, MOST_KEYS, WIDEST_LABEL = 60, 4, 20_000, 12
# Files that a header names. They follow their header, under their own names.
COMPANIONS = (".eeg", ".vmrk", ".fdt", ".dat")


class Rewrite(TypedDict):
    """Each of the source's `parts` starts at this row of the file `codes`, which index `values`."""

    source: str
    parts: dict[str, int]
    codes: str
    values: list[Any]


class LabelOptions(TypedDict, total=False):
    """`save` is the file to write. `swaps` or `rewrite` make the run a placebo."""

    save: str
    subject: str | None
    is_placebo: bool
    swaps: dict[str, str]
    rewrite: Rewrite


@dataclass
class LikelyLabels:
    source: str
    likeness: float
    is_person: bool
    values: list[Any]
    sizes: dict[str, int]


def start(options: LabelOptions) -> Callable[[bool], Any]:
    opened: dict[str, str] = {}
    inside.on_open(lambda named, real, writing: opened.setdefault(named, "" if writing else real))
    finder = LabelReaders(options) if options.get("save") else None

    def finish(failed: bool) -> Any:
        recorder = session.Session.current and session.current().recorder
        if not recorder or not recorder.tests:
            return None
        results, given = reporting.results(judge(recorder)), recorder.scores.labels.largest
        shares, found = {it.key: _shares(it, given) for it in results}, {}
        if finder and given:
            arrays: Keywords = _labels_by_row(recorder.ledger, given)
            if not options.get("is_placebo"):
                files = {named: real for named, real in opened.items() if real}
                sources = finder.likeliest(arrays, recorder.files)
                found = {"sources": list(map(vars, sources)), "files": files}
            np.savez(options["save"], **arrays)
        return {"shares": shares, **found}

    return finish


def _shares(result: reporting.Summed, given: RowLabels | None) -> dict[str, float] | None:
    """Of each class among the labels on which one model's accuracy was tested."""
    true: list[Any] = [score.true for score in result.scores]
    is_one = len({score.fit for score in result.scores}) == 1
    if not is_one or result.scores[0].metric != "accuracy" or given is None:
        return None
    tested, every = (Counter(labels.tolist()) for labels in (np.concatenate(true), given.labels))
    if not tested.keys() <= every.keys():  # named in another way
        return None
    counts = {**{str(name): tested[name] for name in every}, "": tested[every.most_common(1)[0][0]]}
    return {name: count / sum(tested.values()) for name, count in counts.items()}


def _labels_by_row(ledger: Ledger, given: RowLabels) -> dict[str, np.ndarray]:
    """A row is known by the hash of its values, which is the same in every run."""
    is_number = given.labels.dtype.kind in "iuf" and not are_classes(given.labels)
    labels = given.labels.astype(float if is_number else str)
    # Not by a label among its columns, or only the rows that kept their label would be found.
    lookups = [
        Lookup(view.rows.columns(view.rows.measured[:MOST_COLUMNS]).keys, view.trace.ids)
        for view in ledger.views
        if view.rows and len(view.rows.measured)
    ] or [view.lookup for view in ledger.views]
    keys, first = np.unique(np.concatenate([it.keys for it in lookups]), return_index=True)
    at = given.positions(np.concatenate([it.ids for it in lookups])[first])
    return {
        "keys": keys[at >= 0][:MOST_KEYS],
        "labels": labels[at[at >= 0][:MOST_KEYS]],
        "in_order": labels[np.argsort(given.ids, kind="stable")],
    }


class LabelReaders(Readers):
    """A source is a column's name, or an array's without its digits. Each file has a part of it."""

    def __init__(self, options: LabelOptions) -> None:
        self.subject, self.rewrite = options.get("subject"), options.get("rewrite")
        self.swaps = swaps = options.get("swaps", {})
        super().__init__(self._visit, Wanted(self.subject))
        self._hear("mne", self._events, "events_from_annotations", "find_events", "read_events")
        self.parts: dict[str, dict[str, np.ndarray]] = {}
        self.last: set[str] = set()
        self.ids: dict[str, dict[str, np.ndarray]] = {}
        for named, real in swaps.items():
            assert inside.paths
            inside.paths.swaps[named] = real
            for companion in map(Path(real).with_suffix, COMPANIONS):
                if str(companion) not in swaps.values() and companion.exists():
                    inside.paths.swaps[str(Path(named).with_name(companion.name))] = str(companion)

    def _events(self, call: PatchedCall, value: Any) -> Any:
        source = call.args[0]
        path = self._path(getattr(source, "filenames", [source])[0])
        events = value[0] if isinstance(value, tuple) else value
        events[:, 2] = self._visit(f"{path}/events", events[:, 2], {})
        return value

    def _walk(self, path: str, value: Any, beside: Beside, depth: int) -> Any:
        """Labels are also lists, arrays of text or truth values, and MNE's events."""
        if isinstance(value, dict) and path in self.swaps:
            # A MATLAB file's variable is often named after the file.
            ours, theirs = (Path(p).name.split(".")[0] for p in (path, self.swaps[path]))
            return {ours if key == theirs else key: part for key, part in value.items()}
        if hasattr(type(value), "drop_bad"):
            value.events[:, 2] = self._visit(f"{path}/events", value.events[:, 2], {})
            return value
        is_flat = isinstance(value, list) or getattr(value, "dtype", None) in (bool, object)
        if is_flat and len(value) and np.isscalar(next(iter(getattr(value, "flat", value)))):
            return self._visit(path, value, beside)
        return super()._walk(path, value, beside, depth)

    def _visit(self, path: str, value: Any, beside: Beside) -> Any:
        if self.swaps:
            return value
        if is_frame(value):
            levels = [name for name in value.index.names if name and column_certainty(name)]
            beside = {**beside, **{name: value.index.get_level_values(name) for name in levels}}
            evidence = session.current().people.evidence
            found = None if self.rewrite else evidence.in_table(value, path)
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
                value = _with(value, column, _relabelled(self.rewrite, part, values))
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
        self.last.update(names[-1:])
        for n, name in enumerate(names):
            is_named = NAMED_AS_LABEL.search(name) and is_frame(value)
            is_near_an_end = n < MOST_COLUMNS or n >= len(names) - MOST_COLUMNS
            if (is_near_an_end or is_named) and _may_be_labels(name, np.asarray(table[:, n])):
                yield name, n, np.asarray(table[:, n])

    def likeliest(self, arrays: dict[str, np.ndarray], code_files: set[str]) -> list[LikelyLabels]:
        """The sources that are most like the labels. Their codes and people go into `arrays`."""
        found: list[tuple[LikelyLabels, np.ndarray]] = []
        for source, parts in self.parts.items():
            if len({part.shape[1:] for part in parts.values()}) > 1:
                continue
            values, codes = _coded(parts.values())
            is_person = source == self.subject or bool(column_certainty(source, len(values)))
            likeness = _likeness(values, codes, arrays["in_order"]) + (source in self.last)
            likeness += 2 * bool(NAMED_AS_LABEL.search(source))
            likeness += 0.75 * source_code.mentions(code_files, source)  # it only breaks ties
            if len(values) > 1:
                sizes = {part: len(own) for part, own in parts.items()}
                points = 0.5 if is_person else likeness
                found.append((LikelyLabels(source, points, is_person, values, sizes), codes))
        sources: list[LikelyLabels] = []
        for it, codes in sorted(found, key=lambda pair: -pair[0].likeness):
            if len(sources) < MOST_SOURCES or it.is_person:
                arrays[f"codes{len(sources)}"] = codes
                for name, ids in self._ids_of(self.parts[it.source]).items():
                    arrays[f"ids{len(sources)} {name}"] = ids
                sources.append(it)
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


def _relabelled(rewrite: Rewrite, part: str, values: np.ndarray) -> np.ndarray:
    with inside.unseen():
        codes = np.load(rewrite["codes"])[rewrite["parts"][part] :][: len(values)]
    pool = np.array(rewrite["values"], dtype=object)
    changed = values.astype(object)
    changed[codes >= 0] = pool[codes[codes >= 0]]
    return changed.astype(values.dtype.kind if values.dtype.kind in "US" else values.dtype)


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
    part = changed if column is None else changed[:, column]
    part[...] = new.reshape(part.shape)
    return value.new_tensor(changed) if is_tensor(value) else changed
