"""Labels that name classes."""

from typing import Any

import numpy as np
import pandas as pd

from eegleak.core.design import Design, crosstab
from eegleak.core.errors import InputError, listing
from eegleak.core.folds import Folds, hold_out
from eegleak.scoring import class_scores
from eegleak.scoring.metrics import METRICS
from eegleak.scoring.metrics.weighted import Weighted
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.results import OverSplits
from eegleak.scoring.targets.base import Target
from eegleak.tables.spreadsheets import Sheet


class Classes(Target):
    label_type = "class"
    metric = "balanced_accuracy"
    score_name = "a balanced accuracy"
    metrics = METRICS

    def hold_out(
        self, units: np.ndarray, truth: np.ndarray, folds: int, rng: np.random.Generator
    ) -> Folds:
        return hold_out(units, truth, folds, rng)

    def can_learn(self, folds: Folds, truth: np.ndarray) -> bool:
        return bool(folds.class_counts(truth).all())

    def strata(self, design: Design) -> Design:
        return design

    def apply(
        self, model: Any, X: Any, truth: np.ndarray, with_scores: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        shape = len(X), truth.max() + 1
        scores = np.full(shape, np.nan)
        if with_scores and hasattr(model, "predict_proba"):
            scores = model.predict_proba(X)
        elif with_scores and hasattr(model, "decision_function"):
            scores = model.decision_function(X)
            scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        # Asking such a model again would only repeat its work.
        known = with_scores and getattr(model, "predicts_most_probable", False)
        predicted = scores.argmax(axis=1) if known else np.asarray(model.predict(X)).ravel()
        if len(predicted) != len(X) or not np.isin(predicted, truth).all():
            raise InputError("predict must return one class for each row.")
        if scores.shape != shape:
            raise InputError("it must give one score for each class.")
        # A model's scores come in the order of its own `classes_`.
        order = getattr(model, "classes_", None)
        if order is not None and len(order) == shape[1]:
            scores = scores[:, np.argsort(order)]
        return predicted.astype(np.int64), scores

    def collect(
        self,
        folds: Folds,
        predicted: np.ndarray,
        scores: np.ndarray | None,
        truth: np.ndarray,
        weight: np.ndarray | None,
    ) -> Predictions:
        return Predictions.of(folds.test, predicted, scores)

    def tuning_score(self, truth: np.ndarray, predicted: np.ndarray) -> float:
        return float(class_scores.recalls(truth, predicted, truth.max() + 1).mean())

    def rows(self, design: Design, predictions: Predictions, positive: int = 1) -> Weighted:
        truth, weights = design.y[predictions.row], design.weight[predictions.row]
        classes = len(design.classes)
        return Weighted(
            truth, predictions.predicted, predictions.scores, weights, classes, positive
        )

    def unit_scores(self, rows: Weighted, unit: np.ndarray, unit_weights: np.ndarray) -> np.ndarray:
        cell, cells = unit * rows.classes + rows.truth, len(unit_weights) * rows.classes
        hits = np.bincount(cell, rows.truth == rows.predicted, cells)
        return class_scores.ratio(hits, np.bincount(cell, minlength=cells)).reshape(
            -1, rows.classes
        )

    def score_alone(self, rows: Weighted) -> float:
        return float(np.nanmean(class_scores.ratio(rows.confusion.diagonal(), rows.class_weights)))

    def window_variance(self, higher: np.ndarray, lower: np.ndarray) -> np.ndarray:
        return higher * (1 - higher) + lower * (1 - lower)

    def one_a_person(self, rows: Weighted, design: Design, people: Design) -> Weighted:
        """The class that most of a person's windows got, with their mean scores.

        A tie goes to the tied class with the highest mean score, or else to the first by name.
        """
        votes = crosstab(design.subject, rows.predicted, rows.classes)
        scores, preference = None, np.zeros(votes.shape)
        if rows.scores is not None:
            means = [np.bincount(design.subject, own * rows.weights) for own in rows.scores.T]
            scores = np.column_stack(means)
            preference = np.nan_to_num(scores)
        is_tied = votes == votes.max(axis=1, keepdims=True)
        predicted = np.where(is_tied, preference, -np.inf).argmax(axis=1)
        return Weighted(people.y, predicted, scores, people.weight, rows.classes, rows.positive)

    def summarise(self, design: Design, predictions: Predictions) -> OverSplits:
        return class_scores.summarise(design, predictions)

    def as_columns(self, design: Design, predictions: Predictions) -> pd.DataFrame:
        table = pd.DataFrame(predictions.scores, columns=_score_columns(design), dtype=float)
        table.insert(0, "predicted", pd.Index(design.classes)[predictions.predicted])
        return table

    def from_columns(self, design: Design, saved: pd.DataFrame) -> dict[str, np.ndarray]:
        return {
            "predicted": pd.Index(design.classes).get_indexer(saved["predicted"]),
            "scores": saved[_score_columns(design)].to_numpy(float),
        }

    def imported(
        self, design: Design, sheet: Sheet, truth: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray | None, bool]:
        classes, named = pd.Index(design.classes), sheet.text("predicted")
        predicted = classes.get_indexer(named)
        if (predicted < 0).any():
            raise InputError(
                f"{sheet.path}: predicted holds {listing(named[predicted < 0].unique())}. "
                f"Use the labels {listing(design.classes)}."
            )
        scores = np.full((len(named), len(classes)), np.nan)
        if any(column.lower().startswith("score_") for column in sheet.cells):
            scores = sheet.numbers(_score_columns(design)).to_numpy()
            if np.isnan(scores).any() and not np.isnan(scores).all():
                raise InputError(f"{sheet.path}: some scores are empty. Give all of them, or none.")
        agrees = (
            not sheet.find("label") or (classes.get_indexer(sheet.text("label")) == truth).all()
        )
        return predicted, scores, bool(agrees)


def _score_columns(design: Design) -> list[str]:
    return [f"score_{label}" for label in design.classes]
