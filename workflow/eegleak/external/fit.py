"""Fit a model once on the whole training cohort, and predict the external one."""

from dataclasses import replace
from typing import Any

import numpy as np

from eegleak.core.design import Design
from eegleak.core.findings import Finding, finding
from eegleak.core.folds import Folds
from eegleak.features.stacked import RowsOnDisk
from eegleak.fitting.learner import Learner
from eegleak.scoring.predictions import Predictions


def predicted(learner: Learner, design: Design, X: Any) -> tuple[Predictions, list[Finding]]:
    """One fold whose test rows are `X`. Their labels are not even given."""
    known, rows = len(design), np.arange(len(design) + len(X))
    both = replace(
        learner,
        X=_TwoFiles(learner.X, X, rows) if isinstance(X, RowsOnDisk) else np.vstack([learner.X, X]),
        y=np.pad(learner.y, (0, len(X))),
        weight=np.pad(design.weight, (0, len(X))),
    )
    fold = Folds.partition(np.where(rows < known, -1, 0), np.pad(design.group, (0, len(X))))
    made, findings = both.predict(fold, with_scores=True), []
    if not both.converged:
        message = (
            f"'{learner.name}' did not converge on the whole training cohort, so its external "
            "score may be too low. Scale its input, or allow it more iterations."
        )
        findings.append(finding("not_converged", message, classifier=learner.name))
    return replace(made, row=made.row - known), findings


class _TwoFiles(RowsOnDisk):
    """The rows of one file and then of another, read only when a model asks for them."""

    def __init__(self, first: RowsOnDisk, second: RowsOnDisk, rows: np.ndarray) -> None:
        super().__init__(first.path, first.header, rows)
        self.first, self.second = first, second

    def __getitem__(self, rows: np.ndarray | slice) -> RowsOnDisk:
        chosen = self.rows[rows]
        if (chosen < len(self.first)).all():
            return self.first[chosen]
        assert (chosen >= len(self.first)).all(), "nothing may see both cohorts"
        return self.second[chosen - len(self.first)]
