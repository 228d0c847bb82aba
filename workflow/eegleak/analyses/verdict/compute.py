"""The verdict from each person's recalls, for the workflow, the Python interface and validation."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from eegleak.analyses.verdict import Best, Results, Verdict
from eegleak.analyses.verdict.harder import add_harder_tests
from eegleak.analyses.verdict.held_out import HeldOut
from eegleak.analyses.verdict.reviewed import for_reviewers
from eegleak.cohort.loading import Cohort
from eegleak.core.design import Design
from eegleak.core.files import Json, read_json
from eegleak.core.results import Skipped
from eegleak.core.wording import NO_WINDOW_SPLIT, counted, p_value, to_beat, with_interval
from eegleak.evaluation.saved_predictions import read_predictions
from eegleak.evaluation.targets import target_of
from eegleak.statistics.chance import ChanceTest, agreeing, decided, without_refits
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
CHANCE_OF = {"roc_auc": 0.5, "kappa": 0.0}
SMALLEST_PRINTED_P = 0.001


def run(
    cohort: Cohort,
    classifiers: list[str],
    draws: list[Path],
    drawn: list[Path],
    predictions: list[Path],
    is_simulated: bool,
    positive: str | None = None,
    tests: Sequence[Path] = (),
    on_sites: Sequence[Path] = (),
) -> Results:
    design, held_out = cohort.design, HeldOut(cohort, drawn, predictions)
    refitted = by_classifier(map(read_json, draws))
    tested = {name: ChanceTest(**own) for path in tests for name, own in read_json(path).items()}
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
        entry = verdict(
            design, refits, name, positive, tested.setdefault(name, without_refits(design))
        )
        made = (read_predictions(path, cohort) for path in on_sites if path.stem == name)
        add_harder_tests(entry, design, refits, next(made, None))
        if is_simulated:
            entry.text = f"Simulated data. {entry.text}"
        entries.append(entry)
        estimates[name] = estimate(design, refits.recalls["held_out"])
    result = Results(verdict=entries, skipped=skipped)
    if len(estimates) > 1:
        result.best = best_of(estimates, design.chance, tested)
    return result


def verdict(
    design: Design,
    refits: Refits,
    name: str,
    positive: str | None = None,
    test: ChanceTest | None = None,
) -> Verdict:
    """The claims, from each person's recalls. `refits` may be one draw of saved predictions."""
    recalls, test = refits.recalls, test or without_refits(design)
    new = estimate(design, recalls["held_out"])
    window_split = gap = basis = None
    if "windows" in recalls and design.has_window_split:
        window_split = estimate(design, recalls["windows"]).value
        falls = fall(design, recalls["windows"], recalls["held_out"], LASTING_VARIANCE)
        # Random splits can miss a person, who then has no pair but counts on new people.
        gap = replace(falls, value=window_split - new.value).as_difference()
        basis = "ladder" if "mixed" in recalls else "protocols"
    known = next((rung for rung in ("blocked", "other_session") if rung in recalls), None)
    score, p, is_above = decided(new, design.chance, test)
    entry: Json = {
        "metric": target_of(design.truth).metric,
        "new_subjects": score,
        "window_split": window_split,
        "known_subjects": estimate(design, recalls[known]).as_score() if known else None,
        "gap": gap,
        "p": p,
        "above_chance": is_above,
        "test": None if p is None else test.kind,
        "inflated": _is_above(gap["ci"], 0) if gap else None,
        "chance": design.chance,
        "smallest_shown": None if p is None else _smallest_shown(new, score, design.chance, test),
        "draws": len(recalls["held_out"]),
        "gap_basis": basis,
        "known_basis": known,
    }
    if entry["test"] == "relabelling":
        entry |= {"relabelled": test.why, "relabellings": test.relabellings}
        entry["score_to_beat"] = _score_to_beat(design, test)
    within = within_people(design, recalls["held_out"])
    if within and abs(within.value - new.value) >= VISIBLE_DIFFERENCE:
        entry["within_people"] = within.as_score()
        if entry["test"] == "relabelling":  # which tested just that
            entry["within_people"] = agreeing(within.as_score(), design.chance, p)
    if "new_stimuli" in recalls:
        crossed = crossed_estimate(design, recalls["new_stimuli"]).as_score()
        if not is_above:  # the harder claim includes this one
            crossed = agreeing(crossed, design.chance, p)
        is_shown = None if p is None else _is_above(crossed["ci"], design.chance)
        entry["new_stimuli"] = crossed | {"above_chance": is_shown}
    elif design.stimulus is not None:
        entry["new_stimuli"] = None
    if refits.predictions:
        entry |= for_reviewers(design, refits.predictions, positive)
        if not is_above and _is_above(new.score_interval(), design.chance):
            _lower_to_chance(entry, design.chance)
        entry["metrics"][entry["metric"]] = score
        if len(design) == len(design.subjects):
            entry["by_person"] = entry["metrics"]
    return Verdict(classifier=name, **entry, text=_text(entry, name, design, test))


def best_of(
    estimates: dict[str, Estimate], chance: float, tests: dict[str, ChanceTest] | None = None
) -> Best:
    """The best of several is partly the luckiest, so its interval and its test are Bonferroni's."""
    name = max(estimates, key=lambda name: estimates[name].value)
    test = tests[name] if tests else ChanceTest(kind="interval", why="")
    score, _, is_above = decided(estimates[name], chance, test, len(estimates))
    if alone := decided(estimates[name], chance, test).score["ci"]:
        score["ci"][0] = min(score["ci"][0], alone[0])
    return Best(classifier=name, tested=len(estimates), new_subjects=score, above_chance=is_above)


def _smallest_shown(new: Estimate, score: Json, chance: float, test: ChanceTest) -> float | None:
    """It lies below a score that is shown, and above one that is not."""
    if test.p is None:
        return new.smallest_shown(chance, score["ci"])
    if test.critical is None:
        return None
    lowest = max(test.critical, chance)
    if score["ci"][0] > chance:
        return min(lowest, max(chance, new.value - VISIBLE_DIFFERENCE))
    lowest = max(lowest, new.value + VISIBLE_DIFFERENCE)
    return lowest if lowest < new.highest else None


def _is_above(interval: list[float] | None, level: float) -> bool | None:
    return interval[0] > level if interval else None


def _text(entry: Json, name: str, design: Design, test: ChanceTest) -> str:
    new, gap, chance = entry["new_subjects"], entry["gap"], f"chance ({entry['chance']:.3f})"
    score = with_interval(new, f"{len(design.subjects)} people")
    text = (
        f"On people it had not seen, {name} scored {target_of(design.truth).score_name} of {score}"
    )
    if test.kind is None:
        text += f". That cannot be tested against {chance}, since {test.why}."
    elif entry["above_chance"] is None:
        text += f". There are too few people for an interval, or for a test against {chance}."
    else:
        text += f", which is {'' if entry['above_chance'] else 'not shown to be '}above {chance}."
        text += f" {_about_the_test(entry, design, test)}"
    within = entry.get("within_people")
    if entry["above_chance"] and within and within["ci"] and within["ci"][0] <= entry["chance"]:
        text += (
            f" Within a person, it scored {with_interval(within)}, which is not shown to be above "
            "chance, so the score may rest on differences between people."
        )
    if design.stimulus is not None:
        text += f" {_about_stimuli(entry['new_stimuli'], design.stimulus.max() + 1)}"
    if not design.has_window_split:
        return f"{text} {NO_WINDOW_SPLIT}"
    if gap is None:
        return f"{text} Whether a window split inflates this could not be tested."
    size = with_interval(gap)
    if entry["inflated"] is None:
        return f"{text} A window split differs by {size}, which so few people cannot test."
    if not entry["inflated"]:
        return f"{text} A window split is not shown to inflate the score: it differs by {size}."
    return f"{text} Splitting windows at random inflates the score by {size}."


def _about_the_test(entry: Json, design: Design, test: ChanceTest) -> str:
    p = (
        f"p < {SMALLEST_PRINTED_P}"
        if entry["p"] < SMALLEST_PRINTED_P
        else f"p = {p_value(entry['p'])}"
    )
    if test.kind == "interval":
        whose = "its" if test.p is None else "an"
        return f"That rests on {whose} interval (one-sided {p}), since {test.why}."
    if entry["p"] != test.p:
        p += ", as the score itself does not beat chance"
    elif entry["p"] * (1 + test.relabellings) <= 1:
        p += ", the smallest that so many can give"
    text = (
        f"That rests on {counted(test.relabellings, 'relabelling')}, which permuted {test.why} "
        f"(one-sided {p})."
    )
    return f"{text} {to_beat(entry['score_to_beat'])}".strip()


def _score_to_beat(design: Design, test: ChanceTest) -> float | None:
    """What the relabellings scored, where the sites lift that above chance."""
    centre, critical = test.centre or 0, test.critical or 0
    unsure = max((critical - centre) / test.relabellings**0.5, VISIBLE_DIFFERENCE)
    has_sites = design.site is not None and design.site.any()
    return centre if has_sites and centre > design.chance + unsure else None


def _lower_to_chance(entry: Json, chance: float) -> None:
    """The test has overruled the score's interval, so no other metric's may rule chance out."""
    for metrics in (entry["metrics"], entry.get("by_person") or {}):
        for name, own in metrics.items():
            if not (own and own["ci"]):
                continue
            low, high = own["ci"]
            if name == "mae":
                own["ci"] = [low, max(high, entry["baseline_mae"]["value"])]
            else:
                own["ci"] = [min(low, CHANCE_OF.get(name, chance)), high]


def _about_stimuli(score: Json | None, stimuli: int) -> str:
    if score is None:
        return "That holds only for these stimuli, since a score on new ones could not be had."
    text = f"With new stimuli as well, it scored {with_interval(score, f'{stimuli} stimuli')}"
    if score["above_chance"] is None:
        return f"{text}, which cannot be tested."
    return f"{text}, which is {'' if score['above_chance'] else 'not shown to be '}above chance."
