"""The whole audit on a table full of awkward text, and its page in a browser."""

import json
import re
import shutil

import jsonschema
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import made
from eegleak.analyses.summary import Summary
from eegleak.analyses.verdict import Verdict
from eegleak.claims import CLAIMS
from eegleak.config.analyses import CHOICES
from eegleak.core.record import Record
from eegleak.core.wording import percent
from eegleak.report.claim_figures import all_claims, by_unit
from eegleak.report.codes import THREATS
from eegleak.report.threats import threats
from eegleak.schemas import schemas
from eegleak.scoring.metrics import METRICS
from forked import snakemake
from pages import markup_of, sections, typed

pytestmark = pytest.mark.xdist_group("report")
LAPTOP, PHONE = {"width": 1280, "height": 720}, {"width": 360, "height": 740}
SCRIPT = {"command": "python mine.py {data}", "score": "(.*)"}
AWKWARD = ["<script>alert(1)</script>", "=1+1", "../x", "{a}", "$x_^$"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    table = made.table(classes=3, windows=20, effect=2, offset=1, width=16)
    table = table.query("subject != 's07' or label != 'c'").assign(age=lambda t: t.index // 60)
    table["subject"] = table["subject"].replace({f"s0{i}": text for i, text in enumerate(AWKWARD)})
    table["label"] = table["label"].replace(dict(zip("abc", AWKWARD[::2], strict=True)))
    table = table.rename(columns={f"x{i}": f"{text}_alpha" for i, text in enumerate(AWKWARD)})
    dataset = made.table_config(table, folder / "{my} table.csv", covariates=["age"])
    before = (folder / "{my} table.csv").stat().st_mtime_ns
    config = {
        "dataset": dataset,
        "protocols": {"subject_held_out": {"folds": 4}, "leave_one_subject_out": None},
        "classifiers": ["logistic", "lda"],
        "models": {
            "lda": {
                "estimator": "sklearn.discriminant_analysis.LinearDiscriminantAnalysis",
                "params": {"solver": "lsqr"},
                "tune": {"shrinkage": [0.1]},
                "refits": "prohibitive",
            }
        },
        "analyses": list(CHOICES),
        "permutations": 20,
        "repeats": 2,
    }
    done = snakemake(config, folder=folder)
    assert (folder / "{my} table.csv").stat().st_mtime_ns == before
    return done


def test_the_summary_is_strict_and_has_every_section(run):
    summary = json.loads((run.results / "summary.json").read_text(), parse_constant=pytest.fail)
    # Artefacts need the signal, which a table of features lacks.
    assert {*CHOICES, "tuning", "covariates", "best"} - {"artefacts"} <= set(summary)
    assert {entry["classifier"] for entry in summary["skipped"] if "classifier" in entry} == {"lda"}
    figures = {(path.stem, path.suffix) for path in run.results.glob("figures/[!.]*")}
    names = {name for name, _ in figures}
    assert figures == {(name, suffix) for name in names for suffix in (".png", ".pdf")}
    assert {"verdict", "reliability", "ladder", "erasure", "splits"} <= names
    assert "12e" in set(pd.read_csv(run.results / "tripod.tsv", sep="\t")["item"])


def undeclared(value, trail=""):
    if isinstance(value, list):
        return {key for item in value for key in undeclared(item, trail)}
    if not isinstance(value, Record):
        return set()
    own = {
        f"{trail}{key}" for key in value.model_extra if key.removesuffix("_splits") not in METRICS
    }
    return own.union(*(undeclared(item, f"{trail}{key}.") for key, item in value))


def test_every_key_of_the_summary_has_a_type(run):
    typed = Summary.model_validate(run.summary)
    assert typed.model_dump() == run.summary
    assert {
        key for key in undeclared(typed) if not key.startswith(("findings.", "settings."))
    } == set()
    jsonschema.validate(run.summary, schemas()["summary.schema.json"])


def test_text_stays_text_in_files(run):
    assert len(list(run.results.glob("features/*.parquet"))) == 8
    assert set(AWKWARD) <= set(run.parquet("predictions/subject_held_out/lda.parquet")["subject"])
    assert "'=1+1" in set(pd.read_csv(run.results / "per_subject.tsv", sep="\t")["subject"])


@pytest.fixture(scope="module")
def tab():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        yield browser.new_page(viewport=PHONE)


def is_too_wide(tab):
    return tab.evaluate("document.documentElement.scrollWidth > innerWidth")


def test_in_a_browser(run, tab):
    requests, address = [], (run.results / "report.html").as_uri()
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(f"{address}#covariates")
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert tab.locator("script").count() == 1 and AWKWARD[0] in tab.text_content("#data")
    drawn = tab.evaluate("[...document.images].filter(i => i.naturalWidth > 0).length")
    assert drawn == len(list(run.results.glob("figures/*.png")))

    # A link opens its section, and the one that holds it.
    opened = "[...document.querySelectorAll('details[open]')].map(d => d.parentNode.id)"
    assert tab.evaluate(opened) == ["adjusted", "covariates"]
    assert tab.evaluate("[...document.links].filter(a => !document.querySelector(a.hash))") == []

    tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert tab.locator("details:not([open])").count() == 0 and not is_too_wide(tab)
    assert run.summary["verdict"][0]["text"] in tab.inner_text("#verdict")
    assert "Published" not in tab.inner_text("main")
    tab.evaluate("dispatchEvent(new Event('afterprint'))")
    assert tab.evaluate(opened) == ["adjusted", "covariates"]


def claim_score(value, counts="people", **more):
    units = [{"name": f"u{i}", "value": v, "windows": 9} for i, v in enumerate([0.9, None, 0.2])]
    score = {"value": value, "ci": [value - 0.1, value + 0.1], "above_chance": value > 0.45}
    score |= {"window_split": 0.95, "gap": {"value": 0.95 - value, "ci": [0.01, 0.7]}}
    score["score_to_beat"] = 0.34
    return score | {"inflated": True, "counts": counts, "count": 3, "units": units} | more


def crowded(summary, models, claim):
    """Every claim and every threat, with models that disagree on everything."""
    names = ["svm", "forest", "cnn", *(f"model{number}" for number in range(9))][:models]
    for key, entries in summary.items():
        if isinstance(entries, list) and key not in ("skipped", "findings"):
            own = [entry for entry in entries if entry.get("classifier") == "logistic"]
            summary[key] = [e | {"classifier": name} for name in names for e in own] or entries
    for number, entry in enumerate(summary["verdict"]):
        value, lower = 0.7 - 0.3 * (number % 3 == 2) - 0.01 * number, {"is_lower": True}
        entry |= {"above_chance": value > 0.45, "inflated": number > 0}
        entry |= {
            "same_session": claim_score(value + 0.02, inflated=number > 0),
            "next_session": claim_score(value + 0.01),
            "new_sites": claim_score(value - 0.01, "sites", sites=3, **lower),
            "new_stimuli": claim_score(value - 0.02, "stimuli", **lower),
            "external": claim_score(value - 0.03, shift=1.25, loss="threshold", **lower),
        }
        entry["external"] |= {"in_both": ["twice"], "inflated": number > 0}
    level = {"classifier": names[0], "column": "age", "people": 6, "comparisons": 1}
    summary["subgroups"] = [
        level | {"level": name, "differs": differs, "new_subjects": {"value": value, "ci": None}}
        for name, differs, value in (("20 to 40", "worse", 0.4), ("41 to 60", "better", 0.9))
    ]
    found = [{"code": code, "subjects": [], "message": f"On {code}."} for code in THREATS]
    summary["findings"] = [one | {"classifier": names[0]} for one in found]
    summary["findings"].append({"code": "dropped_subjects", "subjects": ["a"], "message": ""})
    summary["data"]["dropped"] = [{"reason": "flat", "label": AWKWARD[0], "windows": 999}]
    summary["data"]["simulated"] = True
    summary["settings"]["dataset"] |= dict(effect=1, effect_spread=0, identity=1, drift=0)
    summary["skipped"] = [{"analysis": "models", "classifier": n, "reason": "slow"} for n in "ab"]
    summary["settings"] |= {"classifiers": names, "claim": claim, "script": SCRIPT}
    placebos = {"score": 0.9, "placebo": {"value": 0.8, "ci": [0.7, 0.9]}, "values": [0.7, 0.9]}
    placebos |= {"chance": 0.5, "leaks": True, "p": 0.5, "metric": "accuracy", "detectable": 0.1}
    return summary | {"script": placebos | {"permuted": "x", "in_percent": False, "text": "Leaks."}}


@pytest.mark.parametrize(("models", "claim"), [(3, "same_session"), (3, "external"), (12, None)])
def test_the_closed_page_stays_short_in_the_worst_case(run, tab, models, claim):
    summary = crowded(run.summary, models, claim)
    tab.goto("about:blank")  # an earlier test's address would open its section
    tab.set_content(markup_of(summary))
    for size in (LAPTOP, PHONE):
        tab.set_viewport_size(size)
        assert len(tab.inner_text("body").split()) <= 500 and not is_too_wide(tab)
    for part, most in ((".question", 6), (".answer", 12)):
        assert all(0 < len(text.split()) <= most for text in tab.locator(part).all_text_contents())
    shown, codes = tab.inner_text("#threats"), {t.code for t in threats(typed(summary))}
    assert len(codes) > 20 and all(code.rpartition("_")[2] in shown for code in codes)


def test_a_harder_claim_that_fails_is_on_the_first_screen(run, tab):
    summary = crowded(run.summary, 1, "next_session") | {"findings": []}
    summary["verdict"][0]["same_session"]["above_chance"] = False
    summary["verdict"][0]["new_sites"] |= {"above_chance": False, "is_lower": None}
    tab.set_content(markup_of(summary))
    first = tab.inner_text("#finding")
    assert "0.710" in first and "Not shown to work on new sites." in first
    external = tab.text_content("#external")
    assert all(said in external for said in ("0.670", "1.25 standard", "threshold", "twice"))
    assert "Externally, 1 person" in tab.inner_text("#cohort")
    assert tab.locator("#next_session_units tbody tr").first.text_content() == "u090.900"


def test_the_figure_has_every_claim_in_order_and_marks_the_leading_one(run):
    summary = typed(crowded(run.summary, 1, "new_sites"))
    (axes,), entry = all_claims(summary).axes, summary.verdict[0]
    values = [getattr(entry, claim.key).value for claim in CLAIMS.values()]
    assert list(axes.lines[0].get_xdata()) == [0.95, *values]
    assert [t.get_text() for t in axes.get_yticklabels() if "►" in t.get_text()] == ["► New sites"]
    # Sites keep their order and their names. People are sorted, and have none.
    sites, people = (by_unit(summary, CLAIMS[name]).axes[0] for name in ("new_sites", "external"))
    np.testing.assert_equal(sites.lines[0].get_ydata(), [0.9, np.nan, 0.2])
    np.testing.assert_equal(people.lines[0].get_ydata(), [np.nan, 0.2, 0.9])
    assert len(sites.get_xticklabels()) == 3 and not people.get_xticklabels()


def test_a_leading_claim_without_a_score_says_why_and_shows_none(run, tab):
    summary = run.summary
    summary["settings"]["claim"] = "same_session"
    summary["skipped"] = [{"analysis": "same_session", "reason": "a class is one block"}]
    for entry in summary["verdict"]:
        entry["same_session"] = None
    tab.set_content(markup_of(summary))
    first = tab.inner_text("#finding")
    assert "no score on the same session, since a class is one block" in first
    assert not re.search(r"\d\.\d", first)


def test_one_persons_page_never_speaks_of_new_people(run):
    whole = run.summary
    kept = ("format", "data", "design", "settings", "versions")
    summary = {key: whole[key] for key in kept} | {"findings": [], "scores": []}
    summary["data"]["subjects"] = summary["design"]["units"] = 1
    summary["settings"] |= {"classifiers": ["logistic"], "claim": None}
    summary["skipped"] = [{"analysis": name, "reason": "alone"} for name in ("nulls", "identity")]
    own = {"classifier": "logistic", "chance": 0.5, "draws": 1, "text": ""}
    score = claim_score(0.4, "stretches")
    required = (name for name, field in Verdict.model_fields.items() if field.is_required())
    summary["verdict"] = [dict.fromkeys(required) | own]
    summary["verdict"][0]["same_session"] = score
    nothing = dict.fromkeys(["unseen", "identity", "session", "train_windows"])
    summary["ladder"] = [whole["ladder"][0] | nothing | {"time": score["gap"]}]
    summary["ladder"][0]["largest_part"] = "time"
    page = sections(markup_of(summary))
    assert not re.search("(?i)new people|1 people|these people", " ".join(page.values()))
    assert "0.400" in page["finding"] and "Above all, nearness in time" in page["ladder"]
    assert "2 analyses" in page["left_out"] and "alone" in page["identity"]


@pytest.mark.parametrize(("inflated", "low"), [(False, -0.1), (True, 0.1)])
def test_a_gap_that_is_not_shown_is_not_ruled_out(run, inflated, low):
    summary = run.summary
    for entry in summary["verdict"]:
        entry |= {"inflated": inflated, "gap": {"value": 0.2, "ci": [low, 0.321]}}
    page = markup_of(summary)
    assert ("allow up to 0.321" in page) == ("can miss a real gap" in page) == (not inflated)


def test_a_share_is_never_rounded_into_none_or_all():
    shares = [0, 0.0004, 0.125, 0.2, 0.996, 0.9996, 1]
    texts = ["0%", "under 0.1%", "12.5%", "20%", "99.6%", "over 99.9%", "100%"]
    assert [percent(share) for share in shares] == texts


@pytest.mark.parametrize(
    ("level", "basis", "enough"),
    [
        ("subject", "other_session", ["person"]),
        ("recording", "blocked", ["recording"]),
        ("recording", "other_session", []),
        ("window", "blocked", []),
    ],
)
def test_the_score_on_known_people_says_what_can_earn_it(run, level, basis, enough):
    summary = run.summary
    summary["design"]["label_level"] = level
    for entry in summary["verdict"]:
        entry["known_basis"] = basis
    page = markup_of(summary)
    assert re.findall(r"recognising the (\w+) is enough", page) == enough
    assert ("says nothing of another day" in sections(page)["verdict"]) == (basis == "blocked")
