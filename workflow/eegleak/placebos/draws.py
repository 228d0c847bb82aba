"""Labels that mean nothing, on which every honest pipeline must score no more than chance.

That asks for more than a permutation test does. Whatever a relabelling keeps of the real labels,
such as each site's or each person's class shares, an honest model may learn and score by.
"""

from dataclasses import replace

import numpy as np

from eegleak.core.design import Design, codes, crosstab, first_of
from eegleak.core.errors import NotApplicable
from eegleak.core.seeds import stream
from eegleak.statistics.relabelling import Permutations

# Of the labels' variance. Below this, what stays of the real labels is too little to score by.
NEGLIGIBLE = 0.02


def explained(labels: np.ndarray, by: np.ndarray) -> float:
    """The share of the labels' Gini impurity that `by` removes (Goodman and Kruskal's tau)."""
    counts = crosstab(codes(by), labels)
    overall = ((counts.sum(axis=0) / len(labels)) ** 2).sum()
    within = (counts**2 / counts.sum(axis=1, keepdims=True)).sum() / len(labels)
    return float((within - overall) / (1 - overall))


class Draws:
    """Draw 0 is the true labels. With one label a person, labels move only `within` strata."""

    def __init__(self, design: Design, seed: int, within: np.ndarray | None = None) -> None:
        if len(design.classes) < 2:
            raise NotApplicable(f"every label is '{design.classes[0]}', so none can move")
        self.design, self.seed = design, seed
        self.permutations = Permutations(replace(design, site=within), seed)
        self.description = self.permutations.description.split(", each cut")[0].replace(
            " within each site", ""
        )
        by_recording = design.level == "recording"
        self._unit = design.recording if by_recording else design.trial
        if self._unit is None:
            self._unit = np.arange(len(design))
        first = first_of(self._unit)
        self.trades_shares = (
            design.level != "subject"
            and "stimuli" not in self.description
            and explained(design.y[first], design.subject[first]) > NEGLIGIBLE
        )
        self.description += ", and their class shares between people" * self.trades_shares

    def check_there_are(self, draws: int) -> None:
        if (others := self.permutations.count - 1) < draws:
            raise NotApplicable(
                f"permuting {self.description} gives only {others} other arrangements, and "
                f"{draws} are needed. Add people, or lower script.placebos"
            )

    def permuted(self, draw: int) -> np.ndarray:
        """A label for each row, moved only as the design allows."""
        self.check_there_are(draw)
        return self.permutations.arrangements(draw, draw + 1)[0]

    def labels(self, draw: int) -> np.ndarray:
        """The same but, where class shares differ by person, each gets another's row of labels."""
        labels = self.permuted(draw)
        if not draw or not self.trades_shares:
            return labels
        assert self._unit is not None
        design, first = self.design, first_of(self._unit)
        start = first if design.start is None else design.start[first]
        order = np.lexsort((start, design.recording[first], design.subject[first]))
        people = np.split(order, np.flatnonzero(np.diff(design.subject[first][order])) + 1)
        rng, traded = stream(self.seed, "placebo", draw), np.empty(len(first), labels.dtype)
        for own, donor in zip(people, rng.permutation(len(people)), strict=True):
            theirs = people[donor]
            stretched = (np.arange(len(own)) + rng.random()) * len(theirs) / len(own)
            traded[own] = labels[first[theirs[stretched.astype(int)]]]
        return traded[self._unit]
