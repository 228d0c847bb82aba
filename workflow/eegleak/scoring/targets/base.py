"""The questions that a kind of label answers."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from eegleak.core.design import Design
from eegleak.core.folds import Folds
from eegleak.scoring.metrics.weighted import Metric
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.results import OverSplits
from eegleak.tables.spreadsheets import Sheet


class Target(ABC):
    """`metric` names the score that claims are made in, and `score_name` is its name in a sentence.

    `rows` are predictions in the form that this kind's `metrics` take.
    """

    label_type: ClassVar[str]
    metric: ClassVar[str]
    score_name: ClassVar[str]
    metrics: ClassVar[dict[str, Metric]]

    @abstractmethod
    def hold_out(
        self, units: np.ndarray, truth: np.ndarray, folds: int, rng: np.random.Generator
    ) -> Folds:
        """Folds that keep each unit whole, and are alike in their labels."""

    @abstractmethod
    def can_learn(self, folds: Folds, truth: np.ndarray) -> bool:
        """Whether every training set holds what a model needs."""

    @abstractmethod
    def strata(self, design: Design) -> Design:
        """The design with the classes whose shares the ladder keeps alike on every rung."""

    @abstractmethod
    def apply(
        self, model: Any, X: Any, truth: np.ndarray, with_scores: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """A fitted model's predictions and scores. `truth` is all labels, to check them against."""

    @abstractmethod
    def collect(
        self,
        folds: Folds,
        predicted: np.ndarray,
        scores: np.ndarray | None,
        truth: np.ndarray,
        weight: np.ndarray | None,
    ) -> Predictions:
        """Those of all folds together. `weight` is each window's, so that people count equally."""

    @abstractmethod
    def tuning_score(self, truth: np.ndarray, predicted: np.ndarray) -> float:
        """Higher is better."""

    @abstractmethod
    def rows(self, design: Design, predictions: Predictions, positive: int = 1) -> Any:
        """With each person weighing 1."""

    @abstractmethod
    def unit_scores(self, rows: Any, unit: np.ndarray, unit_weights: np.ndarray) -> np.ndarray:
        """As (units, classes), NaN where nothing was tested.

        Their weighted mean is the score, and their spread is its uncertainty. With classes they are
        recalls, and numbers have a single column.
        """

    @abstractmethod
    def score_alone(self, rows: Any) -> float | None:
        """The score of these rows by themselves, over the classes that they have."""

    @abstractmethod
    def window_variance(self, higher: np.ndarray, lower: np.ndarray) -> np.ndarray:
        """The most that one window adds to the variance of a difference of `unit_scores`."""

    @abstractmethod
    def one_a_person(self, rows: Any, design: Design, people: Design) -> Any:
        """One prediction for each person, from `rows` in the order of the windows."""

    @abstractmethod
    def summarise(self, design: Design, predictions: Predictions) -> OverSplits:
        """Each split's scores, and those over all splits, with every window counting equally."""

    @abstractmethod
    def as_columns(self, design: Design, predictions: Predictions) -> pd.DataFrame:
        """`predicted` and the columns after it in a file of predictions."""

    @abstractmethod
    def from_columns(self, design: Design, saved: pd.DataFrame) -> dict[str, np.ndarray]:
        """The fields of `Predictions` that `as_columns` wrote."""

    @abstractmethod
    def imported(
        self, design: Design, sheet: Sheet, truth: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray | None, bool]:
        """Predictions and scores from a user's file, and whether its labels, if any, are right."""
