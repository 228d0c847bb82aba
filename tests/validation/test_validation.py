"""A small seeded part of the validation."""

import pytest

from eegleak.validation import trials
from eegleak.validation.cases import CASES
from eegleak.validation.targets import judge
from running import snakemake


@pytest.mark.parametrize(
    "name",
    [
        "nothing-by-subject-12",
        "effect-1-by-recording-12-unequal",
        "offset-by-subject-12",
        "fast-drift-by-recording-12",
        "slow-drift-by-recording-12",
        "personal-effect-by-trial-12",
    ],
)
def test_rates(name):
    result = trials.run(name, CASES[name], 40, 42)
    # Widths need hundreds of cohorts, so only rates are judged here.
    rates = [row for row in judge([result]) if "width" not in row[0]]
    assert len(rates) >= 3 and [row[-1] for row in rates] == ["none"] * len(rates)
    missed = judge([result | {"interval_coverage": 0.5}])
    assert name in next(missed)[-1]


def test_the_target():
    chosen = {"cohorts": 10, "cases": "^nothing-(saved.*)?by-subject-12$"}
    run = snakemake({"dataset": {"kind": "simulated"}, "validation": chosen}, "validate")
    assert run.jobs["validation_case"] == 2
    assert "| nothing-by-subject-12 | 10 |" in (run.results / "validation.md").read_text()


def test_time_is_not_blamed_for_uneven_classes_within_a_block():
    name = "effect-2-and-offset-by-trial-12"
    result = trials.run(name, CASES[name], 200, 42)
    assert result["names_time"] <= 0.1 and result["names_identity"] >= 0.4
