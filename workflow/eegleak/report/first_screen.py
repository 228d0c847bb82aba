"""The few words of the closed page. They stay few, however many models and threats there are."""

from collections.abc import Iterator, Sequence

from eegleak.analyses.summary import Summary
from eegleak.claims import CLAIMS, EXTERNAL, NEW_PEOPLE, NEW_SITES, NEXT_SESSION, SAME_SESSION
from eegleak.core.wording import NO_WINDOW_SPLIT, Show, in_words, number
from eegleak.report.quoted import Quoted, quoted, scored_claims
from eegleak.report.threats import Threat

MOST_NAMED_MODELS = 3
MOST_WORDS_OF_CLAUSES = 40
# Threats whose codes start alike share one phrase.
KINDS = {"label_follows_": "label follows", "fails_on_": "lower on", "dropped_": "many lost"}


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


def in_a_word(rows: list[Quoted], found: list[Threat]) -> str:
    """The answer to the page's title."""
    answers = [row.above_chance for row in rows if row.score]
    if doubted := _doubted(rows, found):
        return "Perhaps." if len(doubted) == answers.count(True) else "For some models."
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
            opening = "That" if doubted == above else f"For {who(doubted)}, that"
            yield f"{opening} may not mean what it seems to."
        if unshown:
            yield f"A score above chance is not shown for {who(unshown)}."
    elif unshown:
        verb = "is" if len(unshown) == 1 else "are"
        yield f"On {claim.title}, {who(unshown)} {verb} not shown to score above chance."
        yield "That does not prove that there is no effect."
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
    split, gaps = "Splitting windows at random", [row.gap.value for row in rows if row.gap]
    inflated = [row.classifier for row in rows if row.inflated]
    if not summary.has_window_split:
        return NO_WINDOW_SPLIT
    if inflated:
        whose = "" if len(inflated) == len(gaps) else f" of {who(inflated)}"
        return f"{split} inflates the score{whose}."
    if any(row.inflated is False for row in rows):
        return f"{split} is not shown to inflate {'the' if len(rows) == 1 else 'any'} score."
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
    elif not any(row.above_chance for row in scored):
        yield f"More {scored[0].counts or claim.several} would give a surer answer."
    elif failing(summary):
        yield "Say where it is not shown to work."
    elif claim is SAME_SESSION and NEXT_SESSION not in scored_claims(summary):
        yield "Then record another session, and test on that."
    elif not claim.is_within_person and EXTERNAL not in scored_claims(summary):
        yield "Then test on a cohort from elsewhere."


def _doubted(rows: list[Quoted], found: list[Threat]) -> list[str]:
    threatened = {threat.classifier for threat in found}
    return [r.classifier for r in rows if r.above_chance and threatened & {None, r.classifier}]
