"""What is left of a numeric score once the covariates have explained what they can."""

import numpy as np

from eegleak.core.design import Design
from eegleak.core.errors import NotApplicable
from eegleak.scoring.metrics.weighted import NumericPredictions
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.targets import target_of
from eegleak.statistics.intervals import Statistic, estimate
from eegleak.statistics.usual_metrics import weighted

FEWEST_EFFECTIVE = 6
LEAST_SHARE_LEFT = 0.01


class Partialled:
    """Labels and predictions, each less its least-squares fit on the covariates.

    The R² of what remains of the predictions for what remains of the labels is a partial R². A
    model that only tracks the covariates leaves noise, and scores 0 or less.
    """

    def __init__(self, design: Design, covariates: np.ndarray) -> None:
        self.design, self.known = design, ~np.isnan(covariates).any(axis=1)
        columns = covariates[self.known]
        if not len(columns):
            raise NotApplicable("nobody has a value for every covariate")
        columns = (columns - columns.mean(axis=0)) / np.maximum(columns.std(axis=0), 1e-300)
        self.root = np.sqrt(design.weight[self.known])
        columns = np.column_stack([np.ones(len(columns)), columns]) * self.root[:, None]
        axes, strength, _ = np.linalg.svd(columns, full_matrices=False)
        self.axes = axes[:, strength > 1e-8 * strength.max()]
        self.truth = self._residual(design.truth)
        people = len(np.unique(design.subject[self.known]))
        self.effective = float(max(0, people - self.axes.shape[1] + 1))
        is_left = self.truth.var() > LEAST_SHARE_LEFT * design.truth.var()
        self.is_enough = bool(is_left and self.effective >= FEWEST_EFFECTIVE)

    def estimate(self, draws: list[Predictions]) -> Statistic:
        design, none = self.design, np.zeros(len(self.truth))
        person, weights = design.subject[self.known], design.weight[self.known]
        scores = []
        for draw in draws:
            rows = weighted(design, draw)
            left = NumericPredictions(
                self.truth, self._residual(rows.predicted - rows.centre), none, none, weights
            )
            scores.append(
                target_of(design.truth).unit_scores(left, person, np.ones(len(design.subjects)))
            )
        return estimate(design, np.array(scores))

    def _residual(self, values: np.ndarray) -> np.ndarray:
        scaled = values[self.known] * self.root
        return (scaled - self.axes @ (self.axes.T @ scaled)) / self.root
