"""What a run's scores are called, what they mean, and where chance lies.

The page, the terminal and the figures all ask here. It imports nothing heavy.
"""

import math
from dataclasses import dataclass

from eegleak.core.wording import Show, amount, number


@dataclass(frozen=True)
class MetricWords:
    """`name` is as within a sentence, and `meaning` ends one that starts "It is"."""

    name: str
    meaning: str
    show: Show = number

    @property
    def title(self) -> str:
        return self.name[0].upper() + self.name[1:]


@dataclass(frozen=True, kw_only=True)
class Scale(MetricWords):
    """The metric of the claims, whose key in the summary is `key`, and the words that go with it.

    `companion` is the metric that is drawn beside it, with its own chance level. `adjusted` has a
    place for the covariates' names.
    """

    key: str
    article: str
    chance: float
    lowest: float
    companion: tuple[str, float]
    has_classes: bool
    adjusted: str
    by_person: str


METRICS = {
    "balanced_accuracy": MetricWords(
        "balanced accuracy",
        "the share of each class that the model got right, averaged over the classes",
    ),
    "accuracy": MetricWords(
        "accuracy", "the share of all answers that were right, so a large class can carry it"
    ),
    "sensitivity": MetricWords(
        "sensitivity", "the share of the positive class that the model found"
    ),
    "specificity": MetricWords(
        "specificity", "the share of the other class that the model got right"
    ),
    "roc_auc": MetricWords(
        "ROC-AUC",
        "how often the model rates a member of a class above a non-member, where 0.5 is chance",
    ),
    "f1": MetricWords(
        "F1", "a blend of how much of a class was found, and how often naming it was right"
    ),
    "kappa": MetricWords(
        "Cohen's kappa", "agreement with the true labels, where 0 is chance and 1 is perfect"
    ),
    "r2": MetricWords(
        "R²",
        "the share of the squared error that the model saves, compared with always guessing the "
        "training people's mean",
    ),
    "mae": MetricWords(
        "mean absolute error",
        "how far a prediction is off on average, in the label's own unit",
        amount,
    ),
    "correlation": MetricWords(
        "correlation",
        "how well predictions rise and fall with the label, even if they are far off in size",
    ),
}
METRIC_NAMES = {key: metric.title for key, metric in METRICS.items()}


def scale_for(label_type: str, classes: int) -> Scale:
    if label_type == "number":
        return Scale(
            **vars(METRICS["r2"]),
            key="r2",
            article="an",
            chance=0.0,
            lowest=-math.inf,
            companion=("correlation", 0.0),
            has_classes=False,
            adjusted="With {} accounted for",
            by_person="one prediction a person",
        )
    return Scale(
        **vars(METRICS["balanced_accuracy"]),
        key="balanced_accuracy",
        article="a",
        chance=1 / classes,
        lowest=0.0,
        companion=("roc_auc", 0.5),
        has_classes=True,
        adjusted="With the classes balanced on {}",
        by_person="one decision a person",
    )
