"""The metrics. Each is a module here, with a line in `METRICS` or, for numbers, `NUMBER_METRICS`.

Those of the confusion matrix are written out, since an interval scores each of them once for
every cell, and scikit-learn's checks take a millisecond a call. Tests hold them to its values.
"""

from math import inf

from eegleak.evaluation.metrics import (
    accuracy,
    balanced_accuracy,
    correlation,
    f1,
    kappa,
    mae,
    r2,
    recall,
    roc_auc,
)
from eegleak.evaluation.metrics.weighted import Metric

METRICS = {
    "balanced_accuracy": Metric(balanced_accuracy.score, can_pool=True),
    "accuracy": Metric(accuracy.score, can_pool=True, is_by_split=False),
    "roc_auc": Metric(roc_auc.score, can_pool=False, influence=roc_auc.influence),
    "f1": Metric(f1.score, can_pool=True, is_by_split=False),
    "kappa": Metric(kappa.score, can_pool=True, is_by_split=False, lowest=-1),
    "sensitivity": Metric(recall.sensitivity, can_pool=True, is_by_split=False, most_classes=2),
    "specificity": Metric(recall.specificity, can_pool=True, is_by_split=False, most_classes=2),
}
NUMBER_METRICS = {
    "r2": Metric(
        r2.score,
        can_pool=True,
        influence=r2.influence,
        least_variance=r2.least_variance,
        lowest=-inf,
    ),
    "mae": Metric(mae.score, can_pool=True, influence=mae.influence, highest=inf),
    "correlation": Metric(
        correlation.score,
        can_pool=True,
        influence=correlation.influence,
        least_variance=correlation.least_variance,
        lowest=-1,
    ),
}
