"""The job that scores the held-out predictions again, with the classes balanced."""

from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.analyses.adjusted import Adjusted, Results
from eegleak.analyses.verdict.held_out import HeldOutPredictions
from eegleak.cohort.covariates import (
    apart_from_site,
    as_columns,
    check_they_can_tell,
    typed_covariates,
)
from eegleak.cohort.loading import Cohort
from eegleak.core.design import Design
from eegleak.core.results import Skipped
from eegleak.core.wording import in_words
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.targets import target_of
from eegleak.statistics.balancing import Balanced
from eegleak.statistics.curves import with_curves
from eegleak.statistics.partial import Partialled

METHODS: dict[str, type[Balanced | Partialled]] = {"class": Balanced, "number": Partialled}


def run(
    cohort: Cohort, classifiers: list[str], drawn: list[Path], predictions: list[Path]
) -> Results:
    cohort.design.need_several_people()
    held_out = HeldOutPredictions(cohort, drawn, predictions)
    made = {name: held_out.of(name) for name in classifiers}
    return adjusted(cohort.design, typed_covariates(cohort.table), made)


def adjusted(design: Design, typed: pd.DataFrame, made: dict[str, list[Predictions]]) -> Results:
    """`made` has each classifier's held-out predictions."""
    X, kinds = as_columns(apart_from_site(design, typed))
    names = list(kinds)
    if design.site is not None and design.site.any():
        X = pd.concat([X, pd.get_dummies(design.site, dtype=float)], axis=1)
        if "site" not in names:
            names.append("site")
    if not names:
        return Results()
    check_they_can_tell(design, X, names)
    method = METHODS[target_of(design.truth).label_type]
    adjustment = method(design, with_curves(design, X.to_numpy(float)))
    people = len(np.unique(design.subject[X.notna().all(axis=1)]))
    result = Results(adjusted=[], skipped=[])
    if not adjustment.is_enough:
        reason = (
            f"{people} of the {len(design.subjects)} people have a value for {in_words(names)}, "
            "and too few of them are alike in that but differ in their label"
        )
        result.skipped.append(Skipped(analysis="adjusted", reason=reason))
    for name, draws in made.items():
        if not draws:
            continue  # the verdict says why
        score = adjustment.estimate(draws).as_score() if adjustment.is_enough else None
        result.adjusted.append(
            Adjusted(
                classifier=name,
                new_subjects=score,
                above_chance=score.is_above(design.chance) if score else None,
                effective_people=adjustment.effective,
                balanced_on=names,
                people=people,
            )
        )
    return result
