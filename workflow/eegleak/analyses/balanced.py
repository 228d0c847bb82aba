"""The study's control: the comparison again, with as many windows of each person and class."""

import numpy as np

from eegleak.analyses.subset import balanced_rows
from eegleak.cohort.loading import Cohort
from eegleak.core.files import Json
from eegleak.evaluation.budget import Budget
from eegleak.evaluation.protocols import make_folds
from eegleak.evaluation.scores import summarise
from eegleak.models.building import Classifier


def run(
    cohort: Cohort, classifier: Classifier, budget: Budget, protocol: str, options: Json
) -> Json:
    rows = balanced_rows(cohort.design, classifier.seed)
    learner, _ = budget.learner(classifier, cohort)
    design = cohort.design.subset(rows)
    folds = make_folds(design, protocol, options, classifier.seed)
    predictions = learner.subset(rows).predict(folds, with_scores=True)
    names = {"subset": "balanced", "protocol": protocol, "classifier": classifier.name}
    size = {
        "subjects": len(design.subjects),
        "windows": len(design),
        "windows_each": int(np.max(design.counts)),
        "left_out": sorted(set(cohort.design.subjects) - set(design.subjects)),
    }
    scores = summarise(design, predictions, protocol == "subject_held_out")
    return {"scores": [names | scores], "balanced": size}
