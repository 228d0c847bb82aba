"""The job that refits a model on one draw of the ladder's folds, for the ladder and the verdict."""

from pathlib import Path

import numpy as np

from eegleak.cohort.loading import Cohort
from eegleak.core.files import Json
from eegleak.evaluation.budget import Budget
from eegleak.evaluation.saved_predictions import prediction_table
from eegleak.models.building import Classifier
from eegleak.models.costs import DRAWS
from eegleak.statistics.refits import STIMULUS_FOLDS, refit_draws


def run(
    cohort: Cohort,
    classifier: Classifier,
    budget: Budget,
    folds: int,
    draw: int,
    is_asked_for: bool,
    predictions: Path,
    stimulus_folds: int = STIMULUS_FOLDS,
) -> Json:
    # The file stays empty for a model that is not refitted on this draw.
    prediction_table(cohort, None).to_parquet(predictions, index=False)
    learner, is_dear = budget.learner(classifier, cohort)
    if is_dear and draw >= DRAWS["dear"] and not is_asked_for:
        return {}
    (made,) = refit_draws(
        cohort.design, learner.predict_each, folds, classifier.seed, [draw], stimulus_folds
    )
    prediction_table(cohort, made.pop("predictions")).to_parquet(predictions, index=False)
    made["recalls"] = {
        name: np.where(np.isnan(values), None, values) for name, values in made["recalls"].items()
    }
    return {"draws": [{"classifier": classifier.name, **made}]}
