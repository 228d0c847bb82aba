"""Where each recording has one label: whose signal goes under each file's name.

A script may take its labels from a sheet, a folder's name or a file's name. So every name keeps
its label, and the signals move. The signals under one person's names are always one person's.
"""

from collections import defaultdict
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.config.datasets import Dataset
from eegleak.core.design import Design, codes, first_of
from eegleak.core.errors import NotApplicable
from eegleak.core.seeds import stream
from eegleak.placebos.draws import NEGLIGIBLE, PlaceboLabels, design_of, explained
from eegleak.sources.recording import Recording


class Donors:
    def __init__(self, recordings: list[Recording], dataset: Dataset, seed: int) -> None:
        if len({r.path for r in recordings}) < len(recordings):
            raise NotApplicable(
                "one file is listed for several people, so its signal cannot move without theirs. "
                "Give each person files of their own"
            )
        self.recordings, self.seed = recordings, seed
        described = {"subject", "label", "family", "stimulus"}
        rows = pd.DataFrame(r.model_dump(include=described) for r in recordings)
        design = design_of(rows.assign(recording=[r.name for r in recordings]), dataset)
        self.files_of = [np.flatnonzero(design.subject == s) for s in range(len(design.subjects))]
        formats = [[Path(recordings[i].path).suffix.lower() for i in own] for own in self.files_of]
        if any(len(set(own)) > 1 for own in formats):
            raise NotApplicable(_MIXED_FORMATS)
        self.format = codes(pd.Series(own[0] for own in formats))[design.subject]
        self.design, self.strata = self._alike(design)
        self.draws = PlaceboLabels(self.design, seed, self.strata)
        self.description = self.draws.description
        counts = np.bincount(design.subject)[design.subject]
        if codes(self.strata, counts).max() > self.strata.max() and (
            design.level == "subject" or self.draws.swaps_shares
        ):
            self.description += (
                "; a person who takes the place of one with more files repeats some of theirs, "
                "and one who takes the place of one with fewer leaves some out"
            )

    def _alike(self, design: Design) -> tuple[Design, np.ndarray]:
        """People swap with those who have as many files, unless that number tells the label."""
        count = np.bincount(design.subject)[design.subject]
        family = [np.bincount(design.group, weights)[design.group] for weights in (None, 1 / count)]
        unrelated = replace(design, group=design.subject)
        for chosen, strata in (
            (design, codes(self.format, family[0], family[1].round())),
            (unrelated, codes(self.format, count)),
            (unrelated, self.format),
        ):
            if not design.label.any() or explained(design.truth, strata) <= 2 * NEGLIGIBLE:
                return chosen, strata
        raise NotApplicable(_MIXED_FORMATS)

    def of_draw(self, draw: int) -> list[Recording]:
        """For each recording's name, the recording whose signal it gets."""
        if not draw:
            return self.recordings
        design, labels = self.design, self.draws.permuted(draw)
        rng = stream(self.seed, "placebo", draw)
        donor = np.arange(len(design))
        if design.level == "subject":
            for place, person in self._between_people(labels, rng):
                self._fill(donor, self.files_of[place], self.files_of[person])
            return [self.recordings[index] for index in donor]
        for own in self.files_of:
            places = own[np.argsort(design.label[own], kind="stable")]
            donor[places] = own[np.argsort(labels[own], kind="stable")]
        if self.draws.swaps_shares:
            shuffled, stratum = donor.copy(), self.strata[first_of(design.subject)]
            for people in (np.flatnonzero(stratum == s) for s in np.unique(stratum)):
                for place, person in zip(people.tolist(), rng.permutation(people), strict=True):
                    theirs = rng.permutation(shuffled[self.files_of[person]])
                    self._fill(donor, self.files_of[place], theirs)
        return [self.recordings[index] for index in donor]

    def _between_people(
        self, labels: np.ndarray, rng: np.random.Generator
    ) -> list[tuple[int, int]]:
        """Pairs of a place and the person who takes it: one that has the person's new label."""
        moves, subject = self.draws.permutations.moves, self.design.subject
        places, donors = defaultdict(list), defaultdict(list)
        for unit, row in enumerate(first_of(moves.unit)):
            members = sorted(set(subject[moves.unit == unit]), key=lambda s: len(self.files_of[s]))
            places[moves.strata[unit], self.design.label[row]].append(members)
            donors[moves.strata[unit], labels[row]].append(members)
        return [
            pair
            for key, units in places.items()
            for members, index in zip(units, rng.permutation(len(units)), strict=True)
            for pair in zip(members, donors[key][index], strict=True)
        ]

    @staticmethod
    def _fill(donor: np.ndarray, places: np.ndarray, files: np.ndarray) -> None:
        donor[places] = [file for _, file in zip(places, cycle(files))]


_MIXED_FORMATS = (
    "the recordings' formats differ within a person or between the classes, so a signal cannot "
    "take another file's name. Save them all in one format"
)
