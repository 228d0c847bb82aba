"""One yes or no: the flag, the p-value, the interval and the sentence."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.neighbors import NearestCentroid

import eegleak
import made
from eegleak.analyses.verdict.decision import best_of, verdict
from eegleak.core.design import Design
from eegleak.fitting.learner import Learner
from eegleak.fitting.refits import Refits
from eegleak.models import classic, ridge
from eegleak.relabelling import chance
from eegleak.relabelling.chance import ChanceTest
from eegleak.relabelling.new_people import Relabellings
from eegleak.relabelling.null_scores import relabelled_scores
from eegleak.statistics.intervals import estimate


def judged(labels, estimator=None, effect=0.0, by_site=0.0, **columns):
    """For one label a person, and four windows of each."""
    rng, person = np.random.default_rng(0), np.repeat(np.arange(len(labels)), 4)
    X = rng.normal(size=(len(person), 8)) + 0.3 * rng.normal(size=(len(labels), 8))[person]
    X[:, 0] += effect * labels[person]
    given = {name: values[person] for name, values in columns.items()}
    X += by_site * rng.normal(size=(len(labels), 8))[given.get("sites", 0)]
    entry = eegleak.verdict(X, labels[person], person, estimator, repeats=1, **given)
    assert_agrees(entry)
    return entry


def assert_agrees(entry):
    score, p, is_above = entry["new_subjects"], entry["p"], entry["above_chance"]
    assert score["ci"][0] <= score["value"] <= score["ci"][1]
    assert (score["ci"][0] > entry["chance"]) == bool(is_above)
    assert is_above == (None if p is None else p <= 0.025)
    sentence = entry["text"].split(". That")[0]
    assert ("which is above" in sentence) == bool(is_above)
    assert ("not shown" in sentence) == (is_above is False)
    if entry["smallest_shown"] is not None:
        assert (entry["smallest_shown"] < score["value"]) == is_above
    if entry.get("metrics"):
        assert entry["metrics"][entry["metric"]] == score


@pytest.mark.parametrize("is_number", [False, True])
def test_nothing_in_a_verdict_contradicts_the_rest(is_number):
    design, _ = made.design_of(made.table())
    if is_number:
        design = replace(design, classes=["all"], y=0 * design.y, values=design.y * 1.0)
    for rng in map(np.random.default_rng, range(150)):
        spread = rng.choice([0, 0.02, 0.2]) * rng.normal(size=(2, *design.counts.shape))
        recalls = design.chance + rng.choice([-0.2, 0, 0.0004, 0.05, 0.2, 0.5]) + spread
        recalls = recalls.clip(-is_number, 1)
        p = rng.choice([0.005, 0.025, 0.0251, 0.6])
        test = [
            ChanceTest(kind=None, why=""),
            ChanceTest(kind="interval", why=""),
            ChanceTest(kind="interval", why="", p=p),
            ChanceTest(kind="relabelling", why="", p=p, relabellings=199, critical=rng.random()),
        ][rng.integers(4)]
        entry = verdict(design, Refits({"held_out": recalls}), "a", test=test)
        assert_agrees(entry)
        rivals = {"a": estimate(design, recalls), "b": estimate(design, recalls - 0.1)}
        best = best_of(rivals, design.chance, {"a": test})
        (low, high), alone = best.new_subjects.ci, entry.new_subjects.ci
        assert low <= alone[0] and high >= alone[1]
        assert (low > design.chance) == bool(best.above_chance) <= bool(entry.above_chance)


@pytest.mark.parametrize("mean", [0.42, 0.55, 0.7])
def test_an_intervals_p_is_that_of_its_t(mean):
    design, _ = made.design_of(made.table(people=10))
    own = mean + np.linspace(-0.15, 0.15, 10)
    t = special.logit(mean) * mean * (1 - mean) / (1.41 * stats.sem(own))
    found = estimate(design, np.tile(own[:, None], 2)[None]).p(0.5)
    assert found == pytest.approx(stats.t.sf(t, 9), rel=1e-4)


def test_p_is_the_share_of_all_arrangements_in_a_plain_loop():
    design, X = made.design_of(made.table("subject", 9, 4, effect=3))
    folds = [Relabellings(design, 0).folds(2, draw).rows() for draw in range(2)]

    def credit(patients):
        y, earned = np.isin(design.subject, patients) * 1, np.zeros(len(X))
        for train, test in folds[0] + folds[1]:
            if np.ptp(y[train]):
                chances = classic.logistic().fit(X[train], y[train]).predict_proba(X[test])
                earned[test] += chances[np.arange(len(test)), y[test]]
            else:
                earned[test] += y[test] == y[train[0]]
        return earned[y == 0].mean() + earned[y == 1].mean()

    every = np.array([credit(patients) for patients in combinations(range(9), 4)])
    test = chance.tested(design, Learner("logistic", classic.logistic(), X, design.y, 0), 2)
    assert test.p == np.mean(every >= credit((1, 3, 5, 7))) <= 0.025 and test.relabellings == 125


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", ["logistic", "svm"])
def test_batched_fits_earn_the_credit_of_plain_ones(name, classes):
    design, X = made.design_of(made.table(effect=2, classes=classes))
    moves, model = Relabellings(design, 0), getattr(classic, name)()
    learners = (Learner(own, model, X, design.y, 0) for own in (name, "plain"))
    fast, plain = (relabelled_scores(moves, own, [moves.folds(2, 0)], 0, 3) for own in learners)
    np.testing.assert_allclose(fast, plain, atol=0.004)


def test_without_features_no_relabelling_of_numbers_earns_more_than_another():
    person = np.repeat(np.arange(10), 3 + np.arange(10) ** 2)
    label = np.random.default_rng(0).normal(size=len(person))
    design = Design.of(pd.DataFrame({"subject": person, "recording": person, "label": label}))
    moves = Relabellings(design, 0)
    learner = Learner("ridge", ridge.ridge(), np.ones((len(person), 2)), design.truth, 0)
    scores, credits = relabelled_scores(moves, learner, [moves.folds(5, 0)], 0, 20)
    assert scores.std() > 0.001
    np.testing.assert_allclose(credits, 0, atol=1e-9)


def test_a_clear_answer_stops_early():
    labels = np.arange(24) % 2
    yes, no = (judged(labels, NearestCentroid(), effect) for effect in (5, 0))
    assert (yes["relabellings"], yes["p"], yes["test"]) == (39, 0.025, "relabelling")
    assert no["relabellings"] < 39 and not no["above_chance"]


def test_few_arrangements_and_slow_models_keep_the_interval():
    few = judged(np.arange(8) % 2, effect=9)
    assert few["test"] == "interval" and few["above_chance"] and "too few ways" in few["text"]
    slow = judged(np.arange(16) % 2, ExtraTreesClassifier(5), effect=9)
    assert slow["test"] == "interval" and slow["above_chance"]


@pytest.mark.parametrize("batches", [8, 12])
def test_batches_of_one_class_are_the_units(batches):
    site = np.arange(48) % batches
    entry = judged(site % 2, by_site=2, sites=site)
    assert entry["new_subjects"]["value"] > 0.65 and entry["above_chance"] is False
    assert judged(site % 2, effect=9, by_site=0.3, sites=site)["above_chance"]


def test_a_label_that_is_the_site_is_not_tested():
    labels = np.arange(24) % 2
    entry = judged(labels, effect=5, sites=labels)
    assert entry["p"] is entry["above_chance"] is None
    assert "cannot be told from the site" in entry["text"]
    one_stray = labels | (np.arange(24) == 0)
    assert judged(labels, by_site=2, sites=one_stray)["p"] is None
    table = made.table("subject", 24)
    design, _ = made.design_of(
        table.assign(site=(table["subject"].str[1:].astype(int) % 8).astype(str))
    )
    assert chance.without_refits(design).kind is None


def test_what_the_site_gives_away_is_the_score_to_beat():
    site = np.arange(60) // 30
    labels = ((np.arange(60) % 5 > 0) ^ site).astype(int)
    entry = judged(labels, by_site=2, sites=site)
    assert not entry["above_chance"] and "the score to beat" in entry["text"]
    assert judged(labels, effect=3, by_site=2, sites=site)["above_chance"]


@pytest.mark.parametrize("seed", range(6))
def test_relabelling_keeps_what_people_share(seed):
    design = made.any_design(seed)
    design = replace(design, site=design.group // 7)
    moves = Relabellings(design, 0)
    rows = moves.rows
    labels = moves.arrangements(0, 8)[:, rows]
    assert (labels[0] == design.y[rows]).all() and (labels[1:] != labels[0]).any()
    for y in labels:
        # A person's windows of one class stay of one class, and their classes equally large.
        assert pd.Series(y).groupby(design.cell[rows]).nunique().max() == 1
        sizes = pd.crosstab(design.subject[rows], y).replace(0, np.nan)
        assert (sizes.nunique(axis=1) == 1).all()
    group = design.group[rows]
    assert not any(set(group[a]) & set(group[b]) for a, b in moves.folds(6, 0).rows())


def test_matched_pairs_swap_within_the_pair():
    table = made.table("subject", 16)
    pair = (table["subject"].str[1:].astype(int) // 2).astype(str)
    design, _ = made.design_of(table.assign(family=pair))
    moves = Relabellings(design, 0)
    assert moves.count == 2**8
    assert all((np.bincount(design.group, y) == 12).all() for y in moves.arrangements(0, 20))


def test_numbers_swap_their_means_within_a_site_and_keep_their_own_course():
    design, _ = made.design_of(made.table(people=8))
    values = np.random.default_rng(0).normal(size=len(design)) + design.subject
    design = replace(
        design, classes=["all"], y=0 * design.y, values=values, site=design.subject % 2
    )
    labels = Relabellings(design, 0).arrangements(0, 30).reshape(30, 8, -1)
    means = labels.mean(axis=2, keepdims=True)
    np.testing.assert_allclose(labels[0].ravel(), values)
    assert np.allclose(np.sort(means[:, ::2], axis=1), np.sort(means[0, ::2], axis=0))
    signs = ((labels - means) / (labels - means)[0]).round(6)
    assert set(signs.ravel()) == {-1, 1} and not np.ptp(signs, axis=2).any() and np.ptp(means[:, 0])


@pytest.mark.parametrize("classes", [2, 5])
def test_a_cohort_with_more_arrangements_than_a_float_holds_is_tested(classes):
    entry = judged(np.arange(1100) % classes, effect=2.0)
    assert entry["above_chance"] and entry["new_subjects"]["ci"][0] > 1 / classes
