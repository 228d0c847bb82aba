"""What watch has to say of a script, as text, as JSON and as an exit status."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any, TypedDict

CLEAN, LEAK, NOT_CLEARED = 0, 1, 2
NAME_THEM = "--subject, which takes a column, a pattern for the files' names, or row"


class Location(TypedDict):
    """In a notebook, `line` counts within `cell`."""

    file: str
    cell: int | None
    line: int


class Remark(Location):
    message: str


class ScriptFinding(Remark, total=False):
    code: str
    count: int
    leak: bool
    remedy: str
    saw_labels: bool | None
    tested: int


class Whose(TypedDict):
    """Unless they are `sure`, these people can show a leak, but cannot clear the script."""

    count: int
    source: str
    sure: bool
    column: str | None
    files: dict[str, str] | None


class ScoreEntry(Location, total=False):
    """One score, or with a `key` the sum of a line's. It is `by` the script or by watch."""

    metric: str
    model: str
    by: str
    value: float
    chance: float | None
    test: list[int]
    rows: int | None
    classes: dict[str, int] | None
    key: str
    count: int
    how: str


class LabelCounts(TypedDict):
    classes: dict[str, int] | None
    count: int


@dataclass
class Account:
    """What watch has to say. Its fields are the keys of the JSON."""

    findings: list[ScriptFinding] = field(default_factory=list)
    untraced: list[Remark] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    people: Whose | None = None
    tests: int = 0
    failure: str | None = None
    scores: list[ScoreEntry] = field(default_factory=list)
    results: list[ScoreEntry] = field(default_factory=list)
    reported: ScoreEntry | None = None
    labels: LabelCounts | None = None

    def as_json(self) -> dict[str, Any]:
        """As `watch --json` writes it."""
        checks = {"people_checked": bool(self.people), "script_failed": bool(self.failure)}
        return {**asdict(self), **checks, "status": self.status}

    @property
    def leaks(self) -> list[ScriptFinding]:
        leaks = [found for found in self.findings if found["leak"]]
        # What looks like a test on training rows may have been followed by a real one.
        unsure = {where(it) for it in leaks if self.failure and it["count"] == it.get("tested")}
        return [found for found in leaks if where(found) not in unsure]

    @property
    def status(self) -> int:
        return LEAK if self.leaks else NOT_CLEARED if self.missing else CLEAN

    @property
    def missing(self) -> str | None:
        """Why the script cannot be cleared."""
        if self.failure:
            return "the script failed, so it was not checked to its end."
        if not self.tests:
            return (
                "watch could not trace any test of a model. It sees scikit-learn's methods, "
                "PyTorch, Keras and boosting libraries, in the script's own process."
            )
        if not self.people:
            return f"people could not be checked. Name them with {NAME_THEM}."
        if self.untraced:
            return (
                "watch could not trace every row. If rows were not recognised, call "
                "eegleak.watch(X, subjects) on them just before the split."
            )
        if not self.people["sure"]:
            return f"those may be recordings or trials, not people. Say which with {NAME_THEM}."
        return None

    @property
    def conclusion(self) -> str:
        if self.leaks:
            return "LEAK: the score does not say how the model does on new people."
        if self.missing:
            return f"Not cleared: {self.missing}"
        return f"No leak seen in {self.tests} test{'s' if self.tests > 1 else ''} of a model."

    def __str__(self) -> str:
        lines = []
        for found in self.findings:
            lines += [f"{where(found)}  {found['message']}", f"    {found['remedy']}"]
        lines += [f"{where(remark)}  {remark['message']}" for remark in self.untraced]
        lines += self.notes
        if self.people:
            count, how = self.people["count"], "taken" if self.people["sure"] else "guessed"
            were = "person was" if count == 1 else "people were"
            lines.append(f"{count:,} {were} {how} from {self.people['source']}.")
        elif self.leaks:
            lines.append(f"People could not be checked. Name them with {NAME_THEM}.")
        if self.failure:
            lines.append(f"The script failed: {self.failure}.")
        return "\n".join([*lines, self.conclusion])


def where(remark: Location) -> str:
    if remark["cell"]:
        return f"cell {remark['cell']}, line {remark['line']}"
    return f"{remark['file']}:{remark['line']}"
