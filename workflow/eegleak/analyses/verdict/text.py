"""A verdict in sentences."""

from collections.abc import Iterator

from eegleak.analyses.verdict import Verdict
from eegleak.claims import NEW_PEOPLE, NEW_STIMULI
from eegleak.core.design import Design
from eegleak.core.wording import NO_WINDOW_SPLIT, counted, p_value, to_beat, with_interval
from eegleak.relabelling.chance import ChanceTest
from eegleak.scoring.targets import target_of
from eegleak.statistics.intervals import LEVEL

SMALLEST_PRINTED_P = 0.001


def text_of(entry: Verdict, design: Design, test: ChanceTest) -> str:
    sentences = [*_on_new_people(entry, design, test)]
    if design.stimulus is not None:
        sentences.append(_on_new_stimuli(entry, design.stimulus.max() + 1))
    return " ".join([*sentences, _on_the_gap(entry, design)])


def _on_new_people(entry: Verdict, design: Design, test: ChanceTest) -> Iterator[str]:
    score = with_interval(entry.new_subjects, f"{len(design.subjects)} people")
    name, chance = target_of(design.truth).score_name, f"chance ({entry.chance:.3f})"
    scored = f"{NEW_PEOPLE.opening}, {entry.classifier} scored {name} of {score}"
    if test.kind is None:
        yield f"{scored}. That cannot be tested against {chance}, since {test.why}."
    elif entry.p is None:
        yield f"{scored}. There are too few people for an interval, or for a test against {chance}."
    else:
        shown = "" if entry.above_chance else "not shown to be "
        yield f"{scored}, which is {shown}above {chance}."
        yield _on_the_test(entry, entry.p, test)
    within = entry.within_people
    if entry.above_chance and within and within.is_above(entry.chance) is False:
        yield (
            f"Within a person, it scored {with_interval(within)}, which is not shown to be above "
            "chance, so the score may rest on differences between people."
        )


def _on_the_test(entry: Verdict, p: float, test: ChanceTest) -> str:
    said = f"p < {SMALLEST_PRINTED_P}" if p < SMALLEST_PRINTED_P else f"p = {p_value(p)}"
    if LEVEL < p <= 2 * LEVEL:  # readers know 0.05, which is the two-sided level
        said += f", where at most {LEVEL} is needed"
    if test.kind == "interval":
        whose = "its" if test.p is None else "an"
        return f"That rests on {whose} interval (one-sided {said}), since {test.why}."
    if p != test.p:
        said += ", as the score itself does not beat chance"
    elif p * (1 + test.relabellings) <= 1:
        said += ", the smallest that so many can give"
    text = (
        f"That rests on {counted(test.relabellings, 'relabelling')}, which permuted {test.why} "
        f"(one-sided {said})."
    )
    return f"{text} {to_beat(entry.score_to_beat)}".strip()


def _on_new_stimuli(entry: Verdict, stimuli: int) -> str:
    if not (score := entry.new_stimuli):
        return "That holds only for these stimuli, since a score on new ones could not be had."
    text = f"{NEW_STIMULI.opening}, it scored {with_interval(score, f'{stimuli} stimuli')}"
    if score.above_chance is None:
        return f"{text}, which cannot be tested."
    return f"{text}, which is {'' if score.above_chance else 'not shown to be '}above chance."


def _on_the_gap(entry: Verdict, design: Design) -> str:
    if not design.has_window_split:
        return NO_WINDOW_SPLIT
    if entry.gap is None:
        return "Whether a window split inflates this could not be tested."
    size = with_interval(entry.gap)
    if entry.inflated is None:
        return f"A window split differs by {size}, which so few people cannot test."
    if not entry.inflated:
        return f"A window split is not shown to inflate the score: it differs by {size}."
    return f"Splitting windows at random inflates the score by {size}."
