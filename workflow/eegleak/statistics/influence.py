"""Each person's influence on a score. How much those differ is the score's uncertainty."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from eegleak.core.design import first_of

TINY = 1e-12


@dataclass
class Influence:
    """`values` and `leverage` are (draws, clusters, classes). A cluster is a person or a family.

    `leverage` is a cluster's share of a class's weight. A value is divided by √(1 - leverage),
    since the cluster moved the mean that it is measured from (Bell and McCaffrey 2002).
    """

    recalls: np.ndarray
    values: np.ndarray
    leverage: np.ndarray

    @classmethod
    def on_recalls(cls, shares: np.ndarray, recalls: np.ndarray, cluster: np.ndarray) -> Self:
        """On each class's Σ s r / Σ s, for shares (units, classes) and their recalls by draw."""
        weights, recalls = class_weights(shares, recalls), np.nan_to_num(recalls)
        means = (weights * recalls).sum(axis=1, keepdims=True)
        leverage = summed(weights, cluster)
        values = summed(weights * (recalls - means), cluster)
        return cls(means[:, 0], values / np.sqrt(np.maximum(1 - leverage, TINY)), leverage)

    @cached_property
    def squares(self) -> np.ndarray:
        return (self.leverage**2).mean(axis=0)

    @cached_property
    def is_one_class_each(self) -> bool:
        return bool((self.squares > 0).sum(axis=1).max() == 1)

    @property
    def count(self) -> int:
        return int((self.squares.sum(axis=1) > 0).sum())

    def effective(self, importance: np.ndarray) -> float:
        """How many clusters of equal weight would give a score as sure (Satterthwaite 1946).

        `importance` is how far the score moves with each class's recall.
        """
        parts = self.squares @ importance**2
        return float(parts.sum() ** 2 / max((parts**2).sum(), TINY**2))

    def degrees(self, importance: np.ndarray) -> float:
        """The usual degrees of freedom, or fewer where a few clusters carry most of the weight."""
        if (self.leverage > 0).sum(axis=1).min() < 2:
            return 0
        usual = self.count - (len(importance) if self.is_one_class_each else 1)
        return min(usual, 2 * self.effective(importance))

    def shortfall(self, importance: np.ndarray, in_full: bool = False) -> tuple[float, float]:
        """What it adds to a score's variance to raise each class's spread to that of all classes.

        Three patients can all score near 0 by luck, and then seem to have no spread. Unless
        `in_full`, the largest class keeps its own, and one with a tenth of its people is raised
        nine tenths of the way. The pair is for the draws' average and within a draw.
        """
        people = 1 / np.maximum(self.squares.sum(axis=0), TINY)
        share = 1 if in_full else 1 - people / people.max()

        def added(values: np.ndarray) -> float:
            spread = (values**2).sum(axis=1).mean(axis=0) * people
            pooled = np.average(spread, weights=np.maximum(people - 1, TINY))
            return float(np.maximum(pooled - spread, 0) * share / people @ importance**2)

        return added(self.values.mean(axis=0, keepdims=True)), added(self.values)


def variances(values: np.ndarray) -> tuple[float, float]:
    """From influences as (draws, clusters): that of their mean over draws, and within a draw."""
    return float((values.mean(axis=0) ** 2).sum()), float((values**2).sum(axis=1).mean())


def summed(values: np.ndarray, cluster: np.ndarray) -> np.ndarray:
    """Add up the second axis within each cluster."""
    order = np.argsort(cluster, kind="stable")
    return np.add.reduceat(values[:, order], first_of(cluster[order]), axis=1)


def class_weights(shares: np.ndarray, recalls: np.ndarray) -> np.ndarray:
    """Each unit's share of its class, among those that have a recall."""
    weights = np.where(np.isnan(recalls), 0, shares)
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), TINY)
