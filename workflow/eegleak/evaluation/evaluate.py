"""The job that scores one classifier under one protocol, and saves its predictions."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from eegleak.cohort.loading import Cohort
from eegleak.core.design import Design
from eegleak.core.errors import InputError, NotApplicable
from eegleak.core.files import Json
from eegleak.core.findings import finding
from eegleak.core.folds import Folds
from eegleak.evaluation import inner_splits
from eegleak.evaluation.by_fold import Task, predictions_of
from eegleak.evaluation.learner import Learner
from eegleak.evaluation.outside import imported_predictions
from eegleak.evaluation.predictions import Predictions
from eegleak.evaluation.results import Evaluated, Scores, Tuning
from eegleak.evaluation.saved_predictions import prediction_table
from eegleak.evaluation.scores import summarise
from eegleak.evaluation.targets import target_of
from eegleak.models.building import Classifier
from eegleak.models.prefitted import prefitted_steps


def tasks(cohort: Cohort, classifier: Classifier, masks: Path) -> list[Task]:
    """The model on the protocol's folds and, if it is tuned, each of its settings too."""
    learner, folds = Learner.of(classifier, cohort), Folds.load(masks)
    fixed = [Task(candidate, folds) for _, candidate in learner.candidates() if learner.grid]
    return [Task(learner, folds, with_scores=True), *fixed]


def run(
    cohort: Cohort,
    classifier: Classifier,
    protocol: str,
    masks: Path,
    predictions: Path,
    imported: Path | None = None,
    fitted: Sequence[Path] = (),
) -> Evaluated:
    design, folds = cohort.design, Folds.load(masks)
    folds_id = str(np.load(masks)["folds_id"])
    names = {"protocol": protocol, "classifier": classifier.name}
    result = Evaluated()
    if not len(folds) or classifier.left_out:  # an earlier job has said why
        prediction_table(cohort, None).to_parquet(predictions, index=False)
        return result
    if imported:
        made = imported_predictions(imported, cohort.windows, design, folds, folds_id)
    else:
        listed = tasks(cohort, classifier, masks)
        try:
            made, *of_each_setting = predictions_of(listed, fitted)
        except NotApplicable as reason:
            raise InputError(f"classifiers: {reason}. Add people, or remove the model.") from None
        learner = listed[0].learner
        result.findings += inner_splits.findings_of(learner.name, learner.estimator, len(design))
        if not learner.converged:
            message = (
                f"'{classifier.name}' did not converge in some fits under {protocol}, so its score "
                "may be too low. Scale its input, or allow it more iterations."
            )
            result.findings.append(finding("not_converged", message, classifier=classifier.name))
        result.findings += prefitted_steps(classifier.name, learner.estimator)
    held_out = not any(np.isin(design.group[b], design.group[a]).any() for a, b in folds.rows())
    scores = summarise(design, made, held_out)
    result.scores = [Scores(subset="all", **names, **scores)]
    if classifier.model.tune:
        result.tuning = [Tuning(**names, **_tuning(learner, design, of_each_setting, scores))]

    prediction_table(cohort, made).assign(folds_id=folds_id).to_parquet(predictions, index=False)
    return result


def _tuning(learner: Learner, design: Design, made: list[Predictions], scores: Json) -> Json:
    """Beside each fold's choice, what picking the setting by its test score would have claimed."""
    metric = target_of(design.truth).metric
    tried = [
        {"setting": setting, metric: summarise(design, own, False)[metric]}
        for (setting, _), own in zip(learner.candidates(), made, strict=True)
    ]
    nested = scores[metric]
    best = None if nested is None else max(entry[metric] for entry in tried)
    return {
        "choices": learner.choices,
        "candidates": tried,
        "nested": nested,
        "tuned_on_test": best,
        "optimism": None if best is None or nested is None else best - nested,
    }
