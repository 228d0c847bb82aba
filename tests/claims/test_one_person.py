"""One person's data through the readers, the checks, the Python interface and `init`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

import eegleak
from eegleak.analyses.ladder.compute import of_one_person
from eegleak.api.given import windows_of
from eegleak.cli.main import main
from eegleak.config.datasets import Table
from eegleak.config.loading import load_settings
from eegleak.core.claim_scores import Claimed, ClaimScore
from eegleak.core.design import ONE_PERSON
from eegleak.core.errors import InputError
from eegleak.core.results import Estimate
from eegleak.fitting import evaluate
from eegleak.sources.feature_table import read_table
from eegleak.splits import export_folds
from made import DATA, needs_data
from running import classifier, gathered

FEATURES = ["x0", "x1", "x2"]
PREFITTED = """
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

def model():
    scaler = StandardScaler().fit([[0, 0, 0], [1, 2, 3]])
    return make_pipeline(FrozenEstimator(scaler), LogisticRegression())
"""


def one(sessions=("1",), trials=20, effect=0.0, walk=0.0, seed=0):
    """Ten windows a trial, whose features take a random walk."""
    rng, parts = np.random.default_rng(seed), []
    for session in sessions:
        label = np.repeat(np.arange(trials) % 2, 10)
        X = rng.normal(size=(len(label), 3)) + walk * rng.normal(size=(len(label), 3)).cumsum(0)
        X[:, 0] += effect * label
        about = {"label": label, "session": session, "onset": np.arange(len(label), dtype=float)}
        parts.append(pd.DataFrame(X, columns=FEATURES).assign(**about))
    return pd.concat(parts, ignore_index=True)


def verdict_of(table, model=None, **more):
    about = {"sessions": table["session"], "times": table["onset"], "claim": "same_session"}
    return eegleak.verdict(table[FEATURES], table["label"], estimator=model, **about | more)


def test_drift_inflates_a_window_split_and_time_is_named():
    result = verdict_of(one(walk=5), KNeighborsClassifier(1))
    assert result["new_subjects"] is None and result["next_session"] is None
    same, ladder = result["same_session"], result["ladder"]
    assert same["inflated"] and not same["above_chance"]
    assert ladder["largest_part"] == "time" and ladder["identity"] is None
    assert (ladder["mixed"], ladder["blocked"]) == (same["window_split"], same["value"])


def test_a_true_effect_is_shown_with_no_threat():
    result = verdict_of(one(["9", "10"], effect=3), claim="next_session")
    assert result["next_session"]["above_chance"] and result["same_session"]["above_chance"]
    assert result["threats"] == [] and result["ladder"]["largest_part"] is None


def test_a_number_is_not_taken_for_one_extreme_person():
    table = one()
    table["label"] = table["x0"] + np.random.default_rng(1).normal(0, 0.5, len(table))
    result = verdict_of(table, label_type="number")
    assert result["same_session"]["above_chance"] and result["threats"] == []


def test_one_block_a_class_has_a_reason_and_no_score():
    result = verdict_of(one(trials=2, effect=3))
    assert result["same_session"] is None and result["ladder"] is None
    assert "cannot tell the class from the time" in result["skipped"][0]["reason"]


def test_empty_cells_that_follow_one_persons_label_are_a_threat():
    table = one()
    table.loc[(table["label"] == 1) & (table.index % 2 == 0), "x2"] = np.nan
    assert "label_follows_missing" in verdict_of(table)["threats"]


def test_a_few_lost_windows_are_not_counted_once_for_every_run():
    table = one()
    table.loc[[12, 13], FEATURES] = np.nan
    result = verdict_of(table)
    assert "label_follows_missing" not in result["threats"]
    assert {row["code"]: row["status"] for row in result["checklist"]}["missing"] == "unsure"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"claim": None}, "say whose each window is"),
        ({"claim": "new_people", "subjects": ["a"] * 200}, r"only one subject \(a\)"),
    ],
)
def test_one_person_is_never_assumed_or_held_out(given, message):
    with pytest.raises(InputError, match=message):
        verdict_of(one(), **given)


def test_the_step_for_the_session_joins_two_intervals():
    def score(value, below, above):
        gap = Estimate(value=0.95 - value, ci=[0.01, 0.5])
        ci = [value - below, value + above]
        return ClaimScore(value=value, ci=ci, above_chance=True, window_split=0.95, gap=gap)

    claimed = Claimed(same_session=score(0.9, 0.03, 0.05), next_session=score(0.6, 0.12, 0.04))
    ladder = of_one_person(claimed)
    assert ladder.session.ci == pytest.approx([0.3 - 0.05, 0.3 + 0.13])
    assert ladder.largest_part == "session"


def test_what_needs_several_people_is_skipped(tmp_path):
    one().assign(subject="s1").to_csv("t.csv", index=False)
    cohort = gathered({"kind": "table", "path": "t.csv", "time": "onset"})
    files = tmp_path / "folds.parquet", tmp_path / "folds.npz"
    (skipped,) = export_folds.run(cohort, "subject_held_out", {"folds": 6}, 0, *files).skipped
    assert skipped.reason == ONE_PERSON

    # A step that was fitted beforehand threatens the claims within a person too.
    Path("lab.py").write_text(PREFITTED)
    model = classifier("own", factory="lab.py:model")
    result = evaluate.run(cohort, model, "subject_held_out", files[1], tmp_path / "p.parquet")
    assert not result.scores and [found.code for found in result.findings] == ["prefitted_step"]


@pytest.mark.parametrize("column", [None, "subject", "Participant ID"])
def test_a_table_is_one_persons_only_if_no_column_names_people(tmp_path, column):
    table = one()
    if column:
        table[column] = np.repeat(["a", "b"], 100)
    table.to_csv(file := tmp_path / "t.csv", index=False)
    dataset = Table(kind="table", path="t.csv")
    dataset.may_be_one_person(True)
    if column == "Participant ID":
        with pytest.raises(InputError, match="'Participant ID' has 2 different values"):
            read_table(file, dataset)
    else:
        assert read_table(file, dataset)[0]["subject"].nunique() == (2 if column else 1)
    if not column:
        with pytest.raises(InputError, match="no column 'subject'"):
            read_table(file, Table(kind="table", path="t.csv"))


def test_run_needs_no_metadata_for_one_person():
    table = one()
    given = table[FEATURES], table["label"], None, {"time": "row"}, []
    assert windows_of(*given, may_lack_subject=True).rows["subject"].nunique() == 1
    with pytest.raises(InputError, match="nothing says whose"):
        windows_of(*given)


def test_same_session_gives_scikit_learn_the_verdicts_score():
    table, model = one(effect=1).sample(frac=1, random_state=0), LogisticRegression()
    X, y = table[FEATURES], table["label"]
    predicted = cross_val_predict(model, X, y, groups=table, cv=eegleak.SameSession())
    score = verdict_of(table, model)["same_session"]["value"]
    assert score == pytest.approx(balanced_accuracy_score(y, predicted))


def test_next_session_trains_on_a_persons_own_past():
    sessions = {"a": ["10", "2", "9"], "b": ["2", "9"], "c": ["2"]}
    table = pd.concat(one(own, 4).assign(subject=name) for name, own in sessions.items())
    sitting = (table["subject"] + table["session"]).to_numpy()
    with pytest.warns(match="leaves out c"):
        splits = list(eegleak.NextSession().split(table, table["label"], table))
    assert [(set(sitting[train]), set(sitting[test])) for train, test in splits] == [
        ({"a2"}, {"a9"}),
        ({"a2", "a9"}, {"a10"}),
        ({"b2"}, {"b9"}),
    ]


def test_site_held_out_gives_scikit_learn_the_verdicts_score():
    people = (one(trials=2, effect=1, seed=n).assign(subject=n, site=n % 3) for n in range(9))
    table, model = pd.concat(people), KNeighborsClassifier()
    X, y, cv = table[FEATURES], table["label"], eegleak.SiteHeldOut()
    scores = cross_val_score(model, X, y, groups=table, cv=cv)
    about = {"sites": table["site"], "claim": "new_sites", "repeats": 1, "folds": 3}
    result = eegleak.verdict(X, y, table["subject"], model, **about)
    assert len(scores) == 3 and result["new_sites"]["value"] == pytest.approx(scores.mean())
    with pytest.raises(InputError, match="as groups a DataFrame"):
        next(cv.split(X, y, table["subject"]))


@pytest.mark.parametrize(
    ("sessions", "claim"),
    [(["1"], "same_session"), (["1", "2"], "next_session"), (["red", "blue"], "same_session")],
)
def test_init_proposes_a_claim_for_one_person(sessions, claim, capsys):
    one(sessions).assign(subject="s1").to_csv("t.csv", index=False)
    main(["init", "t.csv"])
    assert load_settings([Path("eegleak.yaml")]).claim == claim
    assert "only one person was found" in capsys.readouterr().out


def test_init_mentions_new_sites(capsys):
    people = (one(trials=2, seed=n).assign(subject=f"s{n}", site="xy"[n % 2]) for n in range(6))
    pd.concat(people).to_csv("t.csv", index=False)
    main(["init", "t.csv"])
    assert load_settings([Path("eegleak.yaml")]).claim is None
    assert "set claim: new_sites" in capsys.readouterr().out


@needs_data
@pytest.mark.parametrize("has_ids", [False, True])
def test_init_takes_samples_for_one_persons_unless_a_column_parts_them(has_ids):
    table = pd.read_csv(DATA / "tables/eye_state.csv", nrows=4000)
    table.assign(**({"who": table.index // 2000} if has_ids else {})).to_csv("t.csv", index=False)
    main(["init", "t.csv"])
    if has_ids:
        assert "subject:   # FILL IN" in Path("eegleak.yaml").read_text("utf-8")
    else:
        settings = load_settings([Path("eegleak.yaml")])
        assert (settings.claim, settings.dataset.time) == ("same_session", "row")


def test_only_a_claim_within_a_person_does_without_subjects():
    one().to_csv("t.csv", index=False)
    dataset = {"kind": "table", "path": "t.csv", "time": "onset"}
    assert gathered(dataset, claim="same_session").design.is_one_person
    with pytest.raises(InputError, match="no column 'subject'"):
        gathered(dataset)
    one().assign(subject="s1").to_csv("t.csv", index=False)
    with pytest.raises(InputError, match=r"only one subject \(s1\)"):
        gathered(dataset, claim="new_people")


def test_a_model_that_needs_many_windows_is_skipped_within_people():
    table = pd.concat(one(trials=4, seed=n).assign(subject=n) for n in range(8))
    given = {"subjects": table["subject"], "claim": None, "repeats": 1, "folds": 2}
    result = verdict_of(table, KNeighborsClassifier(21), **given)
    assert result["new_subjects"] and result["skipped"][0]["analysis"] == "same_session"
