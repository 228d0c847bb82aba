"""The ladder from each person's recalls on its rungs, over all draws of the folds."""

from pathlib import Path

from eegleak.analyses.ladder import ClassifierLadder, Ladder, Results
from eegleak.cohort.loading import Cohort
from eegleak.core.design import Design
from eegleak.core.results import Skipped
from eegleak.fitting.refits import RUNGS, Drawn, Refits, by_classifier
from eegleak.statistics.intervals import estimate, fall

# Each part is the fall onto a rung from the one above it.
PARTS = {"time": "blocked", "session": "other_session", "identity": "unseen"}
# See `fall`. With a half, a part needs at least a plain t test over people to be shown.
LASTING_VARIANCE = 0.5


def run(cohort: Cohort, draws: list[Path]) -> Results:
    if not cohort.design.has_window_split:
        reason = "each person has one row, so there is no window split to explain"
        return Results(skipped=[Skipped(analysis="ladder", reason=reason)])
    results = [Drawn.model_validate_json(path.read_bytes()) for path in draws]
    skipped = [entry for result in results for entry in result.skipped]
    entries = []
    for name, refits in by_classifier(results).items():
        entries.append(ClassifierLadder(classifier=name, **dict(ladder(cohort.design, refits))))
        if "blocked" in refits.left_out and cohort.design.start is not None:
            why = refits.left_out["blocked"]
            reason = f"the step for nearness in time (the blocked rung), since {why}"
            skipped.append(Skipped(analysis="ladder", reason=reason))
    return Results(ladder=entries, skipped=skipped)


def ladder(design: Design, refits: Refits) -> Ladder:
    rungs = {name: refits.recalls[name] for name in RUNGS if name in refits.recalls}
    above = dict(zip(list(rungs)[1:], rungs.values(), strict=False))
    parts = {
        part: fall(design, above[rung], rungs[rung], LASTING_VARIANCE).as_difference()
        for part, rung in PARTS.items()
        if rung in rungs
    }
    shown = [name for name, part in parts.items() if part.is_above(0)]
    return Ladder(
        **{name: estimate(design, rungs[name]).value if name in rungs else None for name in RUNGS},
        **{name: parts.get(name) for name in PARTS},
        largest_part=max(shown, key=lambda name: parts[name].value, default=None),
        draws=len(rungs["unseen"]),
        train_windows=refits.train_windows,
        left_out=refits.left_out,
    )
