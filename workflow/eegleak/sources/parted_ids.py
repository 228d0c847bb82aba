"""Ids that name a visit or a piece of a recording, so that one person has several."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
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
    fitting = list(_groupings(rows.drop_duplicates().dropna(), is_each_row))
    if not fitting:
        return None
    *_, pattern, groups = max(fitting, key=lambda fit: fit[:2])
    sizes = groups.size()
    return Joining(
        f"{'every row has its own id, and ' * is_each_row}the ids fall into {len(sizes)} groups of "
        f"{'about ' * (sizes.nunique() > 1)}{sizes.median():.0f}, such as "
        f"{listing(groups.get_group(sizes.idxmax()), 3)}",
        pattern,
        list(groups.obj),
    )


def _groupings(
    rows: pd.DataFrame, is_each_row: bool
) -> Iterator[tuple[tuple[bool, bool], int, str, "pd.api.typing.SeriesGroupBy"]]:
    has_classes = rows["label"].nunique() > 1
    for pattern in CUTS:
        stem = rows["id"].str.extract(pattern)[0]
        if stem.isna().any() or not 3 <= stem.nunique() <= rows["id"].nunique() / 1.5:
            continue
        rest = pd.Series(
            [a.replace(b, "", 1) for a, b in zip(rows["id"], stem, strict=True)], stem.index
        )
        is_pure = has_classes and rows["label"].groupby(stem).nunique().max() == 1
        # The groups AD, FTD and HC are the classes themselves.
        is_pure &= stem.nunique() > rows["label"].nunique() or stem.str.contains(r"\d").all()
        is_condition = has_classes and rows["label"].groupby(rest).nunique().max() == 1
        is_person = bool(stem.str.count(A_PERSON).all())
        is_piece = bool(rest.str.count(A_PIECE).all())
        is_many = stem.nunique() >= 10 and pattern != CUTS[-1]
        if (
            is_piece
            or (is_condition and rest.nunique() <= len(rows) / 3)
            or (is_each_row and (is_pure or is_person or is_many))
        ):
            # Of a person's and a recording's id, the person's has the fewer groups.
            yield (is_person, is_pure), -stem.nunique(), pattern, rows["id"].groupby(stem)
