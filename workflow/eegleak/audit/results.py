"""What an audit writes under `script` in summary.json."""

from typing import Literal

from eegleak.core.files import Json
from eegleak.core.record import Record
from eegleak.core.results import Estimate

Label = bool | int | float | str


class Tested(Record):
    """One of the script's scores. `predictions` are of person, label, prediction and weight."""

    people: list[str]
    predictions: list[tuple[str, Label, Label, float]]
    value: float | None = None


class Mend(Record):
    where: str
    lines: list[str]


class HeldOutRun(Record):
    """`tested` has the scores for which people were seen to be held out, or `why` there is none.

    With `refit`, the script's last model was fitted again. `leaks` are those that watch still saw.
    """

    tested: dict[str, Tested] = {}
    replaced: list[Mend] = []
    refit: bool = False
    leaks: list[Json] = []
    failure: str | None = None
    why: str | None = None


class AuditedScript(Record):
    """As for a config's `script`, with null for what could not be had.

    `findings` and `people` are those of `watch`, whose whole account is `watch`. `missing` says
    what keeps the `status` from being 0, apart from leaks. `held_out_by` says whether its split was
    replaced or its last model fitted again, and `held_out_leaks` that another leak was then seen.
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
    held_out_by: Literal["split", "refit"] | None
    held_out_leaks: bool | None
    mending: str | None
    missing: list[str]
    notes: list[str]
    watch: str
    status: int
    text: str
