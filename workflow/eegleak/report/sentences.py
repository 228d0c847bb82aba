"""A claim's score in sentences, for the verdict's text and the Results alike."""

from collections.abc import Iterator

from eegleak.analyses.subgroups import Subgroup
from eegleak.analyses.summary import Summary, find
from eegleak.analyses.verdict import Verdict
from eegleak.claims import EXTERNAL, NEW_PEOPLE, NEW_SITES, SAME_SESSION
from eegleak.core.claim_scores import External, NewSites
from eegleak.core.wording import amount, counted, in_words, number, p_value, to_beat, with_interval
from eegleak.drawing.scale import Scale
from eegleak.report.quoted import CHANGES, Quoted

TESTED = {
    True: ", which was above chance",
    False: ", which was not shown to be above chance",
    None: "",
}
GUESSES = {NEW_SITES: "the other sites'", EXTERNAL: "the training cohort's"}
LOSSES = {
    ("ranking", True): "The loss was in ranking people, so a new threshold would not mend it.",
    ("threshold", True): "People were ranked about as well, so the loss was in the threshold.",
    ("ranking", False): "The loss was in ranking people, so a new offset would not mend it.",
    ("threshold", False): "People were ranked about as well, so the loss was in the offset.",
}


def in_full(row: Quoted, scale: Scale) -> Iterator[str]:
    """The score with its model, metric and test, or why there is none."""
    if not row.score:
        yield f"There is no score on {row.claim.title} for {row.classifier}, since {row.why_not}."
        return
    p = "" if row.p is None else f" (one-sided {_p(row.p)})"
    yield (
        f"{row.claim.opening}, {row.classifier} reached {scale.article} {scale.name} of "
        f"{_scored(row, scale)}{p}."
    )
    yield from _how_to_read(row, scale)


def in_brief(row: Quoted, scale: Scale) -> Iterator[str]:
    """After a sentence that named the metric."""
    yield f"{row.claim.opening}, {row.classifier} scored {_scored(row, scale)}."
    yield from _how_to_read(row, scale)


def on_the_gap(row: Quoted) -> Iterator[str]:
    if not row.gap:
        return
    whose = " within each person" if row.claim.is_within_person and row.counts == "people" else ""
    split = "" if row.window_split is None else f"{number(row.window_split)}, "
    doubt = ", which was not shown to be above 0" if row.inflated is False else ""
    gap = f"gave {split}a gap of {with_interval(row.gap)}"
    if change := CHANGES.get(row.claim):
        yield f"A window split on the training data {gap} to the score on {row.claim.title}{doubt}."
        if row.inflated:
            yield f"That gap includes the change of {change}, so the split need not be its cause."
    else:
        yield f"The window split{whose} {gap}{doubt}."
    if row.inflated and row.claim is SAME_SESSION:
        yield "Both splits train on the tested session, so its cause is nearness in time."


def once_adjusted(summary: Summary, entry: Verdict) -> Iterator[str]:
    """It follows a sentence on new people."""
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


def on_subgroups(summary: Summary) -> list[str]:
    """For each model and column where a difference is shown, its two ends. The widest is first."""
    found = []
    for name, column in dict.fromkeys((g.classifier, g.column) for g in summary.subgroups):
        own = [g for g in summary.subgroups if (g.classifier, g.column) == (name, column)]
        if not any(level.differs for level in own):
            continue
        levels = [level for level in own if level.new_subjects]
        worst = min([g for g in levels if g.differs == "worse"] or levels, key=_merit)
        best = max([g for g in levels if g.differs == "better"] or levels, key=_merit)
        verb, show = ("errs by", amount) if worst.mae else ("scores", number)
        low, high = (show(abs(_merit(g)) if g.mae else _merit(g)) for g in (worst, best))
        rest = "" if best is worst else f", but {high} for {best.level}"
        text = f"On new people, {name} {verb} {low} for {column} {worst.level}{rest}."
        found.append((_merit(worst) - _merit(best), text))
    return [text for _, text in sorted(found)]


def _merit(level: Subgroup) -> float:
    """Higher is better. Numbers are compared by their error, as in the test."""
    assert level.new_subjects
    return -level.mae.value if level.mae else level.new_subjects.value


def _scored(row: Quoted, scale: Scale) -> str:
    is_counted = (row.count or 0) > 1 and row.claim is not NEW_PEOPLE
    text = with_interval(row.score, f"{row.count:,} {row.counts}" if is_counted else "")
    if row.claim in GUESSES and not scale.has_classes:
        text += f" against guessing {GUESSES[row.claim]} mean"
    return text + TESTED[row.above_chance]


def _how_to_read(row: Quoted, scale: Scale) -> Iterator[str]:
    score, claim = row.score, row.claim
    if score and row.counts and row.above_chance is None:
        # The external cohort's reason is among the skipped.
        since = "" if claim is EXTERNAL else f", since {row.why_untested}"
        yield f"That could not be tested against chance{since}."
    if row.why_lowered:
        yield f"The interval's lower end was moved to chance, since {row.why_lowered}."
    if row.score_to_beat is not None and claim.is_within_person:
        yield (
            f"The clock alone, with no EEG, could score {number(row.score_to_beat)} there, which "
            "is the score to beat."
        )
    elif claim is NEW_PEOPLE and row.score_to_beat is not None:
        yield to_beat(row.score_to_beat)
    if isinstance(score, NewSites):
        if score.within_sites:
            yield f"Within each site, it scored {with_interval(score.within_sites)}."
        if score.is_lower is None:
            yield "So few sites cannot show whether the score falls at a new one."
    if isinstance(score, External):
        if score.lacks:
            yield (
                f"Nobody there had {' or '.join(score.lacks)}, so that is the mean over the other "
                f"classes, where chance is {number(row.score_to_beat)}."
            )
        if score.within_cohort:
            yield f"Within that cohort, it scored {with_interval(score.within_cohort)}."
        if score.in_both:
            whom = counted(len(score.in_both), "person", "people")
            yield f"That leaves out {whom} who may have been in both cohorts."
        if score.loss:
            yield LOSSES[score.loss, scale.has_classes]


def _p(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p_value(p)}"
