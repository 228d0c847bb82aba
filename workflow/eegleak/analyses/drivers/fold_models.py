"""Each fold's fitted model."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import numpy as np

from eegleak.core.folds import Folds
from eegleak.fitting.learner import Learner


class _Keeping(Learner):
    """Keeps the model that it last applied."""

    def _apply(
        self, model: Any, test: np.ndarray, with_scores: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        self.model = model
        return super()._apply(model, test, with_scores)


def fold_models(learner: Learner, folds: Folds) -> Iterator[Any]:
    keeping = _Keeping(**{f.name: getattr(learner, f.name) for f in fields(learner) if f.init})
    for fold in range(len(folds)):
        keeping.fit_fold(folds, fold, with_scores=False)
        yield keeping.model
