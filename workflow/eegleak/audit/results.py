"""What an audit writes under `script` in summary.json."""

from eegleak.core.files import Json
from eegleak.core.record import Record
from eegleak.core.results import Estimate


class HeldOut(Record):
    """What the job that holds people out gives: an `estimate`, or else `why` there is none."""

    estimate: Estimate | None = None
    why: str | None = None
    note: str | None = None
    mending: str | None = None


class AuditedScript(Record):
    """As for a config's `script`, with null for what could not be had.

    `findings` and `people` are those of `watch`, whose whole account is `watch`. `missing` says
    what keeps the `status` from being 0, apart from leaks.
    """

    score: float | None
    metric: str | None
    chance: float | None
    placebo: Estimate | None
    leaks: bool | None
    p: float | None
    values: list[float]
    detectable: float | None
    permuted: str | None
    in_percent: bool
    findings: list[Json]
    people: Json | None
    held_out: Estimate | None
    mending: str | None
    missing: list[str]
    notes: list[str]
    watch: str
    status: int
    text: str
