"""Ids that name a visit or a piece of a recording, so that one person has several."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from eegleak.core.errors import listing

VISIT = (
    r"(?i:pre|post|before|after|baseline|follow[-_ ]?up|(?:re)?test|"
    r"(?:ses(?:sion)?|visit|run|day|night|week|wave|v|t)[-_ ]?\d{1,2})"
)
# What may follow a whole id: 2174A, 12_retest, 12_2, anna (2). But P10 is not P1 again.
ADDED = re.compile(r"(?<=\d)[-_ .]?[^\W\d_]+\d?$|[-_ ]\(?0?\d\)?$")
NAMES_A_VISIT = re.compile(rf"(?:(?<=\d)|[-_ .]){VISIT}$")
A_PERSON = re.compile(r"(?<![a-z])(s|p|sub|subj|subject|pat|patient|participant)[-_ ]?\d", re.I)
A_PIECE = re.compile(r"(epoch|win(dow)?|seg(ment)?|trial|chunk|clip|part)[-_ ]?\d", re.I)
CUTS = (
    r"^(.+)[-_ ./][^-_ ./]+$",
    r"^(.+)(?:[-_ ./][^-_ ./]+){2}$",
    r"^(.*\d)[A-Za-z]+\d+$",
    r"^[^-_ ./]*\d[-_ ./](.+)$",
)


@dataclass
class Joining:
    """Why some ids may be one person, and the `subject_pattern` that would join them."""

    why: str
    pattern: str
    ids: list[str]


def visits(ids: Iterable[str]) -> Joining | None:
    """Ids that are another id with something added, or differ in a word for a visit."""
    present = set(ids)
    groups: dict[str, set[str]] = defaultdict(set)
    for name in present:
        if ((end := ADDED.search(name)) and name[: end.start()] in present) or (
            end := NAMES_A_VISIT.search(name)
        ):
            groups[name[: end.start()]].add(name)
    joined = {
        stem: sorted(own | ({stem} & present))
        for stem, own in sorted(groups.items())
        if stem and (len(own) > 1 or stem in present)
    }
    if not joined:
        return None
    ends = sorted({name[len(stem) :] for stem, own in joined.items() for name in own} - {""})
    shown = listing((" and ".join(map(repr, own[:4])) for own in joined.values()), 12)
    return Joining(
        f"these ids differ only in an ending, as a second visit's would: {shown}",
        f"^(.+?)(?:{'|'.join(map(re.escape, ends))})?$",
        [name for own in joined.values() for name in own],
    )


def pieces(ids: pd.Series, labels: pd.Series | None, are_windows: bool = True) -> Joining | None:
    """Ids that fall into groups once their first or last part is cut off.

    Where each window has its own id, that is unusual in itself. Otherwise it takes more than
    spelling, since 12_1 and 12_2 are as often two people of one site or family.
    """
    rows = pd.DataFrame({"id": ids, "label": "" if labels is None else labels})
    is_each_row = are_windows and ids.is_unique
    rows = rows.drop_duplicates().dropna()
    stems = {pattern: rows["id"].str.extract(pattern)[0] for pattern in CUTS}
    ranks = {cut: rank for cut in CUTS if (rank := _rank(rows, stems[cut], cut, is_each_row))}
    if not ranks:
        return None
    pattern = max(ranks, key=ranks.__getitem__)
    sizes = stems[pattern].value_counts().sort_index()
    why = (
        f"the ids fall into {len(sizes)} groups of {'about ' if sizes.nunique() > 1 else ''}"
        f"{sizes.median():.0f}, such as {listing(rows['id'][stems[pattern] == sizes.idxmax()], 3)}"
    )
    if is_each_row:
        why = f"every row has its own id, and {why}"
    return Joining(why, pattern, list(rows["id"]))


def _rank(rows: pd.DataFrame, stem: pd.Series, cut: str, is_each_row: bool) -> tuple[int, ...]:
    """How much the `stem` of each id looks like a person's id. Empty if it does not."""
    if stem.isna().any() or not 3 <= stem.nunique() <= rows["id"].nunique() / 1.5:
        return ()
    rest = pd.Series(
        [a.replace(b, "", 1) for a, b in zip(rows["id"], stem, strict=True)], stem.index
    )
    classes = rows["label"].nunique()
    is_pure = classes > 1 and rows["label"].groupby(stem).nunique().max() == 1
    # The groups AD, FTD and HC are the classes themselves.
    is_pure &= stem.nunique() > classes or stem.str.contains(r"\d").all()
    is_condition = classes > 1 and rows["label"].groupby(rest).nunique().max() == 1
    is_person = stem.str.count(A_PERSON).all()
    is_many = stem.nunique() >= 10 and cut != CUTS[-1]
    fits = (
        rest.str.count(A_PIECE).all()
        or (is_condition and rest.nunique() <= len(rows) / 3)
        or (is_each_row and (is_pure or is_person or is_many))
    )
    # Of a person's and a recording's id, the person's has the fewer groups.
    return (is_person, is_pure, -stem.nunique()) if fits else ()
