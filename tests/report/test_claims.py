"""Each claim has one number, and the text for a paper is true of its run."""

import html
import json
import re
from pathlib import Path

import numpy as np
import pytest

import forked
import made
from eegleak.core.wording import interval, number
from eegleak.drawing.predictions import predicted_against_true
from eegleak.report.checklist import checklist
from eegleak.report.headline import headline
from eegleak.report.page import draw, render
from eegleak.report.paper.methods import methods
from eegleak.report.paper.references import REFERENCES
from eegleak.report.paper.results import results
from eegleak.report.published import PUBLISHED
from eegleak.report.threats import name_threats, threats

pytestmark = pytest.mark.xdist_group("claims")
LDA = {"estimator": "sklearn.discriminant_analysis.LinearDiscriminantAnalysis"}


def diagnosis(folder):
    """One label a person, which follows their age. One model is not refitted."""
    table = made.table("subject", people=24, windows=6, effect=2.5, offset=0.8)
    person = table["subject"].str[1:].astype(int)
    table["age"] = 50 + person + 12 * (table["label"] == "b")
    return {
        "dataset": made.table_config(table, folder / "t.csv", covariates=["age"]),
        "classifiers": ["logistic", "lda"],
        "models": {"lda": LDA | {"refits": "prohibitive"}},
        "analyses": ["verdict"],
    }


def stages(folder):
    """Three classes within each of two nights, with every analysis that has a baseline."""
    table = made.table(people=6, classes=3, windows=24, effect=1.5, offset=1, width=12)
    night = (table["onset"] >= 48).astype(int)
    table = table.assign(recording=night, session=night)
    table["onset"] = 4.0 * table.sample(frac=1, random_state=0).groupby("subject").cumcount()
    return {
        "dataset": made.table_config(table, folder / "t.csv"),
        "classifiers": ["logistic"],
        "analyses": ["verdict", "nulls", "calibration", "subject_curve", "erasure"],
    }


def signals(folder):
    """Recordings of which many windows are rejected, and no verdict."""
    simulated = {"kind": "simulated", "subjects": 4, "channels": 3, "seconds": 40}
    return {"dataset": simulated, "reject_uv": 100, "classifiers": ["logistic"], "analyses": []}


def ratings(folder):
    """A number that varies between and within people, in a tiny unit."""
    table = made.table(people=10, windows=20, offset=1, width=16)
    table["onset"] = 4.0 * table.groupby("subject").cumcount()
    table["age"] = table["subject"].str[1:].astype(int)
    table = table.assign(label=1e-6 * (table["x0"] + table.pop("x1")), recording="r")
    return {
        "dataset": made.table_config(
            table, folder / "t.csv", label_type="number", covariates=["age"]
        ),
        "regressors": ["ridge"],
        "analyses": ["verdict", "nulls", "calibration", "balanced", "per_subject"],
    }


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    done = {}
    small = {"random_window": {"splits": 2}, "subject_held_out": {"folds": 3}}
    for design in (diagnosis, stages, signals, ratings):
        folder = tmp_path_factory.mktemp(design.__name__)
        config = design(folder) | {"repeats": 2, "permutations": 5, "protocols": small}
        done[design.__name__] = forked.snakemake(config, folder=folder)
    return done


class AnyImage(dict):
    def __missing__(self, name):
        return ""


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def sections(page):
    """The text from each section's start to the next one's, in the page's order."""
    parts = re.split(r'<section id="(\w+)">', page)
    return dict(zip(parts[1::2], map(text_of, parts[2::2]), strict=True))


def page_of(summary):
    return sections(render(summary, AnyImage()))


def cell(estimate):
    return f"{number(estimate['value'])} ({interval(estimate['ci'])})"


@pytest.mark.parametrize("design", ["diagnosis", "stages", "ratings"])
def test_a_claim_has_one_number_wherever_it_stands(runs, design):
    run = runs[design]
    page = sections((run.results / "report.html").read_text())
    terminal, saved = " ".join(run.output.split()), (run.results / "results.txt").read_text()
    for entry in run.summary["verdict"]:
        name, new, gap = entry["classifier"], entry["new_subjects"], entry["gap"]
        assert gap["value"] == pytest.approx(entry["window_split"] - new["value"])
        line = f"{name} {cell(new)} {number(entry['window_split'])} {cell(gap)}"
        assert line in page["finding"] and line in terminal
        said = (
            rf"not seen, {name} \w+ (?:a balanced accuracy|an R²) of (\S+) \(95% CI (\S+ to [\d.]+)"
        )
        for text in (terminal, page["verdict"], page["results"], saved):
            assert re.findall(said, text) == [(number(new["value"]), interval(new["ci"]))]
        for text in (terminal, page["verdict"], page["results"], saved):
            assert f"{number(gap['value'])} (95% CI {interval(gap['ci'])})" in text
        assert f"window split gave {number(entry['window_split'])}" in saved
        assert cell(new) in page["metrics"].partition("Accuracy")[0]


def test_no_other_score_on_new_people_is_printed_outside_the_splits_own_section(runs):
    summary, rival = runs["stages"].summary, 0.98765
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
    assert "0.988" not in headline(summary)


def test_without_a_verdict_the_splits_lead_and_nothing_is_called_shown(runs):
    run = runs["signals"]
    page = sections((run.results / "report.html").read_text())
    new, split = (
        run.score("logistic", protocol)["balanced_accuracy"]
        for protocol in ("subject_held_out", "random_window")
    )
    line = f"logistic {number(new)} {number(split)} {number(split - new)}"
    assert line in page["finding"] and line in " ".join(run.output.split())
    assert list(page)[:2] == ["finding", "study"] and "without a test" in page["finding"]
    assert "above chance" not in page["finding"] + page["results"]


def test_the_study_is_credited_and_leads_only_where_it_is_reproduced(runs):
    summary = runs["stages"].summary
    page = page_of(summary)
    assert list(page).index("study") > list(page).index("data") and "Joshi" not in str(page)
    page = page_of(summary | {"published": PUBLISHED})
    assert list(page)[1] == "study" and "Joshi" in page["study"] and "Joshi" in page["methods"]


def test_the_contents_lead_to_every_heading(runs):
    page = (runs["diagnosis"].results / "report.html").read_text()
    links = re.findall(r'<li><a href="#(\w+)">', page)
    assert len(links) == page.count("<h2>") and set(links) <= set(sections(page))
    assert {"metrics", "comparisons", "adjusted", "planning", "checklist"} <= set(links)


@pytest.mark.parametrize("design", ["diagnosis", "stages", "signals"])
def test_the_saved_text_is_the_pages_and_the_references_are_those_cited(runs, design):
    folder = runs[design].results
    page, both = sections((folder / "report.html").read_text()), ""
    for name in ("methods", "results"):
        text = " ".join((folder / f"{name}.txt").read_text().split())
        assert text in page[name]
        both += text
    keys = re.findall(r"@article\{(\w+),", (folder / "references.bib").read_text("ascii"))
    assert {REFERENCES[key].label for key in keys} == set(re.findall(r"\(([^()]+, \d{4})\)", both))
    assert ("li2018" in keys) == (design == "diagnosis")
    assert ("gramfort2013" in keys) == (design == "signals")


def test_the_methods_give_each_models_own_input_and_folds(runs):
    summary = runs["signals"].summary
    assert "relative band power" in " ".join(methods(summary))
    summary["settings"]["classifiers"] = ["cnn"]
    text = " ".join(methods(summary))
    assert "each window's samples" in text and "Lawhern" in text and "1–40 Hz" in text
    assert "band power" not in text and "Welch" not in text
    text = " ".join(methods(runs["diagnosis"].summary))
    assert "3 folds" in text and "twice for logistic and once for lda" in text
    assert "For lda, the window split instead" in text


def test_the_methods_name_the_models_that_an_analysis_left_out(runs):
    summary = runs["stages"].summary
    assert "That analysis left out" not in " ".join(methods(summary))
    summary["settings"]["classifiers"].append("forest")
    text = " ".join(methods(summary))
    assert "windows the same. That analysis left out forest." in text
    assert "anew each time. That analysis left out forest." in text


def test_a_heavy_loss_stands_beside_the_claim_and_in_the_methods(runs):
    summary = runs["signals"].summary
    kept, label = summary["data"]["windows"], next(iter(summary["data"]["classes"]))
    gone = {"code": "dropped_subjects", "subjects": ["s9"], "message": "No window is left of s9."}
    summary["findings"] = [gone]
    summary["data"]["dropped"] = [{"reason": "above reject_uv", "label": label, "windows": kept}]
    page = page_of(summary)
    assert f"{kept} of {2 * kept} windows (50%) had been dropped" in page["methods"]
    assert "above 100 µV" in page["methods"] and "remained of 1 person" in page["methods"]
    assert "s9" not in page["methods"]
    for text in (page["finding"], headline(summary)):
        assert "Many windows were dropped" in text and "1 of the 5 people" in text


@pytest.mark.parametrize(("reason", "windows"), [("keep", 1000), ("flat", 1)])
def test_a_light_or_chosen_loss_is_routine(runs, reason, windows):
    summary = runs["stages"].summary
    summary["findings"] = [{"code": "dropped_windows", "subjects": [], "message": "Some went."}]
    summary["data"]["dropped"] = [{"reason": reason, "label": "a", "windows": windows}]
    page = page_of(summary)
    assert not threats(summary) and "Some went." in page["data"]
    assert "Before you quote" not in page["finding"] + headline(summary)


def statuses(summary):
    return {check.code: check.status for check in checklist(summary)}


def test_a_label_that_age_explains_stands_beside_the_claim(runs):
    summary = runs["diagnosis"].summary
    for text in (page_of(summary)["finding"], " ".join(headline(summary).split())):
        assert "The label follows age (mean ± SD for a: 61 ± 7.21, b: 74 ± 7.21)" in text
    assert statuses(summary)["confounds"] == "found"
    summary["findings"], summary["links"] = [], []
    summary["covariates"]["above_chance"] = True
    assert "predicted from age alone" in page_of(summary)["finding"]
    del summary["covariates"], summary["adjusted"]
    assert statuses(summary)["confounds"] == "unseen"
    assert statuses(runs["stages"].summary)["confounds"] == "clear"


def test_too_few_people_to_adjust_is_not_called_a_label_that_follows_age(runs):
    summary = runs["ratings"].summary
    summary["verdict"][0]["above_chance"], summary["covariates"]["above_chance"] = True, False
    summary["adjusted"][0] |= {"new_subjects": None, "above_chance": None}
    name_threats(summary)
    page = page_of(summary)
    assert "could not be adjusted for age" in page["verdict"] and not threats(summary)
    assert "could not be adjusted for age" in page["results"]


def test_the_words_on_folds_fit_one_person_a_fold(runs):
    summary = runs["ratings"].summary
    assert "spread over" in page_of(summary)["methods"] and "luck" in page_of(summary)["verdict"]
    for entry in summary["protocols"]:
        entry["splits"] = summary["data"]["subjects"]
    page = page_of(summary)
    assert "Each fold was one person" in page["methods"] and "spread over" not in page["methods"]
    assert "luck" not in page["verdict"]


def test_changes_within_people_that_are_too_small_to_score_are_named(runs):
    summary = runs["ratings"].summary
    assert "changes too little" not in page_of(summary)["verdict"]
    summary["verdict"][0] |= {"within_people": None, "from_means": None}
    assert "changes too little" in page_of(summary)["verdict"]


@pytest.mark.parametrize("more", [{}, {"epoch": {"start": 0, "stop": 2}}, {"events": {"x": "a"}}])
def test_the_methods_name_the_class_of_unlabelled_time(runs, more):
    summary = runs["signals"].summary
    summary["settings"]["dataset"] |= {"unlabelled": "calm", **more}
    assert "without a label counted as calm" in " ".join(methods(summary))


def test_the_checklist_calls_clear_only_what_it_could_see(runs):
    kind, summary = "fitted_before", runs["signals"].summary
    assert (statuses(summary)[kind], statuses(runs["stages"].summary)[kind]) == ("clear", "unseen")
    summary["settings"]["models"] = {"logistic": {"predictions": {"subject_held_out": "p.csv"}}}
    assert statuses(summary)[kind] == statuses(summary)["test_set"] == "unseen"
    assert "other software" in page_of(summary)["methods"]
    assert statuses(summary)["copies"] == "clear"
    summary["findings"].append({"code": "duplicate_recording", "subjects": [], "message": "Same."})
    assert statuses(summary)["copies"] == "found"
    assert "copies of each other" in results(summary)[-1]


def test_no_axis_magnifies_a_null_result(runs):
    summary, tiny = runs["stages"].summary, {"value": 0.002, "ci": [-0.001, 0.005]}
    summary["ladder"][0] |= dict.fromkeys(["time", "session", "identity"], tiny)
    for entry in summary["erasure"]:
        entry["beyond_random"] = tiny
    near_chance = {"value": 0.335, "ci": [0.33, 0.34]}
    summary["verdict"][0] |= {"new_subjects": near_chance, "known_subjects": near_chance}
    summary["verdict"][0]["window_split"] = 0.34
    figures = dict(draw(summary))
    for name in ("verdict", "ladder", "erasure", "calibration", "nulls"):
        assert np.ptp(figures[name].axes[0].get_xlim()) >= 0.2
    for name in ("scores", "subject_curve"):
        assert np.ptp(figures[name].axes[0].get_ylim()) >= 0.2


@pytest.mark.parametrize("data", ["simulated", "table"])
def test_a_summary_of_the_first_release_still_renders(data):
    path = Path(__file__).parents[1] / "structure" / f"summary_0.1.0_{data}.json"
    summary = json.loads(path.read_bytes())
    page = sections(render(summary, {name: "" for name, _ in draw(summary)}))
    new = cell(summary["verdict"][0]["new_subjects"])
    assert new in page["finding"] and new in headline(summary)


def test_a_script_alone_gets_a_report_without_words_on_models(runs):
    summary = runs["signals"].summary
    del summary["scores"], summary["protocols"]
    summary["settings"] |= {"classifiers": [], "script": {"command": "python train.py"}}
    summary["script"] = {
        "score": 0.9,
        "placebo": {"value": 0.8, "ci": [0.78, 0.82]},
        "chance": 0.5,
        "leaks": True,
        "p": 0.25,
        "metric": "accuracy",
        "values": [0.79, 0.8, 0.81],
        "permuted": "people's labels",
        "in_percent": False,
        "text": "Your script leaks.",
    }
    page = page_of(summary)
    assert "Your script leaks." in page["finding"] and "Your script leaks." in headline(summary)
    assert "3 copies" in page["methods"] and "folds" not in page["methods"]
    assert "so it leaked" in page["results"] and "study" not in page


def test_the_words_fit_numbers_throughout(runs):
    run = runs["ratings"]
    page = sections((run.results / "report.html").read_text())
    said = " ".join([*page.values(), headline(run.summary)])
    said = said.replace(REFERENCES["ojala2010"].title, "")
    assert re.findall(r".{30}(?:[Cc]lass|alanced acc|ROC|diagnos|logit|logistic).{20}", said) == []
    (entry,) = run.summary["verdict"]
    assert cell(entry["from_means"]) in page["verdict"]
    assert cell(entry["within_people"]) in page["verdict"]
    # The label's unit is tiny, and must not round to 0.
    for error in (entry["metrics"]["mae"]["value"], entry["baseline_mae"]["value"]):
        for text in (page["metrics"], page["results"]):
            assert f"{error:.3g}".replace("-", "−") in text
    assert (run.results / "figures/predicted.pdf").is_file()


def test_predictions_are_drawn_against_the_truth_under_both_protocols(runs):
    summary = runs["ratings"].summary
    scores = [entry for entry in summary["scores"] if entry["subset"] == "all"]
    for axes, entry in zip(predicted_against_true(summary).axes, scores, strict=True):
        true, predicted = map(list, axes.lines[0].get_data())
        assert {"true": true, "predicted": predicted} == entry["points"]
        assert axes.get_xlim() == axes.get_ylim()
    assert predicted_against_true(runs["stages"].summary) is None


def test_numbers_without_a_verdict_and_with_a_heavy_loss(runs):
    kept = ("data", "design", "findings", "skipped", "protocols", "scores", "settings", "versions")
    summary = {key: runs["ratings"].summary[key] for key in kept}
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
    return {key: None if key in untested else without_intervals(v) for key, v in value.items()}


def test_too_few_people_for_an_interval_are_never_called_shown(runs):
    summary = without_intervals(runs["diagnosis"].summary)
    page = sections(render(summary, {name: "" for name, _ in draw(summary)}))
    assert "too few people" in page["finding"] and "too few people" in page["methods"]
    assert "above chance" not in page["finding"] + page["results"]
    assert "CI" not in page["finding"] + page["results"]


def test_predictions_for_one_protocol_alone_get_no_gap(runs):
    summary = runs["diagnosis"].summary
    summary["verdict"][1] |= dict.fromkeys(["gap", "window_split", "inflated", "gap_basis"])
    line = f"lda {cell(summary['verdict'][1]['new_subjects'])} – –"
    assert line in page_of(summary)["finding"] and line in " ".join(headline(summary).split())
    assert "gap" not in results(summary)[1]


def test_one_row_a_person_has_no_window_split_and_no_gap():
    table = made.table("subject", people=20, windows=1, effect=3).drop_duplicates("subject")
    config = {"dataset": made.table_config(table), "classifiers": ["logistic"], "repeats": 1}
    run = forked.snakemake(config | {"analyses": ["verdict"]})
    (entry,) = run.summary["verdict"]
    assert entry["window_split"] is entry["gap"] is entry["inflated"] is None
    page = sections((run.results / "report.html").read_text())
    for text in (entry["text"], page["finding"], page["checklist"]):
        assert "no window split exists here" in text
    assert "gap" not in (page["finding"].partition("Contents")[0] + page["results"]).lower()
    assert "gap" not in page["methods"] and "ladder" not in run.summary
