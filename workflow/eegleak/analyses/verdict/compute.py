"""The verdict from each person's recalls, for the workflow, the Python interface and validation."""

from pathlib import Path

from scipy import special

from eegleak.analyses.verdict import Best, Results, Verdict
from eegleak.cohort.loading import Cohort
from eegleak.core.design import Design
from eegleak.core.files import Json, read_json
from eegleak.core.results import Skipped
from eegleak.core.wording import with_interval
from eegleak.evaluation.saved_predictions import read_predictions
from eegleak.evaluation.scores import person_recalls
from eegleak.statistics.intervals import Estimate, estimate
from eegleak.statistics.refits import Refits, by_classifier


def run(
    cohort: Cohort,
    classifiers: list[str],
    draws: list[Path],
    predictions: list[Path],
    is_simulated: bool,
) -> Results:
    design = cohort.design
    refitted = by_classifier(map(read_json, draws))
    entries, skipped, estimates = [], [], {}
    for name in classifiers:
        refits = refitted.get(name)
        if refits is None:
            saved = {
                path.parent.name: person_recalls(design, read_predictions(path, cohort))[None]
                for path in predictions
                if path.stem == name
            }
            if "subject_held_out" not in saved:
                reason = "it needs predictions for the protocol subject_held_out"
                skipped.append(Skipped(analysis="verdict", classifier=name, reason=reason))
                continue
            refits = Refits({"held_out": saved.pop("subject_held_out"), **saved})
        entry = verdict(design, refits, name)
        if is_simulated:
            entry.text = f"Simulated data. {entry.text}"
        entries.append(entry)
        estimates[name] = estimate(design, refits.recalls["held_out"])
    result = Results(verdict=entries, skipped=skipped)
    if len(estimates) > 1:
        result.best = best_of(estimates, design.chance)
    return result


def verdict(design: Design, refits: Refits, name: str) -> Verdict:
    """Without the ladder's rungs, the gap is that between the two protocols' saved predictions."""
    recalls = refits.recalls
    new = estimate(design, recalls["held_out"])
    falls = basis = None
    if "mixed" in recalls:
        falls, basis = recalls["mixed"] - recalls["unseen"], "ladder"
    elif "random_window" in recalls:
        falls, basis = recalls["random_window"] - recalls["held_out"], "protocols"
    gap = None if falls is None else estimate(design, falls).as_difference()
    known = next((rung for rung in ("blocked", "other_session") if rung in recalls), None)
    score = new.as_score()
    entry = {
        "new_subjects": score,
        "known_subjects": estimate(design, recalls[known]).as_score() if known else None,
        "gap": gap,
        "above_chance": score["ci"][0] > design.chance if score["ci"] else None,
        "inflated": gap["ci"][0] > 0 if gap and gap["ci"] else None,
        "chance": design.chance,
        "smallest_shown": _smallest_shown(score, design.chance),
        "draws": len(recalls["held_out"]),
        "gap_basis": basis,
        "known_basis": known,
    }
    return Verdict(classifier=name, **entry, text=_text(entry, name, len(design.subjects)))


def best_of(estimates: dict[str, Estimate], chance: float) -> Best:
    """The best of several is partly the luckiest, so its interval is Bonferroni's."""
    name = max(estimates, key=lambda name: estimates[name].value)
    interval = estimates[name].score_interval(0.05 / len(estimates))
    return Best(
        classifier=name,
        tested=len(estimates),
        new_subjects={"value": estimates[name].value, "ci": interval},
        above_chance=interval[0] > chance if interval else None,
    )


def _smallest_shown(score: Json, chance: float) -> float | None:
    """About the lowest score that an interval this wide would have put above chance."""
    if not score["ci"] or not 0 < score["ci"][0] < score["value"] < 1:
        return None
    half = special.logit(score["value"]) - special.logit(score["ci"][0])
    return float(special.expit(special.logit(chance) + half))


def _text(entry: Json, name: str, people: int) -> str:
    new, gap, chance = entry["new_subjects"], entry["gap"], f"chance ({entry['chance']:.3f})"
    score = with_interval(new, f"{people} people")
    text = f"On people it had not seen, {name} scored a balanced accuracy of {score}"
    if entry["above_chance"] is None:
        text += f". There are too few people for an interval, or for a test against {chance}."
    else:
        text += f", which is {'' if entry['above_chance'] else 'not shown to be '}above {chance}."
    if gap is None:
        return f"{text} Whether a window split inflates this could not be tested."
    size = with_interval(gap)
    if entry["inflated"] is None:
        return f"{text} A window split differs by {size}, which so few people cannot test."
    if not entry["inflated"]:
        return f"{text} A window split is not shown to inflate the score: it differs by {size}."
    return f"{text} Splitting windows at random inflates the score by {size}."
