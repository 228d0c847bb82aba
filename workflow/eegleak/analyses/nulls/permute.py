"""The job that scores a model on some of the permuted labels, under one protocol."""

import numpy as np

from eegleak.cohort.loading import Cohort
from eegleak.core.files import Json
from eegleak.evaluation.budget import Budget
from eegleak.evaluation.by_fold import Task
from eegleak.models.building import Classifier
from eegleak.statistics.null_scores import FAST_PATHS, label_free_folds, permuted_scores
from eegleak.statistics.relabelling import Permutations

# How many permutations take as long as one plain fit.
AT_ONCE = {"logistic": 20, "ridge": 100, "svm": 4}


def tasks(
    cohort: Cohort,
    classifier: Classifier,
    budget: Budget,
    protocol: str,
    options: Json,
    start: int,
    stop: int,
) -> list[Task]:
    """About as much work as the job's, for the forecast."""
    learner, _ = budget.learner(classifier, cohort, hundreds=True)
    folds = label_free_folds(cohort.design, protocol, options, classifier.seed)
    return [Task(learner, folds)] * -((start - stop) // AT_ONCE.get(classifier.name, 1))


def run(
    cohort: Cohort,
    classifier: Classifier,
    budget: Budget,
    protocol: str,
    options: Json,
    start: int,
    stop: int,
) -> Json:
    permutations = Permutations(cohort.design, classifier.seed)
    learner, _ = budget.learner(classifier, cohort, hundreds=True)
    rows = permutations.rows
    if len(rows) < len(cohort.design):
        learner = learner.subset(rows)
    folds = label_free_folds(cohort.design.subset(rows), protocol, options, classifier.seed)
    labels = permutations.arrangements(start, stop)[:, rows]
    fast = FAST_PATHS.get(classifier.name)
    scores = permuted_scores(learner, folds, labels, fast) if len(labels) else np.empty(0)
    entry = {"classifier": classifier.name, "protocol": protocol, "splits": len(folds)}
    return {"permuted": [entry | {"scores": scores}]}
