"""The folds of the verdict and of the ladder.

Two sets of folds that are compared hold equally many training windows of each class. Those that
know the tested people also hold equally many of each person and class. So only the thing under
study differs, and neither size nor a person's class shares can pass for it.
"""

from functools import cached_property

import numpy as np

from eegleak.core.design import Design, codes, crosstab, distinct_in, first_of, rank_within
from eegleak.core.folds import Folds
from eegleak.scoring.targets import target_of
from eegleak.splits.held_out import subject_held_out
from eegleak.splits.timeline import Timeline

TRIAL_DRAWS = 3
NO_ORDER = "the order of the windows is unknown (dataset.time gives it)"
TOO_SHORT = "the recordings are too short to keep stretches of time apart"
ONE_EPISODE = (
    "in most recordings some class has only one episode, or too few, so it cannot be tested in "
    "one stretch of time and learned from another"
)
ONE_SESSION = "most people have some class in only one session or recording"


class Rungs:
    """Draws the folds for one design. `left_out` says why a rung of the ladder cannot be made."""

    def __init__(self, design: Design, folds: int) -> None:
        self.given, self.folds = design, folds
        self.design = design = target_of(design.truth).strata(design)
        self.timeline = None if design.start is None else Timeline(design)
        self.sessions = session_units(design)
        self.left_out: dict[str, str] = {}
        if self.sessions is not None and not self._tests_enough(None, self.sessions):
            self.sessions = None
        if self.timeline is None:
            self.left_out["blocked"] = NO_ORDER
        elif not self._tests_enough(self.timeline, self.sessions):
            self.timeline = None
            self.left_out["blocked"] = ONE_EPISODE if design.level == "window" else TOO_SHORT
        if self.sessions is None:
            self.left_out["other_session"] = ONE_SESSION

    def draw(self, rng: np.random.Generator) -> dict[str, Folds]:
        """`held_out` and `windows` at full size, then the rungs from `mixed` to `unseen`.

        With no rung between them, `mixed` and `unseen` are the first two, as the same objects.
        """
        held_out = subject_held_out(self.given, self.folds, rng)
        windows = self._window_split(held_out, rng)
        known = self._known(self.timeline, self.sessions, held_out, rng)
        rungs = {"mixed": windows, "unseen": held_out}
        if known:
            tested = self._tested(known)
            mixed = self._scattered(next(iter(known.values())), tested, rng)
            rungs = {"mixed": mixed, **known, "unseen": held_out}
            rungs = _equal_training(rungs, self.design.y, tested, rng)
        return {"held_out": held_out, "windows": windows, **rungs}

    def _window_split(self, held_out: Folds, rng: np.random.Generator) -> Folds:
        """Folds of random windows, with as many of each class as the folds of people have."""
        y, fold = self.design.y, held_out.test.argmax(axis=0)
        kind = y * len(held_out) + fold
        # Each fold's windows are spread evenly along its class, and so over the recordings.
        along = rank_within(kind, fold) + rng.random(kind.max() + 1)[kind]
        dealt = fold[np.lexsort((along / np.bincount(kind)[kind], y))]
        fold[np.argsort(self._class_of_recording + rng.random(len(y)) / 2)] = dealt
        return Folds.partition(fold, np.arange(len(y)))

    def _known(
        self,
        timeline: Timeline | None,
        sessions: np.ndarray | None,
        held_out: Folds,
        rng: np.random.Generator,
    ) -> dict[str, Folds]:
        """The middle rungs, whose training holds some of each tested person."""
        design, rungs = self.design, {}
        sizes = np.ones(max(self.folds, len(held_out)))
        if sessions is not None:
            others = _other_sessions(design, sessions, held_out, rng)
            sizes = _counts(others.test, design.cell, design.counts.size).T
            rungs["other_session"] = _own_shares(others, design.subject, design.y, rng)
        if timeline:
            blocks = timeline.blocks(sizes, rng)
            rungs = {"blocked": _own_shares(blocks, design.recording, design.y, rng), **rungs}
        if len(rungs) == 2:
            counts = [
                _counts(rung.train, design.cell, design.counts.size) for rung in rungs.values()
            ]
            for rung in rungs.values():
                rung.train = _thinned(rung.train, design.cell, np.minimum(*counts), rng)
        return rungs

    def _tested(self, known: dict[str, Folds]) -> np.ndarray:
        """The windows whose own class of their own person is in training on every middle rung."""
        design, tested = self.design, np.ones(len(self.design), dtype=bool)
        for name, rung in known.items():
            cell = self._class_of_recording if name == "blocked" else design.cell
            is_taught = _counts(rung.train, cell, cell.max() + 1) > 0
            tested &= (rung.test & is_taught[:, cell]).any(axis=0)
        # Someone tested on their commoner classes alone would score too well.
        is_whole = ((design.counts_in(tested) > 0) == (design.counts > 0)).all(axis=1)
        return tested & is_whole[design.subject]

    def _scattered(self, rung: Folds, tested: np.ndarray, rng: np.random.Generator) -> Folds:
        """The same folds, with windows swapping places at random within a class.

        They swap within their recording, or within their person if the rung keeps sessions apart.
        """
        cell = 2 * (self._class_of_recording if self.timeline else self.design.cell) + tested
        source = np.empty(len(cell), dtype=np.int64)
        source[np.argsort(cell, kind="stable")] = np.argsort(cell + rng.random(len(cell)) / 2)
        return Folds(rung.train[:, source], rung.test[:, source], np.arange(len(cell)))

    def _tests_enough(self, timeline: Timeline | None, sessions: np.ndarray | None) -> bool:
        """Whether these rungs can test most of every class, with people counting equally."""
        design, rng = self.design, np.random.default_rng(0)
        tested = np.zeros(len(design))
        for _ in range(TRIAL_DRAWS):
            held_out = subject_held_out(self.given, self.folds, rng)
            tested += self._tested(self._known(timeline, sessions, held_out, rng)) / TRIAL_DRAWS
        shares = np.bincount(design.y, design.weight * tested) / design.shares.sum(axis=0)
        return bool(shares.min() >= 0.5 - 1e-9)

    @cached_property
    def _class_of_recording(self) -> np.ndarray:
        return codes(self.design.y, self.design.recording)


def session_units(design: Design) -> np.ndarray | None:
    """Sessions, or else recordings, if most people have several with each of their classes."""
    choices = [] if design.session is None else [codes(design.subject, design.session)]
    # Other recordings that are other stimuli would pass the stimulus off as the session.
    if design.stimulus is None or distinct_in(design.recording, design.stimulus).max() > 1:
        choices.append(design.recording)
    for units in choices:
        having = np.zeros(design.counts.shape, dtype=int)
        np.add.at(having, design.subject[first_of(units)], crosstab(units, design.y) > 0)
        if 2 * (having != 1).all(axis=1).sum() >= len(having):
            return units
    return None


def _other_sessions(
    design: Design, units: np.ndarray, held_out: Folds, rng: np.random.Generator
) -> Folds:
    """Test one of a person's units of each class together, so that their rest stays balanced."""
    first = first_of(units)
    kind = codes(design.subject[first], *(crosstab(units, design.y) > 0).T)
    rank = rank_within(kind, rng.random(len(kind)))
    fold = ((rank + held_out.test.argmax(axis=0)[first]) % len(held_out))[units]
    test = fold == np.arange(len(held_out))[:, None]
    has_tested = _counts(test, design.origin, design.origin.max() + 1) > 0
    return Folds(~has_tested[:, design.origin], test, units)


def _own_shares(folds: Folds, unit: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Folds:
    """Thin each unit's training windows to the class shares of all its windows.

    A stretch that is rich in one class leaves the rest rich in the other, and a model that knows
    the person would then score below chance on it. A unit that loses a whole class is left out.
    """
    totals = crosstab(unit, y)
    if ((totals > 0).sum(axis=1) == 1).all():
        return folds
    cell = unit * totals.shape[1] + y
    left = _counts(folds.train, cell, totals.size).reshape(-1, *totals.shape)
    share = np.where(totals > 0, left / np.maximum(totals, 1), 1).min(axis=2, keepdims=True)
    kept = np.maximum(np.round(share * totals), share > 0).reshape(len(folds), -1)
    return Folds(_thinned(folds.train, cell, kept, rng), folds.test, folds.units)


def _equal_training(
    rungs: dict[str, Folds], y: np.ndarray, tested: np.ndarray, rng: np.random.Generator
) -> dict[str, Folds]:
    """Thin every training set to the same number of windows of each class."""
    tests = {name: rung.test & tested for name, rung in rungs.items()}
    used = {name: test.any(axis=1) for name, test in tests.items()}
    train = np.vstack([rung.train[used[name]] for name, rung in rungs.items()])
    fewest = _counts(train, y, y.max() + 1).min(axis=0, initial=len(y))
    train = _thinned(train, y, np.tile(fewest, (len(train), 1)), rng)
    parts = np.split(train, np.cumsum([rows.sum() for rows in used.values()])[:-1])
    return {
        name: Folds(part, tests[name][used[name]], rung.units)
        for (name, rung), part in zip(rungs.items(), parts, strict=True)
    }


def _counts(masks: np.ndarray, cell: np.ndarray, cells: int) -> np.ndarray:
    """Windows, as (masks, cells)."""
    return np.array([np.bincount(cell[mask], minlength=cells) for mask in masks]).reshape(-1, cells)


def _thinned(
    masks: np.ndarray, cell: np.ndarray, most: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Keep at most `most` (masks, cells) windows of each cell.

    All masks prefer the same windows, so that they come to differ as little as they can.
    """
    order = np.argsort(cell + rng.random(len(cell)) / 2)
    sizes = np.bincount(cell, minlength=most.shape[1])
    available = masks[:, order]
    taken = np.zeros((len(masks), len(cell) + 1), dtype=np.int32)
    np.cumsum(available, axis=1, out=taken[:, 1:])
    limit = (taken[:, np.cumsum(sizes) - sizes] + most).astype(np.int32)
    thinned = np.empty_like(masks)
    thinned[:, order] = available & (taken[:, 1:] <= np.repeat(limit, sizes, axis=1))
    return thinned
