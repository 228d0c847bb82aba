"""The job that scores each person from the saved predictions, and writes per_subject.tsv."""

import math
from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.analyses.per_subject import PersonScores, Results
from eegleak.cohort.loading import Cohort
from eegleak.core.files import write_tsv
from eegleak.core.results import Skipped
from eegleak.core.seeds import stream
from eegleak.evaluation.saved_predictions import read_predictions
from eegleak.evaluation.scores import person_recalls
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
    windows = design.counts.sum(axis=1)
    # Someone who lacks a class has no balanced accuracy.
    metric = (
        "balanced_accuracy"
        if 2 * design.counts.all(axis=1).sum() > len(windows)
        else "share_correct"
    )
    labels = [design.classes[c.argmax()] if (c > 0).sum() == 1 else None for c in design.counts]
    entries, rows = [], []
    for path in predictions:
        recalls = person_recalls(design, read_predictions(path, cohort))
        people = pd.DataFrame(
            {
                "subject": design.subjects,
                "classifier": path.stem,
                "metric": metric,
                "balanced_accuracy": recalls.mean(axis=1),
                "share_correct": np.nansum(recalls * design.counts, axis=1) / windows,
                "windows": windows,
                "label": labels,
            }
        )
        rows.append(people.assign(score=people[metric])[COLUMNS])
        scores = people.set_index("subject")[metric].dropna()
        stratum = np.zeros(len(scores), int)
        weights = np.ones(len(scores))
        if metric == "share_correct":
            # A model that always names the larger class is right for most people, so a plain mean
            # would lie above chance. Each class gets the same weight instead.
            stratum = design.counts.argmax(axis=1)
            weights = (design.shares / design.shares.sum(axis=0)).sum(axis=1)
            shares = design.shares
        else:
            recalls = recalls[design.counts.all(axis=1)]
            shares = np.ones(recalls.shape)
        entries.append(
            PersonScores(
                classifier=path.stem,
                metric=metric,
                subjects=len(scores),
                mean=balanced_mean(recalls, shares),
                median=_weighted_median(scores.to_numpy(), weights),
                min=scores.min(),
                max=scores.max(),
                sd=math.sqrt(np.cov(scores, aweights=weights)),
                below_chance=int((scores < design.chance - 1e-12).sum()),
                ci=bootstrap_interval(recalls, shares, stratum, stream(seed, "bootstrap")),
                values=scores.to_dict(),
            )
        )
    everyone = pd.concat(rows) if rows else pd.DataFrame(columns=COLUMNS)
    write_tsv(table, everyone.assign(simulated=is_simulated))
    reason = "it needs predictions for the protocol subject_held_out"
    lacking = [name for name in classifiers if name not in [path.stem for path in predictions]]
    skipped = [Skipped(analysis="per_subject", classifier=name, reason=reason) for name in lacking]
    return Results(per_subject=entries, skipped=skipped)


def _weighted_median(values: np.ndarray, weights: np.ndarray) -> float:
    """Midway between the lower and the upper one, as for a plain median."""
    halves = [0.5 - 1e-9, 0.5 + 1e-9]
    return float(np.quantile(values, halves, weights=weights, method="inverted_cdf").mean())
