"""The metrics of predicted classes. Each is a module here, with a line in `METRICS`.

Those of the confusion matrix are written out, since an interval scores each of them once for
every cell, and scikit-learn's checks take a millisecond a call. Tests hold them to its values.
"""

from eegleak.evaluation.metrics import accuracy, balanced_accuracy, f1, kappa, recall, roc_auc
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
