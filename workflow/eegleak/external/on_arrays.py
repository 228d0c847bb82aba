"""The whole claim in memory, for the Python interface and the validation."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from eegleak.cohort.copies import find_copies
from eegleak.core.claim_scores import Claimed
from eegleak.core.design import Design
from eegleak.core.errors import InputError
from eegleak.external import fit, matching, scores
from eegleak.external.overlap import Sample, compared
from eegleak.fitting.learner import Learner
from eegleak.fitting.refits import Refits


def on_external(
    learner: Learner,
    training: Sample,
    windows: pd.DataFrame,
    features: pd.DataFrame,
    X: np.ndarray | None = None,
    refits: Refits | None = None,
    positive: str | None = None,
    rename_classes: Mapping[str, str] | None = None,
) -> Claimed:
    """Fit `learner` on all of `training`, and test it on the cohort of `windows` and `features`.

    `windows` needs `subject`, `recording` and `label` (text, or floats for a number). `X` is the
    model's input, where that is not the features. `refits` give the fall and the gap.
    """
    design, windows = training.design, windows.reset_index(drop=True)
    features, findings = matching.same_columns(features, list(training.features.columns))
    if design.values is None:
        labels, renamed = matching.same_classes(
            windows["label"], design.classes, rename_classes or {}
        )
        windows, findings = windows.assign(label=labels), findings + renamed
    X = features.to_numpy(float) if X is None else X
    if X.shape[1:] != learner.X.shape[1:]:
        raise InputError(
            f"external: each window has the shape {X.shape[1:]}, and the model was trained on "
            f"{learner.X.shape[1:]}. Give both cohorts the same channels, rate and length."
        )
    other = Design.of(windows, copies=find_copies(windows, features)[0])
    found, of_overlap = compared(training, Sample(windows, other, features))
    made, of_fit = fit.predicted(learner, design, X)
    result = scores.claimed(
        learner.name, design, other, made, found, refits, positive, learner.seed
    )
    result.findings = [*findings, *of_overlap, *of_fit, *result.findings]
    return result
