"""Put a judgement into words: the line, the count and the remedy."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import NotRequired, TypedDict

from eegleak.tracing.judging import Fault, Judgement
from eegleak.tracing.scope import Place
from eegleak.tracing.wording import words

CLEAN, LEAK, NOT_TRACED = 0, 1, 2


class Remark(TypedDict):
    file: str
    line: int
    message: str


class Finding(Remark):
    code: str
    count: int
    leak: bool
    remedy: str
    saw_labels: NotRequired[bool | None]


@dataclass
class Account:
    """What watch has to say. Its fields are the keys of the JSON."""

    findings: list[Finding]
    untraced: list[Remark]
    notes: list[str]
    people_checked: bool
    tests: int
    script_failed: bool = False

    @property
    def leaks(self) -> list[Finding]:
        return [found for found in self.findings if found["leak"]]

    @property
    def status(self) -> int:
        if self.script_failed:
            return NOT_TRACED
        return LEAK if self.leaks else NOT_TRACED if self.untraced or not self.tests else CLEAN

    @property
    def conclusion(self) -> str:
        if self.script_failed:
            return "The script failed, so it was not checked to its end."
        if self.leaks:
            return "LEAK: the score does not say how the model does on new people."
        if self.untraced:
            return (
                "Could not trace every row, so the script is not cleared. If rows were not "
                "recognised, call eegleak.watch(X, subjects) on them just before the split."
            )
        if not self.tests:
            return (
                "Could not trace any test of a model, so the script is not cleared. watch sees "
                "scikit-learn's methods and PyTorch modules in the script's own process. "
                "Placebos work for any script."
            )
        return f"No leak seen in {self.tests} test{'s' * (self.tests > 1)} of a model."

    def __str__(self) -> str:
        lines = []
        for found in self.findings:
            lines += [f"{_at(found)}  {found['message']}", f"    {found['remedy']}"]
        lines += [f"{_at(remark)}  {remark['message']}" for remark in self.untraced]
        return "\n".join([*lines, *self.notes, self.conclusion])


def account(judgement: Judgement, has_people: bool, changed: set[Place], home: Path) -> Account:
    def remark(place: Place, message: str) -> Remark:
        is_near = Path(place.file).is_relative_to(home)
        file = os.path.relpath(place.file, home) if is_near else place.file
        return {"file": file, "line": place.line, "message": message}

    findings = []
    for fault in judgement.faults:
        count, message, remedy = words(fault, lambda place: f"line {place.line}")
        place = fault.at
        found: Finding = {
            "code": fault.code,
            **remark(place, message),
            "count": count,
            "leak": fault.is_leak,
            "remedy": remedy,
        }
        if fault.code == "fitted_on_test_rows":
            found["saw_labels"] = fault.fit.saw_labels
        findings += [found] * (found not in findings)
    lost = sorted({*judgement.lost, *map(_suspicion, judgement.suspicions)})
    notes = [
        f"{_at(remark(place, ''))}  The validation here is not fair to new people, so do not "
        "report its score. It does not affect the final test."
        for place in sorted({fault.tested_at for fault in judgement.inner_faults})
    ]
    if changed:
        notes.append(
            f"The script's own arithmetic changed the rows before {_at(remark(min(changed), ''))}. "
            "They were recognised, but what that arithmetic learned from was not checked."
        )
    if not has_people:
        notes.append(
            "People were not checked. To check them, pass --config with a table's config, or add "
            "the line eegleak.watch(X, subjects) to the script."
        )
    return Account(
        sorted(findings, key=lambda found: (found["file"], found["line"], found["code"])),
        [remark(place, f"could not trace: {reason}") for place, reason in lost],
        notes,
        has_people,
        judgement.tests,
    )


def _at(remark: Remark) -> str:
    return f"{remark['file']}:{remark['line']}"


def _suspicion(fault: Fault) -> tuple[Place, str]:
    return fault.fit.place, (
        f"{fault.fit.name} saw the labels of rows that are tested at line {fault.tested_at.line}, "
        "on just the columns that it ranks highest. If the script chose them by it, that is a "
        "leak: choose them on the training rows only"
    )
