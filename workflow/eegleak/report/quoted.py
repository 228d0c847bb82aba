"""The numbers that may be quoted. Whatever states a claim takes them from here."""

from typing import NamedTuple

from eegleak.analyses.ladder import Ladder
from eegleak.analyses.summary import Summary
from eegleak.analyses.verdict import Verdict
from eegleak.claims import HARDER, Claim
from eegleak.core.claim_scores import ClaimScore
from eegleak.core.results import Estimate, untested


class Quoted(NamedTuple):
    """One model's scores. `new` is that for the leading claim. Only a verdict has tests."""

    classifier: str
    new: Estimate | None
    window_split: float | None
    gap: Estimate | None
    harder: dict[Claim, Estimate]
    above_chance: bool | None = None
    inflated: bool | None = None


def quoted(summary: Summary) -> list[Quoted]:
    """Each model's verdict or, where it has none, its means over the protocols' splits."""
    rows = {row.classifier: row for row in from_splits(summary)}
    for entry in summary.verdict:
        scores = getattr(entry, summary.claim.key), entry.window_split, entry.gap
        rows[entry.classifier] = Quoted(
            entry.classifier, *scores, {**harder_tests(entry)}, entry.above_chance, entry.inflated
        )
    return [rows[name] for name in summary.models if name in rows]


def from_splits(summary: Summary, subset: str = "all") -> list[Quoted]:
    rows = []
    for name in summary.models:
        new = summary.score_of(name, summary.claim.protocol, subset)
        split = (
            summary.score_of(name, "random_window", subset) if summary.has_window_split else None
        )
        gap = None if split is None or new is None else split - new
        harder = {
            c: s for c in HARDER if (s := untested(summary.score_of(name, c.protocol, subset)))
        }
        if split is not None or new is not None:
            rows.append(Quoted(name, untested(new), split, untested(gap), harder))
    return rows


def harder_tests(entry: Verdict) -> dict[Claim, ClaimScore]:
    return {claim: score for claim in HARDER if (score := getattr(entry, claim.key))}


def harder_claims(rows: list[Quoted]) -> list[Claim]:
    """Those for which some model has a score."""
    return [claim for claim in HARDER if any(claim in row.harder for row in rows)]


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
