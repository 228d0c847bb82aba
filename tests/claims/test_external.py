"""The score on an external cohort, in memory."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from eegleak.core.design import Design
from eegleak.core.errors import InputError
from eegleak.external.matching import same_classes, same_columns
from eegleak.external.on_arrays import on_external
from eegleak.external.overlap import Sample
from eegleak.fitting.learner import Learner
from eegleak.fitting.refits import refit_draws


def cohort(seed, people=24, classes="ab", effect=3.0, most=9):
    """Both cohorts use the same ids. Without classes the label is a number."""
    rng = np.random.default_rng(seed)
    person = np.repeat(np.arange(people), rng.integers(min(3, most), most + 1, people))
    level = person % len(classes) if classes else rng.normal(size=people)[person]
    X = rng.normal(size=(people, 12))[person] + 0.3 * rng.normal(size=(len(person), 12))
    X[:, 0] += effect * level
    label = np.array(list(classes))[level] if classes else level
    windows = pd.DataFrame({"subject": [f"s{p:02}" for p in person], "label": label})
    return windows.assign(recording="r"), pd.DataFrame(X).add_prefix("f")


def model(is_number=False):
    return make_pipeline(StandardScaler(), Ridge() if is_number else LogisticRegression())


def claim(training, other, with_refits=False, **options):
    design = Design.of(training[0])
    estimator, X = model(design.values is not None), training[1].to_numpy()
    learner = Learner("m", estimator, X, design.truth, 0, weight=design.weight)
    refits = refit_draws(design, learner.predict_each, 3, 0, [0]) if with_refits else None
    sample = Sample(training[0], design, training[1])
    return on_external(learner, sample, *other, refits=refits, **options)


def weights(windows):
    return 1 / windows.groupby("subject")["label"].transform("size")


def test_classes_score_as_in_plain_scikit_learn_and_gaps_are_filled_from_training():
    training, (windows, X) = cohort(0, effect=1.5), cohort(1, effect=1.5)
    X.iloc[::3, 0] = np.nan
    plain = make_pipeline(SimpleImputer(strategy="median"), model())
    plain.fit(training[1], training[0]["label"])
    truth, weight = windows["label"], weights(windows)
    result = claim(training, (windows, X[X.columns[::-1]]))
    score = result.external
    assert score.value == pytest.approx(
        metrics.balanced_accuracy_score(truth, plain.predict(X), sample_weight=weight)
    )
    assert score.metrics["roc_auc"].value == pytest.approx(
        metrics.roc_auc_score(truth, plain.predict_proba(X)[:, 1], sample_weight=weight)
    )
    right = (plain.predict(X) == truth).groupby(windows["subject"]).mean()
    assert {unit.name: unit.value for unit in score.units} == pytest.approx(right.to_dict())
    assert not result.findings
    assert score.count == 24


def test_a_number_is_scored_against_the_training_mean_and_within_the_cohort():
    training, (windows, X) = cohort(0, classes=""), cohort(1, classes="")
    predicted = model(True).fit(training[1], training[0]["label"]).predict(X)
    truth, weight = windows["label"], weights(windows)
    mean = training[0].groupby("subject")["label"].mean().mean()
    score = claim(training, (windows, X)).external
    assert score.value == pytest.approx(
        1 - weight @ (truth - predicted) ** 2 / (weight @ (truth - mean) ** 2)
    )
    offset = np.average(truth - predicted, weights=weight)
    assert score.within_cohort.value == pytest.approx(
        metrics.r2_score(truth, predicted + offset, sample_weight=weight)
    )
    assert score.above_chance


def test_a_cohort_that_is_only_older_as_a_whole_is_not_above_chance():
    windows, X = cohort(1, classes="", effect=0)
    shifted = windows.assign(label=windows["label"] + 5), X.assign(f0=X["f0"] + 15)
    score = claim(cohort(0, classes=""), shifted).external
    assert score.value > 0.8
    assert score.above_chance is False
    assert score.ci[0] <= 0


def test_with_one_row_a_person_p_is_that_of_fishers_exact_test():
    training, (windows, X) = cohort(0), cohort(2, people=12, most=1)
    predicted = model().fit(training[1], training[0]["label"]).predict(X)
    exact = stats.fisher_exact(pd.crosstab(windows["label"], predicted), "greater").pvalue
    score = claim(training, (windows, X)).external
    assert score.p == pytest.approx(exact)
    assert score.above_chance == (score.p <= 0.025) == (score.ci[0] > 0.5)


@pytest.mark.parametrize("classes", ["ab", ""])
def test_a_loss_of_the_threshold_is_told_from_one_of_the_ranking(classes):
    training, (windows, X) = cohort(0, 60, classes, 5), cohort(1, 40, classes, 5)
    same, moved, lost = (
        claim(training, other, with_refits=True).external
        for other in ((windows, X), (windows, X.assign(f0=X["f0"] + 9)), cohort(1, 40, classes, 0))
    )
    assert (same.is_lower, moved.is_lower, lost.is_lower) == (False, True, True)
    assert (same.loss, moved.loss, lost.loss) == (None, "threshold", "ranking")
    assert moved.gap.value == pytest.approx(moved.window_split - moved.value)


def test_the_shift_is_in_sds_between_the_training_people():
    training, (windows, X) = cohort(0, 60), cohort(1, 60)
    spread = training[1].groupby(training[0]["subject"]).mean().std()
    near, far = (claim(training, (windows, X + sds * spread)).external for sds in (0, 2))
    assert near.shift == pytest.approx(near.shift_by_chance, abs=0.08)
    assert far.shift == pytest.approx(2, abs=0.15)


def test_someone_in_both_cohorts_is_left_out_of_the_score():
    (windows, X), other = cohort(0), cohort(1)
    copied, again = (windows["subject"] == name for name in ("s03", "s04"))
    noise = 0.1 * np.random.default_rng(2).normal(size=X[again].shape)
    added = windows[copied].assign(subject="copy"), windows[again].assign(subject="again")
    both = pd.concat([other[0], *added]), pd.concat([other[1], X[copied], X[again] + noise])
    result = claim((windows, X), both)
    assert result.external.in_both == ["again", "copy"]
    assert [(f.code, f.subjects) for f in result.findings] == [
        ("external_overlap", ["again", "copy"])
    ]
    assert result.external.value == claim((windows, X), other).external.value
    itself = claim((windows, X), (windows, X))
    assert itself.external is None
    assert "everyone" in itself.skipped[0].reason


def test_a_small_cohort_gets_what_can_be_given():
    training, (windows, X) = cohort(0, classes="abc"), cohort(1, classes="abc")

    def of(rows, windows=windows):
        return claim(training, (windows[rows], X[rows]), with_refits=True)

    two = windows["label"] != "b"
    predicted = model().fit(training[1], training[0]["label"]).predict(X[two])
    recalls = metrics.recall_score(
        windows["label"][two], predicted, labels=["a", "c"], average="macro",
        sample_weight=weights(windows[two]),
    )  # fmt: skip
    score = of(two).external
    assert (score.value, score.lacks, score.score_to_beat) == (pytest.approx(recalls), ["b"], 0.5)
    single = of(windows["label"] == "a")
    assert single.external is None
    assert "named rightly" in single.skipped[0].reason
    alone = of(windows["subject"] < "s03", windows.assign(subject="one"))
    assert (alone.external.ci, alone.external.p, alone.external.is_lower) == (None, None, None)
    assert "without a test" in alone.skipped[0].reason


def test_names_are_matched_only_where_that_is_certain():
    given = pd.DataFrame([[1, 2, 3]], columns=["spare", "Alpha T3", "beta"])
    features, findings = same_columns(given, ["beta", "alpha_T7"])
    assert features.iloc[0].to_dict() == {"beta": 3, "alpha_T7": 2}
    assert [found.code for found in findings] == ["external_matched"] * 2
    with pytest.raises(InputError, match="no value: x"):
        same_columns(pd.DataFrame(columns=["X", "X "]), ["x"])

    labels = pd.Series(["Control", "1.0", "PD"])
    classes = ["1", "control", "patient"]
    assert list(same_classes(labels, classes, {"PD": "patient"})[0]) == ["control", "1", "patient"]
    assert same_classes(labels, classes[:2], {}, are_chosen=True)[0].isna().sum() == 1
    with pytest.raises(InputError, match=r"rename_classes: \{PD: <its class>\}"):
        same_classes(labels, classes, {}, are_chosen=True)
    with pytest.raises(InputError, match="Did you mean 'patient'"):
        same_classes(labels, classes, {"PD": "patients"})
