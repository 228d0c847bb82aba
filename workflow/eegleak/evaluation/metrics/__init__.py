"""The metrics of `scores`. Each is a module here, with a line in `METRICS`."""

from eegleak.evaluation.metrics import balanced_accuracy, roc_auc
from eegleak.evaluation.metrics.weighted import Metric

METRICS = {
    "balanced_accuracy": Metric(balanced_accuracy.score, can_pool=True),
    "roc_auc": Metric(roc_auc.score, can_pool=False),
}
