"""Why the score falls: the gap split into nearness in time, session and identity."""

from typing import Literal

from eegleak.analyses.declaration import Analysis
from eegleak.config.schema import Settings
from eegleak.core.record import Record
from eegleak.core.results import Estimate, Sections
from eegleak.models.catalogue import cost_of
from eegleak.models.costs import DRAWS


class Ladder(Record):
    """The score on each rung, then the fall at each step. What the design lacks is null.

    `left_out` gives the reason for each such rung. One person has no `unseen` and no `identity`:
    their `blocked` is the score on the same session, and `other_session` that on the next.
    """

    mixed: float
    blocked: float | None
    other_session: float | None
    unseen: float | None
    time: Estimate | None
    session: Estimate | None
    identity: Estimate | None
    largest_part: Literal["time", "session", "identity"] | None
    draws: int
    train_windows: float | None
    left_out: dict[str, str] = {}


class ClassifierLadder(Ladder):
    classifier: str


class Results(Sections):
    ladder: list[ClassifierLadder] = []


ANALYSIS = Analysis("ladder", Results)


def draws_of(settings: Settings, classifier: str) -> range:
    """The draws of the folds on which a classifier is refitted."""
    cost = cost_of(settings, classifier)
    is_refitted = cost in ("cheap", "dear") or classifier in settings.refit_anyway
    return range((is_refitted and settings.repeats) or DRAWS[cost])
