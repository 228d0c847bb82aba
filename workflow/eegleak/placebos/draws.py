"""Labels that mean nothing, on which every honest pipeline must score no more than chance.

That asks for more than a permutation test does. Whatever a relabelling keeps of the real labels,
such as each site's or each person's class shares, an honest model may learn and score by.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.config.datasets import Dataset, Eegmat, Simulated
from eegleak.core.design import Design, codes, crosstab, first_of
from eegleak.core.errors import NotApplicable
from eegleak.core.seeds import stream
from eegleak.relabelling.permutations import Permutations
from eegleak.tables.typed_numbers import as_numbers

# Of the labels' variance. Below this, what stays of the real labels is too little to score by.
NEGLIGIBLE = 0.02


def design_of(rows: pd.DataFrame, dataset: Dataset, has_time: bool = False) -> Design:
    """`rows` has the labels as typed."""
    if not isinstance(dataset, Simulated | Eegmat) and dataset.label_type == "number":
        remedy = "Correct it or, if the labels are classes, remove label_type."
        values = as_numbers(Path(dataset.path), rows[["label"]], dataset.decimal, None, remedy)
        if len(unknown := rows[values["label"].isna()]):
            raise NotApplicable(
                f"{unknown['subject'].iloc[0]} has no number as a label. Fill it in"
            )
        rows = rows.assign(label=values["label"])
    return Design.of(rows, has_time)


def explained(labels: np.ndarray, by: np.ndarray) -> float:
    """The share of the labels' variance that lies between the values of `by`.

    For numbers that is eta squared, and for classes Goodman and Kruskal's tau.
    """
    if labels.dtype.kind == "f":
        return float(pd.Series(labels).groupby(by).transform("mean").var() / labels.var(ddof=1))
    counts = crosstab(codes(by), labels)
    overall = ((counts.sum(axis=0) / len(labels)) ** 2).sum()
    within = (counts**2 / counts.sum(axis=1, keepdims=True)).sum() / len(labels)
    return float((within - overall) / (1 - overall))


class PlaceboLabels:
    """Draw 0 is the true labels. With one label a person, labels move only `within` strata."""

    def __init__(self, design: Design, seed: int, within: np.ndarray | None = None) -> None:
        if not design.label.any():
            raise NotApplicable("every label is the same, so none can move")
        self.design, self.seed = design, seed
        self.permutations = Permutations(replace(design, site=within), seed)
        moves = self.permutations.moves
        if design.level == "subject" and design.group.max() < design.subject.max():
            # Labels that stay within a family keep its mean. Then relatives must part.
            strata = moves.strata[moves.unit]
            if explained(design.truth, strata) > 2 * NEGLIGIBLE:
                self.permutations = Permutations(
                    replace(design, site=within, group=design.subject), seed
                )
        self.description = self.permutations.description.split(", each cut")[0].replace(
            " within each site", ""
        )
        unit = design.recording if design.level == "recording" else design.trial
        self._unit = np.arange(len(design)) if unit is None else unit
        first = first_of(self._unit)
        self.swaps_shares = (
            design.level != "subject"
            and "stimuli" not in self.description
            and explained(design.truth[first], design.subject[first]) > NEGLIGIBLE
        )
        if self.swaps_shares:
            swapped = "class shares" if design.values is None else "levels"
            self.description += f", and their {swapped} between people"

    def check_there_are(self, draws: int) -> None:
        if (others := self.permutations.count - 1) < draws:
            raise NotApplicable(
                f"permuting {self.description} gives only {others} other arrangements, and "
                f"{draws} are needed. Add people, or lower script.placebos"
            )

    def permuted(self, draw: int) -> np.ndarray:
        """A label for each row, numbered as in `Design.label`, moved as the design allows."""
        self.check_there_are(draw)
        truths = self.permutations.arrangements(draw, draw + 1)[0]
        return np.searchsorted(np.unique(self.design.truth), truths)

    def labels(self, draw: int) -> np.ndarray:
        """The same but, where class shares differ by person, each gets another's row of labels."""
        labels = self.permuted(draw)
        if not draw or not self.swaps_shares:
            return labels
        design, first = self.design, first_of(self._unit)
        start = first if design.start is None else design.start[first]
        order = np.lexsort((start, design.recording[first], design.subject[first]))
        people = np.split(order, np.flatnonzero(np.diff(design.subject[first][order])) + 1)
        rng, swapped = stream(self.seed, "placebo", draw), np.empty(len(first), labels.dtype)
        for own, donor in zip(people, rng.permutation(len(people)), strict=True):
            theirs = people[donor]
            stretched = (np.arange(len(own)) + rng.random()) * len(theirs) / len(own)
            swapped[own] = labels[first[theirs[stretched.astype(int)]]]
        return swapped[self._unit]
