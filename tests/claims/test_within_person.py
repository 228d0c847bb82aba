import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.neighbors import KNeighborsClassifier

from eegleak.core.design import Design
from eegleak.core.window_table import WINDOW_COLUMNS, in_order, numbered, typed
from eegleak.fitting.learner import Learner
from eegleak.within_person.folds import Sittings
from eegleak.within_person.run import within_people

BOTH = ["same_session", "next_session"]


def study(labels, people=1, sessions=("1",), windows=6, effect=0.0, walk=0.0, trend=0.0, seed=0):
    """`labels` are those of a session's trials, or a function of the person and a generator."""
    rng, parts = np.random.default_rng(seed), []
    for person in range(people):
        for session in sessions:
            own = np.asarray(labels(person, rng) if callable(labels) else labels)
            y = np.repeat(own, windows)
            X = rng.normal(size=(len(y), 4)) + walk * rng.normal(size=(len(y), 4)).cumsum(axis=0)
            X[:, 0] += effect * y + trend * np.linspace(0, 1, len(y))
            about = {"subject": f"s{person:02}", "session": session, "label": y}
            trial = np.repeat(np.arange(len(own)), windows)
            about |= {"trial": trial, "onset": np.arange(len(y), dtype=float)}
            parts.append(pd.DataFrame(X).add_prefix("x").assign(**about))
    return pd.concat(parts, ignore_index=True)


def prepared(frame):
    columns = [*WINDOW_COLUMNS, *frame.filter(regex="^x")]
    windows = in_order(typed(numbered("made", frame.reindex(columns=columns))))
    if frame["label"].dtype == float:
        windows["label"] = windows["label"].astype(float)
    design = Design.of(windows, "onset" in frame, gap_windows=2)
    return design, windows, windows.filter(regex="^x").to_numpy(float)


def claims_of(frame, estimator=None):
    design, windows, X = prepared(frame)
    estimator = LogisticRegression() if estimator is None else estimator
    learner = Learner("m", estimator, X, design.truth, 0, weight=design.weight)
    return within_people(design, windows, lambda: learner, BOTH)


def shuffled(person, rng):
    return rng.permutation(np.arange(20) % 2)


@pytest.mark.parametrize("seed", range(6))
def test_folds_keep_to_one_person_and_keep_trials_and_times_apart(seed):
    design, windows, _ = prepared(study(shuffled, 3, ["2", "10", "9"], seed=seed))
    sittings = Sittings(design, windows)
    tested = np.zeros(len(design), int)
    for rows, folds in sittings.same_session():
        assert len(windows.iloc[rows].groupby(["subject", "session"])) == 1
        for train, test in ((rows[a], rows[b]) for a, b in folds.rows()):
            assert not set(design.trial[train]) & set(design.trial[test])
            assert np.abs(design.start[train, None] - design.start[test]).min() > 2
            assert set(design.y[train]) == set(design.y[test]) == {0, 1}
            tested[test] += 1
    assert (tested == 1).all()
    for rows, folds in sittings.next_session():
        named = windows["session"].to_numpy()[rows]
        assert len(set(design.subject[rows])) == 1
        seen = [(set(named[train]), set(named[test])) for train, test in folds.rows()]
        assert seen == [({"2"}, {"9"}), ({"2", "9"}, {"10"})]


def test_the_next_session_scores_as_plain_scikit_learn_with_a_t_interval_over_people():
    frame = study(lambda person, rng: rng.random(30) < 0.3 + person / 20, 7, ["9", "10"], effect=1)
    own = []
    for _, rows in frame.groupby("subject"):
        past, later = (rows[rows["session"] == name] for name in ("9", "10"))
        model = LogisticRegression().fit(past.filter(regex="^x"), past["label"])
        own.append(balanced_accuracy_score(later["label"], model.predict(later.filter(regex="^x"))))
    score, mean = claims_of(frame).next_session, np.mean(own)
    assert [unit.value for unit in score.units] == pytest.approx(own)
    assert (score.value, score.counts, score.count) == (pytest.approx(mean), "people", 7)
    half = stats.t.ppf(0.975, 6) * stats.sem(own) / (mean * (1 - mean))
    assert score.ci == pytest.approx(special.expit(special.logit(mean) + np.array([-half, half])))
    assert score.above_chance and score.p <= 0.025
    recalls = score.metrics["sensitivity"].value, score.metrics["specificity"].value
    assert np.mean(recalls) == pytest.approx(mean)


def test_naming_a_persons_commonest_class_earns_nothing():
    frame = study(lambda person, rng: (np.arange(30) % 5 == 2) ^ (person % 2), 8, ["1", "2"])
    result = claims_of(frame, DummyClassifier())
    for score in (result.same_session, result.next_session):
        assert score.value == pytest.approx(0.5) and not score.above_chance


def test_naming_a_folds_commonest_class_loses_nothing():
    """Where a fold tests much of one class, its training has little of it."""
    score = claims_of(study(shuffled, 8), DummyClassifier()).same_session
    assert [unit.value for unit in score.units] == pytest.approx([0.5] * 8)


def test_drift_inflates_the_window_split_and_not_the_score():
    frame = study(shuffled, windows=40, walk=1)
    score = claims_of(frame, KNeighborsClassifier(3)).same_session
    assert score.window_split > 0.85 and score.inflated and not score.above_chance
    assert score.gap.value == pytest.approx(score.window_split - score.value)
    assert score.counts == "stretches" and score.count == len(score.units) < 20


@pytest.mark.parametrize("how", ["trials", "recordings"])
def test_one_block_a_class_has_no_score_however_it_is_cut(how):
    frame = study([0] * 12 + [1] * 12, effect=3)
    if how == "recordings":
        frame = frame.assign(recording="take" + frame["trial"].astype(str), trial=None)
        frame["onset"] %= 6
    result = claims_of(frame)
    assert result.same_session is None
    assert "cannot tell the class from the time" in result.skipped[0].reason


@pytest.mark.parametrize("is_numbered_through", [True, False])
def test_recordings_of_one_label_need_a_known_order(is_numbered_through):
    frame = study(shuffled, effect=3)
    frame["label"] = frame["label"].map({0: "rest", 1: "task"})
    number = (
        frame["trial"] if is_numbered_through else frame.groupby("label")["trial"].rank("dense")
    )
    names = frame["label"] + "_" + number.astype(int).astype(str)
    result = claims_of(frame.assign(recording=names, trial=None, onset=frame["onset"] % 6))
    if is_numbered_through:
        assert result.same_session.above_chance
    else:
        assert result.same_session is None and "order is unknown" in result.skipped[0].reason


def test_an_unknown_order_is_marked_however_the_rows_lie():
    blocks, mixed = (study(labels, 1, list("1234")) for labels in ([0, 1], shuffled))
    untimed = [frame.drop(columns=["onset", "trial"]) for frame in (blocks, mixed)]
    in_files = blocks.assign(recording=blocks["label"].map({0: "rest", 1: "task"}))
    in_files["onset"] %= 6
    marked = [claims_of(own).next_session.is_order_unknown for own in (*untimed, in_files, blocks)]
    assert marked == [True, True, True, False]


@pytest.mark.parametrize(("people", "sessions"), [(1, "12"), (1, "1234"), (3, "12")])
def test_without_times_or_trials_the_order_of_the_rows_changes_nothing(people, sessions):
    frame = study(shuffled, people, list(sessions), effect=2).drop(columns=["onset", "trial"])
    orders = frame.sort_values("label"), frame.sample(frac=1, random_state=0)
    ours, theirs = map(claims_of, orders)
    if (people, sessions) == (1, "12"):  # the interval would have to count stretches
        assert ours.next_session is theirs.next_session is None
        assert all("dataset.time" in entry.reason for entry in theirs.skipped)
    else:
        assert ours.next_session.p == pytest.approx(theirs.next_session.p)
        assert ours.next_session.ci == pytest.approx(theirs.next_session.ci)


def test_drift_that_falls_and_rises_again_must_be_beaten_too():
    frame = study([0, 1, 0, 1, 1, 0, 1, 1, 0, 0], 12, windows=20)
    frame["x0"] += 8 * (frame["onset"] / 100 - 1) ** 2
    score = claims_of(frame).same_session
    assert score.value > 0.55 and not score.above_chance


def test_a_nearly_perfect_r2_has_a_finite_interval():
    frame = study(lambda person, rng: rng.normal(size=60), windows=1)
    frame["x0"] = frame["label"] + 1e-4 * frame["x1"] ** 2
    score = claims_of(frame, LinearRegression()).same_session
    assert 0.8 < score.ci[0] < score.value <= score.ci[1] <= 1


def test_a_label_that_follows_the_clock_must_beat_the_clock():
    only_drift = claims_of(study([0, 1, 0, 1], 40, windows=40, trend=2)).same_session
    assert 0.53 < only_drift.value < only_drift.score_to_beat + 0.02
    assert not only_drift.above_chance and only_drift.ci[0] <= 0.5
    assert claims_of(study([0, 1, 0, 1], 12, windows=20, effect=2)).same_session.above_chance


@pytest.mark.parametrize("sessions", [2, 5])
def test_one_person_with_a_perfect_score_is_above_chance(sessions):
    result = claims_of(study(shuffled, 1, list(map(str, range(sessions))), effect=20))
    assert result.next_session.counts == ("sessions" if sessions > 3 else "stretches")
    for score in (result.same_session, result.next_session):
        assert score.value == 1 and score.above_chance and score.ci[0] > 0.5


def test_a_number_is_scored_against_the_persons_own_mean():
    frame = study(lambda person, rng: 10.0 * person + rng.normal(size=24), 6, ["1", "2"])
    of_person = claims_of(frame, LinearRegression()).same_session
    assert of_person.value < 0.02 and not of_person.above_chance
    frame["x0"] += 2 * frame["label"]
    score = claims_of(frame, LinearRegression()).next_session
    assert score.above_chance and score.ci[0] < 0.8 < score.ci[1]
    assert score.metrics["correlation"].value == pytest.approx(0.8**0.5, abs=0.03)


def test_one_tested_session_cannot_rule_out_that_another_shifts_a_number():
    frame = study(lambda person, rng: rng.normal(size=48), 1, ["1", "2"])
    score = claims_of(frame, LinearRegression()).next_session
    reach = 1.41 * stats.t.ppf(0.975, score.count - 1) * 0.25
    assert score.ci[0] == pytest.approx(1 - (1 - score.value) * np.exp(reach))
    assert score.ci[1] < 0.1 and not score.above_chance


def test_what_cannot_be_tested_is_named():
    frame = study(shuffled, 4, ["1", "2"], effect=1)
    frame = frame[
        ~((frame["subject"] == "s02") & (frame["session"] == "2") & (frame["label"] == 1))
    ]
    result = claims_of(frame)
    assert (result.same_session.count, result.next_session.count) == (4, 3)
    assert len(result.findings) == 2
    assert all("s02, session 2, since not every class" in own.message for own in result.findings)
    unordered = claims_of(study(shuffled, 2, ["drug", "placebo"]))
    assert unordered.next_session is None and "which came first" in unordered.skipped[0].reason
    untimed = claims_of(study(shuffled).drop(columns=["onset", "trial"]))
    assert untimed.same_session is None and "order" in untimed.skipped[0].reason
