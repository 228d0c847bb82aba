"""Scores from predictions, whatever the kind of label. One that the rows cannot give is None."""

from collections.abc import Iterable

import numpy as np

from eegleak.core.design import Design
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.results import OverSplits
from eegleak.scoring.targets import target_of


def person_scores(design: Design, predictions: Predictions) -> np.ndarray:
    """Each person's recall of each class, or their part in R², as `Target.unit_scores`."""
    return scores_by(design.subject, design, predictions)


def scores_of_draws(design: Design, draws: Iterable[Predictions]) -> np.ndarray:
    """The same for each draw of the folds, as (draws, people, classes)."""
    return np.array([person_scores(design, predictions) for predictions in draws])


def scores_by(unit: np.ndarray, design: Design, predictions: Predictions) -> np.ndarray:
    """The same for any units of windows."""
    target = target_of(design.truth)
    rows = target.rows(design, predictions)
    return target.unit_scores(rows, unit[predictions.row], np.bincount(unit, design.weight))


def summarise(design: Design, predictions: Predictions) -> OverSplits:
    return target_of(design.truth).summarise(design, predictions)
