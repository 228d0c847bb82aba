"""The folds of the claims within a person, where everyone has models of their own.

A sitting is one session of one person. A run is a stretch of it over which the label stays the
same: one trial, or several in a row. Runs are tested whole, since their windows are alike in
whatever changes slowly.
"""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from eegleak.claims import NEXT_SESSION, Claim
from eegleak.core.design import Design, codes, distinct_in, first_of, rank_within
from eegleak.core.errors import NotApplicable
from eegleak.core.folds import Folds
from eegleak.core.ordering import places_in_time
from eegleak.splits.timeline import Timeline

FOLDS = 5
FEWEST_VALUES = 4
NO_ORDER = (
    "the order of the windows is unknown. Name the column of times or of trials or, if a table's "
    "rows are in time order, set dataset.time: row"
)
RECORDINGS_UNORDERED = (
    "each recording has one label and their order is unknown, so the label cannot be told from the "
    "time. Number a session's recordings in the order in which they were made"
)
ONE_BLOCK = (
    "some class was recorded in only one block, so this design cannot tell the class from the time"
)
FEW_VALUES = "the label changes too seldom, so this design cannot tell the label from the time"
LACKS_A_CLASS = "not every class was recorded"
TOO_CLOSE = "too little is left to train on once the windows near the tested ones are left out"
NO_PAST = "no earlier session has every class"


class Part(NamedTuple):
    """The `rows` that one person's models see, and the `folds` of those rows."""

    rows: np.ndarray
    folds: Folds


@dataclass
class Sittings:
    """`windows` is the window table of `design`, for the names of sessions and recordings.

    `left_out` gathers the sittings that cannot be tested, by reason.
    """

    design: Design
    windows: pd.DataFrame
    left_out: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    @cached_property
    def sitting(self) -> np.ndarray:
        design = self.design
        return design.subject if design.session is None else codes(design.subject, design.session)

    @cached_property
    def names(self) -> list[str]:
        first = self.windows.iloc[first_of(self.sitting)]
        if self.design.session is None:
            return list(first["subject"])
        return [
            f"{s}, session {n}" for s, n in zip(first["subject"], first["session"], strict=True)
        ]

    @cached_property
    def sequence(self) -> tuple[np.ndarray, np.ndarray]:
        """Numbers the spans whose windows have a known order, and gives each window's place in it.

        A span is a sitting where the order of its recordings is known, and else a recording.
        """
        design, rank = self.design, np.full(len(self.design), -1)
        for rows in _rows_of(self.sitting):
            with suppress(NotApplicable):
                rank[rows] = self._order_of_recordings(rows)
        span = codes(self.sitting, np.where(rank < 0, design.recording, -1))
        return span, rank_within(span, codes(rank, np.argsort(design.order)))

    @cached_property
    def clock(self) -> np.ndarray:
        """How much of its span had passed at each window, or a half where that is unknown."""
        span, place = self.sequence
        clock = (place + 0.5) / np.bincount(span)[span]
        if self._is_timed:
            return clock
        recording = self.design.recording
        return (np.bincount(recording, clock) / np.bincount(recording))[recording]

    @cached_property
    def run(self) -> np.ndarray:
        """Numbered in the order of time, as far as that is known."""
        span, place = self.sequence
        order, run = np.lexsort((place, span)), np.empty(len(span), dtype=np.int64)
        changes = (np.diff(self.design.label[order]) != 0) | (np.diff(span[order]) != 0)
        run[order] = np.r_[0, np.cumsum(changes)]
        return run

    @property
    def knows_runs(self) -> bool:
        """A table's rows may have been shuffled, so only times or trials show where a run ends."""
        return self.design.level != "window" or self._is_timed

    def hides_the_order(self, rows: np.ndarray) -> bool:
        """Whether these windows may mostly come in blocks of one label whose order is unknown."""
        if not self.knows_runs:
            return True
        sitting, span, run = (
            codes(own[rows]) for own in (self.sitting, self.sequence[0], self.run)
        )
        is_hidden = distinct_in(sitting, run) == distinct_in(sitting, span)
        return bool(is_hidden.mean() > 0.5)

    def parts(self, claim: Claim) -> list[Part]:
        return self.next_session() if claim is NEXT_SESSION else self.same_session()

    def same_session(self) -> list[Part]:
        """Each fold tests a fifth of each class's runs, which follow each other in time."""
        if not self.knows_runs:
            raise NotApplicable(NO_ORDER)
        is_number, parts = self.design.values is not None, []
        for name, rows in zip(self.names, _rows_of(self.sitting), strict=True):
            run = codes(self.run[rows])
            label = self.design.y[rows][first_of(run)]
            runs = np.bincount(label, minlength=len(self.design.classes))
            if runs.min() < (FEWEST_VALUES if is_number else 2):
                reason = FEW_VALUES if is_number else ONE_BLOCK if runs.all() else LACKS_A_CLASS
                self.left_out[reason].append(name)
                continue
            span = codes(self.sequence[0][rows])
            if distinct_in(span, run).max() == 1:
                self.left_out[RECORDINGS_UNORDERED].append(name)
                continue
            fold = rank_within(label, np.arange(len(label))) * min(FOLDS, runs.min()) // runs[label]
            folds = self._apart(rows, Folds.partition(fold[run], run))
            if self._can_teach(rows, folds).all():
                parts.append(Part(rows, folds))
            else:
                self.left_out[TOO_CLOSE].append(name)
        return self._if_most(parts, len(self.names))

    def next_session(self) -> list[Part]:
        """Each fold tests one session, and trains on all of that person's earlier ones."""
        sessions = self.windows["session"]
        when = sessions.map(places_in_time(sessions.unique())).to_numpy()
        parts, later = [], 0
        for rows in _rows_of(self.design.subject):
            own = when[rows]
            tested = np.unique(own)[1:, None]
            folds = self._apart(rows, Folds(own < tested, own == tested, codes(self.run[rows])))
            is_whole = self._can_teach(rows, Folds(folds.test, folds.train, folds.units))
            usable = self._can_teach(rows, folds) & is_whole
            for test, has_classes in zip(folds.test[~usable], is_whole[~usable], strict=True):
                name = self.names[self.sitting[rows[test.argmax()]]]
                self.left_out[NO_PAST if has_classes else LACKS_A_CLASS].append(name)
            if not len(folds):
                self.left_out["there is no second session"].append(
                    self.names[self.sitting[rows[0]]]
                )
            if usable.any():
                parts.append(
                    Part(rows, Folds(folds.train[usable], folds.test[usable], folds.units))
                )
            later += len(folds) > 0
        return self._if_most(parts, later)

    @property
    def _is_timed(self) -> bool:
        return self.design.start is not None or self.design.trial is not None

    def _order_of_recordings(self, rows: np.ndarray) -> np.ndarray:
        """By their times, where those run on from one to the next, or else by their names."""
        names = self.windows["recording"].iloc[rows]
        if self.design.start is not None:
            spans = pd.Series(self.design.start[rows]).groupby(names.to_numpy()).agg(["min", "max"])
            spans = spans.sort_values("min")
            if (spans["min"].to_numpy()[1:] > spans["max"].to_numpy()[:-1]).all():
                return spans.index.get_indexer(names)
        labels = self.windows["label"].iloc[rows].groupby(names).first().astype(str)
        bare = {name: name.lower().replace(label.lower(), "") for name, label in labels.items()}
        # In 03_left and 04_right the numbers give the order. In left_1 and right_1 they do not.
        if self.design.level != "recording" or any(map(str.isdigit, "".join(labels))):
            bare = {name: name for name in bare}
        places = places_in_time(bare.values())
        if len({places[name] for name in bare.values()}) < len(bare):
            raise NotApplicable(RECORDINGS_UNORDERED)
        return names.map(bare).map(places).to_numpy()

    def _apart(self, rows: np.ndarray, folds: Folds) -> Folds:
        """Without training on a window near a tested one, or on a copy of a tested recording."""
        design = self.design.subset(rows)
        if design.start is not None:
            return Folds(folds.train & ~Timeline(design).near(folds.test), folds.test, folds.units)
        train = folds.train.copy()
        for own, test in zip(train, folds.test, strict=True):
            is_copy = np.isin(design.origin, design.origin[test])
            own &= ~is_copy | np.isin(design.recording, design.recording[test])
        return Folds(train, folds.test, folds.units)

    def _can_teach(self, rows: np.ndarray, folds: Folds) -> np.ndarray:
        """For each fold: whether its training has every class or, of numbers, more than one."""
        needed = len(self.design.classes) if self.design.values is None else 2
        labels = self.design.label[rows]
        return np.array([len(np.unique(labels[train])) >= needed for train in folds.train], bool)

    def _if_most(self, parts: list[Part], possible: int) -> list[Part]:
        """A score from the few who happen to allow it would not speak for the rest."""
        if not parts or 2 * len(parts) < possible:
            raise NotApplicable(max(self.left_out, key=lambda reason: len(self.left_out[reason])))
        return parts


def _rows_of(units: np.ndarray) -> list[np.ndarray]:
    return np.split(np.argsort(units, kind="stable"), np.cumsum(np.bincount(units))[:-1])
