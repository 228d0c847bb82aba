"""Splits that hold people out, in the shape of those that they replace."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from eegleak.tracing.labels import are_classes


def in_order(people: np.ndarray, labels: np.ndarray | None, seed: Sequence[int]) -> np.ndarray:
    """Everyone, shuffled so that any stretch of them has its share of each class."""
    rng = np.random.default_rng(seed)
    names = rng.permutation(np.unique(people))
    if labels is None or not are_classes(labels):
        return names
    classes = np.unique(labels, return_inverse=True)[1]
    usual = np.array([np.bincount(classes[people == name]).argmax() for name in names])
    places = np.zeros(len(names))
    for alike in (usual == each for each in np.unique(usual)):
        places[alike] = (np.arange(alike.sum()) + 0.5) / alike.sum()
    return names[np.lexsort((usual, places))]


def one_split(
    people: np.ndarray, labels: np.ndarray | None, sizes: Sequence[int], turn: int, seed: int
) -> list[np.ndarray]:
    """The rows of each side, training first. In successive turns the last side meets everyone."""
    count = len(np.unique(people))
    heads = [max(1, round(count * size / len(people))) for size in sizes[:0:-1]]
    while sum(heads) >= count:
        heads[int(np.argmax(heads))] -= 1
    turns = -(-count // heads[0])
    order = in_order(people, labels, [seed, turn // turns])
    order = np.roll(order, -(turn % turns * count // turns))
    rng = np.random.default_rng([seed, turn])
    parts = np.split(order, np.cumsum(heads))[::-1]
    sides = [rng.permutation(np.flatnonzero(np.isin(people, part))) for part in parts]
    if sum(sizes) < len(people):  # the script leaves some rows unused
        sides[0] = sides[0][: sizes[0]]
    return sides


def k_folds(
    people: np.ndarray, labels: np.ndarray | None, count: int, seed: Sequence[int]
) -> list[list[np.ndarray]]:
    """With fewer people than folds, each is a fold."""
    order = in_order(people, labels, seed)
    tested = (np.isin(people, part) for part in np.array_split(order, min(count, len(order))))
    return [[np.flatnonzero(~test), np.flatnonzero(test)] for test in tested]


def holds_people_out(people: np.ndarray, sides: Sequence[np.ndarray]) -> bool:
    each = [np.unique(people[side]) for side in sides]
    return sum(map(len, each)) == len(np.unique(np.concatenate(each)))


def picked(data: Any, rows: np.ndarray) -> Any:
    """These rows, in the kind of container that they were in."""
    if hasattr(data, "shape"):
        return getattr(data, "iloc", data)[rows]
    return [data[row] for row in rows]
