"""What networks have learned, looked up by their weights' values.

So it follows them into a copy or a checkpoint, and is gone once they are reset.
"""

from __future__ import annotations

from typing import NamedTuple

from eegleak.tracing.record.events import Fitting, Gap, Trace
from eegleak.tracing.record.rows import RowSet, size
from eegleak.tracing.scope import Place

# A wider output is features, and fewer rows only try a network out.
WIDEST_ANSWER, FEWEST_TESTED = 10, 9


class Learned(NamedTuple):
    fit: Fitting
    rows: RowSet


class Weights:
    def __init__(self) -> None:
        # None for weights that a training started from, which had learned nothing.
        self._learned: dict[int, Learned | None] = {}
        self._unknown: dict[tuple[int, ...], tuple[str, Place, RowSet]] = {}

    def learned(self, marks: list[int]) -> Learned | None:
        known = [learned for mark in marks if (learned := self._learned.get(mark))]
        return max(known, key=lambda it: size(it.fit.carried | it.rows), default=None)

    def trained(self, before: Learned | None, fresh: Fitting, trace: Trace) -> Learned:
        """Weights that first learned without labels, as an autoencoder's do, are a step."""
        if before and before.fit.saw_labels is False and fresh.saw_labels is not False:
            trace, before = trace.through(before.fit), None
        fit = before.fit.continued(before.rows, trace) if before else fresh.continued(0, trace)
        return Learned(fit, fit.rows)

    def changed(self, before: list[int], after: list[int], learned: Learned) -> None:
        for mark in before:
            self._learned.setdefault(mark, None)
        for mark in set(after) - set(before):
            self._learned[mark] = learned

    def used_unseen(self, marks: list[int], name: str, place: Place, trace: Trace) -> None:
        name, place, rows = self._unknown.get(tuple(marks), (name, place, 0))
        self._unknown[tuple(marks)] = name, place, rows | trace.rows

    def unseen(self, data: RowSet) -> list[Gap]:
        """Networks that gave answers for the script's data, and were never trained in sight."""
        return [
            Gap(place, f"{name} was trained where watch did not see it")
            for marks, (name, place, rows) in self._unknown.items()
            if size(rows & data) >= FEWEST_TESTED and self._learned.keys().isdisjoint(marks)
        ]
