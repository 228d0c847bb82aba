"""What scoring a classifier under a protocol adds to the summary."""

from eegleak.config.models import Params
from eegleak.core.record import Record
from eegleak.core.results import Sections


class Scored(Record):
    """Classes have the first three, and numeric labels the rest."""

    balanced_accuracy: float | None = None
    roc_auc: float | None = None
    recall: dict[str, float | None] | None = None
    r2: float | None = None
    mae: float | None = None
    correlation: float | None = None


class SplitScores(Scored):
    """One split's scores, which are null if its test windows lack a class."""

    split: int
    test_windows: int


class OverSplits(Scored):
    """The means over the splits. Where `pooled`, recalls are over all test windows together."""

    pooled: bool
    roc_auc_splits: int | None = None
    splits: list[SplitScores]
    points: dict[str, list[float]] | None = None


class Scores(OverSplits):
    """Those of one model under one protocol."""

    subset: str
    protocol: str
    classifier: str
    subject_vote: float | None = None  # only in older summaries


class Candidate(Record):
    setting: Params
    balanced_accuracy: float | None = None
    r2: float | None = None


class Tuning(Record):
    """Each fold's choice, and what choosing by the test score would have added to `nested`."""

    protocol: str
    classifier: str
    choices: list[Params]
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
