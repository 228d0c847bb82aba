"""Splits are data: masks of the rows that are trained on and tested."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from eegleak.core.design import crosstab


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


def hold_out(units: np.ndarray, y: np.ndarray, folds: int, rng: np.random.Generator) -> Folds:
    """Keep each unit (numbered from 0) in one fold, stratified by the classes that it has.

    There are fewer folds than asked for where that is what gives each fold every class.
    """
    present = crosstab(units, y) > 0
    folds = max(2, min(folds, present.sum(axis=0).min()))
    # Units with the rarest class are dealt first and in one run, which spreads it over all folds.
    by_rarity = present[:, np.argsort(present.sum(axis=0), kind="stable")]
    order = np.lexsort(~by_rarity.T[::-1])
    strata = np.zeros(len(order), dtype=np.int64)
    strata[order[1:]] = np.cumsum(np.diff(by_rarity[order], axis=0).any(axis=1))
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
