"""Weights under which the classes agree in age, sex, site and the like."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from eegleak.core.design import Design, codes, first_of
from eegleak.scoring.predictions import Predictions
from eegleak.statistics.intervals import Statistic, weighted_estimate

# Nearly no penalty: the means agree exactly only at the unpenalised fit.
LOOSE = 1e6
FEWEST_EFFECTIVE = 3
LEAST_OVERLAP = 1.0


def overlap_weights(design: Design, covariates: np.ndarray) -> np.ndarray:
    """Each window's weight, from covariates as (windows, columns). Rows with a NaN get 0.

    With e(k) the probability of class k given the covariates, a person of class c weighs
    1 / e(c) / Σ 1 / e(k). With two classes that is the probability of the class that they do not
    have (Li, Morgan and Zaslavsky 2018; Li and Li 2019).
    """
    known = np.flatnonzero(~np.isnan(covariates).any(axis=1))
    weights = np.zeros(len(design))
    if len(np.unique(design.y[known])) < len(design.classes):
        return weights
    alike = codes(design.y[known], *covariates[known].T)
    first = known[first_of(alike)]
    X, y = StandardScaler().fit_transform(covariates[first]), design.y[first]
    model = LogisticRegression(C=LOOSE, tol=1e-8, max_iter=2000)
    model.fit(X, y, sample_weight=np.bincount(alike, design.weight[known]))
    inverse = 1 / np.maximum(model.predict_proba(X), 1e-300)
    own = inverse[np.arange(len(y)), y] / inverse.sum(axis=1)
    weights[known] = design.weight[known] * own[alike]
    return weights


def effective_people(design: Design, weights: np.ndarray) -> tuple[float, bool]:
    """How many people of equal weight the score rests on (Kish), and whether that is enough.

    Classes that do not overlap leave next to no weight at all, whoever carries it.
    """
    shares = np.bincount(design.cell, weights, design.counts.size).reshape(design.counts.shape)
    totals = shares.sum(axis=0)
    if totals.min() < LEAST_OVERLAP * 1e-3:
        return 0.0, False
    shares = shares / totals
    by_class = 1 / (shares**2).sum(axis=0)
    overall = len(totals) ** 2 / (shares.sum(axis=1) ** 2).sum()
    return float(overall), bool(
        by_class.min() >= FEWEST_EFFECTIVE and totals.min() >= LEAST_OVERLAP
    )


def balanced_estimate(design: Design, weights: np.ndarray, draws: list[Predictions]) -> Statistic:
    """Balanced accuracy of the same held-out predictions, with these weights."""

    def by_cell(rows: np.ndarray) -> np.ndarray:
        sums = np.bincount(design.cell[rows], weights[rows], design.counts.size)
        return sums.reshape(design.counts.shape)

    shares = by_cell(np.arange(len(design)))
    right = [by_cell(draw.row[design.y[draw.row] == draw.predicted]) for draw in draws]
    recalls = np.array(right) / np.where(shares > 0, shares, np.nan)
    return weighted_estimate(design, shares, recalls, design.group_of_subject)


class Balanced:
    """The three steps above, behind the same face as `Partialled` has for numbers."""

    def __init__(self, design: Design, covariates: np.ndarray) -> None:
        self.design, self.weights = design, overlap_weights(design, covariates)
        self.effective, self.is_enough = effective_people(design, self.weights)

    def estimate(self, draws: list[Predictions]) -> Statistic:
        return balanced_estimate(self.design, self.weights, draws)
