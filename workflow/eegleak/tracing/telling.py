"""Put a judgement into words: the line, the count and the remedy, and what was assumed."""

from __future__ import annotations

import os
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from eegleak.harness import inside

if TYPE_CHECKING:
    from eegleak.tracing.judging import Judgement
    from eegleak.tracing.people.runs import Cut
    from eegleak.tracing.scope import Place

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
    leak: bool
    saw_labels: bool | None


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
        is_cut_short = self.failure and any(f["code"] == "row_in_training" for f in leaks)
        return [] if is_cut_short else leaks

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
            lines += [f"{_at(found)}  {found['message']}", f"    {found['remedy']}"]
        lines += [f"{_at(remark)}  {remark['message']}" for remark in self.untraced]
        lines += self.notes
        if self.people:
            count, how = self.people["count"], "taken" if self.people["sure"] else "guessed"
            were = "person was" if count == 1 else "people were"
            lines.append(f"{count:,} {were} {how} from {self.people['source']}.")
        elif self.leaks:
            lines.append(f"People could not be checked. Name them with {NAME_THEM}.")
        lines += [f"The script failed: {self.failure}."] * bool(self.failure)
        return "\n".join([*lines, self.conclusion])


class Teller:
    def __init__(self, home: Path) -> None:
        self.home = home

    def locate(self, place: Place) -> dict[str, Any]:
        is_near = self.home in Path(place.file).parents
        cell, line = inside.locate(place.file, place.line)
        file = os.path.relpath(place.file, self.home) if is_near else place.file
        return {"file": file, "cell": cell, "line": line}

    def at(self, place: Place) -> str:
        return _at(self.locate(place))

    def line(self, place: Place, seen_from: Place) -> str:
        cell, line = inside.locate(place.file, place.line)
        where = "" if place.file == seen_from.file else f" of {Path(place.file).name}"
        return f"cell {cell}, line {line}" if cell else f"line {line}{where}"

    def account(self, judgement: Judgement, cuts: list[Cut], changed: set[Place]) -> Account:
        from eegleak.tracing.reporting import as_json
        from eegleak.tracing.wording import words

        findings: list[Any] = [self._cut(cut) for cut in cuts]
        for fault in judgement.faults:
            count, message, remedy = words(fault, lambda it, at=fault.at: self.line(it, at))  # type: ignore[misc]
            found = {"code": fault.code, **self.locate(fault.at), "message": message}
            found.update(count=count, remedy=remedy, leak=fault.is_leak)
            if fault.code == "fitted_on_test_rows":
                found["saw_labels"] = fault.fit.saw_labels
            findings += [found] * (found not in findings)
        findings.sort(key=lambda it: (it["file"], it["cell"] or 0, it["line"], it["code"]))
        lost = {*judgement.lost}
        for fault in judgement.suspicions:
            tested = self.line(fault.tested_at, fault.fit.place)
            reason = (
                f"{fault.fit.name} saw the labels of rows that are tested at {tested}, on just the "
                "columns that it ranks highest. If the script chose them by it, that is a leak: "
                "choose them on the training rows only"
            )
            lost.add((fault.fit.place, reason))
        untraced: list[Any] = [
            {**self.locate(place), "message": f"could not trace: {why}"}
            for place, why in sorted(lost)
        ]
        notes = [
            f"{self.at(place)}  The validation here is not fair to new people, so do not report "
            "its score. It does not affect the final test."
            for place in sorted({fault.tested_at for fault in judgement.inner_faults})
        ]
        if changed:
            notes.append(
                f"The script's own arithmetic changed the rows before {self.at(min(changed))}. "
                "What it learned from was not checked, which `eegleak audit` does."
            )
        scores = as_json(judgement, self.locate)
        return Account(findings, untraced, notes, tests=judgement.tests, scores=scores)

    def _cut(self, cut: Cut) -> dict[str, Any]:
        verdict = "cuts through recordings" if cut.is_leak else "may cut through recordings"
        return {
            "code": "neighbours_in_training",
            **self.locate(cut.test.fit.place),
            "message": f"{cut.test.fit.name}: {cut.beside:,} of {cut.tested:,} tested rows have "
            f"their neighbours in training. Neighbours are much more alike than strangers, so the "
            f"split {verdict}",
            "count": cut.beside,
            "remedy": "Keep each row's person in the data, and split by person.",
            "leak": cut.is_leak,
        }


def _at(remark: Any) -> str:
    if remark["cell"]:
        return f"cell {remark['cell']}, line {remark['line']}"
    return f"{remark['file']}:{remark['line']}"
