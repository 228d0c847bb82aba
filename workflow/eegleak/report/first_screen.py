"""The few words of the closed page. They stay few, however many models and threats there are."""

from collections.abc import Iterator, Sequence

from eegleak.analyses.summary import Summary
from eegleak.claims import CLAIMS, EXTERNAL, NEW_PEOPLE, NEW_SITES, NEXT_SESSION, SAME_SESSION
from eegleak.core.wording import NO_WINDOW_SPLIT, Show, counted, in_words, number
from eegleak.report.quoted import (
    CHANGES,
    NEEDS_NEW_PEOPLE,
    ORDER_UNKNOWN,
    Quoted,
    quoted,
    scored_claims,
)
from eegleak.report.sentences import on_subgroups
from eegleak.report.threats import Threat

MOST_NAMED_MODELS = 3
MOST_WORDS_OF_CLAUSES = 40
# Threats whose codes start alike share one phrase.
KINDS = {"label_follows_": "label follows", "fails_on_": "lower on", "dropped_": "many lost"}
MOST_WORDS_OF_CLASSES = 6
MODELS = {
    "logistic": "logistic regression",
    "ridge": "ridge regression",
    "svm": "a support vector machine",
    "forest": "a random forest",
    "boosting": "gradient boosting",
    "riemann": "a covariance classifier",
    "cnn": "a neural network",
}


def who(names: Sequence[str]) -> str:
    return in_words(names) if len(names) <= MOST_NAMED_MODELS else f"{len(names)} models"


def spread(values: Sequence[float], show: Show = number) -> str:
    """Several models' values, in words that cannot be taken for an interval."""
    low, high = show(min(values)), show(max(values))
    return low if low == high else f"{low} to {high} by model"


def tally(answers: Sequence[bool | None], yes: str = "Yes", no: str = "Not shown") -> str:
    """The models' answers to one question."""
    if any(answers):
        return yes if all(answers) else f"{yes} for {answers.count(True)} of {len(answers)} models"
    return no if False in answers else "Cannot tell"


def the_task(summary: Summary) -> str:
    """What is predicted, and in whom."""
    classes, label = summary.data.classes, summary.settings.dataset.label
    if not summary.scale.has_classes:
        what = f"predict {'a number' if label in (None, 'label') else label}"
    elif len(" ".join(classes).split()) > MOST_WORDS_OF_CLASSES:
        what = f"tell {len(classes)} classes apart"
    else:
        what = (
            f"tell {' from '.join(classes) if len(classes) == 2 else f'{in_words(classes)} apart'}"
        )
    whom = counted(summary.data.subjects, "person", "people")
    return f"Task: {what}, {'trained on' if summary.claim is EXTERNAL else 'in'} {whom}."


def the_models(names: Sequence[str]) -> str:
    """What the built-in names stand for. A user knows their own."""
    known = [f"“{name}” is {MODELS[name]}" for name in names if name in MODELS]
    return f"{'; '.join(known)}." if known and len(names) <= MOST_NAMED_MODELS else ""


def in_a_word(summary: Summary, rows: list[Quoted], found: list[Threat]) -> str:
    """The answer to the page's title."""
    answers = [row.above_chance for row in rows if row.score]
    if doubted := _doubted(rows, found):
        return "Perhaps." if len(doubted) == answers.count(True) else "For some models."
    if answers and all(answers) and on_subgroups(summary) and not summary.claim.is_within_person:
        return "Yes, but not equally for everyone."
    return "For some models." if any(answers) and not all(answers) else f"{tally(answers)}."


def on_chance(summary: Summary, rows: list[Quoted], found: list[Threat]) -> Iterator[str]:
    scored, claim = [row for row in rows if row.score], summary.claim
    above = [row.classifier for row in scored if row.above_chance]
    unshown = [row.classifier for row in scored if row.above_chance is False]
    if not scored:
        yield f"There is no score on {claim.title}, since {rows[0].why_not}."
    elif above:
        yield f"On {claim.title}, {who(above)} score{'s' * (len(above) == 1)} above chance."
        if doubted := _doubted(rows, found):
            opening = "Warnings" if doubted == above else f"For {who(doubted)}, warnings"
            yield f"{opening} below may explain or limit that score."
        if unshown:
            yield f"A score above chance is not shown for {who(unshown)}."
    elif unshown:
        verb = "is" if len(unshown) == 1 else "are"
        yield f"On {claim.title}, {who(unshown)} {verb} not shown to score above chance."
        if all(row.why_lowered == NEEDS_NEW_PEOPLE for row in scored):
            yield f"That is because {NEEDS_NEW_PEOPLE}."
        yield "That does not prove that there is no effect."
    elif any(row.is_order_unknown for row in scored):
        yield f"This cannot be tested against chance, since {ORDER_UNKNOWN}."
    elif any(row.score and row.score.ci for row in scored):
        why = ", because the label cannot be told from the site" * (
            claim in (NEW_PEOPLE, NEW_SITES)
        )
        yield f"These scores cannot be tested against chance{why}."
    elif summary.verdict:
        yield f"There are too few {scored[0].counts or claim.several} to say how sure this is."
    else:
        yield "These scores come without a test."


def on_the_gap(summary: Summary, rows: list[Quoted]) -> str:
    if not summary.has_window_split:
        return NO_WINDOW_SPLIT
    split, where = "Splitting windows at random", ""
    if (change := CHANGES.get(summary.claim)) and any(row.gap for row in rows):
        # More than the split differs here, so only the gap on new people can be blamed on it.
        higher = [row.gap.value for row in rows if row.gap and row.inflated]
        rows, where = quoted(summary, NEW_PEOPLE), f" on {NEW_PEOPLE.title}"
        if higher and not any(row.inflated for row in rows):
            return (
                f"A window split on the training data scores {'up to ' * (len(rows) > 1)}"
                f"{number(max(higher))} more, perhaps from the change of {change}."
            )
    gaps = [row.gap.value for row in rows if row.gap]
    if inflated := [row.classifier for row in rows if row.inflated]:
        whose = "" if len(inflated) == len(gaps) else f" of {who(inflated)}"
        return f"{split} inflates the score{whose}{where}."
    if any(row.inflated is False for row in rows):
        return f"{split} is not shown to inflate {'the' if len(rows) == 1 else 'any'} score{where}."
    if not gaps:
        return ""
    return f"{split} gave {'no advantage here' if max(gaps) < 0.0005 else 'a higher score'}."


def failing(summary: Summary) -> str:
    """The other claims that are tested and not shown, but for easier ones within a person."""
    order = list(CLAIMS.values())
    titles: dict[str, list[str]] = {}
    for claim in scored_claims(summary) if summary.verdict else ():
        is_easier = claim.is_within_person and order.index(claim) < order.index(summary.claim)
        answers = [row.above_chance for row in quoted(summary, claim) if row.score]
        if claim is not summary.claim and not is_easier and not all(answers):
            start = "Only some models are shown" if any(answers) else "Not shown"
            titles.setdefault(start, []).append(claim.title)
    return " ".join(f"{start} to work on {in_words(own)}." for start, own in titles.items())


def named(found: list[Threat]) -> list[str]:
    """Every kind of threat: as a clause or, where those would be too long, in its code's words."""
    clauses = list(dict.fromkeys(threat.clause for threat in found))
    if sum(len(clause.split()) for clause in clauses) <= MOST_WORDS_OF_CLAUSES:
        return clauses
    kinds: dict[str, list[str]] = {}
    for code in dict.fromkeys(threat.code for threat in found):
        start = next((start for start in KINDS if code.startswith(start)), code)
        kinds.setdefault(start, []).append(code.removeprefix(start))
    phrases = (f"{KINDS.get(start, start)} {', '.join(ends)}" for start, ends in kinds.items())
    return [phrase.replace("_", " ").strip() for phrase in phrases]


def next_steps(summary: Summary, rows: list[Quoted], found: list[Threat]) -> Iterator[str]:
    scored, claim = [row for row in rows if row.score], summary.claim
    if not scored:
        yield f"Quote no score on {claim.title}. Open its section for what is missing."
        return
    is_flattered = any(row.window_split is not None for row in scored)
    instead = ", not the window split's" * is_flattered
    yield f"Quote the score on {claim.title}{instead}."
    if found:
        yield "Resolve each warning, or report it."
    elif not summary.verdict:
        yield "Add “verdict” to the analyses, to learn how sure it is."
    elif any(row.is_order_unknown for row in scored):
        yield "Give each window's time, and mix the labels' order."
    elif not any(row.above_chance for row in scored):
        yield f"More {scored[0].counts or claim.several} would give a surer answer."
    elif failing(summary):
        yield "Say where it is not shown to work."
    elif on_subgroups(summary):
        yield "Report the subgroups' scores with it."
    elif claim is SAME_SESSION and NEXT_SESSION not in scored_claims(summary):
        yield "Then record another session, and test on that."
    elif not claim.is_within_person and EXTERNAL not in scored_claims(summary):
        yield "Then test on a cohort from elsewhere."


def _doubted(rows: list[Quoted], found: list[Threat]) -> list[str]:
    threatened = {threat.classifier for threat in found}
    return [r.classifier for r in rows if r.above_chance and threatened & {None, r.classifier}]
