"""The text for a paper is true of its run."""

import re

import pytest

from eegleak.report.headline import headline
from eegleak.report.paper.methods import methods
from eegleak.report.paper.references import REFERENCES
from eegleak.report.published import PUBLISHED
from pages import page_of, sections, typed

pytestmark = pytest.mark.xdist_group("summaries")


def test_the_study_is_credited_and_leads_only_where_it_is_reproduced(run_of):
    summary = run_of("stages").summary
    page = page_of(summary)
    assert list(page).index("study") > list(page).index("data") and "Joshi" not in str(page)
    page = page_of(summary | {"published": PUBLISHED})
    assert list(page)[1] == "study" and "Joshi" in page["study"] and "Joshi" in page["methods"]
    assert [name for name, text in page.items() if "0.770" in text and "Published" in text] == [
        "study"
    ]


def test_the_saved_text_is_the_pages_and_the_references_are_those_cited(run_of):
    folder = run_of("signals").results
    page, both = sections((folder / "report.html").read_text()), ""
    for name in ("methods", "results"):
        text = " ".join((folder / f"{name}.txt").read_text().split())
        assert text in page[name]
        both += text
    keys = re.findall(r"@article\{(\w+),", (folder / "references.bib").read_text("ascii"))
    assert {REFERENCES[key].label for key in keys} == set(re.findall(r"\(([^()]+, \d{4})\)", both))


@pytest.mark.parametrize("design", ["diagnosis", "stages", "signals"])
def test_only_what_a_run_used_is_cited(run_of, design):
    listed = page_of(run_of(design).summary)["results"].partition("References")[2]
    assert ("Li, F.; Morgan, K. L.; Zaslavsky, A. M. (2018)" in listed) == (design == "diagnosis")
    assert ("MNE-Python" in listed) == (design == "signals")
    assert "Mölder, F." in listed and not re.search(r"[{}\\]|--", listed)


def test_the_methods_do_not_guess_whether_epochs_without_a_time_overlap(run_of):
    summary = run_of("signals").summary
    assert "did not overlap" in page_of(summary)["methods"]
    summary["design"]["time_unit"] = "rows"
    assert "unknown if any overlapped" in page_of(summary)["methods"]


def test_the_methods_give_each_models_own_input_and_folds(run_of):
    summary = run_of("signals").summary
    assert "relative band power" in " ".join(methods(typed(summary)))
    summary["settings"]["classifiers"] = ["cnn"]
    text = " ".join(methods(typed(summary)))
    assert "each window's samples" in text and "Lawhern" in text and "1–40 Hz" in text
    assert "band power" not in text and "Welch" not in text
    text = " ".join(methods(typed(run_of("diagnosis").summary)))
    assert "3 folds" in text and "twice for logistic and once for lda" in text
    assert "For lda, the window split instead" in text


def test_the_methods_say_when_the_forest_rounded_its_features(run_of):
    summary = run_of("signals").summary
    summary["settings"]["classifiers"] = ["forest"]
    assert "rounded" not in " ".join(methods(typed(summary)))
    summary["data"]["windows"] = 20_001
    assert "rounded to 64" in " ".join(methods(typed(summary)))


def test_the_methods_name_the_models_that_an_analysis_left_out(run_of):
    summary = run_of("stages").summary
    assert "That analysis left out" not in " ".join(methods(typed(summary)))
    summary["settings"]["classifiers"].append("forest")
    text = " ".join(methods(typed(summary)))
    assert "windows the same. That analysis left out forest." in text
    assert "anew each time. That analysis left out forest." in text


def test_the_words_on_folds_fit_one_person_a_fold(run_of):
    summary = run_of("ratings").summary
    assert "spread over" in page_of(summary)["methods"] and "luck" in page_of(summary)["verdict"]
    for entry in summary["protocols"]:
        entry["splits"] = summary["data"]["subjects"]
    page = page_of(summary)
    assert "Each fold was one person" in page["methods"] and "spread over" not in page["methods"]
    assert "luck" not in page["verdict"]


@pytest.mark.parametrize("more", [{}, {"epoch": {"start": 0, "stop": 2}}, {"events": {"x": "a"}}])
def test_the_methods_name_the_class_of_unlabelled_time(run_of, more):
    summary = run_of("signals").summary
    summary["settings"]["dataset"] |= {"unlabelled": "calm", **more}
    assert "without a label counted as calm" in " ".join(methods(typed(summary)))


def test_a_script_alone_gets_a_report_without_words_on_models(run_of):
    summary = run_of("signals").summary
    del summary["scores"], summary["protocols"]
    summary["settings"] |= {"classifiers": [], "script": {"command": "python train.py"}}
    summary["script"] = {
        "detectable": 0.05,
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
    assert "Your script leaks." in page["finding"] and "Your script leaks." in headline(
        typed(summary)
    )
    assert "3 copies" in page["methods"] and "folds" not in page["methods"]
    assert "so it leaked" in page["results"] and "study" not in page
