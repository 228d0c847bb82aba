"""A small seeded part of the validation."""

import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier

import forked
import made
from eegleak.statistics.refits import held_out_draws
from eegleak.validation import listed, power, questions, random_designs, real_people, trial
from eegleak.validation.cases import CASES, QUESTIONS, REAL_CASES
from eegleak.validation.rates import rates_of
from eegleak.validation.ridge import QuickRidge
from eegleak.validation.targets import by_kind, judge
from running import gathered


def misses(cohorts):
    """Widths need hundreds of cohorts, so only rates are judged here."""
    rows = [
        row for row in judge(rates_of(cohorts), by_kind(cohorts), fewest=1) if "width" not in row[0]
    ]
    assert len(rows) >= 4
    return [row for row in rows if row[-1] != "none"]


@pytest.mark.parametrize(
    "name",
    [
        "nothing-by-subject-12",
        "strong-offset-by-subject-12",
        "fast-drift-by-recording-12",
        "slow-drift-by-recording-12",
        "effect-2-and-offset-by-trial-12",
        "stimuli-6-by-recording-12",
    ],
)
def test_rates(name):
    case = CASES[name].model_copy(update={"share_of_cohorts": 1})
    cohorts = listed.run(name, case, 20, 42)["cohorts"]
    assert misses(cohorts) == []
    assert case.kinds[0] in misses([row | {"truth": 2} for row in cohorts])[0][-1]


def test_random_designs():
    cohorts = random_designs.run("test", 5, 42)["cohorts"]
    assert rates_of(cohorts)["no_interval"] == 0 and misses(cohorts) == []


@pytest.mark.parametrize("name", ["age-and-effect-0-60", "effect-1.5-6-of-12-10-draws"])
def test_reviewers_questions(name):
    cohorts = questions.run(name, QUESTIONS[f"questions-{name}"], 20, 42)["cohorts"]
    assert {row[-1] for row in judge(rates_of(cohorts), by_kind(cohorts), fewest=1)} == {"none"}


def test_an_exact_interval_has_a_width_of_one():
    errors = np.random.default_rng(0).normal(0.5, 0.1, 4000)
    rows = [
        {"design": index // 4, "truth": 0.5, "estimate": value, "must": [], "must_not": []}
        | trial.bounds("interval", [value - 0.196, value + 0.196])
        for index, value in enumerate(errors)
    ]
    rates = rates_of(rows)
    assert rates["interval_width"] == pytest.approx(1, abs=0.03)
    assert rates["interval_coverage"] == pytest.approx(0.95, abs=0.01)


def test_the_truth_of_a_linear_model_is_its_score_on_many_strangers():
    rng, y = np.random.default_rng(0), np.arange(60_000) % 3
    X = 1.5 * rng.normal(size=(len(y), 20)) + np.sqrt(2) * np.eye(20)[y]
    fitted = QuickRidge(X[:90], y[:90]).coefficients(np.ones((1, 90), bool))
    expected = RidgeClassifier(class_weight="balanced").fit(X[:90], y[:90]).score(X, y)
    rows = random_designs.on_strangers(fitted, 2, 1.5, np.ones(3))
    assert np.mean(rows.truth == rows.predicted) == pytest.approx(expected, abs=0.01)


def test_the_resampled_t_interval():
    design, _ = made.design_of(made.table(people=4))
    recalls = np.tile([[0.5], [0.6], [0.7], [0.8]], 2)[None]
    half = 3.182 * np.sqrt(np.var([0.5, 0.6, 0.7, 0.8], ddof=1) * (1 / 4 + 1 / 3))
    interval = trial.resampled_t(design, recalls, held_out_draws(design, 4, 0, 1))
    assert interval == pytest.approx([0.65 - half, 0.65 + half], abs=1e-3)


def test_real_people_are_judged_by_those_left_over():
    cohort = gathered(made.table_config(made.table("subject", 40, effect=3)))
    rates = rates_of(real_people.run("t", REAL_CASES["real-adhd-svm-12"], 10, 0, cohort)["cohorts"])
    assert rates["truth"] == pytest.approx(0.92, abs=0.03) and rates["resampled_t_coverage"] > 0.5


def test_the_target():
    chosen = {"cohorts": 10, "cases": "^nothing-saved.*by-subject-12$|designs-0"}
    run = forked.snakemake({"dataset": {"kind": "simulated"}, "validation": chosen}, "validate")
    page = (run.results / "validation.md").read_text()
    assert "| saved predictions | 10 |" in page
    assert "| all | 8 |" in page


def test_a_kind_misses_only_on_enough_cohorts_and_by_a_corrected_test():
    def missed(*kinds):
        rows = [
            {"kinds": [str(kind)], "above_chance": index < alarms, "must_not": ["above_chance"]}
            | {"must": []}
            for kind, (alarms, count) in enumerate(kinds)
            for index in range(count)
        ]
        return next(judge(rates_of(rows), by_kind(rows)))[-1]

    # Of 200 at .025, ten or more have a probability of .030, and eleven or more of .013.
    assert missed((10, 200), (0, 800)) == "none"
    assert missed((11, 200), (0, 800)).startswith("0 (0.055 of 200)")
    assert missed((20, 199), (0, 800)) == "none"
    assert missed((7, 200), (7, 200)) == "all together"


def test_the_exact_test_that_power_is_measured_against(monkeypatch):
    monkeypatch.setattr(power, "PERMUTATIONS", 39)
    for effect, is_found in ((0, False), (4, True)):
        monkeypatch.setattr(power, "EFFECTS", dict.fromkeys(power.EFFECTS, effect))
        for row in power.run("test", 16, 2, 0)["cohorts"]:
            assert row["by_exact_test"] == row["above_chance"] == is_found
