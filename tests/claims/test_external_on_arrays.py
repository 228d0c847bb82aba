"""`external` in the Python interface."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score

import eegleak
from eegleak.api import whole_run
from eegleak.config.loading import load_settings


def cohort(seed):
    rng, person = np.random.default_rng(seed), np.repeat(np.arange(6), 10)
    X = pd.DataFrame(rng.normal(size=(len(person), 3)), columns=["x", "y", "z"])
    X["x"] += 2 * (person % 2)
    return X, np.array(["a", "b"])[person % 2], person


def test_the_score_is_scikit_learns_whatever_the_order_of_columns():
    (X, y, people), (other, labels, theirs) = cohort(0), cohort(1)
    given = {"external": (other[["z", "y", "x"]], labels, theirs), "repeats": 1, "folds": 2}
    result = eegleak.verdict(X, y, people, LogisticRegression(), **given)
    plain = balanced_accuracy_score(labels, LogisticRegression().fit(X, y).predict(other))
    assert result["external"]["value"] == pytest.approx(plain)
    assert result["text"].startswith("On the external cohort")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"claim": "external"}, "needs external="),
        ({"external": cohort(1)[:2]}, r"as \(features, labels, subjects\)"),
        ({"external": (np.ones((60, 4)), *cohort(1)[1:])}, r"the shape \(4,\)"),
    ],
)
def test_what_cannot_be_tested_is_refused(given, message):
    with pytest.raises(eegleak.InputError, match=message):
        eegleak.verdict(*cohort(0), **given)


def test_run_saves_each_cohort_by_itself(monkeypatch):
    def stop(file, cores):
        raise StopIteration(load_settings([file]))

    monkeypatch.setattr(whole_run, "run_config", stop)
    (X, y, people), other = cohort(0), cohort(1)
    with pytest.raises(StopIteration) as stopped:
        eegleak.run(X, y, {"subject": people}, external=other, claim="external")
    settings = stopped.value.value
    for dataset, features in ((settings.dataset, X), (settings.external, other[0])):
        assert pd.read_parquet(dataset.path)[list(X)].equals(features)
