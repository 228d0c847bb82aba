"""A small seeded part of the validation."""

import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier

import forked
import made
from eegleak.core.seeds import stream
from eegleak.fitting.refits import held_out_draws
from eegleak.validation import power, random_designs, run_case, trial
from eegleak.validation.cases import CASES
from eegleak.validation.rates import by_kind, rates_of
from eegleak.validation.ridge import QuickRidge
from eegleak.validation.targets import judge
from eegleak.validation.trial import Trial
from running import gathered


def designs_of(name, cohorts, real=None, seed=42):
    return run_case.run(name, cohorts, seed, real).designs


def misses(designs):
    """Widths need hundreds of cohorts, so only rates are judged here."""
    rows = [row for row in judge(rates_of(designs), by_kind(designs), 1) if "width" not in row[0]]
    assert len(rows) >= 4
    return [row for row in rows if row[-1] != "none"]


@pytest.mark.parametrize(
    "name",
    [
        "nothing-two-draws-by-subject-12",
        "strong-offset-by-subject-12",
        "fast-drift-by-recording-12",
        "slow-drift-by-recording-12",
        "effect-2-and-offset-by-trial-12",
        "stimuli-6-by-recording-12",
    ],
)
def test_rates(name):
    (trials,) = designs_of(name, round(20 / CASES[name].share))
    assert misses([trials]) == []
    wrong = [own.model_copy(update={"truth": 2}) for own in trials]
    assert CASES[name].kinds[0] in misses([wrong])[0][-1]


def test_random_designs():
    designs = designs_of("random-designs-0", 25)
    assert rates_of(designs)["no_interval"].value == 0 and misses(designs) == []


@pytest.mark.parametrize("name", ["studies-0", "number-normal-offset-by-window-12"])
def test_random_studies_and_numeric_labels(name):
    assert misses(designs_of(name, 10)) == []


@pytest.mark.parametrize("name", ["age-and-effect-0-60", "effect-1.5-6-of-12-10-draws"])
def test_reviewers_questions(name):
    designs = designs_of(f"questions-{name}", 20)
    assert {row[-1] for row in judge(rates_of(designs), by_kind(designs), fewest=1)} == {"none"}


def test_an_exact_interval_has_a_width_of_one():
    rates = rates_of(
        [
            [
                Trial(truth=0.5, estimate=v, intervals={"interval": [v - 0.196, v + 0.196]})
                for v in own
            ]
            for own in np.random.default_rng(0).normal(0.5, 0.1, (1000, 4))
        ]
    )
    assert rates["interval_width"].value == pytest.approx(1, abs=0.03)
    assert rates["interval_coverage"].value == pytest.approx(0.95, abs=0.01)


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
    rates = rates_of(designs_of("real-adhd-svm-12", 10, cohort, seed=0))
    assert rates["truth"].value == pytest.approx(0.92, abs=0.03)
    assert rates["resampled_t_coverage"].value > 0.5


def test_the_target():
    chosen = {"cohorts": 10, "cases": "^nothing-saved.*by-subject-12$|designs-0"}
    run = forked.snakemake({"dataset": {"kind": "simulated"}, "validation": chosen}, "validate")
    page = (run.results / "validation.md").read_text()
    assert "| saved predictions | 10 |" in page
    assert "| all | 8 |" in page


def test_a_kind_misses_only_on_enough_cohorts_and_by_a_corrected_test():
    def missed(*kinds, claim="above_chance"):
        rows = [
            [Trial(kinds=[str(kind)], claims={claim: index < alarms}, must_not=[claim])]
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
        for own in power.trials(16, [stream(0, "validation", "test", n) for n in range(2)]):
            assert own.claims["by_exact_test"] == own.claims["above_chance"] == is_found
