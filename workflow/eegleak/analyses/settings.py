"""The settings as summary.json stores them, with a type for each that the report reads.

The config's own classes cannot stand here: they refuse what another release allowed.
"""

from pydantic import JsonValue

from eegleak.core.record import Record


class PassBand(Record):
    low: float | None = None
    high: float | None = None


class Windowing(Record):
    seconds: float
    overlap: float


class TimeSpan(Record):
    start: float
    stop: float


class Selection(Record):
    subjects: list[str] | None = None
    classes: list[str] | None = None


class ProtocolSettings(Record):
    """Only the window split has the first two."""

    splits: int = 0
    test_size: float = 0
    folds: int | None = None


class OwnModel(Record):
    estimator: str | None = None
    factory: str | None = None
    predictions: dict[str, str] | None = None
    params: dict[str, JsonValue] = {}
    tune: dict[str, list[JsonValue]] = {}
    input: str = "features"


class DatasetSettings(Record):
    """Each `kind` has only some of these."""

    kind: str
    path: str | None = None
    label: str | None = None
    reader: str | None = None
    tasks: list[str] | None = None
    sessions: list[str] | None = None
    acquisitions: list[str] | None = None
    events: dict[str, str] | None = None
    event_column: str | None = None
    epoch: TimeSpan | None = None
    unlabelled: str | None = None


class StoredSettings(Record):
    name: str
    seed: int
    dataset: DatasetSettings
    external: DatasetSettings | None = None
    classifiers: list[str]
    regressors: list[str] | None = None
    models: dict[str, OwnModel] = {}
    protocols: dict[str, ProtocolSettings | None] = {}
    positive: str | None = None
    claim: str | None = None
    keep: Selection = Selection()
    channels: list[str] | None = None
    bad_channels: str = "error"
    filter: PassBand = PassBand()
    notch: list[float] | None = None
    reference: list[str] | None = None
    resample: float | None = None
    window: Windowing | None = None
    baseline: TimeSpan | None = None
    reject_uv: float | None = None
    bands: dict[str, list[float]] = {}
    features: list[str] = []
