"""The verdict from each person's recalls, for the workflow, the Python interface and validation."""

from dataclasses import replace

from eegleak.analyses.verdict import Best, Verdict
from eegleak.analyses.verdict.harder import add_harder_tests
from eegleak.analyses.verdict.reviewed import add_usual_metrics
from eegleak.analyses.verdict.text import text_of
from eegleak.claims import CLAIMS
from eegleak.core.claim_scores import Claimed
from eegleak.core.design import Design
from eegleak.core.results import Estimate
from eegleak.fitting.refits import Refits
from eegleak.relabelling.chance import ChanceTest, agreeing, decided, without_refits
from eegleak.scoring.targets import target_of
from eegleak.statistics.intervals import Statistic, estimate, fall, within_people
from eegleak.statistics.usual_metrics import lower_to_chance, positive_class

# See `fall`. With a quarter, one or two odd people of twelve cannot make a gap by themselves.
LASTING_VARIANCE = 0.25
VISIBLE_DIFFERENCE = 0.01
ON_NEW_PEOPLE = (
    *("new_subjects", "known_subjects", "window_split", "gap", "inflated", "p", "above_chance"),
    *("smallest_shown", "gap_basis", "known_basis", "by_recording", "reliability"),
)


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
    entry = Verdict(
        classifier=name,
        metric=target_of(design.truth).metric,
        new_subjects=score,
        window_split=window_split,
        known_subjects=estimate(design, recalls[known]).as_score() if known else None,
        gap=gap,
        p=p,
        above_chance=is_above,
        test=None if p is None else test.kind,
        inflated=gap.is_above(0) if gap else None,
        chance=design.chance,
        smallest_shown=None if p is None else _smallest_shown(new, score, design.chance, test),
        draws=len(recalls["held_out"]),
        gap_basis=basis,
        known_basis=known,
        text="",
    )
    entry.counts_sites = test.counts_sites
    if entry.test == "relabelling":
        entry.relabelled, entry.relabellings = test.why, test.relabellings
        entry.score_to_beat = _score_to_beat(design, test)
    within = within_people(design, recalls["held_out"])
    if within and abs(within.value - new.value) >= VISIBLE_DIFFERENCE:
        entry.within_people = within.as_score()
        if entry.test == "relabelling":  # which tested just that
            entry.within_people = agreeing(entry.within_people, design.chance, p)
    add_harder_tests(entry, design, refits, positive_class(design.classes, positive))
    if refits.predictions:
        metrics = add_usual_metrics(entry, design, refits.predictions, positive)
        if not is_above and new.as_score().is_above(design.chance):
            baseline = entry.baseline_mae.value if entry.baseline_mae else None
            for own in (metrics, entry.by_person or {}):
                lower_to_chance(own, design.chance, baseline)
        metrics[entry.metric] = score
        if len(design) == len(design.subjects):
            entry.by_person = metrics
    entry.text = text_of(entry, design, test)
    return entry


def best_of(
    estimates: dict[str, Statistic], chance: float, tests: dict[str, ChanceTest] | None = None
) -> Best:
    """The best of several is partly the luckiest, so its interval and its test are Bonferroni's."""
    name = max(estimates, key=lambda name: estimates[name].value)
    test = tests[name] if tests else ChanceTest(kind="interval", why="")
    score, _, is_above = decided(estimates[name], chance, test, len(estimates))
    if score.ci and (alone := decided(estimates[name], chance, test).score.ci):
        score.ci[0] = min(score.ci[0], alone[0])
    return Best(classifier=name, tested=len(estimates), new_subjects=score, above_chance=is_above)


def _smallest_shown(
    new: Statistic, score: Estimate, chance: float, test: ChanceTest
) -> float | None:
    """It lies below a score that is shown, and above one that is not."""
    if test.p is None:
        return new.smallest_shown(chance, score.ci)
    if test.critical is None:
        return None
    lowest = max(test.critical, chance)
    if score.is_above(chance):
        return min(lowest, max(chance, new.value - VISIBLE_DIFFERENCE))
    lowest = max(lowest, new.value + VISIBLE_DIFFERENCE)
    return lowest if lowest < new.highest else None


def _score_to_beat(design: Design, test: ChanceTest) -> float | None:
    """What the relabellings scored, where the sites lift that above chance."""
    centre, critical = test.centre or 0, test.critical or 0
    unsure = max((critical - centre) / test.relabellings**0.5, VISIBLE_DIFFERENCE)
    has_sites = design.site is not None and design.site.any()
    return centre if has_sites and centre > design.chance + unsure else None


def of_one_person(design: Design, name: str) -> Verdict:
    """With nobody to hold out, it has only the claims within a person, which are added later."""
    return Verdict(
        classifier=name,
        metric=target_of(design.truth).metric,
        chance=design.chance,
        draws=0,
        text="There is only one person, so nothing here says how a model does on anyone else.",
        **dict.fromkeys(ON_NEW_PEOPLE),
    )


def add_claims(entry: Verdict, results: list[Claimed]) -> None:
    """Those that have jobs of their own. One that was not tested is null."""
    for claim in CLAIMS.values():
        if not claim.is_crossed:
            given = (getattr(own, claim.key, None) for own in (entry, *results))
            setattr(entry, claim.key, next(filter(None, given), None))
