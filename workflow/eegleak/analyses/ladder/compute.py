"""The ladder from each person's recalls on its rungs, over all draws of the folds."""

from collections.abc import Sequence
from math import hypot
from pathlib import Path

from eegleak.analyses.ladder import ClassifierLadder, Ladder, Results
from eegleak.cohort.loading import Cohort
from eegleak.core.claim_scores import Claimed
from eegleak.core.design import ONE_PERSON, Design
from eegleak.core.results import Estimate, Skipped
from eegleak.fitting.refits import RUNGS, Drawn, Refits, by_classifier
from eegleak.statistics.intervals import estimate, fall

# Each part is the fall onto a rung from the one above it.
PARTS = {"time": "blocked", "session": "other_session", "identity": "unseen"}
# See `fall`. With a half, a part needs at least a plain t test over people to be shown.
LASTING_VARIANCE = 0.5


def run(cohort: Cohort, draws: list[Path], within_person: Sequence[Path] = ()) -> Results:
    if cohort.design.is_one_person:
        claimed = [Claimed.model_validate_json(path.read_bytes()) for path in within_person]
        found = ((own.classifier, of_one_person(own)) for own in claimed)
        if known := [ClassifierLadder(classifier=n, **dict(own)) for n, own in found if own]:
            return Results(ladder=known)
        reason = "there is no score within this person, so there is no gap to explain"
        return Results(skipped=[Skipped(analysis="ladder", reason=reason)])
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
    return Ladder(
        **{name: estimate(design, rungs[name]).value if name in rungs else None for name in RUNGS},
        **{name: parts.get(name) for name in PARTS},
        largest_part=_largest(parts),
        draws=len(rungs["unseen"]),
        train_windows=refits.train_windows,
        left_out=refits.left_out,
    )


def of_one_person(claimed: Claimed) -> Ladder | None:
    """From the claims within a person. Without the same session, `session` has the whole gap."""
    same, later = claimed.same_session, claimed.next_session
    if not (first := same or later):
        return None
    parts = {"time" if same else "session": first.gap}
    if same and later:
        parts["session"] = _difference(same, later)
    rungs = {"same_session": "blocked", "next_session": "other_session"}
    reasons = {rungs[entry.analysis]: entry.reason for entry in claimed.skipped}
    return Ladder(
        mixed=first.window_split,
        blocked=same.value if same else None,
        other_session=later.value if later else None,
        unseen=None,
        **{name: parts.get(name) for name in PARTS},
        largest_part=_largest({name: part for name, part in parts.items() if part}),
        draws=1,
        train_windows=None,
        left_out=reasons | {"unseen": ONE_PERSON},
    )


def _largest(parts: dict[str, Estimate]) -> str | None:
    shown = [name for name, part in parts.items() if part.is_above(0)]
    return max(shown, key=lambda name: parts[name].value, default=None)


def _difference(a: Estimate, b: Estimate) -> Estimate:
    """Each end from the two intervals' own reach on that side, as Newcombe does for two shares."""
    value = a.value - b.value
    if not (a.ci and b.ci):
        return Estimate(value=value, ci=None)
    below = hypot(a.value - a.ci[0], b.ci[1] - b.value)
    above = hypot(a.ci[1] - a.value, b.value - b.ci[0])
    return Estimate(value=value, ci=[value - below, value + above])
