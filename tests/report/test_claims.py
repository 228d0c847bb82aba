"""The words for each claim, on summaries that are edited to hold known scores."""

import json
import re
from pathlib import Path

import pytest

from eegleak.analyses.artefacts import Artefact
from eegleak.analyses.drivers import Drivers
from eegleak.analyses.subgroups import Subgroup
from eegleak.analyses.summary import Summary
from eegleak.analyses.verdict.decision import ON_NEW_PEOPLE
from eegleak.claims import CLAIMS
from eegleak.compare.page import write_comparison
from eegleak.report.checklist import checklist
from eegleak.report.headline import headline
from eegleak.report.paper.methods import methods
from eegleak.report.paper.results import results
from eegleak.report.threats import name_threats
from eegleak.report.tripod import tripod
from eegleak.within_person.folds import ONE_BLOCK
from pages import page_of, sections

RELEASED = Path(__file__).parents[1] / "structure" / "summary_0.1.0_table.json"
BANDS = "alpha", "beta"
VALUES = {"same_session": 0.911, "next_session": 0.822, "new_sites": 0.644, "external": 0.655}


def scored(value, **more):
    return {
        "value": value,
        "ci": [value - 0.1, value + 0.05],
        "p": 0.01,
        "above_chance": True,
        "window_split": 0.987,
        "gap": {"value": 0.987 - value, "ci": [0.01, 0.5]},
        "inflated": True,
        "counts": "people",
        "count": 9,
        "sites": 9,
    } | more


def study(claim=None, is_alone=False, findings=(), skipped=(), **scores):
    raw = json.loads(RELEASED.read_bytes())
    raw = {key: raw[key] for key in Summary.model_fields if key in raw} | {"links": []}
    entry = raw["verdict"][0] | {"text": "As on new people: 0.733.", "window_split": 0.976}
    entry |= {"new_subjects": {"value": 0.733, "ci": [0.6, 0.8]}, "known_subjects": None}
    if is_alone:
        entry |= dict.fromkeys(ON_NEW_PEOPLE) | {"text": ""}
        kept = ("format", "data", "design", "settings", "versions")
        raw = {key: raw[key] for key in kept}
        classes = dict.fromkeys(raw["data"]["classes"], 1)
        raw["data"] |= {"subjects": 1, "subjects_by_class": classes}
        raw["design"] |= {"label_level": "window", "time_order": True, "covariates": []}
    raw["data"]["dropped"] = []
    raw["settings"] |= {"claim": claim, "classifiers": [entry["classifier"]]}
    found = [{"code": own} if isinstance(own, str) else own for own in findings]
    found = [own | {"subjects": [], "message": own["code"]} for own in found]
    raw |= {"verdict": [entry | scores], "findings": found, "skipped": list(skipped)}
    summary = Summary.model_validate(raw | {"covariates": None, "adjusted": []})
    name_threats(summary)
    return summary


def outputs(summary):
    return headline(summary), summary.verdict[0].text, " ".join(results(summary))


def statuses(summary):
    return {row.code: row.status for row in checklist(summary)}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"same_session": scored(0.9)}, "new_people"),
        ({"external": scored(0.7)}, "external"),
        ({"external": scored(0.7), "claim": "new_sites"}, "new_sites"),
        ({"is_alone": True}, "same_session"),
        ({"is_alone": True, "next_session": scored(0.7)}, "next_session"),
    ],
)
def test_which_claim_leads(given, expected):
    assert study(**given).claim.name == expected


@pytest.mark.parametrize("lead", [*VALUES, "new_people"])
def test_the_chosen_claim_comes_first_and_no_harder_one_is_left_out(lead):
    summary = study(lead, **{name: scored(value) for name, value in VALUES.items()})
    values = {name: str(value) for name, value in (VALUES | {"new_people": 0.733}).items()}
    harder = list(CLAIMS)[list(CLAIMS).index(lead) :]
    for text in outputs(summary):
        assert re.search("|".join(values.values()), text)[0] == values[lead]
        assert all(values[name] in text for name in harder if name in values)
    marks = {
        "same_session": "To test within a session",
        "next_session": "To test on the next session",
        "new_people": "divided the people into",
        "new_sites": "To test on new sites",
        "external": "an external cohort of 9 people",
    }
    text = " ".join(methods(summary))
    assert min(marks, key=lambda name: text.index(marks[name])) == lead


@pytest.mark.parametrize("is_alone", [False, True])
def test_a_claim_without_a_score_gives_its_reason_and_no_window_split(is_alone):
    skipped = [{"analysis": "same_session", "reason": ONE_BLOCK}]
    summary = study("same_session", is_alone, skipped=skipped)
    for text in (*outputs(summary), " ".join(methods(summary))):
        assert ONE_BLOCK in " ".join(text.split()) and "0.976" not in text
        assert "0.733" not in " ".join(text.split()).partition(ONE_BLOCK)[0]
    if is_alone:
        assert statuses(summary)["order"] == "found"
        assert statuses(summary)["test_set"] == statuses(summary)["same_people"] == "unseen"
    assert {item.number: item.status for item in tripod(summary)}["23a"] == "yours"


def test_one_person_hears_nothing_of_new_people_and_no_unearned_all_clear():
    score = scored(0.9, counts="stretches")
    summary = study(is_alone=True, same_session=score)
    rows = [f"{row.question} {row.why}" for row in checklist(summary)]
    said = " ".join([*outputs(summary), *methods(summary), *rows])
    assert not re.search("(?i)new people|had not seen|1 people|these people", said)
    assert "9 stretches" in said and "cause is nearness in time" in said
    assert statuses(summary)["confounds"] == "unseen"


def test_each_claim_has_the_threats_that_bear_on_it():
    codes = ["label_follows_covariate", "duplicate_rows", "external_overlap"]
    scores = {"same_session": scored(0.3), "external": scored(0.6, is_lower=True)}
    (entry,) = study("new_people", findings=codes, **scores).verdict
    assert entry.same_session.threats == ["duplicate_rows", "below_chance"]
    assert entry.external.threats == codes
    assert entry.threats == [*codes[:2], "fails_on_external"]
    assert "in the training cohort too" in entry.text
    (entry,) = study("same_session", findings=codes, **scores).verdict
    assert {*entry.threats} == {*codes[:2], "below_chance", "fails_on_external"}


def test_a_fault_of_the_external_cohort_is_named_as_its_own():
    copied = {"code": "external_doubt", "cause": "duplicate_rows"}
    summary = study(findings=[copied], external=scored(0.7), same_session=scored(0.9))
    (entry,) = summary.verdict
    assert entry.external.threats == ["external_doubt"] and not entry.same_session.threats
    assert "in the external cohort some windows were repeated" in entry.text
    assert statuses(summary)["copies"] == "found"


@pytest.mark.parametrize(
    ("value", "clock", "is_above", "status"),
    [
        (0.75, 0.72, False, "found"),
        (0.95, 0.72, True, "unsure"),
        (0.52, 0.72, False, "unsure"),
        (0.75, 0.53, False, "clear"),
    ],
)
def test_a_score_that_the_clock_explains(value, clock, is_above, status):
    score = scored(value, score_to_beat=clock, above_chance=is_above)
    summary = study(is_alone=True, same_session=score)
    assert summary.verdict[0].threats == ["label_follows_order"] * (status == "found")
    assert statuses(summary)["order"] == status
    assert all(f"could score {clock:.3f}" in " ".join(text.split()) for text in outputs(summary))


def test_compare_gives_each_claim_its_own_table():
    runs = {
        "one": study(is_alone=True, same_session=scored(0.911)),
        "none": study(is_alone=True, skipped=[{"analysis": "same_session", "reason": ONE_BLOCK}]),
        "many": study(external=scored(0.655), new_sites=scored(0.644)),
    }
    for name, summary in runs.items():
        Path(name).mkdir()
        Path(name, "summary.json").write_text(summary.model_dump_json())
    write_comparison(list(map(Path, runs)), Path("page.html"))
    page = sections(Path("page.html").read_text("utf-8"))
    values = {"same_session": "0.911", "external": "0.655", "new_people": "0.733"}
    for claim, value in values.items():
        table = page[f"balanced_accuracy_{claim}"]
        assert table.startswith(f"Balanced accuracy on {CLAIMS[claim].title}")
        assert [own for own in values.values() if own in table] == [value]
    assert ONE_BLOCK in page["runs"] and re.search(r"new sites, \w+ scores 0.644", page["runs"])


def test_tripod_answers_only_what_ran():
    def given(summary):
        return {item.number for item in tripod(summary) if item.status != "yours"}

    plain, site = study(), {"name": "a", "value": 0.6, "windows": 5}
    assert not given(plain) & {"14", "20a", "20b", "22"}
    more = study(external=scored(0.7), new_sites=scored(0.6, units=[site]))
    assert given(more) - given(plain) == {"12d", "16", "20c", "23b"}
    assert {item.number: item.status for item in tripod(plain)}["23a"] == "partly"
    assert {name for item in tripod(more) for name in item.sections} <= set(page_of(more))


def artefact(source, value, is_above, **more):
    score = value and {"value": value, "ci": [value - 0.05, value + 0.05]}
    known = {"new_subjects": score, "above_chance": is_above, "measured_from": value and "power"}
    return Artefact(source=source, **known, **more)


@pytest.mark.parametrize(
    ("eyes", "status", "said"),
    [
        (artefact("eyes", 0.5, False), "clear", "was shown from eyes or mains alone"),
        (artefact("eyes", 0.56, False), "unsure", "was shown from eyes or mains alone"),
        (artefact("eyes", None, None), "unsure", "did not allow a test of eyes"),
        (artefact("eyes", 0.71, True), "unsure", "eyes alone, the score on new people was 0.710"),
    ],
)
def test_artefacts_are_clear_only_if_every_source_is_ruled_out(eyes, status, said):
    summary = study()
    assert statuses(summary)["artefacts"] == "unseen"
    assert "artefact" not in " ".join(methods(summary))
    summary.artefacts = [eyes, artefact("mains", 0.5, False)]
    assert statuses(summary)["artefacts"] == status and said in " ".join(results(summary))
    assert ("eyes (power)" in " ".join(methods(summary))) == bool(eyes.new_subjects)
    assert statuses(study(findings=["label_follows_artefact"]))["artefacts"] == "found"


def test_only_drivers_and_subgroups_that_are_shown_are_named():
    summary, change = study(), {"value": 0.123, "ci": [0.05, 0.2]}
    of_model = {"classifier": summary.models[0]}
    bands = [{"name": name, "change": change, "is_driver": name == "alpha"} for name in BANDS]
    unused = {"regions": [], "channels": [], "features": [], "positions": None}
    how = {"score": 0.7, "windows": summary.data.windows, "stand_in": "other_features"}
    summary.drivers = [Drivers(bands=bands, **of_model, **unused, **how)]
    level = of_model | {"column": "sex", "people": 5, "new_subjects": change, "comparisons": 1}
    summary.subgroups = [Subgroup(level="f", **level), Subgroup(level="m", **level)]
    text = " ".join(results(summary))
    assert "without alpha by 0.123" in text and "beta" not in text and "No subgroup" in text
    summary.subgroups[1].differs = "worse"
    text = " ".join(results(summary))
    assert "sex was m (5 people)" in text and "sex was f" not in text and "No subgroup" not in text


@pytest.mark.parametrize("lead", ["external", "new_sites"])
@pytest.mark.parametrize("is_inflated", [False, True])
def test_the_split_is_blamed_only_for_the_gap_on_new_people(lead, is_inflated):
    gap = {"value": 0.2, "ci": [0.1, 0.3]} if is_inflated else {"value": 0.0, "ci": [-0.01, 0.01]}
    summary = study(lead, gap=gap, inflated=is_inflated, **{lead: scored(0.655)})
    page = page_of(summary)
    assert statuses(summary)["same_people"] == ("found" if is_inflated else "clear")
    assert ("inflates the score on new people" in page["finding"]) == is_inflated
    assert ("scores 0.332 more" in page["finding"]) != is_inflated
    for text in (page[lead], *outputs(summary)[1:]):
        assert "includes the change of" in text and "inflates" not in text
    assert page["verdict"].index("On people it had not seen") < page["verdict"].index("0.655")


@pytest.mark.parametrize("has_error", [False, True])
def test_a_difference_between_subgroups_is_said_everywhere(has_error):
    summary = study(above_chance=True)
    own = {"classifier": summary.models[0], "column": "sex", "people": 9, "comparisons": 1}
    for level, differs, value, mae in (("f", "better", 0.971, 1.25), ("m", "worse", 0.541, 7.75)):
        score, error = ({"value": one, "ci": None} for one in (value, mae))
        own |= {"new_subjects": score, "mae": error if has_error else None}
        summary.subgroups = [*summary.subgroups, Subgroup(level=level, differs=differs, **own)]
    low, high = ("7.75", "1.25") if has_error else ("0.541", "0.971")
    first, paper = page_of(summary)["finding"], " ".join(results(summary))
    for text in (first, " ".join(headline(summary).split())):
        assert f"{low} for sex m, but {high} for f" in text and "equally" in text
    assert low in paper and high in paper
    summary.subgroups[0].differs = summary.subgroups[1].differs = None
    assert "equally" not in page_of(summary)["finding"] + headline(summary)


def test_the_first_screen_says_what_is_predicted_in_whom_and_by_what():
    first = page_of(study())["finding"]
    assert "tell a from b, in 10 people" in first and "is logistic regression" in first


def test_the_methods_say_what_was_done_to_the_external_cohort():
    done = {"code": "external_matched", "cause": "resampled", "detail": "from 256 Hz to 160 Hz"}
    text = " ".join(methods(study(findings=[done], external=scored(0.7))))
    assert "resampled from 256 Hz to 160 Hz" in text and "renamed" not in text


@pytest.mark.parametrize("low", [0.5, 0.45])
def test_an_interval_that_was_moved_says_why(low):
    score = scored(0.738, ci=[low, 0.831], p=1, above_chance=False)
    summary = study("new_sites", above_chance=False, new_sites=score)
    page = page_of(summary)
    for text in (*outputs(summary), page["finding"], page["new_sites"]):
        assert ("includes that on new people" in " ".join(text.split())) == (low == 0.5)


def test_the_methods_name_the_score_to_beat_and_round_the_gap_in_time():
    summary = study(is_alone=True, same_session=scored(0.9, score_to_beat=0.72))
    summary.design.time_gap, summary.design.time_unit = 3.3046875, "s"
    text = " ".join(methods(summary))
    assert all(said in text for said in ("within 3.3 s", "score 0.720", "only about chance"))


@pytest.mark.parametrize("findings", [[], ["label_follows_order"]])
def test_an_unknown_order_is_not_taken_for_too_few_units(findings):
    score = scored(0.9, p=None, above_chance=None, score_to_beat=0.8, counts="sessions")
    summary = study(is_alone=True, findings=findings, next_session=score)
    page = page_of(summary)
    for text in (*outputs(summary), page["finding"], page["next_session"], *methods(summary)[2:3]):
        text = " ".join(text.split())
        assert "be tested against chance, since the order of the labels in time was unknown" in text
        assert not re.search("(?i)too few|more sessions|the site|clock|time alone|followed", text)
    assert statuses(summary)["order"] == ("found" if findings else "unseen")


def test_a_score_above_chance_in_an_unknown_order_is_doubted():
    summary = study(is_alone=True, next_session=scored(0.9, is_order_unknown=True))
    assert summary.verdict[0].threats == ["label_follows_order"]
    assert "Perhaps." in page_of(summary)["finding"]
    text = " ".join(methods(summary))
    assert "with chance only" in text and "time alone" not in text
