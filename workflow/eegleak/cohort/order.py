"""Whether the label follows the order in time, and what that order scores with no signal."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

from eegleak.core.design import Design, codes, first_of, rank_within
from eegleak.core.errors import listing
from eegleak.core.findings import Finding, finding
from eegleak.core.ordering import EARLIER, LATER, as_words
from eegleak.core.wording import number

UNFIXED = "Holding people out does not remove this."
FEWEST_IN_ORDER = {"window": 4, "recording": 6}
# Slow drift cannot follow a label that changes much faster than this.
STRETCHES = 24
ALPHA = 0.004
# Each person is scored by the others' order, which doubles the variance of the sum.
WIDENING = 2**0.5
LEAST_ABOVE_CHANCE = 0.1
NUMBERED = re.compile(r"(visit|session|ses|day|night|week|month|year|time ?point|time) ?\d+")


def order_finding(design: Design, stretches: dict[str, np.ndarray]) -> Iterator[Finding]:
    """`stretches` are those of `clocks`."""
    if design.level == "subject":  # as the halves of a number that varies within people can be
        return
    scored = []
    for name, stretch in stretches.items():
        known = np.flatnonzero(stretch >= 0)
        is_enough = len(np.unique(design.group[known])) >= FEWEST_IN_ORDER[design.level]
        if is_enough and len(np.unique(design.y[known])) == len(design.classes):
            score, is_shown = score_alone(design.subset(known), stretch[known])
            if is_shown:
                scored.append((score, name, _shared_order(design, stretch)))
    if not scored:
        return
    score, name, order = max(scored, key=lambda entry: entry[0])
    alike = f"the same order for everyone ({order})" if order else "a similar order in most people"
    yield finding(
        "label_follows_order",
        f"The classes come in {alike}. With no signal at all, {name} alone scores {number(score)} "
        f"on new people, where chance is {number(design.chance)}. So the label cannot be told "
        f"from fatigue, drying gel or anything else that changes with time. {UNFIXED}",
        score=score,
    )


def named_by_time(design: Design) -> Iterator[Finding]:
    """Classes such as pre and post, whose names give the order that the data may not."""
    words = [as_words(name) for name in design.classes]
    numbered = [word for word in words if NUMBERED.fullmatch(word)]
    is_before_and_after = any(map(EARLIER.search, words)) and any(map(LATER.search, words))
    if design.level != "subject" and (is_before_and_after or len(numbered) > 1):
        yield finding(
            "label_follows_order",
            f"Going by their names ({listing(design.classes)}), the classes come in the same order "
            "for everyone. So the label cannot be told from practice, fatigue, a new fit of the "
            f"cap or anything else that changes with time. {UNFIXED}",
        )


def score_alone(design: Design, stretch: np.ndarray) -> tuple[float, bool]:
    """The balanced accuracy of naming the class that other people mostly have in that stretch.

    Also whether that is clearly above chance, by a one-sided t test over people.
    """
    weight = design.weight / design.shares.sum(axis=0)[design.y] / len(design.classes)
    mass = np.zeros((design.group.max() + 1, stretch.max() + 1, len(design.classes)))
    np.add.at(mass, (design.group, stretch, design.y), weight)
    others = mass.sum(axis=0) - mass
    others /= np.maximum(others.sum(axis=1, keepdims=True), 1e-12)
    best = np.isclose(others, others.max(axis=2, keepdims=True))
    right = (mass * best / best.sum(axis=2, keepdims=True)).sum(axis=(1, 2))
    beyond = right - mass.sum(axis=(1, 2)) * design.chance
    least = stats.t.ppf(1 - ALPHA, len(beyond) - 1) * beyond.std(ddof=1) * np.sqrt(len(beyond))
    return float(right.sum()), bool(beyond.sum() > max(WIDENING * least, LEAST_ABOVE_CHANCE))


def clocks(
    design: Design, windows: pd.DataFrame, started: np.ndarray | None
) -> Iterator[tuple[str, np.ndarray]]:
    """Ways to number stretches of time alike for everyone, with -1 where that is unknown.

    `started` is when each window's recording began, where the files say.
    """
    if design.level == "subject":
        return
    if design.level == "window":
        since = design.start if design.start is not None else design.trial
        if since is not None:
            since = since - pd.Series(since).groupby(design.recording).transform("min").to_numpy()
            cuts = np.quantile(since, np.arange(1, STRETCHES) / STRETCHES)
            yield "the time since the start", np.searchsorted(cuts, since, side="right")
            sizes = np.bincount(design.recording)[design.recording]
            share = (rank_within(design.recording, since) + 0.5) / sizes
            yield "the share of the recording that has passed", (share * STRETCHES).astype(int)
        return

    first = first_of(design.recording)
    recordings = windows.iloc[first].assign(started=np.nan if started is None else started[first])
    if design.start is not None:
        span = pd.Series(design.start).groupby(design.recording).agg(["min", "max"]).to_numpy()
        recordings = recordings.assign(first=span[:, 0], last=span[:, 1])
    place, by_name = np.full(len(first), -1), False
    for _, own in recordings.reset_index(drop=True).groupby("subject"):
        if own["label"].nunique() < 2:
            continue
        if own["started"].notna().all() and own["started"].is_unique:
            keys = own["started"]
        elif "first" in own and (np.sort(own["first"])[1:] > np.sort(own["last"])[:-1]).all():
            keys = own["first"]
        elif own["recording"].str.replace(r"\d+", "", regex=True).nunique() == 1:
            keys = own["recording"].map(lambda name: re.sub(r"\d+", lambda n: n[0].zfill(9), name))
            by_name = True
        else:
            continue
        place[own.index] = codes(keys)
    how = ", going by the numbers in their names," if by_name else ""
    yield f"the order of the recordings{how}", place[design.recording]


def _shared_order(design: Design, stretch: np.ndarray) -> str | None:
    """The order of the classes, if it is the same wherever it is known."""
    if design.level == "window":
        rows, within = design.order, design.recording
    else:
        rows, within = np.lexsort((stretch, design.subject)), design.subject
    rows = rows[stretch[rows] >= 0]
    begins = rows[np.r_[True, (np.diff(design.y[rows]) != 0) | (np.diff(within[rows]) != 0)]]
    orders = set(pd.Series(design.y[begins]).groupby(within[begins]).agg(tuple))
    return listing(design.classes[label] for label in orders.pop()) if len(orders) == 1 else None
