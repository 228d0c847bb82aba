"""What a score loses without each part of a model's input."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

import made
import running
from eegleak.analyses.drivers import Drivers, compute, figures, losses, parts, removal
from eegleak.analyses.drivers.fold_models import fold_models
from eegleak.analyses.summary import Summary
from eegleak.config.models import Model
from eegleak.core.design import Design
from eegleak.core.errors import NotApplicable
from eegleak.fitting import by_fold, evaluate
from eegleak.fitting.budget import Budget
from eegleak.fitting.learner import Learner
from eegleak.models.building import Classifier
from eegleak.models.classic import logistic
from eegleak.models.riemann import riemann
from eegleak.report.page import render
from eegleak.splits.held_out import subject_held_out

BANDS = {"theta": (4, 8), "alpha": (8, 13)}
CHANNELS = ["Fz", "Cz", "O1", "O2"]


def people(count=12, windows=30, label=None):
    subject = np.repeat(np.arange(count), windows)
    label = np.arange(len(subject)) % 2 if label is None else label
    return Design.of(pd.DataFrame({"subject": subject, "recording": 0, "label": label}))


def folds_of(design):
    return subject_held_out(design, 3, np.random.default_rng(0))


def found(design, X, model, removed=None, kind="features", most=10**6):
    removed = removed or parts.of_features([f"x{i}" for i in range(X.shape[1])], None, {})
    learner, folds = Learner("m", model, X, design.truth, 0), folds_of(design)
    models, removing = fold_models(learner, folds), removal.REMOVALS[kind]
    tested = losses.tested(learner, models, design, folds, removed, removing, most)
    return losses.losses(design, losses.label_scores(design, folds, tested), removed, tested)


def changes(rows):
    return {row.name: row.change.value for row in rows}


def test_a_loss_is_about_that_of_a_model_refitted_without_the_feature():
    design, rng = people(windows=200), np.random.default_rng(0)
    X = rng.standard_normal((len(design), 4))
    X[:, :2] += design.y[:, None] * [2, 1]
    X[:, 2] = X[:, 1] + 0.3 * X[:, 2]  # x1 and x2 stand in for each other

    def score(X):
        predicted = np.empty(len(X))
        for train, test in folds_of(design).rows():
            predicted[test] = logistic().fit(X[train], design.y[train]).predict(X[test])
        return balanced_accuracy_score(design.y, predicted)

    result = found(design, X, logistic())
    refitted = {f"x{i}": score(X) - score(np.delete(X, i, axis=1)) for i in range(4)}
    assert result.score == pytest.approx(score(X))
    assert changes(result.features) == pytest.approx(refitted, abs=0.01)
    assert [row.name for row in result.shown] == ["x0"] == [result.features[0].name]


def test_a_number_loses_the_share_of_its_variance_that_the_feature_explains():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((2400, 3))
    design = people(windows=200, label=X @ np.sqrt([0.5, 0.2, 0]) + rng.normal(0, 0.3**0.5, 2400))
    result = found(design, X, LinearRegression())
    assert changes(result.features) == pytest.approx({"x0": 0.5, "x1": 0.2, "x2": 0}, abs=0.04)


@pytest.mark.parametrize("count", [1, 20])
def test_intervals_are_over_people_and_hold_for_all_rows_at_once(count):
    design, lost = people(label=np.zeros(360, int)), np.linspace(0, 0.2, 12)
    scores = np.array([np.ones(12), *[1 - lost] * count])[..., None]
    removed = [parts.Part("features", str(i), [i]) for i in range(count)]
    tested = losses.Tested(np.ones(360, bool), np.empty(0), "other_features")
    row = losses.losses(design, scores, removed, tested).features[0]
    half = 1.41 * stats.t.ppf(1 - 0.025 / count, 11) * stats.sem(lost)
    assert row.change.ci == pytest.approx([0.1 - half, 0.1 + half])
    assert row.is_driver is (count == 1)


def test_what_replaces_a_part_is_learned_from_training_rows_only():
    design, seen = people(), []

    class Watched(removal.FromFeatures):
        def __init__(self, train, *others):
            seen.append(set(train[:, 0]))
            super().__init__(train, *others)

    X, folds = np.column_stack([np.arange(360.0), design.y]), folds_of(design)
    learner, removed = Learner("m", logistic(), X, design.y, 0), [parts.Part("features", "a", [1])]
    losses.tested(learner, fold_models(learner, folds), design, folds, removed, Watched, 1000)
    assert seen == [set(train) for train, _ in folds.rows()]


def test_a_band_leaves_no_trace_in_the_other_shares_of_power():
    names, rng = ["Cz_theta", "Cz_alpha"], np.random.default_rng(0)
    alpha = [part for part in parts.of_features(names, ["Cz"], BANDS) if part.name == "alpha"]
    removing = removal.FromFeatures(rng.dirichlet([5, 5, 5], 100)[:, :2], alpha, rng)
    power = np.array([[2, 1, 3], [2, 9, 3]])  # theta, alpha and the rest
    (version,) = removing.versions((power / power.sum(axis=1, keepdims=True))[:, :2])
    assert version[0] == pytest.approx(version[1])


@pytest.mark.parametrize("kind", ["raw", "covariances"])
def test_a_planted_rhythm_is_found_in_signals(kind):
    design, rng = people(windows=12), np.random.default_rng(0)
    X = rng.standard_normal((len(design), 4, 64))
    phases = rng.uniform(0, 7, (72, 1))
    X[design.y == 1, 1] += 2 * np.sin(2 * np.pi * 10 * np.arange(64) / 64 + phases)
    removed = parts.of_channels(CHANNELS)
    if kind == "raw":
        removed += parts.of_frequencies(64, 64, BANDS)
        spectra = FunctionTransformer(lambda X: np.abs(np.fft.rfft(X)).reshape(len(X), -1))
        result = found(design, X, make_pipeline(spectra, logistic()), removed, kind)
    else:
        result = found(design, X @ X.mT / 64, riemann(), removed, kind)
    expected = {"Cz", "central", "alpha"} if kind == "raw" else {"Cz", "central"}
    assert {row.name for row in result.shown} == expected


def test_columns_belong_to_their_channels_bands_and_regions():
    names = ["F1_alpha", "F10_alpha_log", "F1~TP7_theta_coh", "TP7_erp_0ms", "M1_theta", "own_0"]
    listed = parts.of_features(names, ["F1", "F10", "TP7", "M1"], BANDS)
    assert {(part.kind, part.name): part.places for part in listed} == {
        ("bands", "alpha"): [0, 1],
        ("bands", "theta"): [2, 4],
        ("regions", "frontal"): [0, 1, 2],
        ("regions", "temporal"): [2, 3],
        ("channels", "F1"): [0, 2],
        ("channels", "F10"): [1],
        ("channels", "TP7"): [2, 3],
        ("channels", "M1"): [4],
        ("features", "own_0"): [5],
    }


def test_a_wide_table_with_empty_cells_is_tested_on_a_sample_in_runs_of_columns(monkeypatch):
    monkeypatch.setattr(parts, "MOST_FEATURES", 4)
    monkeypatch.setattr(removal, "MOST_PREDICTED_FEATURES", 5)
    design, rng = people(), np.random.default_rng(0)
    X = rng.standard_normal((len(design), 7))
    X[:, 3] += 5 * design.y
    X[::9, 0] = X[:, 6] = np.nan
    result = found(design, X, logistic(), most=4 * 100)
    assert set(changes(result.features)) == {"x0 to x1", "x2 to x3", "x4 to x5", "x6"}
    assert (result.windows, result.stand_in) == (4 * 24, "training_means")
    assert [row.name for row in result.shown] == ["x2 to x3"]


def test_a_model_that_refuses_replaced_values_is_left_out():
    design = people()
    X = np.column_stack([design.y, np.arange(360) % 3]).astype(float)
    with pytest.raises(NotApplicable, match="a part is replaced"):
        found(design, X, make_pipeline(OneHotEncoder(sparse_output=False), logistic()))


def test_the_page_names_a_driver_as_text_and_the_scalp_map_rings_it():
    design = people()
    X = np.random.default_rng(0).standard_normal((360, 3)) + design.y[:, None] * [4, 0, 0]
    removed = parts.of_features(["Cz_<b>", "O1_<b>", "Fz_alpha"], CHANNELS, {"<b>": (4, 8)})
    stored = made.ROOT / "tests" / "structure" / "summary_0.1.0_simulated.json"
    summary = Summary.model_validate_json(stored.read_bytes())
    summary.drivers = [
        Drivers(classifier="logistic", **dict(found(design, X, logistic(), removed)))
    ]
    page = render(summary, defaultdict(str))
    assert "&lt;b&gt;" in page.partition('id="drivers"')[2] and "<b>" not in page
    discs = figures.draw(summary)["drivers_scalp"].axes[0].patches
    ringed = [list(disc.center) for disc in discs if disc.get_linewidth() == 2]
    assert ringed == [summary.drivers[0].positions["Cz"]]


def test_the_jobs_tell_what_drives_the_label_from_what_gives_people_away():
    table = made.table(people=12, windows=12, width=3)
    table["x0"] += 4 * (table["label"] == "b")
    table["x2"] += 4 * table["subject"].str[1:].astype(int)
    cohort = running.gathered(made.table_config(table))
    np.savez("masks.npz", **vars(folds_of(cohort.design)))
    model = Model(estimator="sklearn.linear_model.LogisticRegression", tune={"C": [0.1, 1]})
    job = cohort, Classifier(name="m", model=model, seed=0)
    (label,) = compute.run(*job, Budget(cost="cheap"), Path("masks.npz"), {}).drivers
    person = compute.of_identity(cohort, {}, 0).identity_drivers
    assert [[row.name for row in one.shown] for one in (label, person)] == [["x0"], ["x2"]]
    with pytest.raises(NotApplicable, match="made elsewhere"):
        compute.run(*job, Budget(cost="none"), Path("masks.npz"), {})


@pytest.mark.parametrize("step", ["Same()", "FunctionTransformer(lambda X: X)"])
def test_a_slow_model_is_never_trained_again(step, monkeypatch):
    Path("mine.py").write_text(
        "from sklearn.preprocessing import FunctionTransformer\n"
        "from sklearn.pipeline import make_pipeline\n"
        "from sklearn.naive_bayes import GaussianNB\n"
        "class Same(FunctionTransformer): pass\n"
        f"def make(): return make_pipeline({step}, GaussianNB())\n"
    )
    cohort, masks = running.gathered(made.table_config(made.table(effect=2))), Path("masks.npz")
    np.savez(masks, **vars(folds_of(cohort.design)))
    job, kept = (cohort, running.classifier("m", factory="mine.py:make")), [Path("0.npz")]
    refitted = compute.run(*job, Budget(cost="cheap"), masks, {})
    by_fold.run(evaluate.tasks(*job, masks), 0, 1, kept[0], keeps_models=True)
    monkeypatch.delattr(Learner, "fit_fold")
    if "lambda" in step:
        with pytest.raises(NotApplicable, match="could not be kept"):
            compute.run(*job, Budget(cost="prohibitive"), masks, {}, kept)
    else:
        assert compute.run(*job, Budget(cost="prohibitive"), masks, {}, kept) == refitted
