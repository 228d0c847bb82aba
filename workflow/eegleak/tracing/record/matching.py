"""Recognise rows that a script changed with arithmetic of its own.

A wrong match would be a false alarm, so each way of matching checks its answer against the values.
Each returns, for every row of `query`, its position in `known`, or None.
"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from eegleak.tracing.record.rows import AMBIGUOUS, MIXER, UNKNOWN, Lookup, Rows, spread

PROBES, MOST_COLUMNS = 24, 512
SIEVE = 2**22 - 1
SIGNS_IN_A_RUN = 48
# 14 values fall into a given order by chance once in 10^11 times.
ORDERED_VALUES = 14
MOST_PAIRS = 4 * 10**9


def shared_columns(query: Rows, known: Rows) -> tuple[np.ndarray, np.ndarray] | None:
    """Match on the columns that kept their values. Also returns those columns of `query`."""
    columns = query.measured[:: len(query.measured) // MOST_COLUMNS + 1]
    probes = query.values[spread(len(query), PROBES)].take(columns, 1)
    if not probes.size:
        return None
    pairs: dict[int, int] = {}
    # A value's last bits rule out nearly every other value at one look.
    sieve = np.zeros(SIEVE + 1, dtype=bool)
    sieve[probes.view(np.uint32) & SIEVE] = True
    passed = sieve[known.values.view(np.uint32) & SIEVE]
    for column in known.measured[passed.sum(axis=0)[known.measured] > len(probes) / 2]:
        present = known.values[passed[:, column], column]
        present = present[np.isin(present, probes)]
        if len(present) > len(probes) / 2:
            shares = np.isin(probes, present).mean(axis=0)
            if shares.max() > 0.6:
                pairs.setdefault(columns[shares.argmax()], column)
    # A column in which the script filled gaps would hide the rows that had them.
    whole = {
        q: k for q, k in pairs.items() if np.isin(query.values[:, q], known.values[:, k]).all()
    }
    used = whole or pairs
    if not used or len(used) * len(probes) < 4:
        return None
    found = Lookup(known.columns(list(used.values())).keys).find(query.columns(list(used)).keys)
    return (found, np.array(list(pairs))) if (found >= 0).mean() > 0.5 else None


def same_order(query: Rows, known: Rows, picks: Iterable[np.ndarray]) -> np.ndarray | None:
    """The first pick of known rows under which a column rises with one of the query's.

    Scaling and logarithms keep the order of a column's values, and a wrong row breaks it.
    """
    probes = spread(len(query), PROBES)
    orders = _orders(query.values[probes])
    for pick in picks:
        if len(query) < ORDERED_VALUES:
            enough = query.width == known.width and (len(query) - 1) * query.width >= 60
            # Labels look like an index too, and any column rises with one row that is repeated.
            enough = enough and len(np.unique(pick)) == len(pick)
            pairs = [(column, column) for column in range(query.width)] if enough else []
        else:
            theirs = _orders(known.values[pick[probes]])
            pairs = [(orders[order], theirs[order]) for order in theirs if order in orders][:3]
        if pairs and all(_rises(query.values[:, q], known.values[pick, k]) for q, k in pairs):
            return pick
    return None


def same_shape(query: Rows, known: Rows) -> np.ndarray | None:
    """Scaling a window by its own mean and spread keeps the order of the values within it."""
    if query.width != known.width or query.width < 16:
        return None
    found = known.by_shape.find(query.shapes)
    # Rounding makes two values equal in about one row in a thousand.
    return np.where(found < 0, AMBIGUOUS, found) if (found >= 0).mean() > 0.9 else None


def moves_with(query: Rows, known: Rows) -> bool:
    """Whether row i of the query was computed from row i of `known`, as by a filter or a ratio.

    The steps from one row to the next must correlate in every part of the table. Rows that were
    only sorted alike, by person or class, would correlate too, but their steps would not.
    """
    if len(query) != len(known) or len(query) < 120:
        return False
    ours, theirs = (np.diff(rows.values[:, :256], axis=0) for rows in (query, known))
    parts = np.array_split(np.arange(len(ours)), min(8, len(ours) // 59))
    agreement = [
        (np.sign(np.nan_to_num(ours[part])).T @ np.sign(np.nan_to_num(theirs[part]))) / len(part)
        for part in parts
    ]
    return bool(np.abs(agreement).min(axis=0).max() > 0.35 + 2.5 / np.sqrt(len(parts[0])))


def rescaled(query: Rows, known: Rows) -> np.ndarray | None:
    """Undo a scaling of each column, for rows that were picked with a mask.

    Such rows keep their neighbours, and scaling keeps which of two neighbours is higher. Runs of
    those signs anchor some rows. The anchors give the scaling, and the scaling gives every row.
    """
    if query.width != known.width:
        pairs = _column_pairs(query, known)
        if len(pairs) < 3:
            return None
        query, known = query.columns(list(pairs)), known.columns(list(pairs.values()))
    run = max(2, -(-96 // query.width))
    if min(len(query), len(known)) < run + 4:
        return None
    anchors = Lookup(_signs(known, run)).find(_signs(query, run))
    at = np.flatnonzero(anchors >= 0)[:500]
    if len(at) < 4:
        return None
    columns = known.measured[:8]
    ours, theirs = query.values[:, columns].astype(float), known.values[:, columns].astype(float)
    x, y = ours[at + run // 2], theirs[anchors[at] + run // 2]
    slope = np.median(np.diff(y, axis=0) / np.diff(x, axis=0), axis=0)
    restored = ours * slope + np.median(y - x * slope, axis=0)
    scale = theirs.std(axis=0)
    if len(columns) < 3 or not np.isfinite(restored / scale).all():
        return None
    from scipy.spatial import cKDTree

    distance, found = cKDTree(theirs / scale).query(restored / scale, distance_upper_bound=1e-3)
    return np.where(distance < 1e-3, found, UNKNOWN) if (distance < 1e-3).mean() > 0.9 else None


def noisy_copies(query: Rows, known: Rows) -> np.ndarray | None:
    """A copy with added noise or another gain is far nearer to its original than to any other row.

    A new row is about as near to several.
    """
    if query.width != known.width or query.width < 5 or min(len(query), len(known) / 4) < 4:
        return None
    if len(query) * len(known) > MOST_PAIRS:
        return None
    distinct = np.unique(known.keys, return_index=True)[1]
    theirs = np.nan_to_num(known.excerpt[distinct])
    middle, scale = theirs.mean(axis=0), theirs.std(axis=0)
    scale[scale == 0] = np.inf
    ours, theirs = (np.nan_to_num(query.excerpt) - middle) / scale, (theirs - middle) / scale
    if np.median(nearest(ours[spread(len(ours), PROBES)], theirs)[1]) > 0.6:
        return None
    found, ratio = nearest(ours, theirs)
    # New rows among the copies are further from their nearest than the copies are.
    distance = np.linalg.norm(ours - theirs[found], axis=1)
    is_copy = (ratio < 0.5) | ((ratio < 0.9) & (distance < 2 * np.median(distance)))
    # With only a few originals among many copies, the rows are an outlier's neighbours.
    is_spread = len(np.unique(found)) * 2 >= min(len(ours), len(theirs) / 10)
    return np.where(is_copy, distinct[found], UNKNOWN) if is_spread else None


def nearest(ours: np.ndarray, theirs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each of our rows the nearest of theirs, and its distance over that of the next.

    SciPy's trees are slow for rows as wide as these, and the script's interpreter may lack them.
    """
    found, ratios, lengths = [], [], (theirs**2).sum(axis=1)
    for part in np.array_split(ours, min(len(ours), len(ours) * len(theirs) // 2**22 + 1)):
        squares = lengths - 2 * part @ theirs.T  # less our own lengths, which change no order
        at = np.arange(len(part)), squares.argmin(axis=1)
        least, squares[at] = squares[at], np.inf
        first, second = ((part**2).sum(axis=1) + np.array([least, squares.min(axis=1)])).clip(1e-12)
        found.append(at[1])
        ratios.append(np.sqrt(first / second))
    return np.concatenate(found), np.concatenate(ratios)


def _column_pairs(query: Rows, known: Rows) -> dict[int, int]:
    """Known columns that somewhere rise and fall as one of the query's does, 48 times in a row."""
    if min(len(query), len(known)) <= SIGNS_IN_A_RUN:
        return {}
    theirs, pairs = (np.diff(known.values[:, :512], axis=0) > 0).T.tobytes(), {}
    for column in query.measured[:12]:
        ours = np.diff(query.values[:, column]) > 0
        for start in spread(len(ours) - SIGNS_IN_A_RUN + 1, PROBES)[::6]:
            run = ours[start : start + SIGNS_IN_A_RUN]
            if 0.2 < run.mean() < 0.8 and (at := theirs.find(run.tobytes())) >= 0:
                pairs[int(column)] = at // (len(known) - 1)
                break
    return pairs


def _orders(values: np.ndarray) -> dict[bytes, int]:
    rising = (np.diff(np.sort(values, axis=0), axis=0) > 0).sum(axis=0)
    # Any two counters or clocks rise together.
    rising[(np.diff(values, axis=0) >= 0).all(axis=0)] = 0
    order = np.argsort(values, axis=0, kind="stable").T
    return {order[c].tobytes(): int(c) for c in np.flatnonzero(rising >= ORDERED_VALUES - 1)}


def _rises(ours: np.ndarray, theirs: np.ndarray) -> bool:
    there = ~np.isnan(theirs)
    steps = np.diff(ours[there][np.lexsort((ours[there], theirs[there]))])
    return bool((steps >= 0).all() and (steps > 0).any())


def _signs(rows: Rows, run: int) -> np.ndarray:
    up = np.diff(rows.values[:, :96], axis=0) > 0
    steps = Rows((up * np.sqrt(np.arange(2, up.shape[1] + 2))).astype(np.float32, order="C")).keys
    weights = np.cumprod(np.full(run, MIXER))
    count = len(steps) - run + 1
    return np.sum([steps[at : at + count] * weights[at] for at in range(run)], axis=0)
