"""Each model's verdict is printed as soon as it is known, and is the final one."""

import re

import forked
import made
from eegleak.core.results import Estimate
from eegleak.core.wording import with_interval


def test_the_cheapest_model_speaks_first_and_says_what_the_summary_will():
    frame = made.table("subject", people=16, windows=20, effect=3, offset=0.5)
    frame["age"] = 30 * (frame["label"] == "a") + frame["subject"].str[1:].astype(int)
    tree = {"estimator": "sklearn.tree.DecisionTreeClassifier", "refits": "dear"}
    config = {
        "dataset": made.table_config(frame, covariates=["age"]),
        "protocols": {"subject_held_out": {"folds": 2}, "random_window": {"splits": 1}},
        "classifiers": ["tree", "logistic"],
        "models": {"tree": tree},
        "analyses": ["verdict"],
    }
    said = [f"results/t/work/early_verdict/{name}.txt" for name in config["classifiers"]]
    run = forked.snakemake(config, *said, "results/t/summary.json")
    screen = " ".join(run.output.split())
    assert screen.index("logistic reached") < screen.index("classifier=tree")
    for entry in run.summary["verdict"]:
        text = (run.results / f"work/early_verdict/{entry['classifier']}.txt").read_text()
        assert text in screen and "to come" not in text
        assert with_interval(Estimate(**entry["new_subjects"])) in text
        assert with_interval(Estimate(**entry["gap"])) in text
        assert re.findall(r"\((\w+)\)", text) == entry["threats"]
        assert "label_follows_covariate" in entry["threats"]

    # A slow model's second draw is for the verdict alone.
    for section, draws in (("verdict", [2, 10]), ("ladder", [1, 10])):
        assert [entry["draws"] for entry in run.summary[section]] == draws
