"""What a script did, as sets of rows: its fits, the tests of its models, and their scores."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import FrozenSet, NamedTuple, Tuple

import numpy as np

from eegleak.tracing.record.rows import RowSet, row_set, size
from eegleak.tracing.scope import Place

# The fitted steps that some rows came through.
Route = FrozenSet["Fitting"]
# Equal values can come by several routes, as when two folds select the same features. They hold
# nothing of the test rows if any one route does not.
Routes = Tuple[Route, ...]
DIRECT: Routes = (frozenset(),)
EARLY_STOPPING = "decided when its training stopped, or which of its rounds was kept"


@dataclass
class Trace:
    """Which rows some values are, and how they came to be."""

    ids: np.ndarray
    routes: Routes = DIRECT

    def __getitem__(self, rows: np.ndarray | slice) -> Trace:
        return Trace(self.ids[rows], self.routes)

    @property
    def rows(self) -> RowSet:
        return row_set(self.ids)

    def at(self, positions: np.ndarray) -> Trace:
        """Positions below 0 say that a row was not found, and stay as they are."""
        return Trace(np.where(positions >= 0, self.ids[positions.clip(0)], positions), self.routes)

    def through(self, *steps: Fitting | None) -> Trace:
        return Trace(self.ids, tuple(route.union(filter(None, steps)) for route in self.routes))


class Gap(NamedTuple):
    """Something that could not be followed. A script with a gap is never cleared."""

    place: Place
    why: str


class Choice(NamedTuple):
    """Scores on these rows chose a model's weights or settings. `how` continues a sentence."""

    rows: RowSet
    how: str
    place: Place


@dataclass(eq=False)
class Fitting:
    """A model or a step, and the rows that it learned from.

    One that learns batch by batch starts anew once it trains on rows that it was tested on.
    `carried` then holds what its weights had learned before.
    """

    name: str
    place: Place
    rows: RowSet = 0
    routes: set[Routes] = field(default_factory=set)
    saw_labels: bool | None = True
    in_batches: bool = False
    carried: RowSet = 0
    held_out: RowSet = 0
    copied: RowSet = 0
    # On a route: the rows have this fit's best columns, but perhaps by coincidence.
    is_suspected: bool = False
    # The rows that its library was given to validate on.
    validated: RowSet = 0
    choices: list[Choice] = field(default_factory=list)
    # Since the last update, by the lines that asked.
    tests: dict[tuple[int, ...], Test] = field(default_factory=dict)

    def validate(self, rows: RowSet, stops_early: bool, place: Place) -> None:
        self.validated |= rows
        if stops_early:
            self.choices.append(Choice(rows, EARLY_STOPPING, place))

    def continued(self, learned: RowSet, trace: Trace) -> Fitting:
        """Train on a further batch, from weights that had `learned` those of this fit's rows."""
        for test in self.tests.values():
            if size(test.rows & self.rows) * 10 < size(test.rows):
                self.held_out |= test.rows & ~self.rows
        self.tests, fit, batch = {}, self, trace.rows
        if batch & self.held_out or learned != self.rows:
            fit = Fitting(
                self.name, self.place, 0, set(), self.saw_labels, True, self.carried | learned
            )
        if batch & ~fit.rows:
            fit.rows |= batch
        fit.routes.add(trace.routes)
        return fit


@dataclass(eq=False)
class Test:
    """The rows that one line had a model predict. `call` is shared by the folds of one call."""

    fit: Fitting
    place: Place
    call: int
    rows: RowSet = 0
    routes: set[Routes] = field(default_factory=set)
    is_fold: bool = False
    # For a fold of a search: how many settings were tried, and whether the script reads the scores.
    candidates: int = 0
    is_read: bool = True
    # Of a validation that a library repeats after each epoch.
    epochs: int = 1
    # The most rows that one of the script's own scores was computed on.
    compared: RowSet = 0
    has_labels: bool = False

    @property
    def is_apart(self) -> bool:
        return not self.rows & self.fit.rows


@dataclass(eq=False)
class Score:
    """`true`, `predicted` and `ids` go row by row. Votes over rows have no ids."""

    metric: str
    value: float
    place: Place
    tests: list[Test]
    true: np.ndarray | None
    predicted: np.ndarray | None = None
    ids: np.ndarray | None = None
    # Otherwise watch compared the predictions with the labels.
    by_script: bool = True

    @property
    def fit(self) -> Fitting:
        return self.tests[0].fit
