"""What the jobs of an audit leave for each other, and what it writes in summary.json."""

from pathlib import Path
from typing import Literal

from pydantic import JsonValue

from eegleak.core.record import Record
from eegleak.core.results import Estimate
from eegleak.placebos.results import ScriptScore

CLEAR, LEAK, UNSURE = 0, 1, 2
Label = bool | int | float | str


class WatchFinding(Record):
    code: str
    file: str
    cell: int | None = None
    line: int
    message: str
    remedy: str
    leak: bool

    @property
    def where(self) -> str:
        if self.cell:
            return f"cell {self.cell}, line {self.line}"
        return f"{Path(self.file).name}:{self.line}"


class PeopleCount(Record):
    count: int
    source: str


class PeopleFound(PeopleCount):
    """They were named by a `column`, or `files` says whose each file is."""

    column: str | None = None
    files: dict[str, str] | None = None


class LabelSource(Record):
    """A column or an array that may hold the labels. `sizes` has the length of each file's part."""

    source: str
    likeness: float
    is_person: bool
    values: list[JsonValue]
    sizes: dict[str, int]


class WatchedRun(Record):
    """The run on the real labels. `files` leads from each path that it read to the real one."""

    status: int
    text: str
    failure: str | None = None
    seconds: float = 0
    findings: list[WatchFinding] = []
    people: PeopleFound | None = None
    results: list[ScriptScore] = []
    reported: ScriptScore | None = None
    sources: list[LabelSource] = []
    files: dict[str, str] = {}


class PlaceboRun(Record):
    """`source` numbers what was permuted. Without it there was no run, and `why` may say so.

    `agreement` is how far the same rows kept their labels.
    """

    source: int | None = None
    why: str | None = None
    permuted: str | None = None
    moved: bool = False
    agreement: float | None = None
    failure: str | None = None
    results: list[ScriptScore] = []


class HeldOutScore(Record):
    """One of the script's scores. `predictions` are of person, label, prediction and weight."""

    people: list[str]
    predictions: list[tuple[str, Label, Label, float]]
    value: float | None = None


class ReplacedSplit(Record):
    where: str
    lines: list[str]


class HeldOutRun(Record):
    """`tested` has the scores for which people were seen to be held out, or `why` there is none.

    With `refit`, the script's last model was fitted again. `leaks` are those that watch still saw.
    """

    tested: dict[str, HeldOutScore] = {}
    replaced: list[ReplacedSplit] = []
    refit: bool = False
    leaks: list[WatchFinding] = []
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
    findings: list[WatchFinding]
    people: PeopleCount | None
    held_out: Estimate | None
    held_out_by: Literal["split", "refit"] | None
    held_out_leaks: bool | None
    mending: str | None
    missing: list[str]
    notes: list[str]
    watch: str
    status: int
    text: str


class AuditSummary(Record):
    format: int
    script: AuditedScript
    settings: dict[str, str]
    versions: dict[str, str]
