"""The job that scores the simplest model on the covariates alone."""

import pandas as pd

from eegleak.analyses.covariates import CovariatesAlone, Results
from eegleak.cohort.covariates import as_columns, check_they_can_tell, typed_covariates
from eegleak.cohort.loading import Cohort
from eegleak.core.design import Design
from eegleak.fitting.learner import Learner
from eegleak.fitting.refits import Shortcut, held_out_draws
from eegleak.models.costs import DRAWS
from eegleak.models.simplest import SIMPLEST
from eegleak.scoring.scores import scores_of_draws
from eegleak.scoring.targets import target_of
from eegleak.statistics.intervals import estimate


def run(cohort: Cohort, names: list[str], folds: int, seed: int) -> Results:
    cohort.design.need_several_people()
    typed = typed_covariates(cohort.table)[names]
    return Results(covariates=alone(cohort.design, typed, folds, seed))


def alone(
    design: Design, typed: pd.DataFrame, folds: int, seed: int, quick: Shortcut | None = None
) -> CovariatesAlone:
    X, kinds = as_columns(typed)
    check_they_can_tell(design, X, list(kinds))
    model = SIMPLEST[target_of(design.truth).label_type]()
    learner = Learner("covariates", model, X.to_numpy(), design.truth, seed, weight=design.weight)
    draws = held_out_draws(design, folds, seed, DRAWS["cheap"])
    predict = quick(learner) if quick else learner.predict_each
    score = estimate(design, scores_of_draws(design, predict(draws))).as_score()
    above = score.is_above(design.chance)
    return CovariatesAlone(columns=kinds, new_subjects=score, above_chance=above)
