"""What can make a claim's score mean something else than it seems to.

This is the one place that decides it, from the summary alone, for every output.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from eegleak.analyses.summary import Summary, find
from eegleak.analyses.verdict import Verdict
from eegleak.claims import CLAIMS, EXTERNAL, NEW_PEOPLE, NEW_SITES, NEW_STIMULI, Claim
from eegleak.core.claim_scores import ClaimScore
from eegleak.core.findings import CHOSEN_REASONS, Finding
from eegleak.core.results import Estimate
from eegleak.core.wording import counted, in_words, number, percent, with_interval
from eegleak.drawing.scale import Scale
from eegleak.report.codes import ACROSS_PEOPLE, ROUTINE, THREATS
from eegleak.report.quoted import ORDER_UNKNOWN, quote, quoted
from eegleak.report.sentences import in_brief, in_full, on_the_gap, once_adjusted

HEAVY_WINDOWS = 0.25
HEAVY_PEOPLE = 0.1
NEARLY_ALWAYS = 0.95
# How far below chance a whole interval must lie. With nothing to learn, R² is a little below 0.
BELOW_CHANCE = {"balanced_accuracy": 0.0, "r2": 0.1}
# A link with this p is no threat by itself, but is one if allowing for it halves the score.
LEANING = 0.2
CONFOUNDS = ("label_follows_covariate", "label_follows_site")
# A mixed order of 20 trials often gives the clock 0.1 by luck.
WELL_ABOVE_CHANCE = 0.15
RECALLS = "sensitivity", "specificity"
SIMULATED = "Simulated data."


class Threat(NamedTuple):
    """`message` is for the user, and `clause` for a sentence.

    Most concern every classifier. One that was seen in a claim's own score has that `claim`. One
    in the external cohort has as its `cause` the code that it would have in the training cohort.
    """

    code: str
    message: str
    clause: str
    classifier: str | None = None
    claim: Claim | None = None
    cause: str | None = None


def threats(summary: Summary, claims: Sequence[Claim] = ()) -> list[Threat]:
    """Those that bear on any of `claims`: by default, on the leading one or on new people."""
    found = [*_from_findings(summary), *_losses(summary)]
    said = {threat.code for threat in found}
    found += [threat for threat in _explanations(summary) if threat.code not in said]
    for entry in summary.verdict:
        found += _on_new_people(entry, summary.scale)
        for claim, score in _other_scores(entry).items():
            found += _of_another_claim(entry, claim, score, summary.scale)
    claims = claims or (summary.claim, NEW_PEOPLE)
    return [t for t in found if any(_bears_on(t, claim, summary) for claim in claims)]


def routine(summary: Summary) -> list[Finding]:
    return [found for found in summary.findings if found.code in ROUTINE]


def name_threats(summary: Summary) -> None:
    """Give each entry of the verdict and each of its claims their threats, and finish its text."""
    for entry in summary.verdict:
        for claim, score in _other_scores(entry).items():
            score.threats = list(clauses_of(summary, entry.classifier, [claim]))
        entry.threats = list(clauses_of(summary, entry.classifier))
        entry.text = " ".join(_text(summary, entry))


def clauses_of(
    summary: Summary, classifier: str | None, claims: Sequence[Claim] = ()
) -> dict[str, str]:
    """By code, the threats to one classifier or, with None, those to all."""
    clauses: dict[str, dict[str, None]] = {}
    for threat in threats(summary, claims):
        if threat.classifier in (None, classifier):
            clauses.setdefault(threat.code, {})[threat.clause] = None
    return {code: in_words(own) for code, own in clauses.items()}


def on_another_claim(summary: Summary, classifier: str, claim: Claim) -> Iterator[str]:
    """The score of a claim that does not lead, with the threats that it alone has."""
    if not (row := quote(summary, classifier, claim)).score:
        return
    yield from in_brief(row, summary.scale)
    named = threats(summary)
    own = (t for t in threats(summary, [claim]) if t.classifier in (None, classifier))
    if clauses := dict.fromkeys(t.clause for t in own if t not in named):
        yield f"Note that {in_words(clauses)}."


def lost_windows(summary: Summary, by: Literal["label", "reason"]) -> Counter[str]:
    lost: Counter[str] = Counter()
    for entry in summary.data.dropped:
        if entry.reason not in CHOSEN_REASONS:
            lost[getattr(entry, by)] += entry.windows
    return lost


def lost_shares(summary: Summary) -> dict[str, float]:
    """Of each class's windows or, where the label is a number, of all together."""
    kept, lost = summary.data.classes, lost_windows(summary, "label")
    if not summary.scale.has_classes:
        return {"all": lost.total() / (lost.total() + summary.data.windows)}
    return {label: lost[label] / (lost[label] + kept.get(label, 0)) for label in {**kept, **lost}}


def _from_findings(summary: Summary) -> Iterator[Threat]:
    for found in summary.findings:
        if found.code in ROUTINE:
            continue
        clause = THREATS.get(found.code, f"the data had a fault: {found.code.replace('_', ' ')}")
        names = [link.name for link in summary.links_of(found.code) if link.status == "found"]
        if names and found.code == "label_follows_covariate":
            clause = f"the label followed {in_words(names)}"
        elif names and found.code == "label_follows_missing":
            clause = f"the label followed missing data, as {in_words(names)}"
        elif not names and found.code == "label_follows_order" and _is_order_unknown(summary):
            clause = ORDER_UNKNOWN
        elif found.pairs:
            clause = f"{counted(len(found.pairs), 'pair')} of ids looked like one person twice"
        elif (cause := found.get("cause")) in THREATS:
            clause = f"in the external cohort {THREATS[cause]}"
        claim = EXTERNAL if found.code.startswith("external_") else None
        yield Threat(found.code, found.message, clause, found.classifier, claim, found.get("cause"))


def _is_order_unknown(summary: Summary) -> bool:
    return any(row.is_order_unknown for claim in CLAIMS.values() for row in quoted(summary, claim))


def _losses(summary: Summary) -> Iterator[Threat]:
    shares = lost_shares(summary)
    if max(shares.values()) >= HEAVY_WINDOWS:
        of = "of the class" if summary.scale.has_classes else "of"
        parts = in_words(f"{percent(share)} {of} {name}" for name, share in shares.items() if share)
        yield Threat(
            "dropped_windows",
            f"Many windows were dropped: {parts}. The score holds only for windows like those "
            "that remain.",
            "many windows were dropped",
        )
    gone, left = len(summary.people_with("dropped_subjects")), summary.data.subjects
    if gone >= HEAVY_PEOPLE * (gone + left):
        yield Threat(
            "dropped_subjects",
            f"No window is left of {gone} of the {gone + left} people. The score says nothing "
            "about people whose recordings are like theirs.",
            f"{gone} of {gone + left} people were lost",
        )


def _explanations(summary: Summary) -> Iterator[Threat]:
    """What the models show of a link that is too weak to be found by itself."""
    alone, scale = summary.covariates, summary.scale
    if alone and alone.above_chance:
        names = in_words(alone.columns)
        is_only_site = summary.links_of("label_follows_site") == summary.links_of(*CONFOUNDS) != []
        yield Threat(
            "label_follows_site" if is_only_site else "label_follows_covariate",
            f"The label can be predicted from {names} alone, with no EEG: that scores "
            f"{with_interval(alone.new_subjects)}. A model can score by picking that up.",
            f"the label followed {names}",
        )
    leaning = [link for link in summary.links_of(*CONFOUNDS) if link.p and link.p <= LEANING]
    if not leaning or any(link.status == "found" for link in leaning):
        return
    link = min(leaning, key=lambda link: link.p or 1)
    for entry in summary.verdict:
        name, own = entry.classifier, find(summary.adjusted, classifier=entry.classifier)
        if not entry.above_chance or not own or not own.new_subjects or own.above_chance:
            continue
        if (
            entry.new_subjects
            and own.new_subjects.value < (entry.new_subjects.value + scale.chance) / 2
        ):
            message = (
                f"The label follows {link.name} a little, and that may be what {name} picks up. "
                f"{scale.adjusted.format(in_words(own.balanced_on))}, its score falls to "
                f"{with_interval(own.new_subjects)}."
            )
            yield Threat(link.code, message, f"the label followed {link.name}", name)


def _on_new_people(entry: Verdict, scale: Scale) -> Iterator[Threat]:
    name = entry.classifier
    for score, where, cause in (
        (entry.new_subjects, NEW_PEOPLE.title, "people who are alike but differ in their label"),
        (entry.known_subjects, "new data from known people", "long blocks of one label"),
    ):
        yield from _below_chance(name, NEW_PEOPLE, score, scale, where, cause)
    rows = entry.confusion or {}
    for label in rows:
        if min(row[label] for row in rows.values()) >= NEARLY_ALWAYS:
            message = (
                f"{name} answers '{label}' for nearly every window of every class, so its score "
                "says little about the signal. If a class is rare, weight the classes, as with "
                "class_weight: balanced."
            )
            clause = "the model nearly always predicted one class"
            yield Threat("one_class_predicted", message, clause, name, NEW_PEOPLE)


def _of_another_claim(
    entry: Verdict, claim: Claim, score: ClaimScore, scale: Scale
) -> Iterator[Threat]:
    name, title = entry.classifier, claim.title
    scored = f"On {title}, {name} scores {with_interval(score)}"
    if claim.threat and score.is_lower and entry.new_subjects:
        whom = "training cohort" if claim is EXTERNAL else f"{claim.several} of this study"
        message = (
            f"{scored}, which is shown to be lower than its {number(entry.new_subjects.value)} on "
            f"{NEW_PEOPLE.title}. That score may hold only for the {whom}."
        )
        clause = f"the score was lower on {title} than on {NEW_PEOPLE.title}"
        yield Threat(claim.threat, message, clause, name, NEW_PEOPLE)
    is_timed = min(score.value, score.score_to_beat or 0) >= scale.chance + WELL_ABOVE_CHANCE
    is_unordered = score.above_chance is None and score.ci  # a finding has that reason
    if claim.is_within_person and is_timed and not score.above_chance and not is_unordered:
        message = (
            f"{scored}, but the label follows the time, and the clock alone could score "
            f"{number(score.score_to_beat)} with no EEG. The model is not shown to beat that, so "
            "it may pick up drift. Record the labels in a mixed order."
        )
        clause = f"the score on {title} could not be told from what the time alone gives"
        yield Threat("label_follows_order", message, clause, name, claim)
    if score.is_order_unknown and score.above_chance:
        message = (
            f"{scored}, but {ORDER_UNKNOWN}, so drift could give that score too. Give each "
            "window's time or trial, and record the labels in a mixed order."
        )
        yield Threat("label_follows_order", message, ORDER_UNKNOWN, name, claim)
    cause = "a difference between the data of training and test that goes with the label"
    cause = "drift, with long blocks of one label" if claim.is_within_person else cause
    yield from _below_chance(name, claim, score, scale, title, cause)
    recalls = [own.value for key in RECALLS if (own := (score.metrics or {}).get(key))]
    if len(recalls) == 2 and min(max(recalls), 1 - min(recalls)) >= NEARLY_ALWAYS:
        message = (
            f"On {title}, {name} gives nearly every window the same answer, so its score says "
            "little about the signal. The tested data may differ from those it was trained on."
        )
        clause = f"on {title} the model nearly always predicted one class"
        yield Threat("one_class_predicted", message, clause, name, claim)


def _below_chance(
    name: str, claim: Claim, score: Estimate | None, scale: Scale, where: str, cause: str
) -> Iterator[Threat]:
    if score and score.ci and score.ci[1] < scale.chance - BELOW_CHANCE[scale.key]:
        message = (
            f"On {where}, {name} scores {with_interval(score)}, which is below chance "
            f"({number(scale.chance)}). That is no effect in reverse: what it learns in "
            f"training misleads it in the test. A usual cause is {cause}"
            f"{'' if scale.has_classes else ', or a model that fits noise'}."
        )
        yield Threat("below_chance", message, f"the score on {where} was below chance", name, claim)


def _other_scores(entry: Verdict) -> dict[Claim, ClaimScore]:
    others = (claim for claim in CLAIMS.values() if claim is not NEW_PEOPLE)
    return {claim: score for claim in others if (score := getattr(entry, claim.key))}


def _bears_on(threat: Threat, claim: Claim, summary: Summary) -> bool:
    if threat.code in ("label_follows_stimulus", NEW_STIMULI.threat):
        return claim is not NEW_STIMULI  # every other test has the stimuli of its training
    if threat.claim:
        return claim is threat.claim
    # With one person, a link with a covariate can only lie within that person.
    return threat.code not in ACROSS_PEOPLE or not claim.is_within_person or summary.is_one_person


def _text(summary: Summary, entry: Verdict) -> Iterator[str]:
    """The leading claim, what the verdict's job said of new people, then each harder claim."""
    name, lead = entry.classifier, summary.claim
    if entry.text.startswith(SIMULATED):
        yield SIMULATED
    if lead is not NEW_PEOPLE or not entry.new_subjects:
        yield from in_full(row := quote(summary, name, lead), summary.scale)
        yield from on_the_gap(row)
    yield entry.text.removeprefix(SIMULATED).strip()
    yield from once_adjusted(summary, entry)
    order = list(CLAIMS.values())
    for claim in order[min(order.index(lead), order.index(NEW_SITES)) :]:
        if claim not in (lead, NEW_PEOPLE, NEW_STIMULI):
            yield from on_another_claim(summary, name, claim)
    if clauses := clauses_of(summary, name):
        named = "; ".join(f"{clause} ({code})" for code, clause in clauses.items())
        yield f"Read this with care: {named}."
