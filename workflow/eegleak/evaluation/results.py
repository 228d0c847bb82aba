"""What scoring a classifier under a protocol adds to the summary."""

from typing import Any

from eegleak.core.record import Record
from eegleak.core.results import Sections


class SplitScores(Record):
    """One split's scores, which are null if its test windows lack a class."""

    split: int
    test_windows: int
    balanced_accuracy: float | None
    roc_auc: float | None
    recall: dict[str, float | None]


class Scores(Record):
    """The means over the splits. Where `pooled`, recalls are over all test windows together."""

    subset: str
    protocol: str
    classifier: str
    balanced_accuracy: float | None
    roc_auc: float | None
    recall: dict[str, float | None]
    pooled: bool
    roc_auc_splits: int
    splits: list[SplitScores]
    subject_vote: float | None = None


class Candidate(Record):
    setting: dict[str, Any]
    balanced_accuracy: float | None


class Tuning(Record):
    """Each fold's choice, and what choosing by the test score would have added to `nested`."""

    protocol: str
    classifier: str
    choices: list[dict[str, Any]]
    candidates: list[Candidate]
    nested: float | None
    tuned_on_test: float | None
    optimism: float | None


class ProtocolSizes(Record):
    """A protocol's splits, with their mean numbers of windows."""

    protocol: str
    splits: int
    train_windows: float
    test_windows: float
    test_share_of_known_people: float
    folds_id: str


class Evaluated(Sections):
    protocols: list[ProtocolSizes] = []
    scores: list[Scores] = []
    tuning: list[Tuning] = []
