"""What can make the score on new people mean something else than it seems to."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from eegleak.core.files import Json
from eegleak.core.findings import Finding
from eegleak.core.wording import in_words, percent, with_interval
from eegleak.drawing.scale import scale_of

# The user asked for these to be left out, so they are no loss.
CHOSEN_REASONS = ("keep", "outside the listed stretches", "within another event of its label")
HEAVY_WINDOWS = 0.25
HEAVY_PEOPLE = 0.1


class Threat(NamedTuple):
    """`code` is a finding's, or the name of the analysis that it comes from."""

    code: str
    message: str


def threats(summary: Json) -> list[Threat]:
    found = [Threat(f["code"], f["message"]) for f in summary["findings"] if Finding(**f).is_threat]
    return [*found, *_losses(summary), *_explanations(summary)]


def routine(summary: Json) -> list[Json]:
    return [found for found in summary["findings"] if not Finding(**found).is_threat]


def lost_windows(summary: Json, by: str) -> Counter[str]:
    """By "label" or by "reason"."""
    lost: Counter[str] = Counter()
    for entry in summary["data"]["dropped"]:
        if entry["reason"] not in CHOSEN_REASONS:
            lost[entry[by]] += entry["windows"]
    return lost


def lost_people(summary: Json) -> list[str]:
    gone = (found for found in summary["findings"] if found["code"] == "dropped_subjects")
    return sorted({person for found in gone for person in found["subjects"]})


def lost_shares(summary: Json) -> dict[str, float]:
    """Of each class's windows or, where the label is a number, of all together."""
    kept, lost = summary["data"]["classes"], lost_windows(summary, "label")
    if not scale_of(summary).has_classes:
        return {"all": lost.total() / (lost.total() + summary["data"]["windows"])}
    return {label: lost[label] / (lost[label] + kept.get(label, 0)) for label in {**kept, **lost}}


def _losses(summary: Json) -> Iterator[Threat]:
    shares = lost_shares(summary)
    if max(shares.values()) >= HEAVY_WINDOWS:
        parts = in_words(f"{percent(share)} of {label}" for label, share in shares.items() if share)
        yield Threat(
            "dropped_windows",
            f"Many windows were dropped: {parts}. The score holds only for windows like those "
            "that remain.",
        )
    gone, left = len(lost_people(summary)), summary["data"]["subjects"]
    if gone >= HEAVY_PEOPLE * (gone + left):
        yield Threat(
            "dropped_subjects",
            f"No window is left of {gone} of the {gone + left} people. The score says nothing "
            "about people whose recordings are like theirs.",
        )


def _explanations(summary: Json) -> Iterator[Threat]:
    alone = summary.get("covariates")
    if alone and alone["above_chance"]:
        yield Threat(
            "covariates",
            f"The label can be predicted from {in_words(alone['columns'])} alone, with no EEG: "
            f"that scores {with_interval(alone['new_subjects'])}. A model can earn its score by "
            "picking that up.",
        )
    shown = {v["classifier"]: v for v in summary.get("verdict", ()) if v["above_chance"]}
    adjusted = [entry for entry in summary.get("adjusted", ()) if entry["classifier"] in shown]
    if names := [entry["classifier"] for entry in adjusted if not entry["above_chance"]]:
        balanced_on = in_words(adjusted[0]["balanced_on"])
        yield Threat(
            "adjusted",
            f"{scale_of(summary).adjusted.format(balanced_on)}, the score of {in_words(names)} "
            "is no longer shown to be above chance."
            if adjusted[0]["new_subjects"]
            else f"The score could not be adjusted for {balanced_on}, since too few people are "
            "known to be alike in that and differ in their label.",
        )
    stimuli = {name: entry.get("new_stimuli") for name, entry in shown.items()}
    if names := [name for name, score in stimuli.items() if score and not score["above_chance"]]:
        yield Threat(
            "new_stimuli",
            f"On new stimuli, the score of {in_words(names)} is no longer shown to be above "
            "chance. It may hold only for the stimuli of this study.",
        )
