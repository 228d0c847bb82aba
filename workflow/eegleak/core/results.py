"""What the results of all jobs are made of."""

from typing import Annotated

from pydantic import Field

from eegleak.core.findings import Finding
from eegleak.core.record import Record

Interval = Annotated[list[float], Field(min_length=2, max_length=2)]


class Estimate(Record):
    """A value with its 95% interval, which is null where the data cannot give one."""

    value: float
    ci: Interval | None

    def is_above(self, level: float) -> bool | None:
        """Whether the whole interval is. Without an interval that cannot be told."""
        return self.ci[0] > level if self.ci else None


def untested(value: float | None) -> Estimate | None:
    return None if value is None else Estimate(value=value, ci=None)


class Curve(Record):
    """One class against the rest."""

    false_positive_rate: list[float]
    true_positive_rate: list[float]


class Skipped(Record):
    """Why an analysis was left out: wholly, or for one classifier or subset."""

    analysis: str
    classifier: str | None = None
    subset: str | None = None
    reason: str


class Sections(Record):
    """What one job adds to the summary. The lists of several jobs are joined."""

    findings: list[Finding] = []
    skipped: list[Skipped] = []
