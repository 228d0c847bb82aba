"""What reviewers ask next, in the Methods and the Results: drivers, artefacts and subgroups."""

from collections.abc import Iterator

from eegleak.analyses.drivers import KINDS
from eegleak.analyses.summary import Summary, find
from eegleak.core.wording import amount, counted, in_words, with_interval

MOST_DRIVERS = 5
STAND_INS = {
    "other_features": "what the other features predicted of it in the training data",
    "training_means": "its mean in the training data",
    "other_people": "a stand-in made from a training window",
}


def in_methods(summary: Summary) -> Iterator[str]:
    if drivers := summary.drivers:
        kinds = in_words(kind for kind in KINDS if any(entry[kind] for entry in drivers))
        stand_ins = " or ".join(dict.fromkeys(STAND_INS[entry.stand_in] for entry in drivers))
        yield (
            f"To find what drove the score on new people, we took away {kinds} one at a time from "
            f"the test windows, without training again, and replaced each by {stand_ins}. The "
            "intervals of the losses have Bonferroni's correction for the number of parts."
        )
        if any(entry.windows < summary.data.windows for entry in drivers):
            yield "To save time, that used a sample of each person's windows."
    if measured := [row for row in summary.artefacts if row.measured_from]:
        model = "logistic" if summary.scale.has_classes else "ridge"
        sources = "; ".join(f"{row.source} ({row.measured_from})" for row in measured)
        yield (
            f"To look for artefacts, we scored {model} regression on new people from each of these "
            f"alone, with Bonferroni's correction for their number: {sources}."
        )
    if rows := summary.subgroups:
        yield (
            "We scored the predictions for new people again within each level of "
            f"{in_words(dict.fromkeys(row.column for row in rows))}."
        )
        if tests := max(row.comparisons for row in rows):
            corrected = f", with a correction for {tests} comparisons" if tests > 1 else ""
            yield f"Levels were compared with the remaining people{corrected}."


def of_a_model(summary: Summary, name: str) -> Iterator[str]:
    """It follows that model's other results on new people."""
    if (entry := find(summary.drivers, classifier=name)) and entry.shown:
        first = (f"{e.name} by {with_interval(e.change)}" for e in entry.shown[:MOST_DRIVERS])
        more = len(entry.shown) - MOST_DRIVERS
        rest = f", and without {counted(more, 'other part')} by less" if more > 0 else ""
        yield f"The score of {name} on new people fell without {in_words(first)}{rest}."
    elif entry and any(row.is_driver is False for row in entry.rows):
        yield f"On new people, {name} was not shown to need any single part of its input."
    own = [row for row in summary.subgroups if row.classifier == name]
    for row in (row for row in own if row.differs):
        score = (
            f"an error of {with_interval(row.mae, show=amount)}"
            if row.mae
            else with_interval(row.new_subjects)
        )
        yield (
            f"Where {row.column} was {row.level} ({counted(row.people, 'person', 'people')}), "
            f"{name} did {row.differs} than for the rest, with {score}."
        )
    if any(row.comparisons for row in own) and not any(row.differs for row in own):
        yield f"No subgroup was shown to differ for {name}, which does not show that none does."


def on_artefacts(summary: Summary) -> Iterator[str]:
    rows = summary.artefacts
    for row in (row for row in rows if row.above_chance):
        yield (
            f"From {row.source} alone, the score on new people was "
            f"{with_interval(row.new_subjects)}, which was above chance."
        )
        if left := [
            f"{e.classifier} {with_interval(e.remaining)}" for e in row.models if e.remaining
        ]:
            yield f"With that allowed for, the scores were: {in_words(left)}."
    if unshown := [row.source for row in rows if row.above_chance is False]:
        sources = in_words(unshown).replace(" and ", " or ")
        yield f"No score above chance was shown from {sources} alone."
    if untested := [row.source for row in rows if row.above_chance is None]:
        yield f"The data did not allow a test of {in_words(untested)} as a source of the score."
