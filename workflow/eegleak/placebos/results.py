"""What a run of the user's script leaves for the verdict."""

from typing import Literal

from eegleak.config.script import Metric
from eegleak.core.record import Record

METRIC_NAMES = {
    "accuracy": "an accuracy",
    "balanced_accuracy": "a balanced accuracy",
    "roc_auc": "a ROC-AUC",
    "r2": "an R²",
}


class ScriptScore(Record):
    """A test score that watch saw. Its `key` is the same in every run, whatever the labels.

    `shares` are those of the classes among the tested labels. `how` says how the value comes from
    the `count` scores at its line.
    """

    key: str
    metric: Metric
    value: float
    chance: float
    model: str
    by: Literal["script", "watch"]
    shares: dict[str, float] | None = None
    how: str = "single"
    count: int = 1
    cell: int | None = None
    line: int | None = None


class CommandRun(Record):
    """`classes` are those that Python was seen to use. See `Copy` for the last two fields."""

    score: float
    seconds: float
    permuted: str
    results: list[ScriptScore]
    classes: list[str]
    class_sizes: list[dict[str, float]]
    signals: list[tuple[str, str, str]]
