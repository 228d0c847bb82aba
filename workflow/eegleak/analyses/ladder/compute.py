"""The ladder from each person's recalls on its rungs, over all draws of the folds."""

from pathlib import Path

from eegleak.analyses.ladder import ClassifierLadder, Ladder, Results
from eegleak.cohort.loading import Cohort
from eegleak.core.design import Design
from eegleak.core.files import read_json
from eegleak.core.results import Skipped
from eegleak.statistics.intervals import estimate
from eegleak.statistics.refits import Refits, by_classifier

RUNGS = ("mixed", "blocked", "other_session", "unseen")
# Each part is the fall onto a rung from the one above it.
PARTS = {"time": "blocked", "session": "other_session", "identity": "unseen"}
TOO_RARE = "a class is too rare to stay in training on every rung"


def run(cohort: Cohort, draws: list[Path]) -> Results:
    results = [read_json(path) for path in draws]
    skipped = [entry for result in results for entry in result.get("skipped", ())]
    entries = []
    for name, refits in by_classifier(results).items():
        if "mixed" in refits.recalls:
            entries.append(ClassifierLadder(classifier=name, **dict(ladder(cohort.design, refits))))
        else:
            skipped.append(Skipped(analysis="ladder", classifier=name, reason=TOO_RARE))
    return Results(ladder=entries, skipped=skipped)


def ladder(design: Design, refits: Refits) -> Ladder:
    rungs = {name: refits.recalls[name] for name in RUNGS if name in refits.recalls}
    above = dict(zip(list(rungs)[1:], rungs.values(), strict=False))
    parts = {
        part: estimate(design, above[rung] - rungs[rung]).as_difference()
        for part, rung in PARTS.items()
        if rung in rungs
    }
    shown = [name for name, part in parts.items() if part["ci"] and part["ci"][0] > 0]
    return Ladder(
        **{name: estimate(design, rungs[name]).value if name in rungs else None for name in RUNGS},
        **{name: parts.get(name) for name in PARTS},
        largest_part=max(shown, key=lambda name: parts[name]["value"], default=None),
        draws=len(rungs["unseen"]),
        train_windows=refits.train_windows,
    )
