"""What can make the score on new people mean something else than it seems to.

This is the one place that decides it, from the summary alone, for every output.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from eegleak.analyses.summary import Summary, find
from eegleak.analyses.verdict import Verdict
from eegleak.claims import NEW_PEOPLE, NEW_SITES, Claim
from eegleak.core.claim_scores import NewSites
from eegleak.core.findings import CHOSEN_REASONS, Finding
from eegleak.core.results import Estimate
from eegleak.core.wording import counted, in_words, number, percent, with_interval
from eegleak.drawing.scale import Scale
from eegleak.report.codes import ROUTINE, THREATS
from eegleak.report.quoted import harder_tests

HEAVY_WINDOWS = 0.25
HEAVY_PEOPLE = 0.1
NEARLY_ALWAYS = 0.95
# How far below chance a whole interval must lie. With nothing to learn, R² is a little below 0.
BELOW_CHANCE = {"balanced_accuracy": 0.0, "r2": 0.1}
# A link with this p is no threat by itself, but is one if allowing for it halves the score.
LEANING = 0.2
CONFOUNDS = ("label_follows_covariate", "label_follows_site")
TESTED = {
    True: ", which was above chance",
    False: ", which was not shown to be above chance",
    None: "",
}


class Threat(NamedTuple):
    """`message` is for the user, and `clause` for a sentence. Most concern every classifier."""

    code: str
    message: str
    clause: str
    classifier: str | None = None


def threats(summary: Summary) -> list[Threat]:
    found = [*_from_findings(summary), *_losses(summary)]
    said = {threat.code for threat in found}
    found += [threat for threat in _explanations(summary) if threat.code not in said]
    for entry in summary.verdict:
        found += _of_the_scores(entry, summary.scale)
    return found


def routine(summary: Summary) -> list[Finding]:
    return [found for found in summary.findings if found.code in ROUTINE]


def name_threats(summary: Summary) -> None:
    """Give each entry of the verdict its threats, and name them in its text."""
    for entry in summary.verdict:
        clauses, sentences = clauses_of(summary, entry.classifier), [entry.text]
        if entry.new_sites:
            sentences.append(on_harder_test(NEW_SITES, entry.new_sites, summary.scale))
        sentences += once_adjusted(summary, entry)
        if clauses:
            named = "; ".join(f"{clause} ({code})" for code, clause in clauses.items())
            sentences.append(f"Read this with care: {named}.")
        entry.threats, entry.text = list(clauses), " ".join(sentences)


def clauses_of(summary: Summary, classifier: str | None) -> dict[str, str]:
    """By code, the threats to one classifier or, with None, those to all."""
    clauses: dict[str, dict[str, None]] = {}
    for threat in threats(summary):
        if threat.classifier in (None, classifier):
            clauses.setdefault(threat.code, {})[threat.clause] = None
    return {code: in_words(own) for code, own in clauses.items()}


def on_harder_test(claim: Claim, score: Estimate, scale: Scale) -> str:
    if not isinstance(score, NewSites):
        tested = TESTED[getattr(score, "above_chance", None)]
        return f"{claim.opening}, it scored {with_interval(score)}{tested}."
    units = counted(score.sites, claim.one, claim.several)
    text = f"{claim.opening}, it scored {with_interval(score, units)}"
    if not scale.has_classes:
        text += f" against guessing the other {claim.several}' mean"
    if score.within_sites:
        text += f", and {with_interval(score.within_sites)} within each {claim.one}"
    if score.is_lower is None:
        text += f". So few {claim.several} cannot show whether the score holds at a new one"
    return f"{text}."


def once_adjusted(summary: Summary, entry: Verdict) -> Iterator[str]:
    if not (own := find(summary.adjusted, classifier=entry.classifier)):
        return
    names = in_words(own.balanced_on)
    if not own.new_subjects:
        yield (
            f"The score could not be adjusted for {names}, since too few people were known to "
            "be alike in that and differ in their label."
        )
        return
    score = with_interval(own.new_subjects, f"effectively {own.effective_people:.0f} people")
    # An adjusted score can only take from the claim, never make one.
    tested = TESTED[own.above_chance if entry.above_chance else None]
    yield f"{summary.scale.adjusted.format(names)}, it scored {score}{tested}."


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
        elif found.pairs:
            clause = f"{counted(len(found.pairs), 'pair')} of ids looked like one person twice"
        yield Threat(found.code, found.message, clause, found.classifier)


def _losses(summary: Summary) -> Iterator[Threat]:
    shares = lost_shares(summary)
    if max(shares.values()) >= HEAVY_WINDOWS:
        parts = in_words(f"{percent(share)} of {label}" for label, share in shares.items() if share)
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


def _of_the_scores(entry: Verdict, scale: Scale) -> Iterator[Threat]:
    name = entry.classifier
    for claim, harder in harder_tests(entry).items():
        if claim.threat and harder.is_lower and entry.new_subjects:
            message = (
                f"On {claim.title}, {name} scores {with_interval(harder)}, which is shown to be "
                f"lower than its {number(entry.new_subjects.value)} on {NEW_PEOPLE.title}. That "
                f"score may hold only for the {claim.several} of this study."
            )
            yield Threat(claim.threat, message, f"the score was lower on {claim.title}", name)
    for score, where, cause in (
        (entry.new_subjects, NEW_PEOPLE.title, "people who are alike but differ in their label"),
        (entry.known_subjects, "new data from known people", "long blocks of one label"),
    ):
        if score and score.ci and score.ci[1] < scale.chance - BELOW_CHANCE[scale.key]:
            message = (
                f"On {where}, {name} scores {with_interval(score)}, which is below chance "
                f"({number(scale.chance)}). That is no effect in reverse: what it learns in "
                f"training misleads it in the test. A usual cause is {cause}"
                f"{'' if scale.has_classes else ', or a model that fits noise'}."
            )
            yield Threat("below_chance", message, f"the score on {where} was below chance", name)
    rows = entry.confusion or {}
    for label in rows:
        if min(row[label] for row in rows.values()) >= NEARLY_ALWAYS:
            message = (
                f"{name} answers '{label}' for nearly every window of every class, so its score "
                "says little about the signal. If a class is rare, weight the classes, as with "
                "class_weight: balanced."
            )
            clause = "the model nearly always predicted one class"
            yield Threat("one_class_predicted", message, clause, name)
