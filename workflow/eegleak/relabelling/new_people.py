"""Relabellings under which nothing carries over to new people, and all else is as it was.

What people share stays shared: a family or a batch moves as one, and labels stay in their site.
A person's own effect stays too. Their classes still differ, and only swap names.
"""

from dataclasses import replace

import numpy as np

from eegleak.core.design import Design, codes, crosstab, distinct_in, first_of, rank_within
from eegleak.core.errors import NotApplicable
from eegleak.core.folds import Folds, deal
from eegleak.core.seeds import stream
from eegleak.relabelling.moves import Moves, Shuffles
from eegleak.relabelling.permutations import Arrangements
from eegleak.statistics.intervals import LEVEL

MUCH_VARIANCE = 0.25
ONLY_THE_SITE = (
    "the label cannot be told from the site: there are too few sites, and too few people share "
    "one with someone whose label is different"
)


class Relabellings(Arrangements):
    """`units` are what the folds hold out: people, families, or batches of one label.

    To hold out something else, give a design whose `group` is that.
    """

    def __init__(self, design: Design, seed: int) -> None:
        self.batch, self.units = in_batches(design), held_out_units(design)
        self.site = _shared_sites(design)
        if self.batch.any():
            self.site = codes(np.where(self.batch, -1, self.site))
        rows = np.arange(len(design))
        if design.values is not None:
            moves, description = self._of_numbers(design)
        elif design.level == "subject" or self.batch.any():
            moves, description = self._of_people(design)
        else:
            moves, description = self._of_names(design)
            rows = _equal_classes(design)
        if self.batch.any():
            description = "the labels of whole sites"
            description += "" if self.batch.all() else ", or of people where a site has several"
        elif design.group.max() < design.subject.max():
            description += ", moving linked people together"
        super().__init__(design, seed, moves, description, rows)
        # Then the score's interval would decide, which takes the site for an effect.
        is_tied = not self.batch.any() and lies_between(design, self.site)
        if is_tied and not self.can_reach(LEVEL):
            raise NotApplicable(ONLY_THE_SITE)

    def folds(self, count: int, draw: int) -> Folds:
        """Of `rows`. Made without the labels, they treat the true ones like any others."""
        site = self.site[first_of(self.units)]
        fold = deal(site, count, stream(self.seed, "relabelling folds", draw))
        folds = without_relatives(self.design, Folds.partition(fold[self.units], self.units))
        return Folds(folds.train[:, self.rows], folds.test[:, self.rows], self.units[self.rows])

    def _of_people(self, design: Design) -> tuple[Moves, str]:
        """Families with one label swap it with each other. In a mixed family, the members swap."""
        is_mixed = (distinct_in(self.units, design.label) > 1)[self.units]
        unit = codes(self.units, np.where(is_mixed, codes(design.subject, design.label), 0))
        within = codes(self.site, np.where(is_mixed, self.units, -1))
        return Shuffles(design.label, unit, within), "people's labels" + self._in_sites

    def _of_names(self, design: Design) -> tuple[Moves, str]:
        """Those who have a single class swap it with each other."""
        has_several = (distinct_in(self.units, design.label) > 1)[self.units]
        within = np.where(has_several, self.units, -1 - self.site)
        moves = Shuffles(design.label, codes(self.units, design.label), codes(within))
        return moves, "the names of the classes within each person"

    def _of_numbers(self, design: Design) -> tuple[Moves, str]:
        """People swap their mean labels, and the rises and falls around a mean may be mirrored.

        The moves have a unit for each mean, then a pair of signs for each that can be mirrored.
        """
        units, first = self.units, first_of(self.units)
        varies = distinct_in(units, design.label) > 1
        means = np.bincount(units, design.truth * design.weight) / np.bincount(units, design.weight)
        means = np.where(varies, means, design.truth[first])
        self._around = design.truth - means[units]
        self._means, level = np.unique(means, return_inverse=True)
        sites = crosstab(units, self.site) > 0
        # A family's mean varies less than one person's, so it is swapped with its like.
        size = np.where(varies, distinct_in(units, design.subject), 1)
        strata = codes(size, np.unique(sites, axis=0, return_inverse=True)[1].ravel())
        # Mirroring would undo a difference between someone's sites.
        self._mirrored = np.flatnonzero(varies & (sites.sum(axis=1) == 1))
        pairs = np.arange(2 * len(self._mirrored))
        labels, within = np.r_[level, pairs % 2], np.r_[strata, len(strata) + pairs // 2]
        description = "people's labels" + self._in_sites
        if design.level != "subject":
            description = (
                f"people's mean labels{self._in_sites}, and whether their own labels rise or fall"
            )
        return Shuffles(labels, np.arange(len(labels)), codes(within)), description

    def _labels(self, arranged: np.ndarray) -> np.ndarray:
        if self.design.values is None:
            return super()._labels(arranged)
        count = self.units.max() + 1
        signs = np.ones((len(arranged), count))
        signs[:, self._mirrored] -= 2 * arranged[:, count::2]
        return self._means[arranged[:, self.units]] + signs[:, self.units] * self._around

    @property
    def _in_sites(self) -> str:
        return " within each site" if self.site.any() else ""


def lies_between(design: Design, units: np.ndarray) -> bool:
    """Whether much of the label's variance lies between these units. People count equally."""
    weight = design.weight / design.weight.sum()
    columns = np.eye(len(design.classes))[design.y].T if design.values is None else [design.values]
    between = total = 0.0
    for column in columns:
        around = column - weight @ column
        between += (np.bincount(units, weight * around) ** 2 / np.bincount(units, weight)).sum()
        total += weight @ around**2
    return between > MUCH_VARIANCE * total


def in_batches(design: Design) -> np.ndarray:
    """The windows of sites that have a single label, if most people are at such sites.

    Labels cannot move within such a site, so the site is then the unit.
    """
    site = _shared_sites(design)
    is_single = (distinct_in(site, design.label) == 1)[site]
    return is_single & (np.average(is_single, weights=design.weight) > 0.5)


def held_out_units(design: Design) -> np.ndarray:
    batch = in_batches(design)
    units = codes(batch, np.where(batch, _shared_sites(design), design.group))
    fewest = (crosstab(units, design.y) > 0).sum(axis=0).min()
    if batch.any() and fewest < (2 if design.values is None else 3):
        raise NotApplicable(ONLY_THE_SITE)
    return units


def without_relatives(design: Design, folds: Folds) -> Folds:
    """Someone from a tested batch may have relatives, or other recordings, in another."""
    train = np.stack([~np.isin(design.group, design.group[test]) for test in folds.test])
    return replace(folds, train=train)


def _shared_sites(design: Design) -> np.ndarray:
    """A site of one person or family is shared with nobody, so all of those count as one."""
    if design.site is None:
        return np.zeros_like(design.y)
    is_shared = (distinct_in(design.site, design.group) > 1)[design.site]
    return codes(np.where(is_shared, design.site, -1))


def _equal_classes(design: Design) -> np.ndarray:
    """Rows in which each of a person's classes is equally large, so that names can be swapped.

    That size is the geometric mean of theirs. A larger class is thinned evenly over time, and
    the windows of a smaller one are repeated.
    """
    counts = design.counts
    has = counts > 0
    size = np.exp(np.log(np.maximum(counts, 1)).sum(axis=1) / has.sum(axis=1)).round().astype(int)
    cell = np.repeat(np.arange(counts.size), (size[:, None] * has).ravel())
    along = (rank_within(cell, cell) + 0.5) / size[cell // counts.shape[1]]
    by_cell = design.order[np.argsort(design.cell[design.order], kind="stable")]
    starts = np.cumsum(counts) - counts.ravel()
    return np.sort(by_cell[starts[cell] + (along * counts.ravel()[cell]).astype(int)])
