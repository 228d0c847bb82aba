"""The numbers that may be quoted. Whatever states a claim takes them from here."""

from dataclasses import dataclass
from math import isclose

from eegleak.analyses.ladder import Ladder
from eegleak.analyses.summary import Summary, find
from eegleak.analyses.verdict import Verdict
from eegleak.claims import CLAIMS, EXTERNAL, HARDER, NEW_PEOPLE, NEW_SITES, Claim
from eegleak.core.claim_scores import ClaimScore
from eegleak.core.results import Estimate, untested

ORDER_UNKNOWN = "the order of the labels in time was unknown"
NEEDS_NEW_PEOPLE = "this claim includes that on new people, which was not shown"
# What is new in these tests besides the people, and so may cause their gap.
CHANGES = {NEW_SITES: "site", EXTERNAL: "cohort"}


@dataclass
class Quoted:
    """One model's score for one claim. Only a verdict has intervals and tests.

    The interval counts `count` of what `counts` names. Where there is no `score` there is no
    other number either, and `why_not` is a clause that can follow "since". The `score` of any
    tested claim but new people is its whole `ClaimScore`. `why_lowered` is such a clause too, for
    an interval whose lower end was moved down to chance.
    """

    classifier: str
    claim: Claim
    score: Estimate | None = None
    why_not: str | None = None
    p: float | None = None
    above_chance: bool | None = None
    score_to_beat: float | None = None
    window_split: float | None = None
    gap: Estimate | None = None
    inflated: bool | None = None
    counts: str | None = None
    count: int | None = None
    metrics: dict[str, Estimate | None] | None = None
    is_order_unknown: bool = False
    why_lowered: str | None = None

    @property
    def why_untested(self) -> str:
        if self.is_order_unknown:
            return ORDER_UNKNOWN
        if self.score and self.score.ci:
            return "the label went with the site"
        return f"there were too few {self.counts or self.claim.several}"


def quoted(summary: Summary, claim: Claim | None = None) -> list[Quoted]:
    """A row for every model, by default for the leading claim."""
    return [quote(summary, name, claim or summary.claim) for name in summary.models]


def quote(summary: Summary, classifier: str, claim: Claim) -> Quoted:
    """The model's verdict or, where it has none, its mean over the protocol's splits."""
    entry = find(summary.verdict, classifier=classifier)
    row = _tested(summary, entry, claim) if entry else _of_splits(summary, classifier, claim, "all")
    return row or Quoted(classifier, claim, why_not=_why_not(summary, classifier, claim))


def scored_claims(summary: Summary) -> list[Claim]:
    """Those for which some model has a score, from the easiest to the hardest."""
    return [
        claim
        for claim in CLAIMS.values()
        if any(quote(summary, name, claim).score for name in summary.models)
    ]


def from_splits(summary: Summary, subset: str = "all") -> list[Quoted]:
    """On new people, whichever claim leads."""
    return [
        row for name in summary.models if (row := _of_splits(summary, name, NEW_PEOPLE, subset))
    ]


def coarser_units(entry: Verdict) -> dict[str, dict[str, Estimate | None]]:
    """The metrics with one answer a "person" and a "recording", where those say something new."""
    found = {}
    if entry.by_person and entry.by_person != entry.metrics:
        found["person"] = entry.by_person
    if entry.by_recording and entry.by_recording not in (entry.metrics, entry.by_person):
        found["recording"] = entry.by_recording
    return found


def causes(ladder: Ladder) -> dict[str, str]:
    """What each part of a ladder stands for. The part after a missing rung has its share too."""
    missing = "their recording" if ladder.time else "nearness in time"
    return {
        "time": "nearness in time",
        "session": f"the session or {'recording' if ladder.time else missing}",
        "identity": "the person" if ladder.session else f"the person or {missing}",
    }


def left_out(summary: Summary) -> list[str]:
    """A sentence on each default model that was too large for the data."""
    entries = (entry for entry in summary.skipped if entry.analysis == "models")
    return [f"The default model {e.classifier} was left out: {e.reason}." for e in entries]


def _tested(summary: Summary, entry: Verdict, claim: Claim) -> Quoted | None:
    if not (score := getattr(entry, claim.key)):
        return None
    own: Verdict | ClaimScore = entry if claim is NEW_PEOPLE else score
    people = summary.design.units or summary.data.subjects
    # Within a person, nothing else leaves an interval without a test.
    is_unordered = claim.is_within_person and own.above_chance is None and bool(score.ci)
    return Quoted(
        entry.classifier,
        claim,
        score,
        p=own.p,
        above_chance=own.above_chance,
        score_to_beat=None if is_unordered else own.score_to_beat,
        window_split=own.window_split,
        gap=own.gap,
        inflated=own.inflated,
        counts=own.get("counts") or claim.several,
        # Earlier releases counted sites and stimuli elsewhere.
        count=people if claim is NEW_PEOPLE else score.count or score.get("sites"),
        metrics=own.metrics,
        is_order_unknown=is_unordered or bool(own.get("is_order_unknown")),
        why_lowered=_why_lowered(entry, claim, own, score),
    )


def _why_lowered(
    entry: Verdict, claim: Claim, own: Verdict | ClaimScore, score: Estimate
) -> str | None:
    if own.above_chance or not score.ci or not isclose(score.ci[0], entry.chance):
        return None
    if own.above_chance is None:
        return "there was no test"
    if claim in HARDER and not entry.above_chance:
        return NEEDS_NEW_PEOPLE
    if claim.is_within_person and own.score_to_beat is not None:
        return "the score was not shown to beat the clock's"
    return "the test did not show the score to be above that"


def _of_splits(summary: Summary, classifier: str, claim: Claim, subset: str) -> Quoted | None:
    if (score := summary.score_of(classifier, claim.protocol, subset)) is None:
        return None
    split = summary.score_of(classifier, "random_window", subset)
    if split is None or not summary.has_window_split:
        return Quoted(classifier, claim, untested(score))
    return Quoted(
        classifier, claim, untested(score), window_split=split, gap=untested(split - score)
    )


def _why_not(summary: Summary, classifier: str, claim: Claim) -> str:
    for entry in summary.skipped:
        is_its = entry.classifier in (None, classifier) and entry.subset in (None, "all")
        if is_its and entry.analysis in (claim.name, claim.protocol):
            return entry.reason
    if claim is EXTERNAL and not summary.settings.get("external"):
        return "no external cohort was given"
    if summary.is_one_person and not claim.is_within_person and claim is not EXTERNAL:
        return "there is only one person"
    if (own := summary.settings.models.get(classifier)) and own.predictions:
        return "its predictions were made elsewhere, and none were for this test"
    if claim in HARDER:
        return f"the data does not name enough {claim.several}"
    if not summary.verdict:
        return "that takes the verdict, which was not among the analyses"
    return "this model was not put to that test"
