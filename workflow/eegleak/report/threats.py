"""What can make the score on new people mean something else than it seems to.

This is the one place that decides it, from the summary alone, for every output.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from eegleak.core.files import Json
from eegleak.core.findings import CHOSEN_REASONS, Finding, Link
from eegleak.core.wording import counted, in_words, number, percent, with_interval
from eegleak.drawing.scale import scale_of

HEAVY_WINDOWS = 0.25
HEAVY_PEOPLE = 0.1
NEARLY_ALWAYS = 0.95
# How far below chance a whole interval must lie. With nothing to learn, R² is a little below 0.
BELOW_CHANCE = {"balanced_accuracy": 0.0, "r2": 0.1}
# A link with this p is no threat by itself, but is one if allowing for it halves the score.
LEANING = 0.2
CONFOUNDS = ("label_follows_covariate", "label_follows_site")
# These may go into a paper, so they hold no id and no path.
CLAUSES = {
    "duplicate_recording": "some recordings were copies of each other",
    "duplicate_rows": "some windows were repeated",
    "extreme_label": "one person carried most of the label's variance",
    "label_follows_length": "the label followed the length of the recordings",
    "label_follows_order": "the label followed the order or date of recording",
    "label_follows_sampling_rate": "the label followed the sampling rate",
    "label_follows_site": "the label followed the site",
    "label_follows_stimulus": "the label followed the stimulus",
    "label_looks_numeric": "many different numbers were each taken for a class",
    "lookalike_subjects": "some ids were so alike that they may have been one person",
    "not_converged": "some fits did not converge",
    "own_features": "our own code made features, and may have been fitted beforehand",
    "prefitted_step": "a step of the model had been fitted beforehand",
    "repeated_people": "two ids may have been one person",
    "rows_look_like_samples": "the rows looked like raw samples, not features",
    "similar_ids": "two ids may have been one person",
    "suspect_feature": "a feature may have given the label or the person away",
    "table_of_predictions": "the features looked like another model's predictions",
    "unsure_channels": "some channels may not have been EEG",
    "unusual_amplitude": "the amplitude of some recordings was not that of EEG",
}
HARDER = {"new_sites": "new sites", "new_stimuli": "new stimuli"}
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


def threats(summary: Json) -> list[Threat]:
    found = [*_from_findings(summary), *_losses(summary)]
    said = {threat.code for threat in found}
    found += [threat for threat in _explanations(summary) if threat.code not in said]
    for entry in summary.get("verdict", ()):
        found += _of_the_scores(summary, entry)
    return found


def name_threats(summary: Json) -> None:
    """Give each entry of the verdict its threats, and name them in its text."""
    for entry in summary.get("verdict", ()):
        name = entry["classifier"]
        clauses = clauses_of(summary, name)
        entry["threats"] = list(clauses)
        sentences = [entry["text"], *on_new_sites(entry), *once_adjusted(summary, name)]
        if clauses:
            named = "; ".join(f"{clause} ({code})" for code, clause in clauses.items())
            sentences.append(f"Read this with care: {named}.")
        entry["text"] = " ".join(sentences)


def clauses_of(summary: Json, classifier: str | None) -> dict[str, str]:
    """By code, the threats to one classifier or, with None, those to all."""
    clauses: dict[str, dict[str, None]] = {}
    for threat in threats(summary):
        if threat.classifier in (None, classifier):
            clauses.setdefault(threat.code, {})[threat.clause] = None
    return {code: in_words(own) for code, own in clauses.items()}


def on_new_sites(entry: Json) -> Iterator[str]:
    if not (score := entry.get("new_sites")):
        return
    text = f"On new sites, it scored {with_interval(score, counted(score['sites'], 'site'))}"
    if entry["metric"] == "r2":
        text += " against guessing the other sites' mean"
        if within := score.get("within_sites"):
            text += f", and {with_interval(within)} within each site"
    yield f"{text}."
    if score["is_lower"] is None:
        yield "So few sites cannot show whether the score holds at a new one."


def once_adjusted(summary: Json, classifier: str) -> Iterator[str]:
    shown = {v["classifier"]: v["above_chance"] for v in summary.get("verdict", ())}
    for own in summary.get("adjusted", ()):
        if own["classifier"] != classifier:
            continue
        names = in_words(own["balanced_on"])
        if not own["new_subjects"]:
            yield (
                f"The score could not be adjusted for {names}, since too few people were known to "
                "be alike in that and differ in their label."
            )
            continue
        people = f"effectively {own['effective_people']:.0f} people"
        # An adjusted score can only take from the claim, never make one.
        tested = TESTED[own["above_chance"] if shown[classifier] else None]
        yield (
            f"{scale_of(summary).adjusted.format(names)}, it scored "
            f"{with_interval(own['new_subjects'], people)}{tested}."
        )


def has_window_split(summary: Json) -> bool:
    data = summary["data"]
    return bool(data["windows"] > (summary["design"].get("units") or data["subjects"]))


def links(summary: Json, *codes: str) -> list[Link]:
    return [Link(**link) for link in summary.get("links", ()) if link["code"] in codes]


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


def _from_findings(summary: Json) -> Iterator[Threat]:
    for found in (Finding(**entry) for entry in summary["findings"]):
        if not found.is_threat:
            continue
        clause = CLAUSES.get(found.code, f"the data had a fault: {found.code.replace('_', ' ')}")
        if found.code in ("label_follows_covariate", "label_follows_missing"):
            names = [link.name for link in links(summary, found.code) if link.status == "found"]
            kind = "missing data, as " if found.code == "label_follows_missing" else ""
            other = "whole people or classes that were lost" if kind else "the covariates"
            clause = f"the label followed {kind}{in_words(names or [other])}"
        elif pairs := found.get("pairs"):
            clause = f"{counted(len(pairs), 'pair')} of ids looked like one person twice"
        yield Threat(found.code, found.message, clause, found.get("classifier"))


def _losses(summary: Json) -> Iterator[Threat]:
    shares = lost_shares(summary)
    if max(shares.values()) >= HEAVY_WINDOWS:
        parts = in_words(f"{percent(share)} of {label}" for label, share in shares.items() if share)
        yield Threat(
            "dropped_windows",
            f"Many windows were dropped: {parts}. The score holds only for windows like those "
            "that remain.",
            "many windows were dropped",
        )
    gone, left = len(lost_people(summary)), summary["data"]["subjects"]
    if gone >= HEAVY_PEOPLE * (gone + left):
        yield Threat(
            "dropped_subjects",
            f"No window is left of {gone} of the {gone + left} people. The score says nothing "
            "about people whose recordings are like theirs.",
            f"{gone} of {gone + left} people were lost",
        )


def _explanations(summary: Json) -> Iterator[Threat]:
    """What the models show of a link that is too weak to be found by itself."""
    alone, scale = summary.get("covariates"), scale_of(summary)
    if alone and alone["above_chance"]:
        names = in_words(alone["columns"])
        is_only_site = links(summary, "label_follows_site") == links(summary, *CONFOUNDS) != []
        yield Threat(
            "label_follows_site" if is_only_site else "label_follows_covariate",
            f"The label can be predicted from {names} alone, with no EEG: that scores "
            f"{with_interval(alone['new_subjects'])}. A model can score by picking that up.",
            f"the label followed {names}",
        )
    leaning = [link for link in links(summary, *CONFOUNDS) if link.p and link.p <= LEANING]
    if not leaning or any(link.status == "found" for link in leaning):
        return
    link = min(leaning, key=lambda link: link.p or 1)
    shown = {v["classifier"]: v for v in summary.get("verdict", ()) if v["above_chance"]}
    for own in summary.get("adjusted", ()):
        name, left = own["classifier"], own["new_subjects"]
        if name not in shown or not left or own["above_chance"]:
            continue
        if left["value"] < (shown[name]["new_subjects"]["value"] + scale.chance) / 2:
            yield Threat(
                link.code,
                f"The label follows {link.name} a little, and that may be what {name} picks up. "
                f"{scale.adjusted.format(in_words(own['balanced_on']))}, its score falls to "
                f"{with_interval(left)}.",
                f"the label followed {link.name}",
                name,
            )


def _of_the_scores(summary: Json, entry: Json) -> Iterator[Threat]:
    name, scale = entry["classifier"], scale_of(summary)
    for key, where in HARDER.items():
        if (score := entry.get(key)) and score.get("is_lower"):
            yield Threat(
                f"fails_on_{key}",
                f"On {where}, {name} scores {with_interval(score)}, which is shown to be lower "
                f"than its {number(entry['new_subjects']['value'])} on new people. That score may "
                f"hold only for the {where.removeprefix('new ')} of this study.",
                f"the score was lower on {where}",
                name,
            )
    for key, where, cause in (
        ("new_subjects", "new people", "people who are alike but differ in their label"),
        ("known_subjects", "new data from known people", "long blocks of one label"),
    ):
        score = entry.get(key)
        if score and score["ci"] and score["ci"][1] < scale.chance - BELOW_CHANCE[scale.key]:
            yield Threat(
                "below_chance",
                f"On {where}, {name} scores {with_interval(score)}, which is below chance "
                f"({number(scale.chance)}). That is no effect in reverse: what it learns in "
                f"training misleads it in the test. A usual cause is {cause}"
                + ("." if scale.has_classes else ", or a model that fits noise."),
                f"the score on {where} was below chance",
                name,
            )
    rows = entry.get("confusion") or {}
    for label in rows:
        if min(row[label] for row in rows.values()) >= NEARLY_ALWAYS:
            yield Threat(
                "one_class_predicted",
                f"{name} answers '{label}' for nearly every window of every class, so its score "
                "says little about the signal. If a class is rare, weight the classes, as with "
                "class_weight: balanced.",
                "the model nearly always predicted one class",
                name,
            )
