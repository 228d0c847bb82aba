"""Ids that belong together though nobody said so: one person enrolled twice, or a matched pair."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize, scale

from eegleak.core.design import Design, codes, crosstab, first_of, rank_within
from eegleak.core.errors import listing
from eegleak.core.findings import FEWEST_TO_COMPARE, Finding, finding
from eegleak.core.wording import counted

FEWEST_FEATURES = 4
FEWEST_A_SITE = 3
LEAST_SHRINKAGE = 0.2
NEIGHBOURS = 9
MOST_FEATURES = 400
WINDOWS_A_PERSON = 100
ALPHA = 0.015
# Towards the sign that many were enrolled twice, no one pair counts for more than this p.
LEAST_P = 0.01
# Once that sign is there, a pair is named if it is this unusual.
UNUSUAL = 0.4
FEWEST_MATCHES = 6
MATCHED_SHARE = 0.9


def lookalikes(design: Design, features: pd.DataFrame) -> Iterator[Finding]:
    """Ids that are far closer to each other than to anyone else.

    Among strangers who vary in d ways, the distance to the nearest is under a share r of that to
    the next with probability r ** d (Facco et al. 2017). The further neighbours give d. Fisher's
    method combines the pairs, since many that are a little unusual are a sign too.
    """
    people = len(design.subjects)
    if people < FEWEST_TO_COMPARE or (features.max() > features.min()).sum() < FEWEST_FEATURES:
        return
    search = NearestNeighbors(n_neighbors=min(NEIGHBOURS, people // 2))
    portraits = _portraits(design, features)
    distance, nearest = search.fit(portraits).kneighbors()
    logs = np.log(np.maximum(distance, 1e-9))
    ways = 1 / max((np.diff(logs[:, 1:]) * np.arange(2, logs.shape[1])).mean(), 1e-9)
    other, group = nearest[:, 0], design.group_of_subject
    p = np.exp(ways * (logs[:, 0] - logs[:, 1]))
    first = np.flatnonzero((other[other] == np.arange(people)) & (group < group[other]))
    p = np.sqrt(p * p[other])[first]
    are_many = stats.gamma.sf(-np.log(np.maximum(p, LEAST_P)).sum(), people // 2) < ALPHA
    found = [(a, other[a]) for a in first[p < (UNUSUAL if are_many else ALPHA / people)]]
    if 4 * len(found) > people:
        # Most were enrolled twice, so the rest likely were too. Each missed pair would leak.
        found += _closest_pairs(portraits, np.setdiff1d(np.arange(people), found))
    if pairs := [[design.subjects[a], design.subjects[b]] for a, b in sorted(found)]:
        yield finding(
            "lookalike_subjects",
            f"In {counted(len(pairs), 'pair')} of ids, the two look like each other: "
            f"{listing(f'{a} and {b}' for a, b in pairs)}. Each may be one person enrolled twice, "
            "two relatives or a matched pair, and there may be others that were missed. Give one "
            "person one id, and name relatives and pairs as a family.",
            (person for pair in pairs for person in pair),
            pairs=pairs,
        )


def _closest_pairs(portraits: np.ndarray, people: np.ndarray) -> Iterator[tuple[int, int]]:
    """The two of `people` who are most alike, then the next two, while they point the same way."""
    likeness = np.triu(portraits[people] @ portraits[people].T, 1)
    while likeness.max(initial=0) > 0:
        a, b = np.unravel_index(likeness.argmax(), likeness.shape)
        yield people[a], people[b]
        likeness[[a, b]] = likeness[:, [a, b]] = 0


def _portraits(design: Design, features: pd.DataFrame) -> np.ndarray:
    """The direction in which each person differs from others of their label and their site.

    Features that rise and fall together count once, which finds twice as many pairs in real EEG.
    """
    rng = np.random.default_rng(0)
    place = rank_within(design.subject, np.arange(len(design)))
    step = -(-design.counts.sum(axis=1) // WINDOWS_A_PERSON)
    rows = np.flatnonzero(place % step[design.subject] == 0)
    columns = np.sort(rng.permutation(features.shape[1])[:MOST_FEATURES])
    X = features.iloc[rows, columns].astype(float)
    X = ((X - X.mean()) / X.std().where(X.max() > X.min())).fillna(0)
    variances, axes = np.linalg.eigh(X.T @ X / len(X))
    shrinkage = max(LEAST_SHRINKAGE, X.shape[1] / len(X))
    means = X.groupby(design.subject[rows]).mean().to_numpy() @ axes
    means /= np.sqrt(variances + shrinkage)
    known = [design.shares]
    if design.values is not None:
        labels = np.bincount(design.subject, design.values * design.weight)
        known.append(scale(labels[:, None]))
    if design.site is not None and design.site.max() < len(means) / FEWEST_A_SITE:
        known.append(normalize(crosstab(design.subject, design.site), "l1"))
    explaining = np.hstack(known)
    return normalize(means - explaining @ np.linalg.lstsq(explaining, means)[0])


def matched_pairs(design: Design, covariates: pd.DataFrame) -> Iterator[Finding]:
    """People of different classes who have the same covariates, where nearly everyone has such."""
    if design.level != "subject" or design.values is not None or covariates.empty:
        return
    first = first_of(design.subject)
    if (np.bincount(design.group[first]) > 1).mean() > 0.5:
        return  # the families say who belongs together
    y, alike = design.y[first], codes(*(column for _, column in covariates.iloc[first].items()))
    counts = crosstab(alike, y, len(design.classes))
    is_matched = (counts == counts[:, :1]).all(axis=1)[alike]
    # A few large strata, such as the sexes, are balanced classes and no pairs.
    strata = len(np.unique(alike[is_matched]))
    if is_matched.mean() < MATCHED_SHARE or strata < max(FEWEST_MATCHES, len(y) / 8):
        return
    match = codes(alike, rank_within(codes(alike, y), np.arange(len(y))))
    sets = pd.Series(design.subjects)[is_matched].groupby(match[is_matched]).agg(list).tolist()
    yield finding(
        "matched_pairs",
        f"{is_matched.sum()} of the {len(y)} people have a match in another class, with the same "
        f"{listing(covariates)}. A pair is like a family: a model that has learned one of the "
        "two tends to get the other wrong.",
        (person for own in sets for person in own),
        pairs=sets,
    )
