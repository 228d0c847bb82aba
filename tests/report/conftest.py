"""Four small runs, each made once when a test first asks for it."""

from functools import cache

import pytest

import forked
import made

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


DESIGNS = {design.__name__: design for design in (diagnosis, stages, signals, ratings)}
SMALL = {"random_window": {"splits": 2}, "subject_held_out": {"folds": 3}}


@pytest.fixture(scope="session")
def run_of(tmp_path_factory):
    """Only "signals" goes on to the report, since drawing takes longer than all the rest."""

    @cache
    def run(design):
        folder = tmp_path_factory.mktemp(design)
        config = DESIGNS[design](folder) | {"repeats": 2, "permutations": 5, "protocols": SMALL}
        targets = [] if design == "signals" else ["results/t/summary.json"]
        return forked.snakemake(config, *targets, folder=folder)

    return run
