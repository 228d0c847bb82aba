"""The numbers that may be quoted. Whatever states a claim takes them from here."""

from typing import NamedTuple

from eegleak.core.files import Json
from eegleak.drawing.scale import scale_of
from eegleak.report.threats import HARDER, has_window_split


class Claim(NamedTuple):
    """`new` and `gap` are estimates. Without a verdict they have no interval, and no test."""

    classifier: str
    new: Json | None
    window_split: float | None
    gap: Json | None
    above_chance: bool | None = None
    inflated: bool | None = None
    p: float | None = None
    new_sites: Json | None = None
    new_stimuli: Json | None = None


def claims(summary: Json) -> list[Claim]:
    """Each model's verdict or, where it has none, its means over the protocols' splits."""
    found = {claim.classifier: claim for claim in from_splits(summary)}
    for entry in summary.get("verdict", ()):
        name, split = entry["classifier"], entry.get("window_split")
        tests = entry["above_chance"], entry["inflated"], entry.get("p")
        harder = (entry.get(key) for key in HARDER)
        found[name] = Claim(name, entry["new_subjects"], split, entry["gap"], *tests, *harder)
    return [found[name] for name in summary["settings"]["classifiers"] if name in found]


def harder_tests(rows: list[Claim]) -> dict[str, str]:
    """The fields of the harder tests that ran, and their names."""
    return {key: name for key, name in HARDER.items() if any(getattr(row, key) for row in rows)}


def causes(ladder: Json) -> dict[str, str]:
    """What each part of a ladder stands for. The part after a missing rung has its share too."""
    if not ladder["time"]:
        return {
            "session": "the session or nearness in time",
            "identity": "the person" if ladder["session"] else "the person or nearness in time",
        }
    return {
        "time": "nearness in time",
        "session": "the session or recording",
        "identity": "the person" if ladder["session"] else "the person or their recording",
    }


def left_out(summary: Json) -> list[str]:
    """A sentence on each default model that was too large for the data."""
    entries = (entry for entry in summary["skipped"] if entry["analysis"] == "models")
    return [f"The default model {e['classifier']} was left out: {e['reason']}." for e in entries]


def from_splits(summary: Json, subset: str = "all") -> list[Claim]:
    found = []
    for name in summary["settings"]["classifiers"]:
        split, new, sites, stimuli = (
            score_of(summary, name, protocol, subset)
            for protocol in (
                "random_window",
                "subject_held_out",
                "site_held_out",
                "stimulus_held_out",
            )
        )
        split = split if has_window_split(summary) else None
        gap = None if split is None or new is None else split - new
        if split is not None or new is not None:
            claim = Claim(name, _untested(new), split, _untested(gap))
            found.append(claim._replace(new_sites=_untested(sites), new_stimuli=_untested(stimuli)))
    return found


def score_of(summary: Json, classifier: str, protocol: str, subset: str = "all") -> float | None:
    """The mean over a protocol's splits, or None where that was not run."""
    for entry in summary.get("scores", ()):
        if (entry["subset"], entry["protocol"], entry["classifier"]) == (
            subset,
            protocol,
            classifier,
        ):
            return entry[scale_of(summary).key]
    return None


def _untested(value: float | None) -> Json | None:
    return None if value is None else {"value": value, "ci": None}
