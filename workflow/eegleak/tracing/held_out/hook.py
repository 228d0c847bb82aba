"""The hook that holds people out, and tells what was then predicted for whom.

It starts before watch's. With a `turn` it replaces the script's splits, for which `files` says
whose each file is. With `refit` it lets the script be, and fits its last model again.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, TypedDict

import numpy as np

from eegleak.tracing.findings import reporting
from eegleak.tracing.held_out.mending import Mending
from eegleak.tracing.held_out.refitting import CannotRefit, Refitting
from eegleak.tracing.held_out.splitting import Splitting
from eegleak.tracing.held_out.whose import are_known
from eegleak.tracing.patching import Patches
from eegleak.tracing.record.events import Score
from eegleak.tracing.record.rows import members, union
from eegleak.tracing.session import current

SAME_SCORE = 0.01


class HoldingOut(TypedDict, total=False):
    turn: int
    files: dict[str, str]
    refit: bool


class TestedPeople(TypedDict, total=False):
    value: float
    people: list[str]
    predictions: list[Any]


class HeldOutResult(TypedDict, total=False):
    tested: dict[str, TestedPeople]
    replaced: list[Mending]
    refit: bool
    why: str


def start(options: HoldingOut, patches: Patches | None = None) -> Callable[[bool], Any]:
    if options.get("refit"):
        refitting = Refitting(patches or Patches())
        return lambda failed: _refitted(refitting)
    splitting = Splitting(patches or Patches(), options["turn"], options["files"])

    def finish(failed: bool) -> HeldOutResult:
        results = [it for it in reporting.results(current().judge()) if _holds_people_out(it)]
        tested = {result.key: _tested(result) for result in results}
        return {"replaced": list(splitting.replaced.values()), "tested": tested}

    return finish


def _holds_people_out(result: reporting.Summed) -> bool:
    """Weights that are carried between folds are a leak of their own."""
    for test in {test for score in result.scores for test in score.tests}:
        sides = [members(rows) for rows in (test.fit.rows, test.rows)]
        trained, tested = map(current().people.of, sides)
        if not are_known(np.concatenate(sides), np.concatenate([trained, tested])):
            return False
        if set(trained) & set(tested) - {""}:
            return False
    return True


def _tested(result: reporting.Summed) -> TestedPeople:
    rows = members(union(test.rows for score in result.scores for test in score.tests))
    is_seen = all(map(_has_predictions, result.scores))
    parts: Any = [(it.ids, it.true, it.predicted) for it in result.scores if is_seen]
    people = sorted(set(current().people.of(rows)) - {""})
    return {"value": result.value, "people": people, "predictions": _counted(parts)}


def _has_predictions(score: Score) -> bool:
    """Those of a last epoch do not explain the best epoch's score."""
    if score.ids is None or score.true is None or score.predicted is None:
        return False
    if score.metric == "accuracy":
        return bool(abs(np.mean(score.true == score.predicted) - score.value) <= SAME_SCORE)
    return score.metric != "roc_auc" or len(set(score.true)) <= 2


def _counted(parts: Iterable[tuple[np.ndarray, np.ndarray, np.ndarray]]) -> list[Any]:
    """Rows of person, label, prediction and weight. A row that is tested twice counts once."""
    counts: dict[Any, float] = defaultdict(float)
    if columns := [np.concatenate(column) for column in zip(*parts)]:
        ids, true, predicted = columns
        _, at, times = np.unique(ids, return_inverse=True, return_counts=True)
        rows = zip(current().people.of(ids).tolist(), true.tolist(), predicted.tolist())
        for row, weight in zip(rows, (1 / times[at]).tolist()):
            counts[row] += weight
    return [[*row, weight] for row, weight in counts.items() if row[0]]


def _refitted(refitting: Refitting) -> HeldOutResult:
    result = reporting.reported(reporting.results(current().judge()))
    if result is None:
        return {}
    try:
        with current().recorder.inside:
            predictions = _counted(list(refitting.predictions(result)))
    except CannotRefit as reason:
        return {"why": str(reason)}
    except Exception as error:
        return {"why": f"its split is its own, and its model failed when fitted again ({error})"}
    people = sorted({row[0] for row in predictions})
    return {"tested": {result.key: {"people": people, "predictions": predictions}}, "refit": True}
