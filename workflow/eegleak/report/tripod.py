"""Which items of the reporting guideline TRIPOD+AI (Collins et al. 2024) this run answers.

The numbers are the guideline's. The topics are only reminders of its items, in other words.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from eegleak.analyses.summary import Summary
from eegleak.claims import EXTERNAL, NEW_PEOPLE, NEW_SITES
from eegleak.report.quoted import quoted, scored_claims

Status = Literal["answered", "partly", "yours"]
STATUS_WORDS = {"answered": "Answered", "partly": "In part", "yours": "Yours to write"}
TOPICS = {
    "1": "Title",
    "2": "Abstract",
    "3a-c": "Why the model is needed, for whom, and known inequalities",
    "4": "Aims",
    "5a-b": "Where and when the data were collected",
    "6a-c": "Setting, who could take part, and treatments",
    "7": "Cleaning and checking the data",
    "8a": "What is predicted",
    "8b-c": "Who judged the label, and what they knew",
    "9a-b": "Which features were used, and how they were measured",
    "9c": "Who judged any feature",
    "10": "Why this many people",
    "11": "What was done about missing data",
    "12a": "What was trained on, and what was tested on",
    "12b": "Scaling and transforming the features",
    "12c": "The model, its tuning and its internal test",
    "12d": "How differences between sites were handled",
    "12e": "Measures of performance, calibration among them",
    "12f": "How the model was updated, if it was",
    "12g": "How the tested predictions were made",
    "13": "Classes of unequal size",
    "14": "Fairness",
    "15": "What the model puts out, and its threshold",
    "16": "How the test data differ from the training data",
    "17": "Ethics and consent",
    "18a-e": "Funding, interests, protocol, registration and access to the data",
    "18f": "Access to the code",
    "19": "Involvement of patients and the public",
    "20a": "The flow of participants",
    "20b": "Who the participants were",
    "20c": "The test cohort beside the training cohort",
    "21": "How many people each analysis had",
    "22": "The fitted model itself",
    "23a": "Performance with intervals, also in subgroups",
    "23b": "Performance from site to site",
    "24": "Results of any updating",
    "25": "What the results mean",
    "26": "Limitations",
    "27a-c": "Use in practice, and next steps",
}


class Item(NamedTuple):
    """`sections` are ids on the report's page. `note` says what they give, and what is left."""

    number: str
    topic: str
    status: Status = "yours"
    note: str = ""
    sections: tuple[str, ...] = ()


def tripod(summary: Summary) -> list[Item]:
    """Every item that applies, in the guideline's order."""
    given = [*_on_the_data(summary)]
    if scored_claims(summary):
        given += [*_on_the_models(summary), *_on_the_scores(summary)]
    by_number = {item.number: item for item in given}
    numbers = (number for number in TOPICS if number != "13" or summary.scale.has_classes)
    return [by_number.get(number) or Item(number, TOPICS[number]) for number in numbers]


def _item(number: str, note: str, missing: str, *sections: str) -> Item:
    """An item is answered if nothing is `missing`."""
    status: Status = "partly" if missing else "answered"
    return Item(number, TOPICS[number], status, f"{note} {missing}".strip(), sections)


def _on_the_data(summary: Summary) -> Iterator[Item]:
    earlier = "Add what was done before eegleak read the data."
    yield _item("7", "The checks, and what they found.", earlier, "methods", "checklist")
    yield _item("8a", "The label's values.", "Add how and when it was assessed.", "methods")
    yield _item("11", "What was dropped or filled in, and why.", earlier, "methods", "data")
    yield _item("18f", "The software's versions.", "Say where your config is shared.", "methods")
    yield _item("26", "What threatens the score.", "Add what only you know.", "checklist")
    if summary.cohort:
        before = "Add those who were excluded before eegleak read the data."
        yield _item("20a", "The flow from the data as read.", before, "cohort")
        more = "Add dates, treatments and whatever is not among the covariates."
        yield _item("20b", "The table of participants.", more, "cohort")


def _on_the_models(summary: Summary) -> Iterator[Item]:
    own = (summary.settings.models.get(name) for name in summary.models)
    is_foreign = any(model and (model.factory or model.predictions) for model in own)
    describe = "Describe your own model." if is_foreign else ""
    table = "" if summary.data.channels else "Add how the table's features were made."
    why = "Add why you chose them."
    yield _item("9a-b", "The models' input.", f"{table} {why}".strip(), "methods")
    yield _item("12a", "The splits of each claim.", "", "methods")
    yield _item("12b", "Each model's steps.", describe or table, "methods")
    yield _item("12c", "The models and their tests.", f"{describe} {why}".strip(), "methods")
    yield _item("12g", "Models were trained and tested in this run.", describe, "methods")
    if summary.scale.has_classes:
        weighted = "Say whether your models weight the classes, and why."
        yield _item("13", "The score counts each class equally.", weighted, "methods")
    if summary.saved_models:
        shared = "Say where the files are shared, and on what terms."
        yield _item("22", "The saved models and their card.", shared, "saved_models")


def _on_the_scores(summary: Summary) -> Iterator[Item]:
    rows, scored = quoted(summary), scored_claims(summary)
    has_intervals = all(row.score and row.score.ci for row in rows)
    is_calibrated = all(entry.get("reliability") for entry in summary.verdict)
    if summary.verdict and is_calibrated:
        why = "Add why they suit the model's use."
        yield _item("12e", "The score, the usual metrics and calibration.", why, "methods")
    else:
        yield _item("12e", "The score.", "Calibration was not measured for every model.", "methods")
    tuned = "Add those of any tuning, and of each fold."
    yield _item("21", "People and windows in all.", tuned, "methods")
    if summary.planning:
        planned = "Add how the size was decided."
        yield _item("10", "The interval that other sizes would give.", planned, "planning")
    if summary.subgroups:
        yield _item("14", "The score in each subgroup.", "Add why these groups.", "subgroups")
    if has_intervals and summary.subgroups:
        lacks = "" if summary.claim is NEW_PEOPLE else "The subgroups are on new people."
        yield _item("23a", "Scores with intervals, also by group.", lacks, "results", "subgroups")
    elif has_intervals:
        yield _item("23a", "Scores with intervals.", "No subgroup was scored.", "results")
    elif summary.claim in scored:
        yield _item("23a", "Scores.", "Some have no interval.", "results")
    if any(entry.new_sites and entry.new_sites.units for entry in summary.verdict):
        yield _item("12d", "Whole sites were held out.", "", "methods")
        yield _item(
            "23b", "The score on new sites, and each site's.", "", "results", NEW_SITES.name
        )
    if EXTERNAL in scored:
        rest = "Add how setting, eligibility and labelling differ."
        yield _item("16", "How far the features lie apart.", rest, EXTERNAL.name)
        yield _item("20c", "How far the features lie apart.", "Add the covariates.", EXTERNAL.name)
