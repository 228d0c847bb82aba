"""What watch has to say of a script, as text, as JSON and as an exit status."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, fields
from typing import Any, TypedDict

CLEAN, LEAK, NOT_CLEARED = 0, 1, 2
NAME_THEM = "--subject, which takes a column, a pattern for the files' names, or row"


class Remark(TypedDict):
    """In a notebook, `line` counts within `cell`."""

    file: str
    cell: int | None
    line: int
    message: str


class Finding(Remark, total=False):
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


@dataclass
class Account:
    """What watch has to say. Its fields are the keys of the JSON."""

    findings: list[Finding] = field(default_factory=list)
    untraced: list[Remark] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    people: Whose | None = None
    tests: int = 0
    failure: str | None = None
    scores: dict[str, Any] = field(default_factory=lambda: {"scores": []})

    @classmethod
    def from_json(cls, told: dict[str, Any]) -> Account:
        own = {it.name: told[it.name] for it in fields(cls) if it.name in told}
        return cls(**{**own, "scores": {"scores": told.get("scores", [])}})

    def as_json(self) -> dict[str, Any]:
        return {
            **asdict(self),
            **self.scores,
            "people_checked": bool(self.people),
            "script_failed": bool(self.failure),
            "status": self.status,
        }

    @property
    def leaks(self) -> list[Finding]:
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
        return f"No leak seen in {self.tests} test{'s' * (self.tests > 1)} of a model."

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
        lines += [f"The script failed: {self.failure}."] * bool(self.failure)
        return "\n".join([*lines, self.conclusion])


def where(remark: Any) -> str:
    if remark["cell"]:
        return f"cell {remark['cell']}, line {remark['line']}"
    return f"{remark['file']}:{remark['line']}"
