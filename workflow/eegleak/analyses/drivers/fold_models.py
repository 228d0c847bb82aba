"""Each fold's fitted model. A slow one is not trained a second time."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from eegleak.core.errors import NotApplicable
from eegleak.core.folds import Folds
from eegleak.fitting.by_fold import kept_model
from eegleak.fitting.learner import Learner


def fold_models(
    learner: Learner, folds: Folds, kept: Sequence[Path] = (), may_fit: bool = True
) -> Iterator[Any]:
    """`kept` are the files of the jobs that have fitted these folds."""
    for fold in range(len(folds)):
        if (model := kept_model(kept, fold)) is not None:
            yield model
        elif may_fit:
            yield learner.fit_fold(folds, fold, with_scores=False, with_model=True).model
        else:
            raise NotApplicable(
                "its fitted models could not be kept, and it is slow to fit on this data. To run "
                f"it, set refit_anyway: [{learner.name}]"
            )
