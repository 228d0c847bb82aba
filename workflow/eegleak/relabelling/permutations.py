"""Relabellings that the design allows: labels move as they were given, a unit at a time.

A relabelling must keep everything that a model could score by, except the tie between a window
and its label. That includes how long a label lasts, and how much each person has of each class.
"""

import math
from functools import cached_property

import numpy as np

from eegleak.core.design import Design, codes, crosstab, distinct_in, first_of, rank_within
from eegleak.core.errors import NotApplicable
from eegleak.core.seeds import stream
from eegleak.relabelling.moves import Moves, Rotations, Shuffles

MOST_ENUMERATED = 20_000
TRIED_MOVES = 100
NEGLIGIBLE_SPREAD = 0.005
# Moves are given up for safer ones if the true labels lie this far out among them.
USUAL_SPREAD = (0.1, 0.9)
# A swap that evens out the shares raises false alarms, so it is given up far sooner.
SAFE_SPREAD = (0.1, 0.5)
USUAL_CHANGES = (0.01, 0.99)


class Arrangements:
    """Arrangement 0 is the true labels. Each other one depends only on the seed and its number.

    `rows` are the windows to score them on, and `description` says what is permuted.
    """

    keeps_shares = True

    def __init__(
        self, design: Design, seed: int, moves: Moves, description: str, rows: np.ndarray
    ) -> None:
        self.design, self.seed, self.rows = design, seed, rows
        self.moves, self.description, self.count = moves, description, moves.count

    def arrangements(self, start: int, stop: int) -> np.ndarray:
        """Labels as (arrangements, windows). Fewer come back once all have been given."""
        if self.count <= MOST_ENUMERATED:
            return self._labels(self._all[start:stop])
        drawn = [
            self.moves.drawn(stream(self.seed, "permutation", i)) if i else self.moves.labels
            for i in range(start, stop)
        ]
        return self._labels(np.array(drawn))

    def smallest_p(self, permutations: int) -> float:
        """Renaming the classes changes no score, so such arrangements tie with the true one."""
        if permutations + 1 < self.count or self.count > MOST_ENUMERATED:
            return 1 / (1 + permutations)
        if self.design.values is None:
            labels, classes = self.moves.labels, len(self._truths)
            pairs = np.sort(labels * classes + self._all, axis=1)
            return float(np.mean((np.diff(pairs) > 0).sum(axis=1) < classes))
        # Nor does mirroring all numbers.
        truth = self.design.truth
        sums = (self._labels(one[None]) + truth for one in self._all)
        return (1 + any(np.ptp(own) < 1e-9 * np.ptp(truth) for own in sums)) / self.count

    def can_reach(self, p: float) -> bool:
        renamings = math.factorial(max(2, len(self.design.classes)))
        # Whole numbers, since a thousand people have more arrangements than a float can hold.
        return self.count // renamings >= 1 / p or self.smallest_p(self.count) <= p

    def _labels(self, arranged: np.ndarray) -> np.ndarray:
        return self._truths[arranged][:, self.moves.unit]

    @cached_property
    def _truths(self) -> np.ndarray:
        return self.design.truth[first_of(self.design.label)]

    @cached_property
    def _all(self) -> np.ndarray:
        """Every arrangement once, shuffled, so that any first few are a fair sample."""
        every = self.moves.every()
        others = every[(every != self.moves.labels).any(axis=1)]
        return np.vstack([self.moves.labels, stream(self.seed, "permutation").permutation(others)])


class Permutations(Arrangements):
    """Labels that mean nothing, even within one person.

    `keeps_shares` is false where the relabelled people differ more in their class shares than the
    real ones, which raises the scores on random windows.
    """

    def __init__(self, design: Design, seed: int) -> None:
        self.design, self.rows = design, np.arange(len(design))
        moves, description = self._chosen_moves()
        moved = moves.movable[moves.unit]
        if 2 * len(np.unique(design.subject[moved])) < len(design.subjects):
            raise NotApplicable(
                f"permuting {description} would leave most people's labels as they are"
            )
        super().__init__(design, seed, moves, description, self.rows)

    def _chosen_moves(self) -> tuple[Moves, str]:
        design = self.design
        if _stimuli_give_labels(design):
            assert design.stimulus is not None
            everywhere = np.zeros_like(design.y)
            return Shuffles(design.label, design.stimulus, everywhere), "the labels of the stimuli"
        if design.level == "subject":
            return _between_people(design)
        if design.level == "recording":
            shuffles = _within_people(design, design.recording)
            return self._fair(shuffles, design.subject, "recordings' labels within each person")

        unit = design.label_unit
        shuffles = Shuffles(design.label, unit, design.recording)
        description = "whole trials or runs within each recording"
        classes = distinct_in(design.recording, design.label).sum()
        is_timed = design.start is not None or design.trial is not None
        runs, recordings = unit.max() + 1, design.recording.max() + 1
        is_one_run_a_class = runs < 1.2 * min(classes, recordings * max(2, len(design.classes)))
        if (
            not is_timed
            or is_one_run_a_class
            or (design.trial is not None and self._is_shuffled(shuffles))
        ):
            return self._fair(shuffles, design.recording, description)
        description = "labels by a random shift in time within each recording"
        if design.trial is not None:
            by_trial = Rotations(design.label, unit, design.recording, design.order)
            if not self._share_spread(by_trial, design.recording, USUAL_SPREAD):
                return by_trial, description
        return Rotations(design.label, _steps(design), design.recording, design.order), description

    def _fair(self, shuffles: Shuffles, within: np.ndarray, description: str) -> tuple[Moves, str]:
        """Units of unequal length change a person's class shares when they swap labels."""
        spread = self._share_spread(shuffles, within, SAFE_SPREAD)
        self.keeps_shares = spread >= 0
        if spread <= 0:
            return shuffles, description
        self.rows = _equal_lengths(self.design, within)
        return shuffles, f"{description}, each cut to the same length"

    def _share_spread(self, moves: Moves, within: np.ndarray, usual: tuple[float, float]) -> int:
        """Whether the true class shares vary more (1) or less (-1) than the moved ones."""
        sizes = np.bincount(within)

        def spread(labels: np.ndarray) -> float:
            columns = self._profiles[labels[moves.unit]].T
            return math.sqrt(np.mean([(np.bincount(within, own) / sizes).var() for own in columns]))

        low, high = np.quantile([spread(labels) for labels in self._tried(moves)], usual)
        real = spread(moves.labels)
        return int(real > high + NEGLIGIBLE_SPREAD) - int(real < low - NEGLIGIBLE_SPREAD)

    def _is_shuffled(self, shuffles: Shuffles) -> bool:
        """Whether the label changes from trial to trial about as often as in a random order."""
        design = self.design
        first = design.order[np.sort(first_of(shuffles.unit[design.order]))]
        in_time, is_next = shuffles.unit[first], np.diff(design.recording[first]) == 0

        def changes(labels: np.ndarray) -> float:
            return round(np.abs(np.diff(self._profiles[labels[in_time]], axis=0))[is_next].sum(), 6)

        low, high = np.quantile(
            [changes(labels) for labels in self._tried(shuffles)], USUAL_CHANGES
        )
        return low <= changes(shuffles.labels) <= high

    @cached_property
    def _profiles(self) -> np.ndarray:
        """For each label, what is averaged for a person's shares. A number is scaled to match."""
        if self.design.values is None:
            return np.eye(len(self._truths))
        return ((self._truths - self._truths.mean()) / (2 * self.design.values.std()))[:, None]

    @staticmethod
    def _tried(moves: Moves) -> list[np.ndarray]:
        rng = np.random.default_rng(0)
        return [moves.drawn(rng) for _ in range(TRIED_MOVES)]


def _stimuli_give_labels(design: Design) -> bool:
    """Each stimulus has one label, each class has several stimuli, and people share stimuli."""
    if design.stimulus is None or design.level == "subject":
        return False
    stimuli, viewings = design.stimulus.max() + 1, codes(design.stimulus, design.group).max() + 1
    has_several = distinct_in(design.y, design.stimulus).min() > 1
    is_fixed = (distinct_in(design.stimulus, design.label) == 1).all()
    return bool(is_fixed and has_several and viewings > stimuli)


def _between_people(design: Design) -> tuple[Moves, str]:
    """Families with one label swap it with each other. In a mixed family, the members swap."""
    is_mixed = (distinct_in(design.group, design.label) > 1)[design.group]
    site = np.zeros_like(design.y) if design.site is None else design.site
    unit = codes(design.group, np.where(is_mixed, design.subject, 0))
    within = codes(is_mixed, np.where(is_mixed, design.group, site))
    description = "people's labels"
    description += "" if design.site is None else " within each site"
    description += (
        ", moving linked people together" if design.group.max() < design.subject.max() else ""
    )
    return Shuffles(design.label, unit, within), description


def _within_people(design: Design, unit: np.ndarray) -> Shuffles:
    """Relatives who have the same number of units of each class are relabelled alike."""
    first = first_of(unit)
    person, label = design.subject[first], design.y[first]
    alike = np.arange(len(design.subjects))  # no two people have the same numbers
    if design.values is None:
        alike = codes(design.group_of_subject, *crosstab(person, label).T)
    is_alone = np.bincount(alike)[alike[person]] == 1
    place = np.where(is_alone, np.arange(len(first)), rank_within(person, label))
    return Shuffles(design.label, codes(alike[person], place)[unit], alike[design.subject])


def _steps(design: Design) -> np.ndarray:
    """Equal steps along each recording, as long as they can be without spanning two runs."""
    unit = design.label_unit
    step = np.zeros(design.recording.max() + 1, dtype=np.int64)
    np.gcd.at(step, design.recording[first_of(unit)], np.bincount(unit))
    place = rank_within(design.recording, np.argsort(design.order))
    return codes(design.recording, place // step[design.recording])


def _equal_lengths(design: Design, within: np.ndarray) -> np.ndarray:
    """The first windows of each unit, as many as keep most of its person or recording."""
    unit = design.label_unit
    first, sizes = first_of(unit), np.bincount(unit)
    length = np.zeros_like(sizes)
    for stratum in np.unique(within):
        own = within[first] == stratum
        labels = design.y[first][own]
        longest = min(sizes[own][labels == label].max() for label in set(labels))
        choices = np.unique(sizes[own][sizes[own] <= longest])
        best = max(choices, key=lambda size: size * (sizes[own] >= size).sum())
        length[own & (sizes >= best)] = best
    return np.flatnonzero(rank_within(unit, np.argsort(design.order)) < length[unit])
