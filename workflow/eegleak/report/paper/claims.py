"""The sentences of the Methods on how each claim but new people was tested."""

from collections.abc import Iterator

from eegleak.analyses.summary import Summary, find
from eegleak.claims import EXTERNAL, NEW_SITES, SAME_SESSION, Claim
from eegleak.core.wording import amount, counted, in_words, number
from eegleak.report.quoted import ORDER_UNKNOWN, Quoted, quoted
from eegleak.statistics.intervals import WIDENING
from eegleak.within_person.folds import FOLDS

# What was done to the external cohort, by the `cause` of a finding `external_matched`.
MATCHED = {
    "renamed_channels": "Its channels were matched to the training cohort's by name.",
    "renamed_columns": "Its features were matched to the training cohort's by name.",
    "resampled": "Its recordings were resampled {}.",
    "renamed_classes": "Its classes were renamed: {}.",
    "other_classes": "Its windows of other classes were left out.",
    "interpolated_channels": "Some of its channels were missing or bad, and were interpolated.",
    "dropped_recordings": "Some of its recordings were left out.",
    "dropped_windows": "Some of its windows were dropped.",
    "dropped_subjects": "No window remained of some of its people.",
}


def how_tested(summary: Summary, claim: Claim) -> Iterator[str]:
    """Nothing, for a claim that has no score and does not lead."""
    every = quoted(summary, claim)
    if not (rows := [row for row in every if row.score]):
        if claim is summary.claim:
            yield f"No score on {claim.title} could be had, since {every[0].why_not}."
        return
    if claim is NEW_SITES:
        yield from _new_sites(summary, rows)
    elif claim is EXTERNAL:
        yield from _external(summary, rows[0])
    elif claim.is_crossed:
        yield (
            f"To test on {claim.title}, we held out people and {claim.several} together. The "
            "interval treats both as samples."
        )
    else:
        yield from _within_a_person(summary, rows)
    if len(rows) < len(every):
        yield f"That was done for {in_words(row.classifier for row in rows)} only."


def _new_sites(summary: Summary, rows: list[Quoted]) -> Iterator[str]:
    made = find(summary.protocols, protocol=NEW_SITES.protocol)
    splits = f" ({counted(made.splits, 'split')})" if made else ""
    yield f"To test on new sites, we held out whole sites and trained on the others{splits}."
    if not summary.scale.has_classes:
        yield "There, R² was measured against guessing the other sites' mean."
    if any(row.score and row.score.get("within_sites") for row in rows):
        yield "We also scored how people differed from the mean of their own site."
    if any(row.p is not None for row in rows):
        yield (
            "The interval treats sites as the independent units, and assumes at least the "
            "variation between people. The one-sided p-value is the larger of that interval's and "
            "that on new people."
        )


def _external(summary: Summary, row: Quoted) -> Iterator[str]:
    assert row.score
    prepared = "went through the same preprocessing, and " if summary.data.channels else ""
    yield (
        "We trained each model once on the whole cohort above, and tested it on an external "
        f"cohort of {counted(row.count or 0, 'person', 'people')}. That cohort {prepared}had no "
        "part in scaling, selection, tuning or training. [Say where and how it was recorded.]"
    )
    done = {own.get("cause"): own.get("detail") for own in summary.findings_of("external_matched")}
    yield from (text.format(done[cause]) for cause, text in MATCHED.items() if cause in done)
    if in_both := row.score.get("in_both"):
        whom = counted(len(in_both), "further person", "further people")
        yield f"We left out {whom} who may have been in both cohorts."
    if not summary.scale.has_classes:
        yield (
            "R² was measured against guessing the training cohort's mean. We also scored how "
            "people differed from the external cohort's own mean."
        )
    if row.score.ci:
        yield "The 95% confidence interval treats its people as the independent units."
    if row.score.get("test") == "relabelling":
        yield (
            "To test the score against chance, we permuted its labels and kept the predictions"
            f"{'' if summary.scale.has_classes else ', and required the interval to agree'}."
        )
    elif row.p is not None:
        yield "The one-sided p-value was taken from that interval."


def _within_a_person(summary: Summary, rows: list[Quoted]) -> Iterator[str]:
    claim, counts, design = rows[0].claim, rows[0].counts, summary.design
    whose = "the person's" if summary.is_one_person else "a person's"
    if claim is SAME_SESSION:
        which = "each class's stretches" if summary.scale.has_classes else "the stretches"
        yield (
            f"To test within a session, each of {whose} sessions had its own models. Consecutive "
            f"windows with one label formed a stretch. We divided {which} into at most {FOLDS} "
            "folds in the order of time, and tested on each after training on the others."
        )
        if design.time_order and design.time_gap:
            gap = f"{amount(design.time_gap)} {design.time_unit}"
            yield f"Windows within {gap} of a tested one were left out of training."
    else:
        yield (
            f"To test on the next session, we tested on each of {whose} sessions but the first, "
            "after training only on that person's earlier sessions."
        )
    yield (
        f"For its window split, the same windows were dealt at random into {FOLDS} folds, and the "
        "same ones were tested."
    )
    yield (
        "What each model was tested on was weighted to the same mix of classes."
        if summary.scale.has_classes
        else "R² was measured against guessing the mean of that person's training windows."
    )
    is_unordered = any(row.is_order_unknown for row in rows)
    if not any(row.score and row.score.ci for row in rows):
        yield f"There were too few {counts} for a confidence interval or a test."
        return
    is_widened = counts not in ("people", "sessions") or not summary.scale.has_classes
    widened = f", and was made {WIDENING} times as wide"
    yield (
        f"The 95% confidence interval is a t interval that treats {counts}, not windows, as the "
        f"independent units{widened if is_widened else ''}."
    )
    if all(row.p is None for row in rows):
        yield f"The score could not be tested against chance, since {ORDER_UNKNOWN}."
    elif clocks := [row.score_to_beat for row in rows if row.score_to_beat is not None]:
        yield (
            f"The time alone could score {number(max(clocks))} on the same folds, so the one-sided "
            "t test was against that score, not against chance. The interval agrees with that "
            "test only about chance: it lies above chance exactly when the test passed, but may "
            "include the score of the time alone."
        )
    elif is_unordered:
        yield f"A one-sided t test compared the score with chance only, since {ORDER_UNKNOWN}."
    else:
        yield (
            "A one-sided t test compared the score with chance or, if higher, with what the time "
            "alone could score on the same folds."
        )
