"""The job that scores one classifier under one protocol on the balanced subset."""

from collections.abc import Sequence
from pathlib import Path

from eegleak.analyses.balanced import Results, Subset
from eegleak.analyses.balanced.subset import balanced_rows
from eegleak.cohort.loading import Cohort
from eegleak.config.protocols import Options
from eegleak.fitting.budget import Budget
from eegleak.fitting.by_fold import Task, predictions_of
from eegleak.models.building import Classifier
from eegleak.scoring.results import Scores
from eegleak.scoring.scores import summarise
from eegleak.splits.protocols import make_folds


def tasks(
    cohort: Cohort, classifier: Classifier, budget: Budget, protocol: str, options: Options
) -> list[Task]:
    cohort.design.need_several_people()
    rows = balanced_rows(cohort.design, classifier.seed)
    learner, _ = budget.learner(classifier, cohort)
    folds = make_folds(cohort.design.subset(rows), protocol, options, classifier.seed)
    return [Task(learner.subset(rows), folds, with_scores=True)]


def run(
    cohort: Cohort,
    classifier: Classifier,
    budget: Budget,
    protocol: str,
    options: Options,
    fitted: Sequence[Path] = (),
) -> Results:
    (predictions,) = predictions_of(tasks(cohort, classifier, budget, protocol, options), fitted)
    design = cohort.design.subset(balanced_rows(cohort.design, classifier.seed))
    subset = Subset(
        subjects=len(design.subjects),
        windows=len(design),
        windows_each=design.counts.max(),
        left_out=sorted(set(cohort.design.subjects) - set(design.subjects)),
    )
    scores = summarise(design, predictions).model_dump()
    entry = Scores(subset="balanced", protocol=protocol, classifier=classifier.name, **scores)
    return Results(scores=[entry], balanced=subset)
