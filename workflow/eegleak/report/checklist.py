"""The kinds of leak, after Kapoor and Narayanan (2023), and what this run can say about each.

Each is a question to which "Yes" is the bad answer.
"""

from collections.abc import Callable

from eegleak.analyses.summary import Summary, find
from eegleak.claims import CLAIMS, EXTERNAL, NEW_PEOPLE
from eegleak.core.findings import FEWEST_TO_COMPARE, Check, Status
from eegleak.core.results import Estimate
from eegleak.core.wording import NO_WINDOW_SPLIT, in_words, number
from eegleak.report.quoted import CHANGES, ORDER_UNKNOWN, quoted, scored_claims
from eegleak.report.threats import CONFOUNDS, threats
from eegleak.within_person.folds import FEW_VALUES, ONE_BLOCK

Answer = tuple[Status, str]
# A harder test is clear if the data rule out a fall of this much.
LARGE_FALL = 0.1
FITTED = "prefitted_step", "table_of_predictions"
WHO_AND_WHERE = *CONFOUNDS, "label_follows_sampling_rate"
TIME = "label_follows_order", "label_follows_length"
ABOUT_A_MODEL = "test_set", "same_people", "fitted_before", "artefacts", "new_sites"

Ask = Callable[[Summary], Answer | None]
QUESTIONS: list[tuple[Ask, str, tuple[str, ...]]] = []


def checklist(summary: Summary) -> list[Check]:
    return [
        Check(code=ask.__name__, question=text, status=answer[0], why=answer[1])
        for ask, text, codes in QUESTIONS
        if summary.models or ask.__name__ not in ABOUT_A_MODEL
        if (answer := _found(summary, *codes) or ask(summary))
    ]


def question(text: str, *codes: str) -> Callable[[Ask], None]:
    """Add a row, whose code is the function's name. It answers if no threat has one of `codes`."""
    return lambda ask: QUESTIONS.append((ask, text, codes))


@question("Does your own script leak?")
def script(summary: Summary) -> Answer | None:
    if not (own := summary.script):
        return None
    if own.leaks:
        return "found", "Your script scores above chance on labels that mean nothing."
    if _is_below(own.placebo, own.chance + LARGE_FALL / 2):
        return "clear", (
            f"On labels that mean nothing, your script scores less than {LARGE_FALL / 2:g} "
            "above chance."
        )
    return "unsure", "A leak in your script is neither shown nor ruled out by these placebos."


@question("Was a model tested on its training data?")
def test_set(summary: Summary) -> Answer:
    if names := _imported(summary):
        return "unseen", f"eegleak did not see which windows were used to train {in_words(names)}."
    if _found(summary, *FITTED):
        return "unseen", "eegleak did not see which windows the earlier fit was trained on."
    if not scored_claims(summary):
        return "unseen", "No model could be tested."
    return "clear", "No model was tested on windows that it was trained on."


@question("Does a window split inflate the score?")
def same_people(summary: Summary) -> Answer:
    if not summary.has_window_split:
        return "clear", NO_WINDOW_SPLIT
    # A gap to another cohort or site may come from that change, so it is no sign of a leak.
    claims = dict.fromkeys(claim for claim in (summary.claim, NEW_PEOPLE) if claim not in CHANGES)
    rows = [row for claim in claims for row in quoted(summary, claim) if row.score]
    if summary.is_one_person and not rows:
        return "unseen", "There is no score to compare a window split with."
    free = "The score on new people has no id on both sides of a split."
    if summary.is_one_person:
        free = f"The score on {summary.claim.title} keeps training and test apart in time."
    if names := dict.fromkeys(row.classifier for row in rows if row.inflated):
        return "found", f"A window split inflates the score of {in_words(names)}. {free}"
    if rows and all(_is_below(row.gap, LARGE_FALL / 2) for row in rows):
        return "clear", f"A window split adds less than {LARGE_FALL / 2:g} here. {free}"
    return "unsure", f"That a window split inflates the score is not ruled out. {free}"


@question(
    "Are there unnamed relatives, or people under two ids?",
    "similar_ids",
    "lookalike_subjects",
    "repeated_people",
    "external_overlap",
)
def relatives(summary: Summary) -> Answer | None:
    if summary.is_one_person:
        return None
    if any(entry.external for entry in summary.verdict):
        return "unsure", (
            "Nobody stands out as being in both cohorts, but a visit on another day would not. "
            "Check the two lists of participants against each other."
        )
    if summary.design.families:
        return "unsure", (
            "The families that you named were kept together. Relatives and second visits that "
            "you did not name often do not stand out."
        )
    if summary.data.subjects >= FEWEST_TO_COMPARE:
        return "unsure", (
            "No two ids stand out as alike, but relatives and second visits often do not. "
            "Name any that you know of in dataset.family."
        )
    return "unseen", "No families are named (dataset.family), so every id counts as a stranger."


@question("Can the stimulus give the label away?", "label_follows_stimulus", "fails_on_new_stimuli")
def stimuli(summary: Summary) -> Answer:
    unnamed = "No stimuli are named (dataset.stimulus). If none were shown, all is well."
    why = "The stimuli were not tested." if summary.design.stimuli else unnamed
    return _linked(summary, "label_follows_stimulus") or ("unseen", why)


@question("Are there copies among the data?", "duplicate_recording", "duplicate_rows")
def copies(summary: Summary) -> Answer:
    return "clear", "No recording is an exact copy of another."


@question("Was anything fitted before the split?", *FITTED)
def fitted_before(summary: Summary) -> Answer:
    if not summary.data.channels:
        return "unseen", (
            "The features came ready-made. eegleak cannot tell whether they were scaled, "
            "selected, harmonised or learned on everyone's data before it saw them."
        )
    if _found(summary, "own_features") or summary.settings.dataset.reader:
        return "unseen", "Your own code read or described the signal, and may have learned."
    if names := _imported(summary):
        return "unseen", f"eegleak did not see how {in_words(names)} got its input."
    return "clear", (
        "Each window was described by itself, and scaling, selection and tuning saw only "
        "training windows. Cleaning that you did beforehand is not covered."
    )


@question("Were choices made by the test score?")
def chosen_by_score(summary: Summary) -> Answer:
    return "unseen", (
        "Only you know how many other settings or models were tried before this run, and "
        "whether the best was kept."
    )


@question("Does a feature give the label away?", "suspect_feature", "table_of_predictions")
def telling_feature(summary: Summary) -> Answer:
    if not summary.data.channels:
        return "clear", "No column looks like an id, a row count, a prediction or the label."
    return "clear", "All features were computed from the signal."


@question("Does the label follow age, sex, site or the like?", *WHO_AND_WHERE)
def confounds(summary: Summary) -> Answer:
    tested = _linked(summary, *WHO_AND_WHERE)
    if tested and summary.links_of("label_follows_covariate"):
        return tested
    if summary.design.covariates and not tested:
        return "unseen", "The covariates were not tested."
    if summary.is_one_person:
        return "unseen", (
            "One person's age and sex do not change, but equipment or medication may have changed "
            "with the label. That was not tested."
        )
    people = summary.data.subjects
    if set(summary.data.subjects_by_class.values()) == {people}:
        return tested or (
            "clear",
            "Everyone has every class, so a person's age or sex cannot give it away. "
            "Equipment that changed between classes counts only if dataset.covariates has it.",
        )
    unnamed = "Age, sex and the like are not known. List them in dataset.covariates."
    return ("unsure", f"{tested[1]} {unnamed}") if tested else ("unseen", unnamed)


@question("Does the label follow missing or dropped data?", "label_follows_missing")
def missing(summary: Summary) -> Answer:
    return _linked(summary, "label_follows_missing") or (
        "clear",
        "The data that were scored have no empty cell, rejected window or interpolated "
        "channel. What was removed before eegleak saw the data is not covered.",
    )


@question("Does the label follow time?", *TIME)
def order(summary: Summary) -> Answer:
    if summary.is_one_person:
        return _order_in_one_person(summary)
    if summary.links_of("label_follows_order") and (tested := _linked(summary, *TIME)):
        return tested
    return "unseen", "The data do not say in which order the labels were recorded."


@question("Could the score come from an artefact?", "label_follows_artefact")
def artefacts(summary: Summary) -> Answer:
    if not (rows := summary.artefacts):
        skipped = find(summary.skipped, analysis="artefacts")
        why = skipped.reason if skipped else "that analysis did not run"
        return "unseen", f"Artefacts were not scored, since {why}."
    if scoring := [row.source for row in rows if row.above_chance]:
        return "unsure", (
            f"The label can be told from {in_words(scoring)} alone, so part of a score may come "
            "from that. No score is shown to rest on it."
        )
    level = summary.scale.chance + LARGE_FALL
    if left := [
        r.source for r in rows if r.above_chance is None or not _is_below(r.new_subjects, level)
    ]:
        status: Status = "unsure" if any(row.measured_from for row in rows) else "unseen"
        return status, f"For {in_words(left)}, a score above chance is neither shown nor ruled out."
    return "clear", f"No source alone scores {LARGE_FALL:g} or more above chance."


@question("Is the score lower on new sites?", "fails_on_new_sites")
def new_sites(summary: Summary) -> Answer | None:
    if summary.is_one_person:
        return None
    scores = [entry.new_sites for entry in summary.verdict if entry.new_sites]
    if not scores:
        if skipped := find(summary.skipped, analysis="site_held_out"):
            return "unsure", f"No site could be held out, since {skipped.reason}."
        return "unseen", "That takes the verdict, and data that name several sites."
    if all(_is_below(score.fall, LARGE_FALL) for score in scores):
        return "clear", f"On new sites, a fall of {LARGE_FALL:g} or more is ruled out."
    return "unsure", (
        f"With {scores[0].sites} sites, a lower score on a new one is neither shown nor ruled out."
    )


@question("Is the score lower on the external cohort?", "fails_on_external")
def external(summary: Summary) -> Answer | None:
    scores = [entry.external for entry in summary.verdict if entry.external]
    if not scores:
        return None
    if all(_is_below(score.fall, LARGE_FALL) for score in scores):
        return "clear", f"On {EXTERNAL.title}, a fall of {LARGE_FALL:g} or more is ruled out."
    return "unsure", f"A lower score on {EXTERNAL.title} is neither shown nor ruled out."


@question("Are the test data unlike the data to come?", "dropped_windows", "dropped_subjects")
def sampling(summary: Summary) -> Answer:
    if summary.is_one_person:
        return "unseen", "Only you know whether these recordings are like this person's later ones."
    return "unseen", "Only you know whether these people are like those that the claim is about."


def _order_in_one_person(summary: Summary) -> Answer:
    """There is nobody to compare the order with, so this goes by what the clock could score."""
    if not (rows := [row for row in quoted(summary) if row.score]):
        for skipped in summary.skipped:
            if skipped.reason in (ONE_BLOCK, FEW_VALUES):
                return "found", f"{skipped.reason.capitalize()}."
        return "unseen", "There is no score to compare with what the time alone gives."
    if rows[0].is_order_unknown:
        return "unseen", f"The clock could not be tried, since {ORDER_UNKNOWN}."
    if (clock := rows[0].score_to_beat or 0) >= summary.scale.chance + LARGE_FALL:
        return "unsure", (
            f"The clock alone could score {number(clock)}, so the score was tested against that."
        )
    if summary.design.label_level != "window" or not summary.design.time_order:
        return "unsure", "The order of the labels may be known only in part."
    slight = f"A steady drift could score less than {LARGE_FALL:g} above chance here."
    return _linked(summary, *TIME) or ("clear", slight)


def _found(summary: Summary, *codes: str) -> Answer | None:
    """What the threats with these codes say, if there are any."""
    said = dict.fromkeys(
        f"For {t.classifier}, {t.clause}."
        if t.classifier
        else f"{t.clause[0].upper()}{t.clause[1:]}."
        for t in threats(summary, list(CLAIMS.values()))
        if t.code in codes or t.cause in codes
    )
    return ("found", " ".join(said)) if said else None


def _linked(summary: Summary, *codes: str) -> Answer | None:
    """What the direct tests say, if there were any."""
    tested = summary.links_of(*codes)
    if unsure := " or ".join(link.name for link in tested if link.status != "clear"):
        return "unsure", (
            f"The label is not shown to follow {unsure}, but the data are too few or too "
            "incomplete to rule that out."
        )
    names = " or ".join(link.name for link in tested)
    return ("clear", f"A strong link of the label with {names} is ruled out.") if names else None


def _is_below(estimate: Estimate | None, level: float) -> bool:
    return bool(estimate and estimate.ci and estimate.ci[1] < level)


def _imported(summary: Summary) -> list[str]:
    own = summary.settings.models
    return [name for name in summary.models if name in own and own[name].predictions]
