"""The order in time that names such as `ses-10`, `03/01/2024` or `post` give."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime

from eegleak.core.errors import NotApplicable, listing

EARLIER = re.compile(r"^pre|\b(pre|before|baseline|early|first|start)\b")
LATER = re.compile(r"^post|\b(post|after|follow ?up|late|second|last|end)\b")
MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
# Each takes a name's numbers and months, joined by spaces. A time of day may follow.
DATES = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%y %m %d", "%d %m %y", "%m %d %y")
DATES_IN_WORDS = ("%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %Y")
DATES_RUN_TOGETHER = ("%Y%m%d", "%d%m%Y", "%m%d%Y", "%y%m%d", "%d%m%y", "%m%d%y")

Key = tuple[float, ...]


def places_in_time(names: Iterable[str]) -> dict[str, int]:
    """Each name's place, from 0. Names are never sorted as text, where 10 comes before 2."""
    names = sorted(set(names))
    readings = list(_as_dates(names)) or list(_as_numbers(names)) or list(_by_words(names))
    orders = {tuple(sorted(set(keys)).index(key) for key in keys) for keys in readings}
    if len(orders) > 1:
        raise NotApplicable(
            f"the dates {listing(names)} can be read in several orders. Write them year first, "
            "as in 2024-01-31"
        )
    if not orders and len(names) > 1:
        raise NotApplicable(
            f"the names {listing(names)} do not say which came first. Name them by number or date"
        )
    return dict(zip(names, next(iter(orders), [0]), strict=False))


def as_words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).strip().lower()


def _as_dates(names: list[str]) -> Iterator[list[Key]]:
    """One reading for each format of a date that fits every name."""
    parts = [re.findall(rf"\d+|(?<![a-z])(?:{MONTH})", name.lower()) for name in names]
    is_run_together = all(own and len(own[0]) in (6, 8) for own in parts)
    for pattern in DATES_RUN_TOGETHER if is_run_together else (*DATES, *DATES_IN_WORDS):
        size = len(pattern.split())
        if is_run_together and any(
            len(own[0]) != len(pattern) + 2 * ("Y" in pattern) for own in parts
        ):
            continue
        with suppress(ValueError):
            dates = [datetime.strptime(" ".join(own[:size]), pattern) for own in parts]
            if all(date.year >= 1900 for date in dates):
                rest = (map(float, own[size:]) for own in parts)
                yield [(date.toordinal(), *time) for date, time in zip(dates, rest, strict=True)]


def _as_numbers(names: list[str]) -> Iterator[list[Key]]:
    if all(re.fullmatch(r"-?\d+(\.\d+)?", name) for name in names):
        yield [(float(name),) for name in names]
    elif len({re.sub(r"\d+", "0", name.lower()) for name in names}) == 1:
        yield [tuple(map(float, re.findall(r"\d+", name))) for name in names]


def _by_words(names: list[str]) -> Iterator[list[Key]]:
    sides = [(bool(LATER.search(w)), bool(EARLIER.search(w))) for w in map(as_words, names)]
    if sorted(sides) == [(False, True), (True, False)]:
        yield [(is_later,) for is_later, _ in sides]
