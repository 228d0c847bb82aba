"""Covariates as columns that can follow a curve, as alpha power does over age."""

import numpy as np
from sklearn.preprocessing import SplineTransformer

from eegleak.core.design import Design, codes, first_of

PEOPLE_A_COLUMN = 10
MOST_COLUMNS = 6


def with_curves(design: Design, covariates: np.ndarray) -> np.ndarray:
    """Each column with more than two values becomes a quadratic spline. A NaN stays one.

    The spline is a parabola in a small cohort, and has more pieces as the people allow.
    """
    levels = [len(np.unique(column[~np.isnan(column)])) for column in covariates.T]
    allowed = len(design.subjects) // (PEOPLE_A_COLUMN * max(1, sum(n > 2 for n in levels)))
    parts = []
    for column, count in zip(covariates.T, levels, strict=True):
        if count <= 2:
            parts.append(column[:, None])
            continue
        known = ~np.isnan(column)
        each_once = column[known][first_of(codes(design.subject[known], column[known]))]
        places = np.linspace(0, 1, min(max(allowed, 2), MOST_COLUMNS, count - 1))
        knots = np.unique(np.quantile(each_once, places))
        spline = SplineTransformer(degree=2, knots=knots[:, None], include_bias=False)
        curves = np.full((len(column), len(knots)), np.nan)
        curves[known] = spline.fit_transform(column[known, None])
        parts.append(curves)
    return np.hstack(parts)
