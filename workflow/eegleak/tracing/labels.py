"""The labels of rows, for predictions that a script compares with them by hand."""

from __future__ import annotations

import re
from collections import deque
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from eegleak.tracing.record.events import Fitting
from eegleak.tracing.record.ledger import Ledger
from eegleak.tracing.scope import user_frames

MOST_CLASSES = 50
NAMED_AS_LABELS = re.compile(r"(?i)(^|_)y(b|s|te|test|val)?($|_|\d)|label|target|true|truth")
NAMED_AS_OUTPUT = re.compile(r"(?i)pred|hat|prob|out|score")


def as_array(value: Any) -> np.ndarray | None:
    if hasattr(value, "requires_grad"):
        value = value.detach().cpu()
        value = (value.float() if value.element_size() == 2 else value).numpy()
    elif not isinstance(value, (list, tuple)) and not hasattr(type(value), "__array__"):
        return None
    try:
        array = np.array(value)
    except (TypeError, ValueError, RuntimeError):
        return None
    return array if array.ndim and array.size else None


def as_labels(value: Any, count: int | None = None) -> np.ndarray | None:
    """One label a row, from a vector, a column or a one-hot table that has `count` rows."""
    labels = as_array(value) if len(getattr(value, "shape", ())) <= 2 else None
    if labels is None or count not in (None, len(labels)):
        return None
    if labels.dtype.kind == "O":
        labels = np.array(labels.tolist())
        labels = labels.astype(str) if labels.dtype.kind == "O" else labels
    if labels.size == len(labels):
        return labels.ravel()
    is_table = labels.ndim == 2 and labels.dtype.kind in "biuf" and labels.min() >= 0
    return labels.argmax(1) if is_table and np.allclose(labels.sum(1), 1, atol=0.01) else None


def are_classes(labels: np.ndarray) -> bool:
    is_whole = labels.dtype.kind != "f" or bool((labels == labels.round()).all())
    return is_whole and len(np.unique(labels)) <= MOST_CLASSES


def translation(ours: np.ndarray, theirs: np.ndarray) -> dict[Any, Any] | None:
    """From our names to theirs, if the two differ only in how the classes are named."""
    pairs = set(zip(ours.tolist(), theirs.tolist()))
    names = dict(pairs)
    return names if len(pairs) == len(names) == len(set(names.values())) else None


@dataclass(eq=False)
class RowLabels:
    ids: np.ndarray
    labels: np.ndarray
    taught: Fitting | None = None

    @cached_property
    def _order(self) -> np.ndarray:
        return np.argsort(self.ids)

    def positions(self, ids: np.ndarray) -> np.ndarray:
        """Of each row that has a number, or -1."""
        at = self._order[np.searchsorted(self.ids, ids, sorter=self._order).clip(max=len(self) - 1)]
        return np.where((self.ids[at] == ids) & (ids >= 0), at, -1)

    def __len__(self) -> int:
        return len(self.ids)

    def of(self, ids: np.ndarray) -> np.ndarray | None:
        if np.array_equal(ids, self.ids):
            return self.labels
        at = self.positions(ids)
        is_known = (at >= 0) | (ids < 0)
        return self.labels[at] if is_known.all() and (at >= 0).any() else None


class Labels:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.given: deque[RowLabels] = deque(maxlen=32)  # the latest first
        self.largest: RowLabels | None = None

    def note(self, ids: np.ndarray, value: Any, taught: Fitting | None = None) -> None:
        if (labels := as_labels(value, len(ids))) is not None:
            self.given.appendleft(RowLabels(ids, labels, taught))
            if self.largest is None or len(ids) > len(self.largest):
                self.largest = self.given[0]

    def taught(self, fit: Fitting) -> RowLabels | None:
        return next((known for known in self.given if known.taught is fit), None)

    def of(self, ids: np.ndarray, fit: Fitting) -> np.ndarray | None:
        """Named as the model knows them. A script may have several labels, or recode one."""
        taught = self.taught(fit)
        for known in self.given:
            if (labels := _as_taught(known, ids, taught)) is not None:
                return labels
        found = [_as_taught(known, ids, taught) for known in self._in_variables(ids)]
        distinct = {labels.astype(str).tobytes(): labels for labels in found if labels is not None}
        return distinct.popitem()[1] if len(distinct) == 1 else None

    def _in_variables(self, ids: np.ndarray) -> list[RowLabels]:
        """Vectors that are named like labels, and as long as these rows or as their table."""
        orders = {len(it.trace.ids): it.trace.ids for it in self.ledger.views if it.is_source}
        orders[len(ids)] = ids
        for frame in user_frames():
            found = [
                RowLabels(orders[len(labels)], labels)
                for name, value in list(frame.f_locals.items())
                if NAMED_AS_LABELS.search(name) and not NAMED_AS_OUTPUT.search(name)
                if (labels := as_labels(value)) is not None and len(labels) in orders
            ]
            if found := [known for known in found if known.of(ids) is not None]:
                return [known for known in found if len(known) > len(ids)] or found
        return []


def _as_taught(known: RowLabels, ids: np.ndarray, taught: RowLabels | None) -> np.ndarray | None:
    labels = known.of(ids)
    if labels is None or taught is None:
        return labels
    at = known.positions(taught.ids)
    ours, theirs = known.labels[at[at >= 0]], taught.labels[at >= 0]
    if not are_classes(taught.labels):
        return labels if not are_classes(labels) and np.array_equal(ours, theirs) else None
    names = translation(ours, theirs) if len(ours) else translation(taught.labels, taught.labels)
    if names is None or not names.keys() >= set(labels.tolist()):
        return None
    return np.array([names[label] for label in labels.tolist()])
