"""The whole audit on a table full of awkward text, and its page in a browser."""

import json
import re
import shutil

import jsonschema
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import made
from eegleak.analyses.summary import Summary
from eegleak.config.analyses import CHOICES
from eegleak.core.record import Record
from eegleak.core.wording import percent
from eegleak.schemas import schemas
from eegleak.scoring.metrics import METRICS
from forked import snakemake
from pages import markup_of

pytestmark = pytest.mark.xdist_group("report")
FIGURES = 16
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
    assert {*CHOICES, "tuning", "covariates", "best"} <= set(summary)
    assert {entry["classifier"] for entry in summary["skipped"] if "classifier" in entry} == {"lda"}
    figures = {(path.stem, path.suffix) for path in run.results.glob("figures/[!.]*")}
    assert len(figures) == 2 * FIGURES and {suffix for _, suffix in figures} == {".png", ".pdf"}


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


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")
def test_in_a_browser(run):
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page, requests = browser.new_page(viewport={"width": 400, "height": 800}), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((run.results / "report.html").as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [page.url]
        assert page.locator("script").count() == 0 and AWKWARD[0] in page.inner_text("#data")
        assert (
            page.evaluate("[...document.images].filter(i => i.naturalWidth > 0).length") == FIGURES
        )
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
        assert run.summary["verdict"][0]["text"] in page.inner_text("#verdict")
        assert "Published" not in page.inner_text("main")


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
    assert ("says nothing of another day" in page) == (basis == "blocked")
