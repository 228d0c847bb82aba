"""The job that scores each person from the saved predictions, and writes per_subject.tsv."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from eegleak.analyses.per_subject import PersonScores, Results
from eegleak.cohort.loading import Cohort
from eegleak.core.design import Design
from eegleak.core.results import Skipped
from eegleak.core.seeds import stream
from eegleak.files.writing import write_tsv
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.saved_predictions import read_predictions
from eegleak.scoring.scores import person_scores
from eegleak.statistics.bootstrap import balanced_mean, bootstrap_interval

COLUMNS = ["subject", "classifier", "metric", "score"]


class People(NamedTuple):
    """A `table` with a row for each person, whose column `metric` is their score.

    The mean is that of `values` as (people, classes), weighted by `shares`. The bootstrap draws
    people within each `stratum`.
    """

    table: pd.DataFrame
    metric: str
    below_chance: int
    values: np.ndarray
    shares: np.ndarray
    stratum: np.ndarray


def run(
    cohort: Cohort,
    classifiers: list[str],
    predictions: list[Path],
    seed: int,
    is_simulated: bool,
    table: Path,
) -> Results:
    design, entries, rows = cohort.design, [], []
    for path in predictions:
        if len((made := read_predictions(path, cohort)).row):  # else the model was left out
            people = (_of_classes if design.values is None else _of_numbers)(design, made)
            entries.append(_summary(path.stem, design, people, stream(seed, "bootstrap")))
            cells = design.subjects, path.stem, people.metric, people.table[people.metric]
            rows.append(pd.DataFrame(dict(zip(COLUMNS, cells, strict=True))).join(people.table))
    everyone = pd.concat(rows) if rows else pd.DataFrame(columns=COLUMNS)
    write_tsv(table, everyone.assign(simulated=is_simulated))
    design.need_several_people()  # only now, since the table must exist
    reason = "it needs predictions for the protocol subject_held_out"
    lacking = [name for name in classifiers if name not in [path.stem for path in predictions]]
    skipped = [Skipped(analysis="per_subject", classifier=name, reason=reason) for name in lacking]
    return Results(per_subject=entries, skipped=skipped)


def _summary(name: str, design: Design, people: People, rng: np.random.Generator) -> PersonScores:
    scores = people.table[people.metric].set_axis(design.subjects).dropna()
    weights = (people.shares / people.shares.sum(axis=0)).sum(axis=1)
    # Midway between the lower and the upper median, as without weights.
    medians = np.quantile(scores, [0.5 - 1e-9, 0.5 + 1e-9], weights=weights, method="inverted_cdf")
    return PersonScores(
        classifier=name,
        metric=people.metric,
        subjects=len(scores),
        mean=balanced_mean(people.values, people.shares),
        median=medians.mean(),
        min=scores.min(),
        max=scores.max(),
        sd=np.sqrt(np.cov(scores, aweights=weights)),
        below_chance=people.below_chance,
        ci=bootstrap_interval(people.values, people.shares, people.stratum, rng),
        values=scores.to_dict(),
    )


def _of_classes(design: Design, made: Predictions) -> People:
    recalls, windows = person_scores(design, made), design.counts.sum(axis=1)
    main_class, has_one = design.counts.argmax(axis=1), (design.counts > 0).sum(axis=1) == 1
    table = pd.DataFrame({"balanced_accuracy": recalls.mean(axis=1)}).assign(
        share_correct=np.nansum(recalls * design.counts, axis=1) / windows,
        windows=windows,
        label=pd.Index(design.classes)[main_class].where(has_one),
    )
    if 2 * design.has_every_label.sum() > len(windows):
        metric, recalls = "balanced_accuracy", recalls[design.has_every_label]
        shares, stratum = np.ones(recalls.shape), np.zeros(len(recalls), int)
    else:
        # Someone who lacks a class has no balanced accuracy. A model that always names the larger
        # class is right for most people, so each class gets the same weight.
        metric, shares, stratum = "share_correct", design.shares, main_class
    below = (table[metric] < design.chance - 1e-12).sum()
    return People(table, metric, below, recalls, shares, stratum)


def _of_numbers(design: Design, made: Predictions) -> People:
    """A person's own R² can be anything, so this is their mean error in the label's unit."""
    truth = design.truth[made.row]
    errors = {"mae": np.abs(truth - made.predicted), "baseline_mae": np.abs(truth - made.baseline)}
    by_window = pd.DataFrame(errors).assign(label=truth, predicted=made.predicted)
    table = by_window.groupby(design.subject[made.row]).mean().assign(windows=design.counts[:, 0])
    own, below = table[["mae"]].to_numpy(), (table["mae"] > table["baseline_mae"]).sum()
    return People(table, "mae", below, own, np.ones(own.shape), np.zeros(len(own), int))
