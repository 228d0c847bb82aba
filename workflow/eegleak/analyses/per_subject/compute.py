"""The job that scores each person from the saved predictions, and writes per_subject.tsv."""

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
from eegleak.statistics.intervals import bootstrap_mean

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
        entries.append(
            PersonScores(
                classifier=path.stem,
                metric=metric,
                subjects=len(scores),
                **scores.agg(["mean", "median", "min", "max"]).to_dict(),
                sd=scores.std(),
                below_chance=int((scores < design.chance - 1e-12).sum()),
                ci=bootstrap_mean(scores.to_numpy(), stream(seed, "bootstrap")),
                values=scores.to_dict(),
            )
        )
    everyone = pd.concat(rows) if rows else pd.DataFrame(columns=COLUMNS)
    write_tsv(table, everyone.assign(simulated=is_simulated))
    reason = "it needs predictions for the protocol subject_held_out"
    lacking = [name for name in classifiers if name not in [path.stem for path in predictions]]
    skipped = [Skipped(analysis="per_subject", classifier=name, reason=reason) for name in lacking]
    return Results(per_subject=entries, skipped=skipped)
