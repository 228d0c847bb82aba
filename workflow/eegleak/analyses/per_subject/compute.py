"""The job that scores each person from the saved predictions, and writes per_subject.tsv."""

import math
from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.analyses.per_subject import PersonScores, Results
from eegleak.cohort.loading import Cohort
from eegleak.core.design import Design
from eegleak.core.files import Json, write_tsv
from eegleak.core.results import Skipped
from eegleak.core.seeds import stream
from eegleak.evaluation.predictions import Predictions
from eegleak.evaluation.saved_predictions import read_predictions
from eegleak.evaluation.scores import person_scores
from eegleak.evaluation.targets import target_of
from eegleak.statistics.bootstrap import balanced_mean, bootstrap_interval

COLUMNS = [
    "subject",
    "classifier",
    "metric",
    "score",
    "balanced_accuracy",
    "share_correct",
    "windows",
    "label",
]


def run(
    cohort: Cohort,
    classifiers: list[str],
    predictions: list[Path],
    seed: int,
    is_simulated: bool,
    table: Path,
) -> Results:
    design = cohort.design
    scored = SCORERS[target_of(design.truth).label_type]
    entries, rows = [], []
    for path in predictions:
        made = read_predictions(path, cohort)
        if not len(made.row):  # the model was left out
            continue
        people, figures = scored(design, made, stream(seed, "bootstrap"))
        metric = figures["metric"]
        scores = pd.Series(people[metric].to_numpy(), design.subjects).dropna()
        named = {"subject": design.subjects, "classifier": path.stem, "metric": metric}
        rows.append(pd.DataFrame(named).assign(score=people[metric]).join(people))
        entries.append(
            PersonScores(
                classifier=path.stem,
                subjects=len(scores),
                min=scores.min(),
                max=scores.max(),
                values=scores.to_dict(),
                **figures,
            )
        )
    everyone = pd.concat(rows) if rows else pd.DataFrame(columns=COLUMNS)
    write_tsv(table, everyone.assign(simulated=is_simulated))
    reason = "it needs predictions for the protocol subject_held_out"
    lacking = [name for name in classifiers if name not in [path.stem for path in predictions]]
    skipped = [Skipped(analysis="per_subject", classifier=name, reason=reason) for name in lacking]
    return Results(per_subject=entries, skipped=skipped)


def _of_classes(
    design: Design, made: Predictions, rng: np.random.Generator
) -> tuple[pd.DataFrame, Json]:
    recalls, windows = person_scores(design, made), design.counts.sum(axis=1)
    people = pd.DataFrame(
        {
            "balanced_accuracy": recalls.mean(axis=1),
            "share_correct": np.nansum(recalls * design.counts, axis=1) / windows,
            "windows": windows,
            "label": [
                design.classes[own.argmax()] if (own > 0).sum() == 1 else None
                for own in design.counts
            ],
        }
    )
    if 2 * design.has_every_label.sum() > len(windows):
        metric, recalls = "balanced_accuracy", recalls[design.has_every_label]
        shares, stratum = np.ones(recalls.shape), np.zeros(len(recalls), int)
    else:
        # Someone who lacks a class has no balanced accuracy. A model that always names the larger
        # class is right for most people, so each class gets the same weight.
        metric, shares, stratum = "share_correct", design.shares, design.counts.argmax(axis=1)
    scores, weights = people[metric].dropna(), (shares / shares.sum(axis=0)).sum(axis=1)
    return people, {
        "metric": metric,
        "mean": balanced_mean(recalls, shares),
        "median": _weighted_median(scores.to_numpy(), weights),
        "sd": math.sqrt(np.cov(scores, aweights=weights)),
        "below_chance": int((scores < design.chance - 1e-12).sum()),
        "ci": bootstrap_interval(recalls, shares, stratum, rng),
    }


def _of_numbers(
    design: Design, made: Predictions, rng: np.random.Generator
) -> tuple[pd.DataFrame, Json]:
    """A person's own R² can be anything, so this is their mean error in the label's unit."""
    truth = design.truth[made.row]
    errors = {"mae": np.abs(truth - made.predicted), "baseline_mae": np.abs(truth - made.baseline)}
    by_person = pd.DataFrame(errors | {"label": truth, "predicted": made.predicted})
    people = by_person.groupby(design.subject[made.row]).mean().assign(windows=design.counts[:, 0])
    own = people[["mae"]].to_numpy()
    return people, {
        "metric": "mae",
        **people["mae"].agg(["mean", "median"]).to_dict(),
        "sd": people["mae"].std(),
        "below_chance": int((people["mae"] > people["baseline_mae"]).sum()),
        "ci": bootstrap_interval(own, np.ones(own.shape), np.zeros(len(own), int), rng),
    }


SCORERS = {"class": _of_classes, "number": _of_numbers}


def _weighted_median(values: np.ndarray, weights: np.ndarray) -> float:
    """Midway between the lower and the upper one, as for a plain median."""
    halves = [0.5 - 1e-9, 0.5 + 1e-9]
    return float(np.quantile(values, halves, weights=weights, method="inverted_cdf").mean())
