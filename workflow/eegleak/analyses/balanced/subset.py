"""The balanced subset."""

import numpy as np

from eegleak.core.design import Design, crosstab
from eegleak.core.errors import NotApplicable
from eegleak.core.seeds import stream


def balanced_rows(design: Design, seed: int) -> np.ndarray:
    """Equally many windows of each person and class, and equally many people in each class.

    The number is that of the person with fewest. People who lack a class, or who have less than
    half of what is usual, are left out rather than shrink everyone's share.
    """
    rng, counts = stream(seed, "balanced"), design.counts
    fewest = counts.max(axis=1) if design.level == "subject" else counts.min(axis=1)
    if not fewest.any():
        raise NotApplicable("nobody has every class")
    people = np.flatnonzero(fewest >= np.median(fewest[fewest > 0]) / 2)
    each = fewest[people].min()
    if design.level == "subject":
        by_class = [people[counts[people, label] > 0] for label in range(len(design.classes))]
        size = min(map(len, by_class))
        people = np.concatenate([rng.choice(members, size, replace=False) for members in by_class])
    chosen = np.zeros(len(design), dtype=bool)
    for person in people:
        for label in np.flatnonzero(counts[person]):
            own = np.flatnonzero((design.subject == person) & (design.y == label))
            chosen[rng.choice(own, each, replace=False)] = True
    rows = np.flatnonzero(chosen)
    if not len(rows) or (crosstab(design.group[rows], design.y[rows]) > 0).sum(axis=0).min() < 2:
        raise NotApplicable("too few people have enough windows of each class")
    return rows
