from dataclasses import replace

import numpy as np
import pytest
from scipy import special, stats
from sklearn.metrics import balanced_accuracy_score

import made
from eegleak.analyses.ladder.compute import ladder
from eegleak.analyses.nulls.compute import p_value
from eegleak.analyses.verdict.decision import best_of, verdict
from eegleak.claims import NEW_STIMULI
from eegleak.fitting.refits import Refits
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.scores import person_scores
from eegleak.statistics.bootstrap import bootstrap_interval
from eegleak.statistics.intervals import estimate, fall
from eegleak.statistics.units import over_units
from made import design_of

DESIGN = design_of(made.table(people=10))[0]
RECALLS = np.random.default_rng(0).uniform(0.4, 0.9, (1, 10, 2))


def logit_interval(mean, variance, degrees, quantile=0.975):
    half = 1.41 * stats.t.ppf(quantile, degrees) * np.sqrt(variance) / (mean * (1 - mean))
    return special.expit(special.logit(mean) + np.array([-half, half]))


def test_the_interval_of_a_score():
    scores = RECALLS[0].mean(axis=1)
    expected = logit_interval(scores.mean(), stats.sem(scores) ** 2, 9)
    np.testing.assert_allclose(estimate(DESIGN, RECALLS).score_interval(), expected)


def test_the_interval_with_one_label_a_person():
    design = design_of(made.table("subject", people=9))[0]
    recalls = np.where(design.counts > 0, RECALLS[:, :9], np.nan)
    a, b = recalls[0, ::2, 0], recalls[0, 1::2, 1]
    pooled = (4 * a.var(ddof=1) + 3 * b.var(ddof=1)) / 7
    smaller_class = b.var(ddof=1) + max(0, pooled - b.var(ddof=1)) * (1 - 4 / 5)
    variance = (a.var(ddof=1) / 5 + smaller_class / 4) / 4
    expected = logit_interval((a.mean() + b.mean()) / 2, variance, 7)
    np.testing.assert_allclose(estimate(design, recalls).score_interval(), expected)


def test_the_interval_of_a_difference_widens_with_it():
    noise = np.random.default_rng(1).normal(0, 0.1, (4, 10, 2))
    noise -= noise.mean()
    people, factor = noise.mean(axis=2), 1.41 * stats.t.ppf(0.975, 9)
    least = factor * stats.sem(people.mean(axis=0))
    most = factor * np.sqrt(np.mean(stats.sem(people, axis=1) ** 2))
    for size, half in ((least, least), (least + most, (least + most) / 2), (-0.5, most)):
        interval = estimate(DESIGN, noise + size).as_difference()["ci"]
        assert interval == pytest.approx([size - half, size + half])


def test_no_difference_in_anyone_still_has_an_interval():
    half = stats.binomtest(0, 10).proportion_ci().high
    interval = estimate(DESIGN, np.zeros((3, 10, 2))).as_difference()["ci"]
    assert interval == pytest.approx([-half, half])


def test_a_perfect_score_still_has_an_interval():
    expected = stats.binomtest(10, 10).proportion_ci()
    assert estimate(DESIGN, np.ones((3, 10, 2))).score_interval() == pytest.approx(list(expected))


def test_the_best_of_several_is_corrected():
    best = best_of({"a": estimate(DESIGN, RECALLS - 0.1), "b": estimate(DESIGN, RECALLS)}, 0.5)
    scores = RECALLS[0].mean(axis=1)
    expected = logit_interval(scores.mean(), stats.sem(scores) ** 2, 9, 1 - 0.025 / 2)
    assert best["classifier"] == "b" and best["new_subjects"]["ci"] == pytest.approx(expected)


def test_the_bootstrap_is_scipys():
    values, rng = RECALLS.ravel(), np.random.default_rng(0)
    expected = stats.bootstrap([values], np.mean, method="percentile", rng=1).confidence_interval
    ours = bootstrap_interval(values[:, None], np.ones((20, 1)), np.zeros(20, int), rng)
    assert ours == pytest.approx(list(expected), abs=0.004)


def test_p_counts_ties_and_the_observed_score():
    assert p_value(0.6, np.array([0.5, 0.6, 0.7, 0.4])) == 3 / 5


def test_the_ladders_parts():
    falls = {"mixed": 0, "blocked": 0.02, "other_session": 0.22, "unseen": 0.27}
    by_person = RECALLS / RECALLS.mean()
    rungs = {rung: RECALLS - fall * by_person for rung, fall in falls.items()}
    result = ladder(DESIGN, Refits(rungs))
    parts = [result[part]["value"] for part in ("time", "session", "identity")]
    assert parts == pytest.approx([0.02, 0.2, 0.05]) and result["largest_part"] == "session"


def test_what_is_not_shown_is_not_denied():
    recalls = RECALLS - RECALLS.mean() + 0.5
    entry = verdict(DESIGN, Refits(dict.fromkeys(["held_out", "windows"], recalls)), "m")
    assert (entry["above_chance"], entry["inflated"]) == (False, False)
    assert entry["text"].count("not shown") == 2


def test_the_score_weights_people_equally_and_its_variance_is_the_jackknifes():
    rng = np.random.default_rng(0)
    table = made.table(people=60).sample(frac=0.4, random_state=0)
    design = design_of(table)[0]
    predicted = np.where(rng.random(len(design)) < rng.random(60)[design.subject], design.y, 1)

    def score(rows):
        return balanced_accuracy_score(design.y[rows], predicted[rows], sample_weight=weight[rows])

    weight = 1 / np.bincount(design.subject)[design.subject]
    made_ = Predictions.of(np.ones((1, len(design)), bool), predicted)
    ours = estimate(design, person_scores(design, made_)[None])
    jackknife = 59 * np.var([score(design.subject != person) for person in range(60)])
    assert ours.value == pytest.approx(score(slice(None)))
    assert ours.variance == pytest.approx(jackknife, rel=0.02)


def test_twins_who_score_alike_count_once():
    table = made.table(people=20)
    twins = design_of(table.assign(family=(table["subject"].str[1:].astype(int) // 2).astype(str)))[
        0
    ]
    interval = estimate(twins, RECALLS.repeat(2, axis=1)).score_interval()
    assert interval == pytest.approx(estimate(DESIGN, RECALLS).score_interval())


def test_ten_videos_are_ten_units_however_many_people_saw_them():
    table = made.table(people=30, windows=10)
    design = design_of(table.assign(stimulus=table["onset"].astype(str).str.zfill(5)))[0]
    interval = over_units(design, NEW_STIMULI, np.tile(RECALLS, (1, 30, 1))).score_interval()
    assert interval == pytest.approx(estimate(DESIGN, RECALLS).score_interval())


def test_a_gap_needs_more_than_one_or_two_people_who_fall():
    def shown(fallen):
        lower = np.ones((1, 10, 2)) * (np.arange(10) >= fallen)[:, None]
        return fall(DESIGN, np.ones((1, 10, 2)), lower, 0.25).difference_interval()[0] > 0

    assert [shown(fallen) for fallen in (1, 2, 4)] == [False, False, True]


def test_one_wrong_window_does_not_open_a_perfect_scores_interval_to_zero():
    recalls = np.ones((1, *DESIGN.counts.shape))
    perfect = estimate(DESIGN, recalls).as_score()
    recalls[0, 0, 0] = 0.99
    nearly = replace(estimate(DESIGN, recalls), few_people=(1e-4, 1e-4)).as_score()
    assert 0.45 < nearly.ci[0] < perfect.ci[0]
