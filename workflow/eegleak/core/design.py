"""What the window table's columns say about the study: the one object that splits ask."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from eegleak.core.errors import InputError, NotApplicable, listing

ONE_PERSON = "it needs several people, and there is only one"


def codes(*columns: Any) -> np.ndarray:
    """Number the distinct combinations of some columns, in sorted order."""
    combined = np.zeros(len(columns[0]), dtype=np.int64)
    for column in columns:
        numbers, values = pd.factorize(column, sort=True, use_na_sentinel=False)
        combined = np.unique(combined * len(values) + numbers, return_inverse=True)[1]
    return combined


def crosstab(rows: np.ndarray, columns: np.ndarray, width: int = 0) -> np.ndarray:
    width = width or columns.max() + 1
    return np.bincount(rows * width + columns, minlength=(rows.max() + 1) * width).reshape(
        -1, width
    )


def distinct_in(units: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """How many different labels each unit has. Both are numbered from 0."""
    width = labels.max() + 1
    return np.bincount(np.unique(units * width + labels) // width)


def rank_within(units: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each row's place among the rows of its unit, from 0, in the order of `keys`."""
    order = np.lexsort((keys, units))
    sizes = np.bincount(units)
    rank = np.empty(len(units), dtype=np.int64)
    rank[order] = np.arange(len(units)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return rank


def first_of(units: np.ndarray) -> np.ndarray:
    """The first row of each unit."""
    return np.unique(units, return_index=True)[1]


@dataclass
class Design:
    """Each array has one entry a window, and numbers its values from 0.

    A `group` is a person, or people who must stay together: a family, or ids that share a
    recording. An `origin` is a recording together with its copies. `start` and `stop` are in any
    unit of time, and are None where the order of windows is unknown. Windows more than `gap` apart
    share no sample, even through the filter.

    Numeric labels stand in `values`, and all windows are then of one class. `weights` takes the
    place of the usual `weight`. `classes`, `subjects` and `sites` have the names.
    """

    classes: list[str]
    subjects: list[str]
    y: np.ndarray
    subject: np.ndarray
    group: np.ndarray
    recording: np.ndarray
    origin: np.ndarray
    session: np.ndarray | None = None
    site: np.ndarray | None = None
    trial: np.ndarray | None = None
    stimulus: np.ndarray | None = None
    values: np.ndarray | None = None
    start: np.ndarray | None = None
    stop: np.ndarray | None = None
    gap: float = 0.0
    weights: np.ndarray | None = None
    sites: list[str] | None = None

    @classmethod
    def of(
        cls,
        windows: pd.DataFrame,
        has_time: bool = False,
        gap_seconds: float = 0.0,
        gap_windows: int = 0,
        copies: Iterable[Sequence[Sequence[str]]] = (),
        together: Iterable[Sequence[str]] = (),
    ) -> Self:
        """`copies` lists pairs of (subject, recording) that hold the same data.

        `together` is as for `joined`.
        """
        recording = codes(windows["subject"], windows["recording"])
        subject = codes(windows["subject"])
        group, origin = subject.copy(), recording.copy()
        if "family" in windows:
            related = windows["family"].notna().to_numpy()
            eldest = pd.Series(subject[related]).groupby(codes(windows["family"][related]))
            group[related] = eldest.transform("min")
        for pair in copies:
            rows = [
                ((windows["subject"] == s) & (windows["recording"] == r)).argmax() for s, r in pair
            ]
            for units in (group, origin):
                units[np.isin(units, units[rows])] = units[rows].min()

        def known(column: str, *within: np.ndarray) -> np.ndarray | None:
            is_known = column in windows and windows[column].notna().all()
            return codes(*within, windows[column]) if is_known else None

        start = stop = None
        if has_time:
            timed = windows["onset"].notna().all()
            start = windows["onset" if timed else "window"].to_numpy(float)
            steps = pd.Series(start).sort_values().groupby(pd.Series(recording)).diff().dropna()
            step = float(steps.median()) if len(steps) else 1.0
            stop = start + (windows["duration"].fillna(step).to_numpy(float) if timed else 1)
            gap_seconds = max(gap_seconds, gap_windows * step)
        is_number = pd.api.types.is_float_dtype(windows["label"])
        return cls(
            classes=["all"] if is_number else sorted(windows["label"].unique()),
            subjects=sorted(windows["subject"].unique()),
            y=np.zeros(len(windows), np.int64) if is_number else codes(windows["label"]),
            values=windows["label"].to_numpy(float) if is_number else None,
            subject=subject,
            group=codes(group),
            recording=recording,
            origin=codes(origin),
            session=known("session"),
            site=known("site"),
            trial=known("trial", recording),
            stimulus=known("stimulus"),
            start=start,
            stop=stop,
            gap=gap_seconds,
            sites=sorted(windows["site"].dropna().unique()) if "site" in windows else None,
        ).joined(together)

    def joined(self, together: Iterable[Sequence[str]]) -> Self:
        """With each of these sets of people in one group."""
        group, place = self.group_of_subject.copy(), {s: i for i, s in enumerate(self.subjects)}
        for people in together:
            own = group[[place[person] for person in people]]
            group[np.isin(group, own)] = own.min()
        return replace(self, group=codes(group)[self.subject])

    def __len__(self) -> int:
        return len(self.y)

    def subset(self, rows: np.ndarray) -> "Design":
        """Some windows of every class, with people and the like numbered anew."""
        changed: dict[str, Any] = {
            name: values[rows] if values.dtype.kind == "f" else codes(values[rows])
            for name, values in vars(self).items()
            if isinstance(values, np.ndarray) and name in self.__dataclass_fields__
        }
        subjects = [self.subjects[index] for index in np.unique(self.subject[rows])]
        return replace(self, subjects=subjects, sites=None, **changed)

    @property
    def truth(self) -> np.ndarray:
        """What a model is to predict: the classes' numbers, or the values."""
        return self.y if self.values is None else self.values

    @cached_property
    def label(self) -> np.ndarray:
        """Numbers the distinct labels, of either kind."""
        return self.y if self.values is None else codes(self.values)

    @cached_property
    def has_every_label(self) -> np.ndarray:
        """For each person: whether they have every class or, of numbers, more than one."""
        needed = len(self.classes) if self.values is None else 2
        return distinct_in(self.subject, self.label) >= needed

    @cached_property
    def counts(self) -> np.ndarray:
        """Windows, as (people, classes)."""
        return crosstab(self.subject, self.y, len(self.classes))

    @cached_property
    def shares(self) -> np.ndarray:
        """The share of each person's windows that is of each class, as (people, classes)."""
        if self.weights is not None:
            return np.bincount(self.cell, self.weights, self.counts.size).reshape(self.counts.shape)
        return self.counts / self.counts.sum(axis=1, keepdims=True)

    @cached_property
    def weight(self) -> np.ndarray:
        """Each window's weight. A person's add up to 1, so that everyone counts equally."""
        return 1 / self.counts.sum(axis=1)[self.subject] if self.weights is None else self.weights

    @cached_property
    def cell(self) -> np.ndarray:
        """Each window's person and class, as its place in the flattened `counts`."""
        return self.subject * len(self.classes) + self.y

    def counts_in(self, rows: np.ndarray) -> np.ndarray:
        """`counts` for some of the windows."""
        return np.bincount(self.cell[rows], minlength=self.counts.size).reshape(self.counts.shape)

    @cached_property
    def group_of_subject(self) -> np.ndarray:
        return self.group[first_of(self.subject)]

    @cached_property
    def level(self) -> str:
        for level, units in (("subject", self.subject), ("recording", self.recording)):
            if (distinct_in(units, self.label) == 1).all():
                return level
        return "window"

    @cached_property
    def order(self) -> np.ndarray:
        """The rows by recording, and within it by time, or else by trial, or else as they are."""
        within = next((c for c in (self.start, self.trial) if c is not None), np.arange(len(self)))
        return np.lexsort((within, self.recording))

    @cached_property
    def label_unit(self) -> np.ndarray:
        """The windows that got their label together, and so are not independent."""
        if self.level == "subject":
            return codes(self.group, self.label)
        if self.level == "recording":
            return self.recording
        if self.trial is not None:
            return codes(self.trial, self.label)
        if self.start is None:
            return codes(self.recording, self.label)
        order = self.order
        runs = np.empty(len(self), dtype=np.int64)
        changes = (np.diff(self.label[order]) != 0) | (np.diff(self.recording[order]) != 0)
        runs[order] = np.r_[0, np.cumsum(changes)]
        return runs

    @cached_property
    def between_people(self) -> float:
        """The share of a numeric label's variance that lies between people's means."""
        means = np.bincount(self.subject, self.truth * self.weight) / self.shares.sum(axis=1)
        variance = np.average((self.truth - means.mean()) ** 2, weights=self.weight)
        return min(1.0, float(means.var() / variance)) if variance else 1.0

    @cached_property
    def independent_values(self) -> float:
        """About how many independent labels the variance of a numeric one rests on."""
        share = self.between_people
        return 1 / (share / (self.group.max() + 1) + (1 - share) / (self.label_unit.max() + 1))

    @property
    def has_window_split(self) -> bool:
        """With one row for each unrelated person, every split holds people out."""
        return len(self) > self.group.max() + 1

    @property
    def chance(self) -> float:
        return 1 / len(self.classes) if self.values is None else 0.0

    @property
    def is_one_person(self) -> bool:
        return len(self.subjects) == 1

    def need_several_people(self) -> None:
        """The first line of whatever compares people or holds them out, so that it is skipped."""
        if self.is_one_person:
            raise NotApplicable(ONE_PERSON)

    def check_labels_differ(self, where: str) -> None:
        if self.values is not None and not self.label.any():
            raise InputError(
                f"{where}: every window has the label {self.truth[0]:g}, so there is nothing to "
                "predict. Check the labels."
            )
        if self.values is None and len(self.classes) < 2:
            raise InputError(
                f"{where}: every window has the label '{self.classes[0]}', so there is nothing to "
                "classify. Check the labels, and that the other classes have windows."
            )

    def check_people_can_be_held_out(self, where: str) -> None:
        if self.is_one_person:
            raise InputError(
                f"{where}: there is only one subject ({self.subjects[0]}), and one subject cannot "
                "be held out. If there are more, check where their ids are read from. For a score "
                "within this person, the claim is same_session or next_session."
            )
        self.check_labels_differ(where)
        if self.values is not None and self.group.max() < 2:
            raise InputError(
                f"{where}: there are only {self.group.max() + 1} people or families, and a numeric "
                "label takes three: two to learn from and one to test. Add people."
            )
        groups = (crosstab(self.group, self.y) > 0).sum(axis=0)
        for index in np.flatnonzero(groups < 2):
            people = [self.subjects[s] for s in np.flatnonzero(self.counts[:, index])]
            who = f"one subject only ({listing(people)})"
            if len(people) > 1:
                who = f"people who share a family or a recording ({listing(people)})"
            raise InputError(
                f"{where}: the class '{self.classes[index]}' comes from {who}, "
                "so it cannot be in training while they are held out. Add people, or leave the "
                "class out with keep.classes."
            )
