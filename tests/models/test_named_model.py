"""The model that is scored is the model that was named."""

import random

import numpy as np
import pytest
import sklearn
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import GradientBoostingClassifier, StackingClassifier, VotingClassifier
from sklearn.feature_selection import RFECV, SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.model_selection import GridSearchCV, GroupKFold, TunedThresholdClassifierCV
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import eegleak
import made
from eegleak.analyses.comparisons.compute import compared
from eegleak.core.folds import Folds
from eegleak.fitting.inner_splits import findings_of
from eegleak.fitting.learner import Learner
from eegleak.models.ridge import ridge
from eegleak.statistics.intervals import estimate

PEOPLE = np.repeat(np.arange(12), np.arange(4, 16))
Y = np.arange(len(PEOPLE)) % 2
X = np.column_stack([PEOPLE, PEOPLE]).astype(float)
FOLDS = Folds.partition(PEOPLE % 2, PEOPLE)
TESTS = []


class Stranger(ClassifierMixin, BaseEstimator):
    """Notes whether it is asked about people that it was trained on."""

    def __init__(self, a=0):
        self.a = a

    def fit(self, X, y):
        self.classes_, self.known_, self.coef_ = np.unique(y), set(X[:, 0]), np.ones(X.shape[1])
        return self

    def predict_proba(self, X):
        TESTS.append(bool(self.known_ & set(X[:, 0])))
        return np.column_stack([X[:, 0] % 3 / 3, 1 - X[:, 0] % 3 / 3])

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)


def search(cv):
    return GridSearchCV(Stranger(), {"a": [0, 1]}, cv=cv)


META = {
    "search": search,
    "stack": lambda cv: StackingClassifier([("a", Stranger())], cv=cv),
    "calibration": lambda cv: CalibratedClassifierCV(Stranger(), cv=cv),
    "threshold": lambda cv: TunedThresholdClassifierCV(Stranger(), cv=cv, thresholds=3),
    "elimination": lambda cv: make_pipeline(RFECV(Stranger(), cv=cv), Stranger()),
    "selection": lambda cv: make_pipeline(SequentialFeatureSelector(Stranger(), cv=cv), Stranger()),
    "vote": lambda cv: VotingClassifier([("a", make_pipeline(FunctionTransformer(), search(cv)))]),
    "nested": lambda cv: StackingClassifier([("a", search(cv))], cv=cv),
}


@pytest.mark.parametrize("is_routed", [False, True])
@pytest.mark.parametrize("name", META)
def test_an_inner_split_by_group_holds_people_out_and_one_by_window_is_named(name, is_routed):
    for cv, is_by_window in ((GroupKFold(2), False), (2, True)):
        TESTS.clear()
        with sklearn.config_context(enable_metadata_routing=is_routed):
            Learner(name, META[name](cv), X, Y, 0).fit_fold(FOLDS, 0, False)
        assert len(TESTS) > 2 and any(TESTS) == is_by_window
        assert bool(findings_of(name, META[name](cv), len(Y))) == is_by_window


def test_early_stopping_is_named():
    stopping = MLPClassifier(early_stopping=True), GradientBoostingClassifier(n_iter_no_change=3)
    for model in (*stopping, LogisticRegressionCV()):
        (found,) = findings_of("m", model, 100)
        assert found.code == "inner_split_by_window" and type(model).__name__ in found.message
    for model in (MLPClassifier(), GradientBoostingClassifier(), LogisticRegression(), ridge()):
        assert not findings_of("m", model, 100)


def test_metadata_routing_leaves_the_ridge_its_groups():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(12, 20))[PEOPLE] + rng.normal(0, 0.1, (len(PEOPLE), 20))
    learner = Learner("ridge", ridge(), features, rng.normal(size=12)[PEOPLE], 0)
    usual = learner.predict(FOLDS).predicted
    with sklearn.config_context(enable_metadata_routing=True):
        assert learner.predict(FOLDS).predicted == pytest.approx(usual)


class Gambler(Stranger):
    def predict(self, X):
        return (np.random.random(len(X)) < random.random()).astype(int)


def test_global_generators_are_seeded_and_put_back():
    def guesses(seed):
        return Learner("m", Gambler(), X, Y, seed).predict(FOLDS).predicted.tolist()

    np.random.seed(5)
    assert guesses(1) == guesses(1) != guesses(2)
    assert np.random.random() == np.random.RandomState(5).random()


def test_splitters_count_their_splits_without_labels():
    for splitter, count in ((eegleak.SubjectHeldOut(4), 4), (eegleak.LeaveOneSubjectOut(), 12)):
        assert splitter.get_n_splits(groups=PEOPLE) == count == len([*splitter.split(X, Y, PEOPLE)])


def test_a_comparison_is_the_difference_of_the_two_scores():
    design, rng = made.design_of(made.table(people=8))[0], np.random.default_rng(0)
    a, b = rng.random((10, 8, 2)), rng.random((3, 8, 2))
    difference = estimate(design, a).value - estimate(design, b).value
    assert compared(design, a, b, 1).value == pytest.approx(difference)
