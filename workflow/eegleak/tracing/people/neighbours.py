"""Without ids, see whether a split cuts through runs of like rows, as recordings leave them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from eegleak.tracing.record.events import Fitting, Test
from eegleak.tracing.record.ledger import Sighting
from eegleak.tracing.record.rows import RowSet, members

LEAST_ROWS = 60
# Holding out whole people or stretches leaves few tested rows next to a trained one.
LEAST_SHARE = 0.3
LEAST_LIKENESS = 0.1


class Adjacency(NamedTuple):
    """`is_leak` if the likeness fades within a few rows, so that it is not just that of a class."""

    fit: Fitting
    beside: int
    tested: int
    is_leak: bool


def cuts(sightings: list[Sighting], scored: dict[Test, RowSet]) -> list[Adjacency]:
    """The first test of each line whose rows have their neighbours in training."""
    found = []
    firsts = {test.fit.place: test for test in reversed(list(scored))}
    longest = sorted(sightings, key=lambda sighting: -len(sighting.ids))[:5]
    for test in firsts.values():
        tested_ids, trained_ids = members(scored[test]), members(test.fit.rows & ~scored[test])
        for sighting in longest:
            tested, trained = (np.isin(sighting.ids, ids) for ids in (tested_ids, trained_ids))
            beside = tested & (np.append(trained[1:], False) | np.append(False, trained[:-1]))
            if len(tested) < LEAST_ROWS or beside.sum() < max(8, LEAST_SHARE * tested.sum()):
                continue
            near, far = max(map(_likeness, sighting.summaries))
            least = max(LEAST_LIKENESS, 3.5 / np.sqrt(len(tested)))
            if near > least:
                is_leak = bool(near - far > least)
                found.append(Adjacency(test.fit, int(beside.sum()), int(tested.sum()), is_leak))
                break
    return found


def _likeness(rows: np.ndarray) -> tuple[float, float]:
    """The typical column's rank correlation with the next row, and with one far down the table."""
    scores = _rank_scores(rows[:50_000])
    if not scores.size:
        return 0.0, 0.0
    near, far = (
        1 - float(np.median(((scores[lag:] - scores[:-lag]) ** 2).mean(axis=0))) / 2
        for lag in (1, max(6, len(scores) // 20))
    )
    return near, far


def are_alike(rows: np.ndarray, people: np.ndarray) -> bool:
    """Whether one person's rows are clearly more alike than chance makes them."""
    counts = np.bincount(people + 1)
    groups = int((counts > 0).sum())
    if groups == len(rows):  # then their order does not matter
        return True
    scores = _rank_scores(rows)
    if groups < 2 or not scores.size:
        return False
    sums = np.stack([np.bincount(people + 1, column) for column in scores.T], axis=1)
    between = (sums**2 / counts.clip(1)[:, None]).sum(axis=0) / (groups - 1)
    return bool(between.mean() > 1 + 3 * np.sqrt(2 / (groups - 1)) / min(2, np.sqrt(len(between))))


def _rank_scores(rows: np.ndarray) -> np.ndarray:
    columns = np.nan_to_num(rows).T
    ranks = np.stack([np.unique(column, return_inverse=True)[1] for column in columns], axis=1)
    varied = ranks[:, ranks.max(axis=0) > 2].astype(float)
    return (varied - varied.mean(axis=0)) / varied.std(axis=0)
