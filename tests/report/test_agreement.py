"""No output of a run contradicts another, on studies drawn at random.

EEGLEAK_STUDIES sets how many are drawn.
"""

import os
import re

import numpy as np
import pandas as pd
import pytest

import forked
import made
from eegleak.core.wording import interval, number
from eegleak.validation.studies import Study
from pages import text_of

ROW_OF_THREAT = {
    "label_follows_covariate": "confounds",
    "label_follows_site": "confounds",
    "label_follows_missing": "missing",
    "label_follows_order": "order",
    "lookalike_subjects": "relatives",
    "fails_on_new_sites": "new_sites",
}


def study_run(seed):
    rng = np.random.default_rng(seed)
    study = Study.drawn(rng)
    design, X, covariates = study.cohort(rng)
    table = pd.DataFrame(X).add_prefix("x").join(covariates)
    table = table.assign(subject=design.subject, recording=design.recording, onset=design.start)
    table = table.assign(label=design.truth, family=design.group, site=design.site)
    more = {"label_type": "number"} if study.classes == 1 else {}
    dataset = made.table_config(table.dropna(axis=1, how="all"), covariates=["age", "sex"], **more)
    models = {"regressors" if more else "classifiers": [study.model]}
    analyses = {"analyses": ["verdict", "nulls"], "repeats": 2, "permutations": 5}
    return forked.snakemake({"dataset": dataset} | models | analyses)


@pytest.mark.parametrize("seed", range(int(os.environ.get("EEGLEAK_STUDIES", 3))))
def test_every_output_says_the_same(seed):
    run = study_run(seed)
    (entry,) = run.summary["verdict"]
    score, p, is_above = entry["new_subjects"], entry["p"], entry["above_chance"]
    assert is_above == (None if p is None else p <= 0.025)
    low, high = score["ci"]
    assert low <= score["value"] <= high and (low > entry["chance"]) == bool(is_above)

    page = (run.results / "report.html").read_text("utf-8")
    lead = text_of(re.search(r'(?s)<section id="finding">.*?</section>', page)[0])
    results = text_of((run.results / "results.txt").read_text("utf-8"))
    for text in (lead, results, text_of(run.output), entry["text"]):
        assert number(score["value"]) in text and interval(score["ci"]) in text
        assert not entry.get("new_sites") or number(entry["new_sites"]["value"]) in text
    assert entry["text"] in text_of(page)
    assert ("scores above chance." in lead) == bool(is_above)
    assert ("which was above chance (one-sided" in results) == bool(is_above)
    assert ("which was not shown to be above chance (one-sided" in results) == (is_above is False)
    assert len(set(re.findall(r"\bp [=<] \d\.\d+", text_of(page)))) == (p is not None)
    for text in (lead, entry["text"]):
        assert ("at random inflates the score" in text) == bool(entry["inflated"])

    status = {row["code"]: row["status"] for row in run.summary["checklist"]}
    assert (status["same_people"] == "found") == bool(entry["inflated"])
    found = {row for row in ROW_OF_THREAT.values() if status[row] == "found"}
    assert {ROW_OF_THREAT[code] for code in entry["threats"] if code in ROW_OF_THREAT} <= found
    assert not found or entry["threats"]
    assert all(code in entry["text"] and code in lead for code in entry["threats"])
    assert ("read with care" in results) == bool(entry["threats"])
