"""What a user should know about their data, though it does not stop the run."""

from collections.abc import Iterable
from typing import Any, Literal

from eegleak.core.record import Record

# The user asked for these windows to be left out, so they are no loss.
CHOSEN_REASONS = ("keep", "outside the listed stretches", "within another event of its label")
# With fewer people, no two can stand out as alike.
FEWEST_TO_COMPARE = 8
Status = Literal["found", "clear", "unsure", "unseen"]


class Finding(Record):
    """Something to know about the data, and whom it concerns. Some codes add details.

    `report/codes.py` says of each code whether it threatens the claim.
    """

    code: str
    subjects: list[str]
    message: str
    classifier: str | None = None
    channels: list[str] | None = None
    pairs: list[list[str]] | None = None


class Link(Record):
    """Whether the label goes with `name`, which is not the brain. `code` is that of the threat.

    `strength` is like a correlation, and `at_most` is the greatest that the data allow. The numbers
    are null where there could be no test.
    """

    code: str
    name: str
    status: Literal["found", "clear", "unsure"]
    p: float | None = None
    strength: float | None = None
    at_most: float | None = None


class Check(Record):
    """One row of the checklist. "clear" needs evidence of absence, and else it is "unsure"."""

    code: str
    question: str
    status: Status
    why: str


def finding(code: str, message: str, subjects: Iterable[str] = (), **details: Any) -> Finding:
    return Finding(code=code, subjects=sorted(set(subjects)), message=message, **details)
