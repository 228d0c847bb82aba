"""The job that scores one classifier under one protocol on the balanced subset."""

import numpy as np

from eegleak.analyses.balanced import Results, Subset
from eegleak.analyses.balanced.subset import balanced_rows
from eegleak.cohort.loading import Cohort
from eegleak.core.files import Json
from eegleak.evaluation.budget import Budget
from eegleak.evaluation.protocols import make_folds
from eegleak.evaluation.results import Scores
from eegleak.evaluation.scores import summarise
from eegleak.models.building import Classifier


def run(
    cohort: Cohort, classifier: Classifier, budget: Budget, protocol: str, options: Json
) -> Results:
    rows = balanced_rows(cohort.design, classifier.seed)
    learner, _ = budget.learner(classifier, cohort)
    design = cohort.design.subset(rows)
    folds = make_folds(design, protocol, options, classifier.seed)
    predictions = learner.subset(rows).predict(folds, with_scores=True)
    names = {"subset": "balanced", "protocol": protocol, "classifier": classifier.name}
    subset = Subset(
        subjects=len(design.subjects),
        windows=len(design),
        windows_each=np.max(design.counts),
        left_out=sorted(set(cohort.design.subjects) - set(design.subjects)),
    )
    scores = summarise(design, predictions, protocol == "subject_held_out")
    return Results(scores=[Scores(**names, **scores)], balanced=subset)
