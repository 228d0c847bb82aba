import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from eegleak.cli.main import main
from eegleak.core.errors import InputError
from eegleak.predict.check import check_predictions


def predictions(classes=("control", "patient"), people=12):
    """Three folds of people, who have unequal numbers of windows."""
    rng = np.random.default_rng(0)
    who = np.repeat(np.arange(people), rng.integers(3, 12, people))
    y, names = (who // 3) % len(classes), np.array(classes)
    odds = np.exp(np.eye(len(classes))[y] + rng.normal(size=(len(y), len(classes))))
    table = pd.DataFrame(odds / odds.sum(axis=1, keepdims=True), columns=names).add_prefix("score_")
    said = names[odds.argmax(axis=1)]
    return table.assign(
        subject=[f"s{p}" for p in who], label=names[y], predicted=said, split=who % 3
    )


def with_training(tested):
    trained = [tested.loc[tested["split"] != k, ["subject"]].assign(split=k) for k in range(3)]
    return pd.concat([tested.assign(role="test"), pd.concat(trained).assign(role="train")])


def checked(table, **options):
    table.to_csv("p.csv", index=False)
    return check_predictions(Path("p.csv"), **options)


def values(result):
    return {key: own.value for key, own in result.metrics.items() if own}


def weights(table):
    return {"sample_weight": 1 / table.groupby("subject")["label"].transform("size")}


@pytest.mark.parametrize("classes", [("control", "patient"), ("a", "b", "c")])
def test_classes_agree_with_scikit_learn_where_windows_are_tested_twice(classes):
    once = predictions(classes)
    table = pd.concat([once, once[::3].assign(split=3, predicted=classes[0])])
    y, said, each = table["label"], table["predicted"], weights(table)
    f1 = {"pos_label": "patient"} if len(classes) == 2 else {"average": "macro"}
    areas = [metrics.roc_auc_score(y == c, table[f"score_{c}"], **each) for c in classes]
    expected = {
        "balanced_accuracy": metrics.balanced_accuracy_score(y, said, **each),
        "accuracy": metrics.accuracy_score(y, said, **each),
        "kappa": metrics.cohen_kappa_score(y, said, **each),
        "f1": metrics.f1_score(y, said, **f1, **each),
        "roc_auc": np.mean(areas),
    }
    result = checked(table)
    assert {key: values(result)[key] for key in expected} == pytest.approx(expected)
    assert result.new_subjects.ci[0] < expected["balanced_accuracy"] < result.new_subjects.ci[1]
    assert "tested in several splits" in result.notes[0]


def test_numbers_agree_with_scikit_learn():
    table = predictions()[["subject", "split"]]
    y = table["subject"].str[1:].astype(int) * 3 + 40
    said = 0.6 * y + 25 + np.random.default_rng(1).normal(0, 4, len(y))
    table = table.assign(label=y, predicted=said)
    each = weights(table)
    spread = np.cov(y, said, aweights=each["sample_weight"])
    assert values(checked(with_training(table))) == pytest.approx(
        {
            "r2": metrics.r2_score(y, said, **each),
            "mae": metrics.mean_absolute_error(y, said, **each),
            "correlation": spread[0, 1] / np.sqrt(spread[0, 0] * spread[1, 1]),
        }
    )


def test_the_exit_status_and_the_json_follow_the_split(capsys):
    honest = with_training(predictions())
    leaky = pd.concat([honest, honest[:1].assign(role="train")])
    partial = honest.query("role == 'test' or split != 1")
    for table, status, held_out, words in (
        (honest, 0, True, "OK"),
        (leaky, 1, False, "in both train and test: s0"),
        (predictions(), 2, None, "cannot know that people were held out"),
        (partial, 2, None, "cannot know"),
    ):
        table.to_csv("p.csv", index=False)
        assert main(["check-predictions", "p.csv", "--json", "out.json"]) == status
        assert words in capsys.readouterr().out
        saved = json.loads(Path("out.json").read_text())
        assert saved["held_out"] is held_out
        assert (saved["new_subjects"] is None) == (status == 1)
    assert main(["check-predictions", "p.csv", "--json", "p.csv"]) == 2
    assert len(pd.read_csv("p.csv")) == len(partial)


@pytest.mark.parametrize(
    "names",
    [
        {"subject": "Participant ID", "label": "y_true", "predicted": "y_pred", "split": "fold"},
        {"role": "split", "split": "cv_fold", "label": "Actual", "predicted": "Predicted label"},
        {"role": "kind", "score_control": "proba_0", "score_patient": "proba_1"},
        {"score_control": "other", "score_patient": "y_prob"},
        {"score_control": "y_prob", "score_patient": "other"},
        {"score_control": "std_prob_patient", "score_patient": "mean_prob_patient"},
        {"score_control": "Control probability", "score_patient": "other"},
    ],
)
def test_columns_are_found_as_people_name_them(names):
    table = with_training(predictions())
    result = checked(table.rename(columns=names))
    assert result.held_out
    assert values(result) == pytest.approx(values(checked(table)))


def test_numbered_scores_are_not_taken_for_the_classes_of_those_numbers():
    table = predictions(("1", "2"))
    renamed = table.rename(columns={"score_1": "proba_0", "score_2": "proba_1"})
    renamed["predicted"] = renamed["predicted"].astype(float)
    assert values(checked(renamed)) == values(checked(table))
    assert "roc_auc" not in values(checked(renamed.drop(columns="proba_0")))


def test_the_confidence_in_whichever_class_was_predicted_gives_no_area():
    table = predictions()
    scores = table.filter(like="score_")
    result = checked(table.drop(columns=scores.columns).assign(proba=scores.max(axis=1)))
    assert result.metrics["roc_auc"] is None
    assert "not clear which class" in result.notes[0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.rename(columns={"label": "y"}).assign(target=1), "could be in y, target"),
        (lambda t: t.drop(columns="subject"), "whose row it is"),
        (lambda t: t.assign(predicted=t["predicted"].str.upper()), "Spell the classes alike"),
        (lambda t: t.assign(predicted=t["predicted"].shift()), "no value in row 2"),
        (lambda t: t.assign(label=t.index % 2, predicted=t["score_patient"]), "probabilities"),
        (lambda t: t.assign(label=t.index, predicted=t.index), "classes or a quantity"),
        (lambda t: pd.concat([t.assign(model=m) for m in "ab"]), "several models"),
        (lambda t: t.assign(label="control", predicted="control"), "nothing to score"),
    ],
)
def test_a_doubt_is_a_message(change, message):
    with pytest.raises(InputError, match=message):
        checked(change(predictions()))


@pytest.mark.parametrize(("name", "cut"), [("epoch", 0), ("epoch", 5), ("C", 0), ("iteration", 0)])
@pytest.mark.parametrize("one_row_each", [False, True])
def test_repeated_predictions_are_not_pooled(name, cut, one_row_each):
    once = predictions().drop_duplicates("subject") if one_row_each else predictions()
    if one_row_each and cut:
        once = once.assign(split=once["subject"])
    table = pd.concat([once.assign(**{name: 1}), once.assign(**{name: 2}).iloc[cut:]])
    with pytest.raises(InputError, match=f"several values of '{name}'"):
        checked(table)
    assert "are pooled" in checked(table.rename(columns={name: "seed"})).notes[-1]


def test_columns_that_are_not_used_are_named(capsys):
    table = predictions().drop(columns="score_control")
    table = table.assign(epoch=table.groupby("subject").cumcount(), age=table["subject"].str[1:])
    result = checked(table.rename(columns={"score_patient": "patient_score"}))
    assert result.metrics["roc_auc"] is None and "as in score_patient" in result.notes[0]
    main(["check-predictions", "p.csv"])
    assert "not used: patient_score, epoch, age." in capsys.readouterr().out


def test_repeats_and_models_are_kept_apart():
    table = predictions()
    again = table.assign(split=(table["split"] + 1) % 3)
    both = pd.concat([with_training(table).assign(repeat=0), with_training(again).assign(repeat=1)])
    models = pd.concat([both.assign(model="a"), both.assign(model="b", predicted="control")])
    result = checked(models, model="a")
    assert (result.held_out, result.splits) == (True, 6)
    assert values(result) == pytest.approx(values(checked(table)))


def test_people_whom_a_run_found_in_both_cohorts_are_left_out():
    table = predictions()
    is_known = table["subject"] == "s0"
    result = checked(table.assign(in_both=is_known))
    assert result.people == 11 and any("s0" in note for note in result.notes)
    assert values(result) == values(checked(table[~is_known]))
