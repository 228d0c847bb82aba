"""Each threat is raised by its cause, and a line of the checklist is clear only on evidence."""

import html

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import eegleak
import forked
import made

WINDOWS = 5


class Study:
    """One label a person, and features that know nothing until a test plants something."""

    def __init__(self, people=40, is_number=False, seed=0, width=8):
        self.rng, self.people = np.random.default_rng(seed), people
        self.person = np.repeat(np.arange(people), WINDOWS)
        self.side = np.arange(people) % 2
        self.label = self.side + 0.3 * self.noise() if is_number else self.side
        self.label_type = "number" if is_number else "class"
        self.X = self.rng.normal(size=(len(self.person), width))
        self.X += 0.3 * self.rng.normal(size=(people, width))[self.person]

    def noise(self):
        return self.rng.normal(size=self.people)

    def carry(self, values):
        self.X[:, 0] += values[self.person]
        return self

    def verdict(self, estimator=None, covariates=None, **columns):
        given = {name: values[self.person] for name, values in columns.items()}
        if covariates:
            given["covariates"] = pd.DataFrame(covariates).iloc[self.person]
        y = self.label[self.person]
        entry = eegleak.verdict(
            self.X, y, self.person, estimator, label_type=self.label_type, repeats=1, **given
        )
        for code in entry["threats"]:
            assert f"({code})" in entry["text"]
        return entry


def status(entry, code):
    (row,) = (row for row in entry["checklist"] if row["code"] == code)
    return row["status"]


@pytest.mark.parametrize("is_number", [False, True])
@pytest.mark.parametrize("shape", ["mean", "spread"])
def test_a_signal_that_is_only_age_is_named_and_does_not_survive_adjusting(shape, is_number):
    study = Study(60, is_number)
    far = study.rng.choice([-1, 1], study.people) if shape == "spread" else 1
    age = 1.6 * far * study.side + 0.7 * study.noise()
    entry = study.carry(2 * age ** (1 + (shape == "spread"))).verdict(covariates={"age": age})
    assert entry["above_chance"] and not entry["adjusted"]["above_chance"]
    assert entry["threats"] == ["label_follows_covariate"] and status(entry, "confounds") == "found"


@pytest.mark.parametrize(("people", "expected"), [(12, "unsure"), (200, "clear")])
def test_clear_needs_enough_people_to_rule_a_link_out(people, expected):
    study = Study(people)
    age = np.linspace(20, 70, people)
    entry = study.carry(2 * study.side).verdict(covariates={"age": age})
    assert not entry["threats"] and status(entry, "confounds") == expected


def test_what_was_not_named_is_not_called_clear():
    entry = Study(12).verdict()
    assert {status(entry, code) for code in ("confounds", "order", "new_sites")} == {"unseen"}


@pytest.mark.parametrize("is_number", [False, True])
def test_sites_with_uneven_classes(is_number):
    study = Study(72, is_number)
    site = study.side ^ (np.arange(72) // 2 % 4 == 0)
    entry = study.carry(3 * site).verdict(sites=site)
    assert "label_follows_site" in entry["threats"] and not entry["above_chance"]
    assert "fails_on_new_sites" not in entry["threats"] and status(entry, "new_sites") == "unsure"


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_lower_score_on_new_sites_is_a_threat_and_any_stands_beside_the_claim(is_shared):
    study, site = Study(72), np.arange(72) // 12
    column = np.zeros_like(site) if is_shared else site
    study.X[np.arange(len(study.X)), column[study.person]] += 4 * (study.side[study.person] - 0.5)
    entry = study.verdict(sites=site)
    assert entry["above_chance"] and "On new sites, logistic scored" in entry["text"]
    assert entry["threats"] == ([] if is_shared else ["fails_on_new_sites"])


def test_a_score_that_holds_only_for_these_stimuli():
    rng, (person, stimulus) = np.random.default_rng(0), np.divmod(np.arange(12 * 24), 24)
    X = rng.normal(size=(len(person), 30)) + rng.normal(size=(24, 30))[stimulus]
    entry = eegleak.verdict(X, stimulus % 2, person, stimuli=stimulus, repeats=1)
    assert {"fails_on_new_stimuli", "label_follows_stimulus"} <= set(entry["threats"])


@pytest.mark.parametrize("follows", [False, True])
def test_empty_cells(follows):
    study = Study()
    share = 0.1 + 0.3 * study.side[study.person, None] * follows
    study.X[:, 1:][study.rng.random(study.X[:, 1:].shape) < share] = np.nan
    entry = study.verdict()
    assert ("label_follows_missing" in entry["threats"]) == follows
    assert (status(entry, "missing") == "found") == follows


def test_people_of_one_class_who_were_lost_whole():
    study = Study()
    study.X[(study.side == 1)[study.person] & (study.person < 18)] = np.nan
    assert {"label_follows_missing", "dropped_subjects"} <= set(study.verdict()["threats"])


@pytest.mark.parametrize(("width", "likeness"), [(40, 2), (12, 1.3)], ids=["plain", "faint"])
def test_people_enrolled_twice_are_named_and_kept_in_one_fold(width, likeness):
    study, twin = Study(width=width), np.arange(40) % 20
    study.X += likeness * study.rng.normal(size=(20, width))[twin[study.person]]
    entry = study.verdict()
    (found,) = (found for found in entry["findings"] if found["code"] == "lookalike_subjects")
    assert {abs(int(a) - int(b)) for a, b in found["pairs"]} == {20} and len(found["pairs"]) == 20
    assert "lookalike_subjects" in entry["threats"] and not entry["above_chance"]


def test_matched_pairs_are_noticed():
    entry = Study(24).verdict(covariates={"age": 30 + np.arange(24) // 2})
    assert "matched_pairs" in [found["code"] for found in entry["findings"]]


def test_classes_named_before_and_after():
    rng, person = np.random.default_rng(0), np.repeat(np.arange(8), 6)
    entry = eegleak.verdict(rng.normal(size=(48, 3)), ["pre", "post"] * 24, person, repeats=1)
    assert "label_follows_order" in entry["threats"] and status(entry, "order") == "found"


@pytest.mark.parametrize("is_frozen", [False, True])
def test_a_step_that_was_fitted_before(is_frozen):
    study = Study(12)
    step = PCA(3).fit(study.X)
    model = make_pipeline(FrozenEstimator(step) if is_frozen else step, LogisticRegression())
    assert ("prefitted_step" in study.verdict(model)["threats"]) == is_frozen


def test_a_table_of_predictions():
    study = Study(12)
    study.X = pd.DataFrame({"y_pred": study.side[study.person] + study.X[:, 0]})
    entry = study.verdict()
    assert "table_of_predictions" in entry["threats"] and status(entry, "test_set") != "clear"


def test_a_model_that_gives_one_answer():
    always = DummyClassifier(strategy="constant", constant=0)
    assert Study(12).verdict(always)["threats"] == ["one_class_predicted"]


class Contrary(LogisticRegression):
    def predict(self, X):
        return 1 - super().predict(X)


def test_a_score_far_below_chance():
    study = Study(24)
    entry = study.carry(3 * study.side).verdict(Contrary())
    assert entry["threats"] == ["below_chance"] and entry["above_chance"] is False


def test_every_output_names_the_threats_that_python_gives():
    study, site = Study(48), np.arange(48) // 12
    age = (50 + 12 * study.side + 6 * study.noise()).round()
    given = study.carry(age / 4).verdict(covariates={"age": age}, sites=site)
    person = study.person
    table = pd.DataFrame(study.X).add_prefix("x")
    table = table.assign(subject=person, label=study.side[person], age=age[person])
    dataset = made.table_config(table.assign(site=site[person]), covariates=["age"])
    quick = {"classifiers": ["logistic"], "analyses": ["verdict"], "repeats": 1}
    run = forked.snakemake({"dataset": dataset} | quick)
    (entry,) = run.summary["verdict"]
    assert entry["threats"] == given["threats"] == ["label_follows_covariate"]
    saved = (html.unescape((run.results / n).read_text()) for n in ("results.txt", "report.html"))
    for text in (" ".join(own.split()) for own in (entry["text"], run.output, *saved)):
        assert "label followed age" in text or "label follows age" in text
        assert f"{entry['new_sites']['value']:.3f}" in text
