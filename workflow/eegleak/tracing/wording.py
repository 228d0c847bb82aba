"""Put a judgement into words: the line, the count and the remedy, and what was assumed."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from eegleak.harness import inside
from eegleak.tracing.account import Account, where
from eegleak.tracing.judging import Fault, Judgement
from eegleak.tracing.people.neighbours import Cut
from eegleak.tracing.reporting import as_json
from eegleak.tracing.rows import size
from eegleak.tracing.scope import Place

START_AFRESH = "Make a new model, and a new optimiser, for each fold."


class Wording:
    def __init__(self, home: Path) -> None:
        self.home = home

    def locate(self, place: Place) -> dict[str, Any]:
        is_near = self.home in Path(place.file).parents
        cell, line = inside.locate(place.file, place.line)
        file = os.path.relpath(place.file, self.home) if is_near else place.file
        return {"file": file, "cell": cell, "line": line}

    def at(self, place: Place) -> str:
        return where(self.locate(place))

    def line(self, place: Place, seen_from: Place) -> str:
        cell, line = inside.locate(place.file, place.line)
        other = "" if place.file == seen_from.file else f" of {Path(place.file).name}"
        return f"cell {cell}, line {line}" if cell else f"line {line}{other}"

    def account(self, judgement: Judgement, cuts: list[Cut], changed: set[Place]) -> Account:
        findings: list[Any] = [self._cut(cut) for cut in cuts]
        for fault in judgement.faults:
            count, message, remedy = _words(fault, self.line(fault.tested_at, fault.at))
            found = {"code": fault.code, **self.locate(fault.at), "message": message}
            found.update(count=count, remedy=remedy, leak=fault.is_leak)
            if fault.code == "fitted_on_test_rows":
                found["saw_labels"] = fault.fit.saw_labels
            elif fault.code == "row_in_training":
                found["tested"] = size(fault.of_rows)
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
            for place in sorted(
                {it.tested_at for it in judgement.inner_faults if it.is_leak and not it.choice}
            )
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


def _words(fault: Fault, line: str) -> tuple[int, str, str]:
    """The count, the message and the remedy."""
    name, rows = fault.fit.name, size(fault.rows)
    if fault.code == "subject_in_training":
        known, tested = len(fault.people), len(fault.of_people)
        by_person = "Split by person, as with GroupKFold and groups=subjects."
        message = f"{name}: {known} of {tested} tested people are also in training"
        return known, message, START_AFRESH if fault.fit.carried else by_person
    if fault.code == "row_in_training":
        message = f"{name}: {rows:,} of {size(fault.of_rows):,} rows tested at {line} "
        if fault.fit.carried:
            carried = "were trained on in an earlier fold, whose weights were carried over"
            return rows, message + carried, START_AFRESH
        remedy = (
            "Test on rows that the model was not fitted on, and copy rows only after the split."
        )
        return rows, message + "are also in training", remedy
    if fault.choice:
        return (
            fault.times or rows,
            f"{name}: {rows:,} rows that are tested at {line} {fault.choice.how}",
            "Make that choice on validation people taken from the training data, and then test "
            "once, on other people.",
        )
    if fault.code == "test_set_reused":
        return (
            fault.times,
            f"{name}: tested {fault.times} times on rows that overlap, which is no leak by itself",
            "If you report the best epoch, seed or setting, choose it on other people than these.",
        )
    message = f"{name} was fitted on {rows:,} rows that are tested at {line}"
    if fault.fit.saw_labels is False:
        message += (
            ". It saw no labels, so this rarely moves the score, and is not counted as a leak"
        )
    elif fault.fit.saw_labels:
        message += ", and saw their labels"
    return rows, message, "Fit it on the training rows only, as a step of a Pipeline."
