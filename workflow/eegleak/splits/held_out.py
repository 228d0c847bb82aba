"""Splits are data: each protocol is a function from the design to masks of rows."""

import numpy as np

from eegleak.core.design import Design, codes, crosstab, first_of
from eegleak.core.errors import NotApplicable
from eegleak.core.folds import Folds, deal
from eegleak.scoring.targets import target_of

ATTEMPTS = 20


def random_windows(
    strata: np.ndarray, rng: np.random.Generator, splits: int, test_size: float, folds: int | None
) -> Folds:
    """Ignore who a window is from. Every stratum is on both sides, in proportion."""
    units = np.arange(len(strata))
    if folds:
        return Folds.partition(deal(strata, folds, rng), units)
    test = np.zeros((splits, len(strata)), dtype=bool)
    for stratum in np.unique(strata):
        rows = np.flatnonzero(strata == stratum)
        size = min(max(1, round(test_size * len(rows))), len(rows) - 1)
        for mask in test:
            mask[rng.choice(rows, size, replace=False)] = True
    return Folds(~test, test, units)


def subject_held_out(design: Design, folds: int, rng: np.random.Generator) -> Folds:
    target = target_of(design.truth)
    held_out = target.hold_out(design.group, design.truth, folds, rng)
    # With a few people who each lack classes, only single people leave every class in training.
    return held_out if target.can_learn(held_out, design.truth) else leave_one_subject_out(design)


def leave_one_subject_out(design: Design) -> Folds:
    return Folds.partition(design.group, design.group)


def session_held_out(design: Design, folds: int) -> Folds:
    """Test a session of people whose other sessions are in training."""
    if design.session is None:
        raise NotApplicable("not every recording has a session")
    units = codes(design.group, design.session)
    person, name = design.group[first_of(units)], design.session[first_of(units)]
    sessions = np.bincount(person)
    if sessions.max() < 2:
        raise NotApplicable("nobody has more than one session")
    # Names that people share (1, 2) are held out as such. Others (dates) go by their order.
    if name.max() + 1 > sessions.max():
        name = np.arange(len(person)) - first_of(person)[person]
    fold = (name % folds)[units]
    held_out = Folds.partition(fold, units)
    known = np.stack([np.isin(design.group, design.group[train]) for train in held_out.train])
    tested = (held_out.test & known).any(axis=1)
    return Folds(held_out.train[tested], (held_out.test & known)[tested], units)


def site_held_out(design: Design, folds: int, rng: np.random.Generator) -> Folds:
    """Test whole sites. Someone recorded at two sites is not in training while tested."""
    if design.site is None or not design.site.any():
        raise NotApplicable("the data does not name two sites")
    count = design.site.max() + 1
    fold = np.arange(count) if count <= folds else deal(np.zeros(count), folds, rng)
    test = Folds.partition(fold[design.site], design.site).test
    train = np.stack([~np.isin(design.group, design.group[mask]) for mask in test])
    for rows in train:
        has_class = design.counts_in(rows) > 0
        groups = [len(set(design.group_of_subject[own])) for own in has_class.T]
        if min(groups) < (2 if design.values is None else 3):
            whom = "people of each class" if design.values is None else "people"
            raise NotApplicable(f"without one of the sites, too few {whom} are left to learn from")
    return Folds(train, test, design.site if count > 2 else design.group)


def stimulus_held_out(design: Design, folds: int, rng: np.random.Generator) -> Folds:
    """Test some people on some stimuli, and train on other people and other stimuli.

    Every fold of people meets every fold of stimuli, so each window is tested once.
    """
    if design.stimulus is None:
        raise NotApplicable("the data names no stimulus (dataset.stimulus)")
    if not design.stimulus.any():
        raise NotApplicable("there is only one stimulus")
    stimuli = (crosstab(design.stimulus, design.y) > 0).sum(axis=0)
    if stimuli.min() < 2:
        raise NotApplicable(
            f"the class '{design.classes[stimuli.argmin()]}' has only one stimulus, so it cannot "
            "be learned from one stimulus and tested on another"
        )
    for _ in range(ATTEMPTS):
        people = subject_held_out(design, folds, rng).test[:, None]
        shown = (
            target_of(design.truth).hold_out(design.stimulus, design.truth, folds, rng).test[None]
        )
        test = (people & shown).reshape(-1, len(design))
        train = (~people & ~shown).reshape(test.shape)
        used = test.any(axis=1)
        crossed = Folds(train[used], test[used], design.group)
        if crossed.class_counts(design.y).all():
            return crossed
    raise NotApplicable("no class is left in training once both people and stimuli are held out")
