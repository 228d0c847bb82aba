"""The job that scores logistic regression on the covariates alone."""

import numpy as np
import pandas as pd

from eegleak.analyses.covariates import CovariatesAlone, Results
from eegleak.cohort.loading import Cohort
from eegleak.core.errors import NotApplicable, listing
from eegleak.core.results import Estimate
from eegleak.core.spreadsheets import EMPTY_NUMBERS, MAYBE_THOUSANDS
from eegleak.core.window_table import covariate_column
from eegleak.evaluation.learner import Learner
from eegleak.evaluation.scores import person_recalls
from eegleak.models.classic import logistic
from eegleak.models.costs import DRAWS
from eegleak.statistics.intervals import estimate
from eegleak.statistics.refits import held_out_draws


def run(cohort: Cohort, names: list[str], folds: int, seed: int) -> Results:
    design = cohort.design
    typed = pd.read_parquet(cohort.table, columns=[covariate_column(name) for name in names])
    columns, kinds = [], {}
    for name, (_, text) in zip(names, typed.items(), strict=True):
        text = text.mask(text.str.lower().isin(EMPTY_NUMBERS))
        with_comma = text[text.str.contains(",", na=False)]
        if len(with_comma) and with_comma.str.fullmatch(MAYBE_THOUSANDS).all():
            raise NotApplicable(
                f"'{name}' has {with_comma.iloc[0]}, which could be a fraction or thousands. "
                "Save the column without commas"
            )
        numbers = pd.to_numeric(text.str.replace(",", "."), errors="coerce")
        numbers = numbers.where(np.isfinite(numbers))
        odd = text[text.notna() & numbers.isna()]
        if 0 < len(odd) < numbers.count():
            raise NotApplicable(
                f"'{name}' mixes numbers with {listing(odd.unique())}. Correct or empty those cells"
            )
        kinds[name] = "category" if len(odd) else "number"
        columns.append(pd.get_dummies(text.str.casefold()) if len(odd) else numbers)
    X = pd.concat(columns, axis=1).astype(float)
    if X.nunique().max() < 2:
        raise NotApplicable(f"{listing(names)} is the same or empty for everyone")
    if design.counts.all() and X.groupby(design.subject).nunique().max(axis=None) <= 1:
        raise NotApplicable(
            "everyone has every class, so what stays the same within a person, such as "
            f"{listing(names)}, cannot tell the classes apart"
        )
    learner = Learner("covariates", logistic(), X.to_numpy(), design.y, seed)
    draws = held_out_draws(design, folds, seed, DRAWS["cheap"])
    recalls = np.array([person_recalls(design, learner.predict(draw)) for draw in draws])
    score = Estimate(**estimate(design, recalls).as_score())
    above = score.is_above(design.chance)
    return Results(
        covariates=CovariatesAlone(columns=kinds, new_subjects=score, above_chance=above)
    )
