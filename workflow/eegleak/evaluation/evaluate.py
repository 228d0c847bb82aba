"""The job that scores one classifier under one protocol, and saves its predictions."""

import warnings
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from eegleak.cohort.loading import Cohort
from eegleak.core.errors import InputError, NotApplicable
from eegleak.core.files import Json
from eegleak.core.findings import finding
from eegleak.core.folds import Folds
from eegleak.evaluation.learner import Learner
from eegleak.evaluation.outside import imported_predictions
from eegleak.evaluation.results import Evaluated, Scores, Tuning
from eegleak.evaluation.saved_predictions import prediction_table
from eegleak.evaluation.scores import summarise
from eegleak.evaluation.targets import target_of
from eegleak.models.building import Classifier


def run(
    cohort: Cohort,
    classifier: Classifier,
    protocol: str,
    masks: Path,
    predictions: Path,
    imported: Path | None = None,
) -> Evaluated:
    design, folds = cohort.design, Folds.load(masks)
    folds_id = str(np.load(masks)["folds_id"])
    names = {"protocol": protocol, "classifier": classifier.name}
    result = Evaluated()
    if not len(folds):  # the folds' own job has said why
        prediction_table(cohort, None).to_parquet(predictions, index=False)
        return result
    if imported:
        made = imported_predictions(imported, cohort.windows, design, folds, folds_id)
    else:
        learner = Learner.of(classifier, cohort)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ConvergenceWarning)
            try:
                made = learner.predict(folds, with_scores=True)
            except NotApplicable as reason:
                raise InputError(
                    f"classifiers: {reason}. Add people, or remove the model."
                ) from None
        for warning in caught:
            warnings.showwarning(
                warning.message, warning.category, warning.filename, warning.lineno
            )
        if any(warning.category is ConvergenceWarning for warning in caught):
            message = (
                f"'{classifier.name}' did not converge in some fits under {protocol}, so its score "
                "may be too low. Scale its input, or allow it more iterations."
            )
            result.findings.append(finding("not_converged", message))
    held_out = not any(np.isin(design.group[b], design.group[a]).any() for a, b in folds.rows())
    scores = summarise(design, made, held_out)
    result.scores = [Scores(subset="all", **names, **scores)]
    if classifier.model.tune:
        tuning = _tuning(learner, cohort, folds, scores[target_of(design.truth).metric])
        result.tuning = [Tuning(**names, **tuning)]

    prediction_table(cohort, made).assign(folds_id=folds_id).to_parquet(predictions, index=False)
    return result


def _tuning(learner: Learner, cohort: Cohort, folds: Folds, nested: float | None) -> Json:
    """Beside each fold's choice, what picking the setting by its test score would have claimed."""
    metric = target_of(cohort.design.truth).metric
    tried = [
        {"setting": setting, metric: summarise(cohort.design, fixed.predict(folds), False)[metric]}
        for setting, fixed in learner.candidates()
    ]
    best = None if nested is None else max(entry[metric] for entry in tried)
    return {
        "choices": learner.choices,
        "candidates": tried,
        "nested": nested,
        "tuned_on_test": best,
        "optimism": None if best is None or nested is None else best - nested,
    }
