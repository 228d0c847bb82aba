"""Each claim has one number, and what threatens it stands beside it."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import forked
import made
from eegleak.core.wording import interval, number
from eegleak.report.checklist import checklist
from eegleak.report.figures import predicted_against_true
from eegleak.report.headline import headline
from eegleak.report.page import draw, render
from eegleak.report.paper.references import REFERENCES
from eegleak.report.paper.results import results
from eegleak.report.threats import name_threats, threats
from pages import page_of, sections, typed

pytestmark = pytest.mark.xdist_group("summaries")


def cell(estimate):
    return f"{number(estimate['value'])} ({interval(estimate['ci'])})"


@pytest.mark.parametrize("design", ["diagnosis", "stages", "ratings"])
def test_a_claim_has_one_number_wherever_it_stands(run_of, design):
    summary = run_of(design).summary
    page, terminal = page_of(summary), " ".join(headline(typed(summary)).split())
    for entry in summary["verdict"]:
        name, new, gap = entry["classifier"], entry["new_subjects"], entry["gap"]
        assert gap["value"] == pytest.approx(entry["window_split"] - new["value"])
        line = f"{name} {cell(new)} {number(entry['window_split'])} {cell(gap)}"
        assert line in page["finding"] and line in terminal
        said = (
            rf"not seen, {name} \w+ (?:a balanced accuracy|an R²) of (\S+) \(95% CI (\S+ to [\d.]+)"
        )
        for text in (terminal, page["verdict"], page["results"]):
            assert re.findall(said, text) == [(number(new["value"]), interval(new["ci"]))]
            assert f"{number(gap['value'])} (95% CI {interval(gap['ci'])})" in text
        assert f"window split gave {number(entry['window_split'])}" in page["results"]
        assert cell(new) in page["metrics"].partition("Accuracy")[0]


def test_no_other_score_on_new_people_is_printed_outside_the_splits_own_section(run_of):
    summary, rival = run_of("stages").summary, 0.98765
    for entry in summary["scores"]:
        entry["balanced_accuracy"] = rival
    summary["ladder"][0] |= {"mixed": rival, "unseen": rival}
    summary["calibration"][0]["standardised"]["value"] = rival
    for point in summary["subject_curve"][0]["points"] + summary["calibration"][0]["labelled"]:
        point["value"] = rival
    for entry in summary["nulls"]:
        entry["observed"] = rival
    for entry in summary["erasure"]:
        entry["plain"] = rival
    assert [name for name, text in page_of(summary).items() if "0.988" in text] == ["scores"]
    assert "0.988" not in headline(typed(summary))


def test_without_a_verdict_the_splits_lead_and_nothing_is_called_shown(run_of):
    run = run_of("signals")
    page = sections((run.results / "report.html").read_text())
    new, split = (
        run.score("logistic", protocol)["balanced_accuracy"]
        for protocol in ("subject_held_out", "random_window")
    )
    line = f"logistic {number(new)} {number(split)} {number(split - new)}"
    assert line in page["finding"] and line in " ".join(run.output.split())
    assert list(page)[:2] == ["finding", "study"] and "without a test" in page["finding"]
    assert "above chance" not in page["finding"] + page["results"]


def test_a_heavy_loss_stands_beside_the_claim_and_in_the_methods(run_of):
    summary = run_of("signals").summary
    kept, label = summary["data"]["windows"], next(iter(summary["data"]["classes"]))
    gone = {"code": "dropped_subjects", "subjects": ["s9"], "message": "No window is left of s9."}
    summary["findings"] = [gone]
    summary["data"]["dropped"] = [{"reason": "above reject_uv", "label": label, "windows": kept}]
    page = page_of(summary)
    assert f"{kept} of {2 * kept} windows (50%) had been dropped" in page["methods"]
    assert "above 100 µV" in page["methods"] and "remained of 1 person" in page["methods"]
    assert "s9" not in page["methods"]
    for text in (page["finding"], headline(typed(summary))):
        assert "Many windows were dropped" in text and "1 of the 5 people" in text


@pytest.mark.parametrize(("reason", "windows"), [("keep", 1000), ("flat", 1)])
def test_a_light_or_chosen_loss_is_routine(run_of, reason, windows):
    summary = run_of("stages").summary
    summary["findings"] = [{"code": "dropped_windows", "subjects": [], "message": "Some went."}]
    summary["data"]["dropped"] = [{"reason": reason, "label": "a", "windows": windows}]
    page = page_of(summary)
    assert not threats(typed(summary)) and "Some went." in page["data"]
    assert "Before you quote" not in page["finding"] + headline(typed(summary))


def statuses(summary):
    return {check.code: check.status for check in checklist(typed(summary))}


def test_a_label_that_age_explains_stands_beside_the_claim(run_of):
    summary = run_of("diagnosis").summary
    for text in (page_of(summary)["finding"], " ".join(headline(typed(summary)).split())):
        assert "The label follows age (mean ± SD for a: 61 ± 7.21, b: 74 ± 7.21)" in text
    assert statuses(summary)["confounds"] == "found"
    summary["findings"], summary["links"] = [], []
    summary["covariates"]["above_chance"] = True
    assert "predicted from age alone" in page_of(summary)["finding"]
    del summary["covariates"], summary["adjusted"]
    assert statuses(summary)["confounds"] == "unseen"
    assert statuses(run_of("stages").summary)["confounds"] == "clear"


def test_too_few_people_to_adjust_is_not_called_a_label_that_follows_age(run_of):
    summary = run_of("ratings").summary
    summary["verdict"][0]["above_chance"], summary["covariates"]["above_chance"] = True, False
    summary["adjusted"][0] |= {"new_subjects": None, "above_chance": None}
    name_threats(named := typed(summary))
    page = page_of(named)
    assert "could not be adjusted for age" in page["verdict"] and not threats(typed(summary))
    assert "could not be adjusted for age" in page["results"]


def test_changes_within_people_that_are_too_small_to_score_are_named(run_of):
    summary = run_of("ratings").summary
    assert "changes too little" not in page_of(summary)["verdict"]
    summary["verdict"][0] |= {"within_people": None, "from_means": None}
    assert "changes too little" in page_of(summary)["verdict"]


def test_the_checklist_calls_clear_only_what_it_could_see(run_of):
    kind, summary = "fitted_before", run_of("signals").summary
    assert (statuses(summary)[kind], statuses(run_of("stages").summary)[kind]) == (
        "clear",
        "unseen",
    )
    summary["settings"]["models"] = {"logistic": {"predictions": {"subject_held_out": "p.csv"}}}
    assert statuses(summary)[kind] == statuses(summary)["test_set"] == "unseen"
    assert "other software" in page_of(summary)["methods"]
    assert statuses(summary)["copies"] == "clear"
    summary["findings"].append({"code": "duplicate_recording", "subjects": [], "message": "Same."})
    assert statuses(summary)["copies"] == "found"
    assert "copies of each other" in results(typed(summary))[-1]


def test_no_axis_magnifies_a_null_result(run_of):
    summary, tiny = run_of("stages").summary, {"value": 0.002, "ci": [-0.001, 0.005]}
    summary["ladder"][0] |= dict.fromkeys(["time", "session", "identity"], tiny)
    for entry in summary["erasure"]:
        entry["beyond_random"] = tiny
    near_chance = {"value": 0.335, "ci": [0.33, 0.34]}
    summary["verdict"][0] |= {"new_subjects": near_chance, "known_subjects": near_chance}
    summary["verdict"][0]["window_split"] = 0.34
    figures = dict(draw(typed(summary)))
    for name in ("verdict", "ladder", "erasure", "calibration", "nulls"):
        assert np.ptp(figures[name].axes[0].get_xlim()) >= 0.2
    for name in ("scores", "subject_curve"):
        assert np.ptp(figures[name].axes[0].get_ylim()) >= 0.2


@pytest.mark.parametrize("data", ["simulated", "table"])
def test_a_summary_of_the_first_release_still_renders(data):
    path = Path(__file__).parents[1] / "structure" / f"summary_0.1.0_{data}.json"
    summary = json.loads(path.read_bytes())
    page = sections(render(typed(summary), {name: "" for name, _ in draw(typed(summary))}))
    new = cell(summary["verdict"][0]["new_subjects"])
    assert new in page["finding"] and new in headline(typed(summary))


def test_the_words_fit_numbers_throughout(run_of):
    run = run_of("ratings")
    page = page_of(run.summary)
    said = " ".join([*page.values(), headline(typed(run.summary))])
    said = said.replace(REFERENCES["ojala2010"].fields["title"], "")
    assert re.findall(r".{30}(?:[Cc]lass|alanced acc|ROC|diagnos|logit|logistic).{20}", said) == []
    (entry,) = run.summary["verdict"]
    assert cell(entry["from_means"]) in page["verdict"]
    assert cell(entry["within_people"]) in page["verdict"]
    # The label's unit is tiny, and must not round to 0.
    for error in (entry["metrics"]["mae"]["value"], entry["baseline_mae"]["value"]):
        for text in (page["metrics"], page["results"]):
            assert f"{error:.3g}".replace("-", "−") in text
    assert "predicted" in dict(draw(typed(run.summary)))


def test_predictions_are_drawn_against_the_truth_under_both_protocols(run_of):
    summary = run_of("ratings").summary
    scores = [entry for entry in summary["scores"] if entry["subset"] == "all"]
    for axes, entry in zip(predicted_against_true(typed(summary)).axes, scores, strict=True):
        true, predicted = map(list, axes.lines[0].get_data())
        assert {"true": true, "predicted": predicted} == entry["points"]
        assert axes.get_xlim() == axes.get_ylim()
    assert predicted_against_true(typed(run_of("stages").summary)) is None


def test_numbers_without_a_verdict_and_with_a_heavy_loss(run_of):
    kept = ("data", "design", "findings", "skipped", "protocols", "scores", "settings", "versions")
    summary = {key: run_of("ratings").summary[key] for key in ("format", *kept)}
    each = summary["data"]["windows"] // 2
    summary["data"]["dropped"] = [{"reason": "flat", "label": v, "windows": each} for v in "12"]
    page = page_of(summary)
    assert "dropped: 50% of all" in page["finding"] and "predicted" in page
    assert "over all test windows together" in page["methods"]


def without_intervals(value):
    if isinstance(value, list):
        return list(map(without_intervals, value))
    if not isinstance(value, dict):
        return value
    untested = {"ci", "above_chance", "inflated", "smallest_shown", "better", "largest_part"}
    untested.add("reliability")  # whose text has its intervals
    return {key: None if key in untested else without_intervals(v) for key, v in value.items()}


def test_too_few_people_for_an_interval_are_never_called_shown(run_of):
    summary = without_intervals(run_of("diagnosis").summary)
    page = sections(render(typed(summary), {name: "" for name, _ in draw(typed(summary))}))
    assert "too few people" in page["finding"] and "too few people" in page["methods"]
    assert "above chance" not in page["finding"] + page["results"]
    assert "CI" not in page["finding"] + page["results"]


def test_predictions_for_one_protocol_alone_get_no_gap(run_of):
    summary = run_of("diagnosis").summary
    summary["verdict"][1] |= dict.fromkeys(["gap", "window_split", "inflated", "gap_basis"])
    line = f"lda {cell(summary['verdict'][1]['new_subjects'])} – –"
    assert line in page_of(summary)["finding"] and line in " ".join(
        headline(typed(summary)).split()
    )
    assert "gap" not in results(typed(summary))[1]


def test_one_row_a_person_has_no_window_split_and_no_gap():
    table = made.table("subject", people=20, windows=1, effect=3).drop_duplicates("subject")
    config = {"dataset": made.table_config(table), "classifiers": ["logistic"], "repeats": 1}
    run = forked.snakemake(config | {"analyses": ["verdict"]}, "results/t/summary.json")
    (entry,) = run.summary["verdict"]
    assert entry["window_split"] is entry["gap"] is entry["inflated"] is None
    page = page_of(run.summary)
    for text in (entry["text"], page["finding"], page["checklist"]):
        assert "no window split exists here" in text
    assert "gap" not in (page["finding"].partition("Contents")[0] + page["results"]).lower()
    assert "gap" not in page["methods"] and "ladder" not in run.summary


@pytest.mark.parametrize(
    ("is_lda_shown", "threatened", "doubt"),
    [
        (False, None, "above chance. Warnings below may"),
        (False, "lda", None),
        (True, "lda", "above chance. For lda, warnings below may"),
    ],
)
def test_a_doubt_follows_the_models_that_it_is_about(run_of, is_lda_shown, threatened, doubt):
    summary = run_of("diagnosis").summary
    del summary["covariates"], summary["adjusted"]
    summary["verdict"][0]["above_chance"] = True
    summary["verdict"][1]["above_chance"] = is_lda_shown
    threat = {"code": "not_converged", "subjects": [], "message": "", "classifier": threatened}
    lead = page_of(summary | {"findings": [threat]})["finding"]
    assert doubt in lead if doubt else "below may" not in lead
    assert ("above chance is not shown for lda" in lead) == (not is_lda_shown)


def test_only_what_is_known_to_be_routine_is_no_threat(run_of):
    codes = ["dropped_windows", "suspect_feature", "of_a_later_version"]
    found = [{"code": code, "subjects": [], "message": ""} for code in codes]
    summary = typed(run_of("stages").summary | {"findings": found})
    assert [threat.code for threat in threats(summary)] == codes[1:]
