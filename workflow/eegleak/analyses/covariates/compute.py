"""The job that scores logistic regression on the covariates alone."""

import numpy as np

from eegleak.analyses.covariates import CovariatesAlone, Results
from eegleak.cohort.covariates import as_columns, check_they_can_tell, typed_covariates
from eegleak.cohort.loading import Cohort
from eegleak.core.results import Estimate
from eegleak.evaluation.learner import Learner
from eegleak.evaluation.scores import person_recalls
from eegleak.models.classic import logistic
from eegleak.models.costs import DRAWS
from eegleak.statistics.intervals import estimate
from eegleak.statistics.refits import held_out_draws


def run(cohort: Cohort, names: list[str], folds: int, seed: int) -> Results:
    design = cohort.design
    X, kinds = as_columns(typed_covariates(cohort.table)[names])
    check_they_can_tell(design, X, names)
    learner = Learner("covariates", logistic(), X.to_numpy(), design.y, seed)
    draws = held_out_draws(design, folds, seed, DRAWS["cheap"])
    recalls = np.array([person_recalls(design, learner.predict(draw)) for draw in draws])
    score = Estimate(**estimate(design, recalls).as_score())
    above = score.is_above(design.chance)
    return Results(
        covariates=CovariatesAlone(columns=kinds, new_subjects=score, above_chance=above)
    )
