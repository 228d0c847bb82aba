"""Each subgroup's score against plain scikit-learn, and when levels are said to differ."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, mean_absolute_error

from eegleak.analyses.cohort.characteristics import as_values
from eegleak.analyses.subgroups.compute import subgroups
from eegleak.analyses.subgroups.levels import levels_of
from eegleak.core.errors import NotApplicable
from eegleak.scoring.predictions import Predictions
from eegleak.validation.simulation import design_of

PEOPLE = 48
SUBJECT = np.repeat(np.arange(PEOPLE), 8 + np.arange(PEOPLE) % 5)
Y, ROWS = SUBJECT % 2, np.arange(len(SUBJECT))
DESIGN = design_of(Y, 2, SUBJECT, SUBJECT)
SEX = pd.Series(np.where(SUBJECT < 24, "f", "m"))


def guesses(right):
    is_right = np.random.default_rng(0).random(len(Y)) < right
    return Predictions(0 * ROWS, ROWS, np.where(is_right, Y, 1 - Y))


def by_level(columns, made, design=DESIGN):
    return {row.level: row for row in subgroups(design, columns, {"m": [made]}).subgroups}


def test_each_level_scores_as_in_scikit_learn_and_only_a_real_difference_is_shown():
    made = guesses(np.where(SEX == "f", 0.9, 0.55))
    rows = by_level({"sex": SEX, "hand": pd.Series(np.where(SUBJECT % 4 < 2, "l", "r"))}, made)
    for level in "fm":
        own = level == SEX
        score = balanced_accuracy_score(
            Y[own], made.predicted[own], sample_weight=DESIGN.weight[own]
        )
        assert (rows[level].people, rows[level].new_subjects.value) == (24, pytest.approx(score))
    assert [rows[level].differs for level in "fmlr"] == ["better", "worse", None, None]
    assert rows["f"].comparisons == 2


def test_a_difference_must_survive_the_number_of_comparisons():
    made = guesses(np.where(SEX == "f", 0.8, 0.62))
    others = {str(n): pd.Series(np.where(SUBJECT % 4 < 2, "l", "r")) for n in range(40)}
    assert by_level({"sex": SEX}, made)["m"].differs == "worse"
    assert by_level({"sex": SEX, **others}, made)["m"].differs is None


def test_levels_without_a_score_say_why_and_missing_values_are_a_level():
    sites = np.array([None] * PEOPLE)
    sites[0:16:2], sites[16:20], sites[[1, 3, 20, 22, 24, 26]] = "one", "few", "rare"
    rows = by_level({"site": pd.Series(sites[SUBJECT])}, guesses(0.8))
    assert {level: row.reason for level, row in rows.items() if not row.new_subjects} == {
        "one": "nobody in it has the class 1",
        "few": "it has fewer than 6 people",
        "rare": "fewer than 3 people in it have the class 1",
    }
    assert rows["missing"].people == 30


def test_numbers_are_compared_by_their_error_and_not_by_their_spread():
    rng = np.random.default_rng(0)
    values = (rng.standard_normal(PEOPLE) * np.where(np.arange(PEOPLE) < 24, 1, 10))[SUBJECT]
    design, noise = design_of(values, 1, SUBJECT, SUBJECT), rng.standard_normal(len(Y))
    for errors, differs in [(noise, None), (noise * np.where(SEX == "m", 3, 1), "worse")]:
        made = Predictions(0 * ROWS, ROWS, values + errors, baseline=0 * values)
        men, own = by_level({"sex": SEX}, made, design)["m"], SEX == "m"
        weight = design.weight[own]
        error = mean_absolute_error(values[own], made.predicted[own], sample_weight=weight)
        r2 = 1 - weight @ errors[own] ** 2 / (weight @ values[own] ** 2)
        assert (men.mae.value, men.new_subjects.value) == pytest.approx((error, r2))
        assert men.differs == differs


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (range(20, 56), {"20 to 31": 12, "32 to 43": 12, "44 to 55": 12}),
        ([30] * 6 + [12, 20, "n/a"], {"12 to 20": 2, "30": 6, "missing": 1}),
        ([1, 2, 2, 3], {"1": 1, "2": 2, "3": 1}),
        (["F", "f", "M", None], {"F": 2, "M": 1, "missing": 1}),
        ([1.00001, 1.00002], {"1.00001": 1, "1.00002": 1}),
        ([None, None], {"missing": 2}),
    ],
)
def test_levels(cells, expected):
    values = as_values(pd.Series([cell and str(cell) for cell in cells], name="x"))
    levels = levels_of(values, np.arange(len(values)))
    assert {name: rows.sum() for name, rows in levels.items()} == expected


def test_a_column_of_names_is_no_category():
    with pytest.raises(NotApplicable, match="too many"):
        as_values(pd.Series([f"person {n}" for n in range(30)], name="name"))
