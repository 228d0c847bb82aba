"""Put a judgement into words: the line, the count and the remedy, and what was assumed."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

import numpy as np

from eegleak.harness import inside
from eegleak.tracing.findings import reporting
from eegleak.tracing.findings.account import Account, Location, ScoreEntry, ScriptFinding, where
from eegleak.tracing.findings.judging import Fault, Judgement
from eegleak.tracing.labels import RowLabels, are_classes
from eegleak.tracing.people.neighbours import Adjacency
from eegleak.tracing.record.events import Gap, Score
from eegleak.tracing.record.rows import size
from eegleak.tracing.scope import Place

START_AFRESH = "Make a new model, and a new optimiser, for each fold."


class Wording:
    def __init__(self, home: Path) -> None:
        self.home = home

    def locate(self, place: Place) -> Location:
        file, (cell, line) = Path(place.file), inside.locate(place.file, place.line)
        name = str(file.relative_to(self.home)) if self.home in file.parents else place.file
        return {"file": name, "cell": cell, "line": line}

    def account(self, judgement: Judgement, cuts: list[Adjacency], changed: set[Place]) -> Account:
        account, gaps = Account(tests=len(judgement.scored)), set(judgement.gaps)
        account.findings += map(self._cut, cuts)
        for fault in judgement.faults:
            if fault.fit.is_suspected:
                gaps.add(_suspicion(fault))
            elif (found := self._finding(fault)) not in account.findings:
                account.findings.append(found)
        account.findings.sort(key=lambda it: (it["file"], it["cell"] or 0, it["line"], it["code"]))
        for place, why in sorted(gaps):
            account.untraced.append({**self.locate(place), "message": f"could not trace: {why}"})
        unfair = {it.tested_at for it in judgement.inner_faults if it.is_leak and not it.choice}
        for place in sorted(unfair):
            account.notes.append(
                f"{where(self.locate(place))}  The validation here is not fair to new people, so "
                "do not report its score. The final test is judged by itself."
            )
        if changed:
            first = where(self.locate(min(changed)))
            account.notes.append(
                f"The script's own arithmetic changed the rows before {first}. "
                "What it learned from cannot be traced. The placebos of `eegleak audit` test that."
            )
        return account

    def add_scores(self, account: Account, judgement: Judgement, given: RowLabels | None) -> None:
        numbers = {test: number for number, test in enumerate(judgement.scored, 1)}
        for score in judgement.scores:
            entry = self._entry(score, score.value, reporting.chance([score]))
            entry["test"] = [numbers[test] for test in score.tests if test in numbers]
            entry["rows"] = None if score.true is None else len(score.true)
            account.scores.append({**entry, "classes": _classes(score.true)})
        last = reporting.reported(results := reporting.results(judgement))
        for it in results:
            entry = self._entry(it.scores[0], it.value, it.chance)
            account.results.append({**entry, "key": it.key, "count": len(it.scores), "how": it.how})
            if it is last:
                account.reported = account.results[-1]
        if given:
            account.labels = {"classes": _classes(given.labels), "count": len(given)}

    def _entry(self, score: Score, value: float, chance: float | None) -> ScoreEntry:
        return {
            "metric": score.metric,
            **self.locate(score.place),
            "model": score.fit.name,
            "by": "script" if score.by_script else "watch",
            "value": value,
            "chance": chance,
        }

    def _finding(self, fault: Fault) -> ScriptFinding:
        count, message, remedy = _words(fault, _line(fault.tested_at, fault.at))
        found: ScriptFinding = {"code": fault.code, **self.locate(fault.at), "message": message}
        found.update({"count": count, "remedy": remedy, "leak": fault.is_leak})
        if fault.code == "fitted_on_test_rows":
            found["saw_labels"] = fault.fit.saw_labels
        elif fault.code == "row_in_training":
            found["tested"] = size(fault.of_rows)
        return found

    def _cut(self, cut: Adjacency) -> ScriptFinding:
        verdict = "cuts through recordings" if cut.is_leak else "may cut through recordings"
        return {
            "code": "neighbours_in_training",
            **self.locate(cut.fit.place),
            "message": f"{cut.fit.name}: {cut.beside:,} of {cut.tested:,} tested rows have their "
            f"neighbours in training. Neighbours are much more alike than strangers, so the split "
            f"{verdict}",
            "count": cut.beside,
            "remedy": "Keep each row's person in the data, and split by person.",
            "leak": cut.is_leak,
        }


def _line(place: Place, seen_from: Place) -> str:
    cell, line = inside.locate(place.file, place.line)
    other = "" if place.file == seen_from.file else f" of {Path(place.file).name}"
    return f"cell {cell}, line {line}" if cell else f"line {line}{other}"


def _classes(labels: np.ndarray | None) -> dict[str, int] | None:
    if labels is None or not are_classes(labels):
        return None
    return {str(name): count for name, count in sorted(Counter(labels.tolist()).items())}


def _suspicion(fault: Fault) -> Gap:
    why = (
        f"{fault.fit.name} saw the labels of rows that are tested at "
        f"{_line(fault.tested_at, fault.at)}, on just the columns that it ranks highest. If the "
        "script chose them by it, that is a leak: choose them on the training rows only"
    )
    return Gap(fault.at, why)


def _words(fault: Fault, line: str) -> tuple[int, str, str]:
    """The count, the message and the remedy."""
    name, rows = fault.fit.name, size(fault.rows)
    if fault.code == "subject_in_training":
        known, tested = len(fault.people), len(fault.of_people)
        by_person = "Split by person, as with GroupKFold and groups=subjects."
        if tested == 1:
            by_person += " If the model is only for this person, see the claim next_session."
        message = f"{name}: {known} of {tested} tested people are also in training"
        return known, message, START_AFRESH if fault.fit.carried else by_person
    if fault.code == "row_in_training":
        message = f"{name}: {rows:,} of {size(fault.of_rows):,} rows tested at {line} "
        if fault.fit.carried:
            carried = "were trained on in an earlier fold, whose weights were carried over"
            return rows, message + carried, START_AFRESH
        apart = "Test on rows that the model was not fitted on, and copy rows only after the split."
        return rows, message + "are also in training", apart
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
