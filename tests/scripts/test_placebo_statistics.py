"""The verdict on placebos, against known answers and on simulated cohorts."""

import runpy
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import made
from eegleak.analyses.script.compute import chance_on
from eegleak.placebos.draws import PlaceboLabels, explained
from eegleak.placebos.excess import excess, permutation_p
from eegleak.placebos.results import CommandRun

flags = runpy.run_path(str(made.ROOT / "benchmarks" / "placebo_rates.py"))["flags"]


def test_the_interval_is_students_around_each_placebos_own_chance():
    rng = np.random.default_rng(0)
    chances = rng.uniform(0.5, 0.7, 19)
    scores = chances + rng.normal(0.03, 0.04, 19)
    found, reference = excess(scores, chances), stats.ttest_1samp(scores - chances, 0)
    assert [found.low, found.high] == pytest.approx(
        reference.confidence_interval() + chances.mean()
    )
    assert found.is_shown == (reference.pvalue < 0.05)
    spread = (scores - chances).std(ddof=1)
    leaky = 0.5 + rng.normal(found.detectable, spread, (2000, 19))
    assert np.mean([excess(row, np.full(19, 0.5)).is_shown for row in leaky]) == pytest.approx(
        0.8, abs=0.03
    )


def test_rounding_is_no_leak_and_ties_count_against_the_real_score():
    assert not excess(np.full(19, 0.67), np.full(19, 2 / 3)).is_shown
    assert permutation_p(0.7, np.array([0.5, 0.7, 0.8, 0.6])) == 3 / 5


def test_chance_for_accuracy_follows_the_windows_that_moved():
    signals = [("s1", "r", "a"), ("s2", "r", "b"), ("s3", "r", "c")]
    sizes = [{"a": 1, "b": 1, "c": 1}]
    run = CommandRun(
        score=1, seconds=1, permuted="", results=[], classes=[], class_sizes=sizes, signals=signals
    )
    windows = Counter({("s1", "r"): 30, ("s2", "r"): 10, ("s3", "r"): 60})
    assert chance_on(run, "accuracy", ["a", "b", "c"], windows) == 0.6
    assert chance_on(run, "accuracy", ["a", "b"], windows) == 0.75
    assert chance_on(run, "balanced_accuracy", ["a", "b", "c"], windows) == 1 / 3


@pytest.mark.parametrize("design", ["uneven", "site", "shares"])
def test_an_honest_pipeline_passes_where_a_plain_permutation_keeps_something_real(design):
    rates = np.mean([flags(design, seed) for seed in range(20)], axis=0)
    assert rates[:2].max() <= 0.05
    assert design == "shares" or rates[3] >= 0.95


@pytest.mark.parametrize("seed", range(9))
def test_labels_move_as_they_were_given(seed):
    design = made.any_design(seed)
    draws = PlaceboLabels(design, seed)
    assert (draws.labels(0) == design.y).all()
    labels = draws.labels(1)
    assert (labels != design.y).any() and (labels == PlaceboLabels(design, seed).labels(1)).all()
    if design.level != "window":
        assert explained(labels, getattr(design, design.level)) == pytest.approx(1)
