"""Labels that are numbers: age, a clinical score, a rating."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from eegleak.core.design import Design, codes
from eegleak.core.errors import InputError
from eegleak.core.folds import Folds, deal
from eegleak.scoring.class_scores import ratio
from eegleak.scoring.metrics.of_numbers import NUMBER_METRICS, r2, r2_influence
from eegleak.scoring.metrics.weighted import NumericPredictions
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.results import OverSplits, SplitScores
from eegleak.scoring.targets.base import Target
from eegleak.tables.spreadsheets import Sheet

STRATA_A_PERSON = 3
MOST_POINTS = 400
FITTING_NOISE = 0.02
# Labels in a user's own predictions may have been saved with fewer digits.
SAME_WITHIN_SDS = 0.01


class Numbers(Target):
    label_type = "number"
    metric = "r2"
    score_name = "an R²"
    metrics = NUMBER_METRICS

    def hold_out(
        self, units: np.ndarray, truth: np.ndarray, folds: int, rng: np.random.Generator
    ) -> Folds:
        """Units are ranked by their mean label, and each run of `folds` is dealt to the folds."""
        means = np.bincount(units, (truth - truth.mean()) / (truth.std() or 1)) / np.bincount(units)
        # Rounded, so that the label's unit cannot decide a tie.
        rank = np.argsort(np.lexsort((rng.random(len(means)), means.round(9))))
        folds = max(2, min(folds, len(means)))
        runs = (rank + rng.integers(folds) * (len(means) % folds > 0)) // folds
        return Folds.partition(deal(runs, folds, rng)[units], units)

    def can_learn(self, folds: Folds, truth: np.ndarray) -> bool:
        return bool(folds.train.any(axis=1).all())

    def strata(self, design: Design) -> Design:
        """The low, middle and high thirds of each person's own labels."""
        ranks = pd.Series(design.truth).groupby(design.subject).rank()
        places = (ranks - 0.5) / design.counts[design.subject, 0]
        thirds = codes((places * STRATA_A_PERSON).astype(int))
        return replace(design, y=thirds, classes=list(map(str, range(thirds.max() + 1))))

    def apply(
        self, model: Any, X: Any, truth: np.ndarray, with_scores: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        predicted = np.asarray(model.predict(X), dtype=float).ravel()
        if len(predicted) != len(X) or not np.isfinite(predicted).all():
            raise InputError("predict must return one finite number for each row.")
        return predicted, np.empty((len(X), 0))

    def collect(
        self,
        folds: Folds,
        predicted: np.ndarray,
        scores: np.ndarray | None,
        truth: np.ndarray,
        weight: np.ndarray | None,
    ) -> Predictions:
        made = Predictions.of(folds.test, predicted)
        weight = np.ones(len(truth)) if weight is None else weight
        means = np.array([np.average(truth[own], weights=weight[own]) for own in folds.train])
        return replace(made, baseline=means[made.split])

    def tuning_score(self, truth: np.ndarray, predicted: np.ndarray) -> float:
        return -float(np.mean((truth - predicted) ** 2))

    def rows(
        self, design: Design, predictions: Predictions, positive: int = 1
    ) -> NumericPredictions:
        assert predictions.baseline is not None
        truth, split = design.truth[predictions.row], predictions.split
        untested = len(design) - np.bincount(split)
        centre = (design.truth.sum() - np.bincount(split, truth)) / np.maximum(untested, 1)
        weights = design.weight[predictions.row]
        return NumericPredictions(
            truth, predictions.predicted, predictions.baseline, centre[split], weights
        )

    def unit_scores(
        self, rows: NumericPredictions, unit: np.ndarray, unit_weights: np.ndarray
    ) -> np.ndarray:
        """R² is a ratio, so a unit's score is R² plus its pull on it (Tukey's pseudo-value)."""
        sizes = np.bincount(unit, minlength=len(unit_weights))
        rows = replace(rows, weights=(unit_weights / np.maximum(sizes, 1))[unit])
        if (score := r2(rows)) is None:
            return np.full((len(sizes), 1), np.nan)
        pulls = np.bincount(unit, r2_influence(rows) * rows.weights.sum(), len(sizes))
        return (score + ratio(pulls, sizes))[:, None]

    def score_alone(self, rows: NumericPredictions) -> float | None:
        return self.metrics[self.metric].score(rows)

    def window_variance(self, higher: np.ndarray, lower: np.ndarray) -> np.ndarray:
        """Two squared errors differ by about twice the error times the predictions' difference.

        The square of that difference is about the fall itself, and some noise of fitting.
        """
        apart = abs(np.nanmean(higher) - np.nanmean(lower)) + FITTING_NOISE
        return np.full(higher.shape, 4 * (1 - np.nanmean(lower)) * apart)

    def one_a_person(
        self, rows: NumericPredictions, design: Design, people: Design
    ) -> NumericPredictions:
        """The mean of a person's predictions."""
        fields = rows.predicted, rows.baseline, rows.centre
        predicted, baseline, centre = (
            np.bincount(design.subject, v * rows.weights) for v in fields
        )
        return NumericPredictions(people.truth, predicted, baseline, centre, people.weight)

    def summarise(self, design: Design, predictions: Predictions) -> OverSplits:
        """R² and the error are over all test rows, since a few people's own R² means little.

        `points` is an even sample of the predictions, for drawing.
        """
        rows = replace(self.rows(design, predictions), weights=np.ones(len(predictions.row)))
        splits = [
            SplitScores(split=k, test_windows=size, **self._scored(rows[predictions.split == k]))
            for k, size in zip(*np.unique(predictions.split, return_counts=True), strict=True)
        ]
        shown = rows[np.unique(np.linspace(0, len(rows.truth) - 1, MOST_POINTS).astype(int))]
        points = {"true": shown.truth.tolist(), "predicted": shown.predicted.tolist()}
        return OverSplits(pooled=True, splits=splits, points=points, **self._scored(rows))

    def as_columns(self, design: Design, predictions: Predictions) -> pd.DataFrame:
        columns = {"predicted": predictions.predicted, "baseline": predictions.baseline}
        return pd.DataFrame(columns, dtype=float)

    def from_columns(self, design: Design, saved: pd.DataFrame) -> dict[str, np.ndarray]:
        return {name: saved[name].to_numpy(float) for name in ("predicted", "baseline")}

    def imported(
        self, design: Design, sheet: Sheet, truth: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray | None, bool]:
        given = sheet.numbers(["predicted", *["label"] * bool(sheet.find("label"))])
        if (empty := given["predicted"].isna()).any():
            raise InputError(
                f"{sheet.path}: predicted is empty in row {empty.idxmax()}. Fill it in."
            )
        off = np.abs(given.get("label", truth) - truth)
        agrees = bool((off <= SAME_WITHIN_SDS * design.truth.std()).all())
        return given["predicted"].to_numpy(), None, agrees

    def _scored(self, rows: NumericPredictions) -> dict[str, float | None]:
        return {name: metric.score(rows) for name, metric in self.metrics.items()}
