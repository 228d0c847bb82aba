"""What a run's scores are called, what they mean, and where chance lies.

The page, the terminal and the figures all ask here. It imports nothing heavy.
"""

from dataclasses import dataclass

from eegleak.core.files import Json


@dataclass(frozen=True)
class Metric:
    """`name` is as within a sentence, and `meaning` ends one that starts "It is"."""

    name: str
    meaning: str

    @property
    def title(self) -> str:
        return self.name[0].upper() + self.name[1:]


@dataclass(frozen=True)
class Scale(Metric):
    """The metric of the claims, whose key in the summary is `key`."""

    key: str
    article: str
    chance: float
    lowest: float = 0.0
    highest: float = 1.0


METRICS = {
    "balanced_accuracy": Metric(
        "balanced accuracy",
        "the share of each class that the model got right, averaged over the classes",
    ),
    "accuracy": Metric(
        "accuracy", "the share of all answers that were right, so a large class can carry it"
    ),
    "sensitivity": Metric("sensitivity", "the share of the positive class that the model found"),
    "specificity": Metric("specificity", "the share of the other class that the model got right"),
    "roc_auc": Metric(
        "ROC-AUC",
        "how often the model rates a member of a class above a non-member, where 0.5 is chance",
    ),
    "f1": Metric(
        "F1", "a blend of how much of a class was found, and how often naming it was right"
    ),
    "kappa": Metric(
        "Cohen's kappa", "agreement with the true labels, where 0 is chance and 1 is perfect"
    ),
}
METRIC_NAMES = {key: metric.title for key, metric in METRICS.items()}


def scale_of(summary: Json) -> Scale:
    key = "balanced_accuracy"
    chance = 1 / len(summary["data"]["classes"])
    return Scale(METRICS[key].name, METRICS[key].meaning, key, "a", chance)
