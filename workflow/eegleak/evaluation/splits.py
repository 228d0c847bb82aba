"""Splits are data: each protocol is a function from the design to masks of rows."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from eegleak.cohort.design import Design, codes, crosstab, first_of
from eegleak.errors import NotApplicable


@dataclass
class Folds:
    """`train` and `test` are masks, as (splits, windows).

    Tuning and early stopping split the training rows again. They keep each of `units` whole, so
    that they hold out what the protocol holds out.
    """

    train: np.ndarray
    test: np.ndarray
    units: np.ndarray

    @classmethod
    def partition(cls, fold: np.ndarray, units: np.ndarray) -> Self:
        """Test each fold in turn. Rows of fold -1 are never tested."""
        test = fold == np.unique(fold[fold >= 0])[:, None]
        return cls(~test, test, units)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as saved:
            return cls(saved["train"], saved["test"], saved["units"])

    def __len__(self) -> int:
        return len(self.test)

    def rows(self) -> list[tuple[np.ndarray, np.ndarray]]:
        pairs = zip(self.train, self.test, strict=True)
        return [(np.flatnonzero(train), np.flatnonzero(test)) for train, test in pairs]

    def class_counts(self, y: np.ndarray) -> np.ndarray:
        """Training windows, as (splits, classes)."""
        return np.stack([(self.train & (y == c)).sum(axis=1) for c in range(y.max() + 1)], axis=1)


def deal(strata: np.ndarray, folds: int, rng: np.random.Generator) -> np.ndarray:
    """Deal items into folds like cards, stratum after stratum, so that each spreads evenly."""
    fold = np.empty(len(strata), dtype=np.int64)
    fold[np.argsort(strata + rng.random(len(strata)) / 2)] = np.arange(len(strata)) % folds
    return rng.permutation(folds)[fold]


def random_windows(
    strata: np.ndarray, rng: np.random.Generator, splits: int, test_size: float, folds: int | None
) -> Folds:
    """Ignore who a window is from. Every stratum is on both sides, in proportion."""
    units = np.arange(len(strata))
    if folds:
        return Folds.partition(deal(strata, folds, rng), units)
    test = np.zeros((splits, len(strata)), dtype=bool)
    for stratum in np.unique(strata):
        rows = np.flatnonzero(strata == stratum)
        size = min(max(1, round(test_size * len(rows))), len(rows) - 1)
        for mask in test:
            mask[rng.choice(rows, size, replace=False)] = True
    return Folds(~test, test, units)


def hold_out(units: np.ndarray, y: np.ndarray, folds: int, rng: np.random.Generator) -> Folds:
    """Keep each unit (numbered from 0) in one fold, stratified by the classes that it has.

    There are fewer folds than asked for where that is what gives each fold every class.
    """
    present = crosstab(units, y) > 0
    folds = max(2, min(folds, present.sum(axis=0).min()))
    # Units with the rarest class are dealt first and in one run, which spreads it over all folds.
    by_rarity = present[:, np.argsort(present.sum(axis=0), kind="stable")]
    strata = np.unique(~by_rarity, axis=0, return_inverse=True)[1].ravel()
    best, best_cover = strata, (-1, -1)
    for _ in range(50):
        fold = deal(strata, folds, rng)
        held = (fold == np.arange(folds)[:, None]).astype(int) @ present
        cover = int((held < present.sum(axis=0)).sum()), int((held > 0).sum())
        if cover > best_cover:
            best, best_cover = fold, cover
        if cover == (held.size, held.size):
            break
    return Folds.partition(best[units], units)


def subject_held_out(design: Design, folds: int, rng: np.random.Generator) -> Folds:
    held_out = hold_out(design.group, design.y, folds, rng)
    # With a few people who each lack classes, only single people leave every class in training.
    return held_out if held_out.class_counts(design.y).all() else leave_one_subject_out(design)


def leave_one_subject_out(design: Design) -> Folds:
    return Folds.partition(design.group, design.group)


def session_held_out(design: Design, folds: int) -> Folds:
    """Test a session of people whose other sessions are in training."""
    if design.session is None:
        raise NotApplicable("not every recording has a session")
    units = codes(design.group, design.session)
    person, name = design.group[first_of(units)], design.session[first_of(units)]
    sessions = np.bincount(person)
    if sessions.max() < 2:
        raise NotApplicable("nobody has more than one session")
    # Names that people share (1, 2) are held out as such. Others (dates) go by their order.
    if name.max() + 1 > sessions.max():
        name = np.arange(len(person)) - first_of(person)[person]
    fold = (name % folds)[units]
    held_out = Folds.partition(fold, units)
    known = np.stack([np.isin(design.group, design.group[train]) for train in held_out.train])
    tested = (held_out.test & known).any(axis=1)
    return Folds(held_out.train[tested], (held_out.test & known)[tested], units)


def site_held_out(design: Design, folds: int, rng: np.random.Generator) -> Folds:
    """Test whole sites. Someone recorded at two sites is not in training while tested."""
    if design.site is None or not design.site.any():
        raise NotApplicable("the data does not name two sites")
    count = design.site.max() + 1
    fold = np.arange(count) if count <= folds else deal(np.zeros(count), folds, rng)
    test = Folds.partition(fold[design.site], design.site).test
    train = np.stack([~np.isin(design.group, design.group[mask]) for mask in test])
    return Folds(train, test, design.site if count > 2 else design.group)
