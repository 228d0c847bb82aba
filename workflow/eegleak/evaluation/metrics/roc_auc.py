"""The area under the ROC curve."""

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import roc_auc_score

from eegleak.evaluation.metrics.weighted import Weighted


def score(rows: Weighted) -> float | None:
    """How often a row of a class outscores a row of the rest, as the mean over classes."""
    if rows.scores is None or np.isnan(rows.scores).any() or not rows.class_weights.all():
        return None
    members = rows.truth[:, None] == np.arange(rows.classes)
    # scikit-learn refuses an infinite score, such as the logarithm of a probability of 0.
    return float(roc_auc_score(members, rankdata(rows.scores, axis=0), sample_weight=rows.weights))
