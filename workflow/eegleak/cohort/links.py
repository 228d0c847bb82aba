"""Whether the label goes with something, by one test for every design and kind of label.

The link has a part between groups of people and a part within each. The first is compared with
groups that swap labels, and the second with groups whose part changes its sign.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from eegleak.core.design import Design, codes, first_of
from eegleak.core.findings import Link

# All links of a cohort share this chance of a false alarm, and none gets more than the second.
FALSE_ALARMS = 0.06
MOST_FOR_ONE = 0.03
# A link is clear only if the data give no hint of it, and rule out one this strong. Between two
# classes, this correlation is a difference of 0.8 SD, which Cohen (1988) calls large.
HINT = 0.05
LARGE = 0.37
MOSTLY_KNOWN = 0.9
SHAPE_BINS = 5
SHUFFLES_AT_ONCE = 250


@dataclass
class Trait:
    """Something that the label may follow, with a value or NaN for each window.

    Of a "number", the mean, the spread and the shape are tested, and of a "rank" only the order.
    `weight` is its part in the false alarms. A link weaker than `least` is harmless.
    """

    code: str
    name: str
    values: np.ndarray
    kind: Literal["number", "rank", "category"]
    weight: float = 1.0
    least: float = 0.1


class Tested(NamedTuple):
    """`is_whole` says that the trait gives the label away entirely."""

    p: float
    strength: float
    at_most: float
    is_whole: bool


def links_of(design: Design, traits: Sequence[Trait]) -> list[Link]:
    tests = [_tested(design, trait) for trait in traits]
    # What the design makes impossible, such as age where everyone has every class, costs nothing.
    weights = [t.weight for t, own in zip(traits, tests, strict=True) if own and own.at_most > 0.01]
    alpha = min(FALSE_ALARMS / (sum(weights) or 1), MOST_FOR_ONE)
    links = []
    for trait, test in zip(traits, tests, strict=True):
        link = Link(code=trait.code, name=trait.name, status="unsure")
        if test:
            link.p, link.strength, link.at_most = test.p, test.strength, test.at_most
            is_known = design.weight @ ~np.isnan(trait.values) >= MOSTLY_KNOWN * len(design.counts)
            is_slight = test.at_most < trait.least
            if test.is_whole or (test.p <= alpha * trait.weight and test.strength >= trait.least):
                link.status = "found"
            elif is_known and (is_slight or (test.p > HINT and test.at_most < LARGE)):
                link.status = "clear"
        links.append(link)
    return links


def _tested(design: Design, trait: Trait) -> Tested | None:
    known = np.flatnonzero(~np.isnan(trait.values))
    labels = design.label[known]
    if len(np.unique(labels)) < max(2, len(design.classes)):
        return None
    values, weight = trait.values[known], design.weight[known] / design.weight[known].sum()
    levels = len(np.unique(values))
    if levels == 1:
        return Tested(1, 0, 0, False)
    has_few_levels = levels <= len(np.unique(codes(design.subject[known], labels, values))) / 2
    if design.is_one_person or (trait.kind == "category" and not has_few_levels):
        return None
    if design.values is None:
        y = np.eye(len(design.classes))[labels]
        # The same difference in SDs is a weaker correlation where a class is rare.
        rarity = float(np.sqrt(np.mean(1 / (weight @ y)) / len(design.classes)))
    else:
        y, rarity = design.values[known, None], 1.0
    y = _whitened(y, weight)

    # Windows of one group with one value are added up, so that the rest is quick.
    cell = codes(design.group[known], values)
    first, mass = first_of(cell), np.bincount(cell, weight)
    means = _sums(y * weight[:, None], cell) / mass[:, None]
    tests = [
        (share, *_compared(_whitened(x, mass), means, mass, codes(design.group[known][first])))
        for share, x in _views(values[first], trait.kind)
    ]
    strength = max(observed for _, _, observed, _ in tests)
    return Tested(
        p=min(1, *(p / share for share, p, _, _ in tests)),
        strength=min(1, strength * rarity),
        at_most=min(1, max(most for *_, most in tests) * rarity),
        is_whole=has_few_levels and strength**2 > y.shape[1] - 1e-6,
    )


def _views(values: np.ndarray, kind: str) -> Iterator[tuple[float, np.ndarray]]:
    """Columns that describe the values, each set with its share of the false alarms."""
    ranks = (stats.rankdata(values) - 0.5) / len(values)
    if kind == "category" or len(np.unique(values)) == 2:
        yield 1, pd.get_dummies(values, dtype=float).to_numpy()
    elif kind == "rank":
        yield 1, ranks[:, None]
    else:
        scores = stats.norm.ppf(ranks)[:, None]  # so that one mistyped age hides nothing
        yield 0.62, scores
        yield 0.31, scores**2
        yield 0.07, np.eye(SHAPE_BINS)[(ranks * SHAPE_BINS).astype(int)]


def _whitened(columns: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Uncorrelated columns with the same span, a mean of 0 and a variance of 1."""
    centred = columns - weight @ columns
    variances, axes = np.linalg.eigh(centred.T @ (centred * weight[:, None]))
    kept = variances > 1e-10 * max(variances.max(), 1e-12 * abs(columns).max() ** 2)
    return centred @ axes[:, kept] / np.sqrt(variances[kept])


def _sums(values: np.ndarray, unit: np.ndarray) -> np.ndarray:
    return np.add.reduceat(values[np.argsort(unit, kind="stable")], first_of(np.sort(unit)))


def _compared(
    x: np.ndarray, y: np.ndarray, mass: np.ndarray, group: np.ndarray
) -> tuple[float, float, float]:
    """The mid p-value, the size of the correlations, and the most that chance may have hidden."""
    weighted, count = x * mass[:, None], group.max() + 1
    of_x = _sums(weighted, group)
    of_y = _sums(y * mass[:, None], group) / np.bincount(group, mass)[:, None]
    within = _sums(weighted[:, :, None] * (y - of_y[group])[:, None], group).reshape(count, -1)
    observed = float(np.linalg.norm(weighted.T @ y))
    rng, sizes = np.random.default_rng(0), []
    for _ in range(16 if count < 500 else 4):
        swapped = of_y[rng.permuted(np.tile(np.arange(count), (SHUFFLES_AT_ONCE, 1)), axis=1)]
        signs = rng.choice([-1.0, 1.0], (SHUFFLES_AT_ONCE, count))
        total = (of_x.T @ swapped).reshape(SHUFFLES_AT_ONCE, -1) + signs @ within
        sizes.append(np.linalg.norm(total, axis=1))
    null = np.concatenate(sizes)
    beyond = (null > observed + 1e-9).sum() + (abs(null - observed) <= 1e-9).sum() / 2
    return (beyond + 0.5) / (len(null) + 1), observed, observed + float(np.quantile(null, 0.95))
