"""One decision a recording, and the probabilities' reliability, against plain scikit-learn."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression

from eegleak.analyses.verdict.decision import verdict
from eegleak.analyses.verdict.reliability import reliability
from eegleak.fitting.refits import Refits
from eegleak.relabelling.chance import ChanceTest
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.scores import scores_of_draws
from eegleak.validation.simulation import design_of


def cohort(classes=2, people=18, effect=1.0, sharpness=1.0, shares=None, sizes=(3, 5, 7)):
    """Recordings of one class each. With a sharpness of 1, the probabilities are the true ones."""
    rng = np.random.default_rng(0)
    owner = np.repeat(np.arange(people), rng.integers(2, 5, people) if len(sizes) > 1 else 2)
    recording = np.repeat(np.arange(len(owner)), rng.choice(sizes, len(owner)))
    y = rng.choice(classes, len(owner), p=shares)[recording]
    X = rng.standard_normal((len(y), classes)) + effect * np.eye(classes)[y]
    scores, subject = special.softmax(sharpness * effect * X, axis=1), owner[recording]
    made = Predictions(subject % 3, np.arange(len(y)), scores.argmax(axis=1), scores)
    return design_of(y, classes, subject, recording), made


def judged(design, made, test=None):
    refits = Refits({"held_out": scores_of_draws(design, [made])}, predictions=[made])
    return verdict(design, refits, "model", test=test)


def recordings_of(design, **columns):
    windows = pd.DataFrame({"subject": design.subject, "truth": design.truth, **columns})
    table = windows.groupby(design.recording).mean()
    return table, 1 / table.groupby("subject")["truth"].transform("size")


def test_a_recording_gets_the_class_of_most_of_its_windows():
    design, made = cohort()
    table, weight = recordings_of(design, votes=made.predicted, score=made.scores[:, 1])
    found = judged(design, made).by_recording
    for name, metric, given in [
        ("balanced_accuracy", metrics.balanced_accuracy_score, table["votes"] > 0.5),
        ("kappa", metrics.cohen_kappa_score, table["votes"] > 0.5),
        ("roc_auc", metrics.roc_auc_score, table["score"]),
    ]:
        expected = metric(table["truth"] == 1, given, sample_weight=weight)
        assert found[name].value == pytest.approx(expected)
        assert found[name].ci[0] < expected < found[name].ci[1]


def test_a_recording_gets_the_mean_of_its_predicted_numbers():
    design, made = cohort()
    values = np.sin(design.recording)
    design = design_of(values, 1, design.subject, design.recording)
    made = replace(made, predicted=values + made.scores[:, 0], scores=None, baseline=0 * values)
    table, weight = recordings_of(design, predicted=made.predicted)
    entry = judged(design, made)
    error = metrics.mean_absolute_error(table["truth"], table["predicted"], sample_weight=weight)
    assert entry.by_recording["mae"].value == pytest.approx(error)
    assert entry.reliability is None


def test_a_recording_with_several_labels_gets_no_decision():
    design, made = cohort()
    entry = judged(replace(design, recording=design.subject), made)
    assert entry.model_dump()["by_recording"] is None


def test_recordings_do_not_rule_out_chance_where_the_test_did_not():
    test = ChanceTest(kind="relabelling", why="people", p=0.3, relabellings=99)
    assert judged(*cohort(people=40)).by_recording["balanced_accuracy"].is_above(0.5)
    assert not judged(*cohort(people=40), test).by_recording["balanced_accuracy"].is_above(0.5)


def test_brier_and_slope_of_two_classes():
    design, made = cohort(shares=[0.75, 0.25])
    found, p = judged(design, made).reliability, made.scores[:, 1]
    even = design.weight / np.bincount(design.y, design.weight)[design.y]
    for own, weight in [(found, design.weight), (found.balanced, even)]:
        brier = metrics.brier_score_loss(design.y, p, sample_weight=weight)
        assert own.brier.value == pytest.approx(brier)
        share = np.average(design.y, weights=weight)
        assert own.baseline_brier == pytest.approx(share * (1 - share))
    fit = LogisticRegression(C=1e12, tol=1e-9)
    fit.fit(special.logit(p)[:, None], design.y, sample_weight=design.weight)
    assert found.slope.value == pytest.approx(fit.coef_.item(), rel=1e-4)


def test_the_curve_is_that_of_scikit_learn_where_windows_count_equally():
    design, made = cohort(sizes=[6])
    observed, predicted = calibration_curve(design.y, made.scores[:, 0], pos_label=0)
    curve = reliability(design, [made], positive=0).curve
    assert [point.predicted for point in curve] == pytest.approx(predicted)
    assert [point.observed.value for point in curve] == pytest.approx(observed)


def test_three_classes():
    design, made = cohort(classes=3)
    found, truth = reliability(design, [made], 1), np.eye(3)[design.y]

    def loss(x):
        logs = special.log_softmax(x[0] * np.log(made.scores) + x[1:], axis=1)
        return -design.weight @ (truth * logs).sum(axis=1)

    errors = ((truth - made.scores) ** 2).sum(axis=1)
    assert found.brier.value == pytest.approx(np.average(errors, weights=design.weight))
    assert found.slope.value == pytest.approx(optimize.minimize(loss, np.zeros(4)).x[0], rel=1e-3)
    assert {point.label for point in found.curve} == set(design.classes)


@pytest.mark.parametrize(
    ("sharpness", "words"), [(3, "too extreme"), (1, "not shown"), (1 / 3, "too cautious")]
)
def test_the_slope_finds_how_much_too_sharp_probabilities_are(sharpness, words):
    design, made = cohort(people=100, sharpness=sharpness)
    found = reliability(design, [made], 1)
    assert found.slope.ci[0] < 1 / sharpness < found.slope.ci[1]
    assert words in found.text


def test_what_has_no_slope_and_what_has_no_probabilities():
    design, made = cohort()
    by_fold = np.array([[0.4, 0.6], [0.5, 0.5], [0.45, 0.55]])[made.split]
    apart = 0.6 * np.eye(2)[design.y] + 0.4 * made.scores
    for scores in (by_fold, apart, made.scores.round()):
        assert reliability(design, [replace(made, scores=scores)], 1).slope is None
    for scores in (made.scores - 0.5, made.scores * np.nan, 3 * made.scores):
        assert reliability(design, [replace(made, scores=scores)], 1) is None
