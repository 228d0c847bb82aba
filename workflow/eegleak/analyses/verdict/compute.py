"""The verdict from each person's recalls, for the workflow, the Python interface and validation."""

from dataclasses import replace
from pathlib import Path

from eegleak.analyses.verdict import Best, Results, Verdict
from eegleak.analyses.verdict.held_out import HeldOut
from eegleak.analyses.verdict.reviewed import for_reviewers
from eegleak.cohort.loading import Cohort
from eegleak.core.design import Design
from eegleak.core.files import Json, read_json
from eegleak.core.results import Skipped
from eegleak.core.wording import with_interval
from eegleak.evaluation.saved_predictions import read_predictions
from eegleak.evaluation.targets import target_of
from eegleak.statistics.intervals import Estimate, crossed_estimate, estimate, fall, within_people
from eegleak.statistics.refits import Refits, by_classifier, recalls_of

SAVED = {
    "subject_held_out": "held_out",
    "random_window": "windows",
    "stimulus_held_out": "new_stimuli",
}
# See `fall`. With a quarter, one or two odd people of twelve cannot make a gap by themselves.
LASTING_VARIANCE = 0.25
VISIBLE_DIFFERENCE = 0.01


def run(
    cohort: Cohort,
    classifiers: list[str],
    draws: list[Path],
    drawn: list[Path],
    predictions: list[Path],
    is_simulated: bool,
    positive: str | None = None,
) -> Results:
    design, held_out = cohort.design, HeldOut(cohort, drawn, predictions)
    refitted = by_classifier(map(read_json, draws))
    entries, skipped, estimates = [], [], {}
    for name in classifiers:
        refits = refitted.get(name)
        if refits is None:
            saved = {
                SAVED[path.parent.name]: read_predictions(path, cohort)
                for path in predictions
                if path.stem == name
            }
            saved = {folds: made for folds, made in saved.items() if len(made.row)}
            if "held_out" not in saved:
                reason = "it needs predictions for the protocol subject_held_out"
                skipped.append(Skipped(analysis="verdict", classifier=name, reason=reason))
                continue
            recalls = {n: recalls_of(design, n, made)[None] for n, made in saved.items()}
            refits = Refits(recalls, predictions=[saved["held_out"]])
        else:
            refits.predictions = held_out.drawn(name)
        entry = verdict(design, refits, name, positive)
        if is_simulated:
            entry.text = f"Simulated data. {entry.text}"
        entries.append(entry)
        estimates[name] = estimate(design, refits.recalls["held_out"])
    result = Results(verdict=entries, skipped=skipped)
    if len(estimates) > 1:
        result.best = best_of(estimates, design.chance)
    return result


def verdict(design: Design, refits: Refits, name: str, positive: str | None = None) -> Verdict:
    """The claims, from each person's recalls. `refits` may be one draw of saved predictions."""
    recalls = refits.recalls
    new = estimate(design, recalls["held_out"])
    window_split = gap = basis = None
    if "windows" in recalls:
        window_split = estimate(design, recalls["windows"]).value
        falls = fall(design, recalls["windows"], recalls["held_out"], LASTING_VARIANCE)
        # Random splits can miss a person, who then has no pair but counts on new people.
        gap = replace(falls, value=window_split - new.value).as_difference()
        basis = "ladder" if "mixed" in recalls else "protocols"
    known = next((rung for rung in ("blocked", "other_session") if rung in recalls), None)
    score = new.as_score()
    entry: Json = {
        "metric": target_of(design.truth).metric,
        "new_subjects": score,
        "window_split": window_split,
        "known_subjects": estimate(design, recalls[known]).as_score() if known else None,
        "gap": gap,
        "above_chance": _is_above(score["ci"], design.chance),
        "inflated": _is_above(gap["ci"], 0) if gap else None,
        "chance": design.chance,
        "smallest_shown": new.smallest_shown(design.chance),
        "draws": len(recalls["held_out"]),
        "gap_basis": basis,
        "known_basis": known,
    }
    within = within_people(design, recalls["held_out"])
    if within and abs(within.value - new.value) >= VISIBLE_DIFFERENCE:
        entry["within_people"] = within.as_score()
    if "new_stimuli" in recalls:
        crossed = crossed_estimate(design, recalls["new_stimuli"]).as_score()
        entry["new_stimuli"] = crossed | {"above_chance": _is_above(crossed["ci"], design.chance)}
    elif design.stimulus is not None:
        entry["new_stimuli"] = None
    if refits.predictions:
        entry |= for_reviewers(design, refits.predictions, positive)
    return Verdict(classifier=name, **entry, text=_text(entry, name, design))


def best_of(estimates: dict[str, Estimate], chance: float) -> Best:
    """The best of several is partly the luckiest, so its interval is Bonferroni's."""
    name = max(estimates, key=lambda name: estimates[name].value)
    interval = estimates[name].score_interval(0.05 / len(estimates))
    return Best(
        classifier=name,
        tested=len(estimates),
        new_subjects={"value": estimates[name].value, "ci": interval},
        above_chance=_is_above(interval, chance),
    )


def _is_above(interval: list[float] | None, level: float) -> bool | None:
    return interval[0] > level if interval else None


def _text(entry: Json, name: str, design: Design) -> str:
    new, gap, chance = entry["new_subjects"], entry["gap"], f"chance ({entry['chance']:.3f})"
    score = with_interval(new, f"{len(design.subjects)} people")
    text = (
        f"On people it had not seen, {name} scored {target_of(design.truth).score_name} of {score}"
    )
    if entry["above_chance"] is None:
        text += f". There are too few people for an interval, or for a test against {chance}."
    else:
        text += f", which is {'' if entry['above_chance'] else 'not shown to be '}above {chance}."
    within = entry.get("within_people")
    if entry["above_chance"] and within and within["ci"] and within["ci"][0] <= entry["chance"]:
        text += (
            f" Within a person, it scored {with_interval(within)}, which is not shown to be above "
            "chance, so the score may rest on differences between people."
        )
    if design.stimulus is not None:
        text += f" {_about_stimuli(entry['new_stimuli'], design.stimulus.max() + 1)}"
    if gap is None:
        return f"{text} Whether a window split inflates this could not be tested."
    size = with_interval(gap)
    if entry["inflated"] is None:
        return f"{text} A window split differs by {size}, which so few people cannot test."
    if not entry["inflated"]:
        return f"{text} A window split is not shown to inflate the score: it differs by {size}."
    return f"{text} Splitting windows at random inflates the score by {size}."


def _about_stimuli(score: Json | None, stimuli: int) -> str:
    if score is None:
        return "That holds only for these stimuli, since a score on new ones could not be had."
    text = f"With new stimuli as well, it scored {with_interval(score, f'{stimuli} stimuli')}"
    if score["above_chance"] is None:
        return f"{text}, which so few cannot test."
    return f"{text}, which is {'' if score['above_chance'] else 'not shown to be '}above chance."
