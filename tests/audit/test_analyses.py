import numpy as np
import pytest

import eegleak
import made
from eegleak.analyses.calibration import compute as calibration
from eegleak.analyses.covariates import compute as covariates
from eegleak.analyses.erasure import compute as erasure
from eegleak.analyses.identity_map import compute as identity_map
from eegleak.analyses.subject_curve import compute as subject_curve
from eegleak.cohort.covariates import as_columns, typed_covariates
from eegleak.core.errors import NotApplicable
from eegleak.fitting.budget import Budget
from made import table_config
from running import classifier, findings, gathered

CHEAP = Budget(cost="cheap")


def test_erasure_removes_the_peoples_means_and_learns_from_training_rows_only():
    design, X = made.design_of(made.table(offset=2, width=20))
    train = np.flatnonzero(design.subject < 6)

    def erased(values):
        return dict(erasure.versions(values, design.subject, train, np.random.default_rng(0)))

    versions = erased(X)
    means = [versions["erased"][design.subject == person].mean(axis=0) for person in range(6)]
    np.testing.assert_allclose(means, [X[train].mean(axis=0)] * 6, atol=1e-9)
    assert [np.linalg.matrix_rank(X - versions[name], 1e-6) for name in ("erased", "random")] == [
        5,
        5,
    ]
    other = erased(np.where(design.subject[:, None] < 6, X, 100))
    np.testing.assert_allclose(other["erased"][train], versions["erased"][train], atol=1e-9)


@pytest.mark.parametrize(
    ("table", "reason"),
    [(made.table("subject", width=30), "one label a person"), (made.table(), "too little")],
)
def test_erasure_refuses(table, reason):
    with pytest.raises(NotApplicable, match=reason):
        erasure.run_check(gathered(table_config(table)), 0)


def test_the_identity_map_finds_the_planted_channel_and_band():
    names = ["Cz_alpha", "Cz_beta", "O1_alpha", "O1_beta"]
    table = made.table(width=4, people=4, windows=60).rename(
        columns=dict(zip(["x0", "x1", "x2", "x3"], names, strict=True))
    )
    table["O1_alpha"] += 10 * table["subject"].str[1:].astype(int)
    found = identity_map.run(gathered(table_config(table)), [], 0)["identity_map"]
    assert found["channels"]["O1"] > 0.8 > 0.4 > found["channels"]["Cz"]
    assert found["bands"]["alpha"] > 0.8 > 0.4 > found["bands"]["beta"]
    assert found["positions"]["O1"][1] < -0.8 and found["positions"]["O1"][0] < 0


def test_two_ids_that_look_like_one_person():
    table = made.table(windows=40, offset=3, width=12)
    assert not findings(gathered(table_config(table)), "lookalike_subjects")
    table.loc[(table["subject"] == "s00") & (table["onset"] >= 80), "subject"] = "twin"
    (found,) = findings(gathered(table_config(table)), "lookalike_subjects")
    assert found["subjects"] == ["s00", "twin"]


def test_standardising_each_person_removes_an_offset():
    cohort = gathered(table_config(made.table(effect=3, offset=4, windows=20)))
    (entry,) = calibration.run(cohort, classifier(), CHEAP, 4)["calibration"]
    assert entry["standardised"]["value"] > 0.88 and entry["standardised"]["gain"]["ci"][0] > 0
    assert entry["labelled"][0]["gain"]["value"] == 0


def test_more_people_help_a_weak_effect_in_many_features():
    cohort = gathered(table_config(made.table(people=24, windows=5, effect=2, width=40)))
    points = subject_curve.run(cohort, classifier(), CHEAP, 3)["subject_curve"][0]["points"]
    assert points[-1]["subjects"] == 16 and points[-1]["value"] > points[0]["value"] + 0.08


def test_covariates_alone():
    table = made.table("subject", people=16)
    person = table["subject"].str[1:].astype(int)
    table = table.assign(age=30 + person + 40 * (person % 2), sex=np.where(person < 8, "f", "m"))
    cohort = gathered(table_config(table, covariates=["age", "sex"]))
    assert list(cohort.features) == [f"x{i}" for i in range(5)]
    assert covariates.run(cohort, ["age"], 4, 0)["covariates"]["above_chance"]
    assert not covariates.run(cohort, ["sex"], 4, 0)["covariates"]["above_chance"]


def test_a_covariate_that_could_be_thousands_is_read_as_its_table_shows_or_not_at_all():
    table = made.table("subject", people=8)
    table["income"] = np.where(table["subject"] == table["subject"][0], "1,200", "950")
    cohort = gathered(table_config(table, covariates=["income"]))
    assert set(as_columns(typed_covariates(cohort.table))[0][0]) == {950, 1200}
    with pytest.raises(NotApplicable, match="1,200, which could be a fraction or thousands"):
        as_columns(table[["income"]])


def test_the_splitters_keep_the_callers_order():
    table = made.table().sample(frac=1, random_state=0)
    people = table["subject"].to_numpy()
    for splitter, count in ((eegleak.SubjectHeldOut(4), 4), (eegleak.LeaveOneSubjectOut(), 8)):
        splits = list(splitter.split(table, table["label"], people))
        assert len(splits) == count and not any(set(people[a]) & set(people[b]) for a, b in splits)
    assert len(list(eegleak.RandomWindowSplit(folds=5).split(table, table["label"]))) == 5
    with pytest.raises(eegleak.InputError, match="subject: give one value for each"):
        eegleak.verdict(table.filter(like="x"), table["label"], people[1:])
