"""Every setting, with its type and default.

Jobs receive their settings as values, so this file is no part of any job's code digest. Keep
anything that computes a result out of it.
"""

import re
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from eegleak.errors import suggestion

BUILT_IN_CLASSIFIERS = ("logistic", "svm", "forest", "riemann", "cnn")
SAFE_NAME = re.compile(r"\w[\w.+-]{0,99}")

AnalysisName = Literal[
    "balanced",
    "identity",
    "per_subject",
    "verdict",
    "ladder",
    "nulls",
    "identity_map",
    "erasure",
    "calibration",
    "subject_curve",
]
ProtocolName = Literal[
    "random_window",
    "subject_held_out",
    "leave_one_subject_out",
    "session_held_out",
    "site_held_out",
    "own",
]
FeatureName = Literal["relative_power", "log_power", "covariance", "connectivity"]
ModelInput = Literal["features", "covariances", "raw"]
ChannelPolicy = Literal["error", "common", "interpolate", "skip_file"]
Bands = dict[str, tuple[NonNegativeFloat, PositiveFloat]]
FoldCount = Annotated[int, Field(ge=2)]
Text = Annotated[str, Field(min_length=1)]


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


OneOrMore = BeforeValidator(_as_list)
Names = Annotated[list[Text], OneOrMore]
SomeNames = Annotated[list[Text], Field(min_length=1), OneOrMore]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True
    )


class Epoch(Section):
    start: float
    stop: float

    @model_validator(mode="after")
    def _starts_before_it_stops(self) -> Self:
        if self.start >= self.stop:
            raise ValueError("start must come before stop")
        return self


class Labelling(Section):
    """How annotations become labels."""

    events: Annotated[dict[Text, Text], Field(min_length=1)] | None = None
    epoch: Epoch | None = None
    unlabelled: Text | None = None

    @model_validator(mode="after")
    def _needs_events(self) -> Self:
        if self.events is None and (self.epoch or self.unlabelled):
            raise ValueError("epoch and unlabelled need events, a map from annotation to label")
        return self


class Simulated(Section):
    kind: Literal["simulated"]
    subjects: Annotated[int, Field(ge=2)] = 16
    label_level: Literal["recording", "subject", "window"] = "recording"
    effect: NonNegativeFloat = 2.0
    effect_spread: NonNegativeFloat = 1.0
    identity: NonNegativeFloat = 1.0
    drift: NonNegativeFloat = 0.3
    seconds: Annotated[int, Field(ge=8)] = 60
    channels: Annotated[int, Field(ge=1, le=19)] = 8

    @property
    def events(self) -> dict[str, str] | None:
        return (
            {"background": "background", "episode": "episode"}
            if self.label_level == "window"
            else None
        )


class Eegmat(Section):
    kind: Literal["eegmat"]
    path: Text | None = None
    url: Annotated[str, Field(pattern="^https?://")] = "https://physionet.org/files/eegmat/1.0.0/"


class Recordings(Labelling):
    kind: Literal["recordings"]
    path: Text
    covariates: Names = []
    encoding: Text = "utf-8"


class Bids(Labelling):
    kind: Literal["bids"]
    path: Text
    label: Text | None = None
    tasks: SomeNames | None = None
    sessions: SomeNames | None = None
    site: Text | None = None
    covariates: Names = []
    encoding: Text = "utf-8"

    @model_validator(mode="after")
    def _one_source_of_labels(self) -> Self:
        if (self.label is None) == (self.events is None):
            raise ValueError(
                "give either label (task, or a column of participants.tsv) or events, not both"
            )
        return self


class Table(Section):
    kind: Literal["table"]
    path: Text
    subject: Text = "subject"
    label: Text = "label"
    recording: Text | None = None
    session: Text | None = None
    site: Text | None = None
    trial: Text | None = None
    time: Text | None = None
    duration: Text | None = None
    ignore: Names = []
    covariates: Names = []
    subject_pattern: Text | None = None
    decimal: Literal[".", ","] | None = None
    encoding: Text = "utf-8"

    @field_validator("subject_pattern")
    @classmethod
    def _has_a_group(cls, pattern: str | None) -> str | None:
        try:
            if pattern is not None and not re.compile(pattern).groups:
                raise ValueError("needs a group in parentheses around the id, as in '_(S\\d+)_'")
        except re.error as error:
            raise ValueError(f"is no regular expression: {error}") from None
        return pattern


Dataset = Simulated | Eegmat | Recordings | Bids | Table


class Keep(Section):
    subjects: SomeNames | None = None
    classes: SomeNames | None = None


class Filter(Section):
    low: PositiveFloat | None = 1.0
    high: PositiveFloat | None = 40.0

    @model_validator(mode="after")
    def _low_below_high(self) -> Self:
        if self.low and self.high and self.low >= self.high:
            raise ValueError(f"low ({self.low:g}) must be below high ({self.high:g})")
        return self


class Window(Section):
    seconds: PositiveFloat = 4.0
    overlap: Annotated[float, Field(ge=0, lt=1)] = 0.0


class Cleaning(Section):
    """What is done to the signal before it is cut."""

    filter: Filter = Field(default_factory=Filter)
    notch: Annotated[list[PositiveFloat], OneOrMore] | None = None
    reference: SomeNames | None = None
    resample: PositiveFloat | None = None
    reject_uv: PositiveFloat | None = None


class RandomWindow(Section):
    splits: PositiveInt = 10
    test_size: Annotated[float, Field(gt=0, lt=1)] = 0.2
    folds: FoldCount | None = None

    @model_validator(mode="after")
    def _one_kind_of_split(self) -> Self:
        if self.folds and self.model_fields_set & {"splits", "test_size"}:
            raise ValueError("give either folds, or splits and test_size")
        return self


class HeldOut(Section):
    folds: FoldCount = 6


class LeaveOneOut(Section):
    pass


class OwnSplit(Section):
    path: Text


class Protocols(Section):
    random_window: RandomWindow = Field(default_factory=RandomWindow)
    subject_held_out: HeldOut = Field(default_factory=HeldOut)
    leave_one_subject_out: LeaveOneOut | None = None
    session_held_out: HeldOut | None = None
    site_held_out: HeldOut | None = None
    own: OwnSplit | None = None

    @model_validator(mode="before")
    @classmethod
    def _a_bare_key_takes_the_defaults(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return {name: {} if value is None else value for name, value in given.items()}
        return given

    def chosen(self) -> dict[str, Section]:
        return {name: section for name, section in self if section is not None}


class Model(Section):
    estimator: Text | None = None
    factory: Annotated[str, Field(pattern=r"^.+\.py:\w+$")] | None = None
    predictions: Annotated[dict[ProtocolName, Text], Field(min_length=1)] | None = None
    params: dict[str, Any] = {}
    tune: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}
    input: ModelInput = "features"
    refits: Literal["cheap", "dear", "prohibitive"] | None = None

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if sum(x is not None for x in (self.estimator, self.factory, self.predictions)) != 1:
            raise ValueError("give exactly one of estimator, factory and predictions")
        if self.predictions and (self.params or self.tune):
            raise ValueError("predictions made elsewhere take no params or tune")
        return self


class Validation(Section):
    cohorts: Annotated[int, Field(ge=10)] = 1000
    cases: re.Pattern[str] = re.compile("")
    eegmat: Text | None = None
    adhd: Text | None = None


class Settings(Cleaning):
    name: str
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 42
    dataset: Annotated[Dataset, Field(discriminator="kind")]
    keep: Keep = Field(default_factory=Keep)
    channels: SomeNames | None = None
    bad_channels: ChannelPolicy = "error"
    window: Window | None = None
    bands: Annotated[Bands, Field(min_length=1)] = {
        "theta": (4.0, 8.0),
        "alpha": (8.0, 13.0),
        "beta": (13.0, 30.0),
        "gamma": (30.0, 40.0),
    }
    features: Annotated[list[FeatureName], Field(min_length=1), OneOrMore] = ["relative_power"]
    protocols: Protocols = Field(default_factory=Protocols)
    models: dict[str, Model] = {}
    classifiers: SomeNames = ["logistic", "svm", "forest"]
    device: Literal["auto", "cpu", "cuda"] = "auto"
    analyses: Annotated[list[AnalysisName], OneOrMore] = list(get_args(AnalysisName)[:6])
    permutations: Annotated[int, Field(ge=1, le=100_000)] = 200
    repeats: Annotated[int, Field(ge=1, le=100)] | None = None
    time_gap: NonNegativeInt | None = None
    refit_anyway: Names = []
    validation: Validation = Field(default_factory=Validation)

    @model_validator(mode="after")
    def _names_are_known_and_safe(self) -> Self:
        for key, name in [("name", self.name), *(("models", name) for name in self.models)]:
            if not SAFE_NAME.fullmatch(name):
                raise ValueError(
                    f"{key}: '{name}' becomes part of a path, so use only letters, digits, "
                    "'_', '-' and '.', and start with a letter or digit"
                )
        for name in self.models:
            if name.lower() in BUILT_IN_CLASSIFIERS:
                raise ValueError(f"models: '{name}' is built in. Give your model another name")
        known = [*BUILT_IN_CLASSIFIERS, *self.models]
        for key in ("classifiers", "refit_anyway"):
            for name in getattr(self, key):
                if name not in known:
                    raise ValueError(f"{key}: '{name}' is unknown. {suggestion(name, known)}")
        for key in ("classifiers", "features", "channels"):
            names = getattr(self, key) or []
            for name in names:
                if names.count(name) > 1:
                    raise ValueError(f"{key}: '{name}' is listed twice. Remove one")
        return self

    @model_validator(mode="after")
    def _bands_are_possible(self) -> Self:
        for name, (low, high) in self.bands.items():
            if low >= high:
                raise ValueError(f"bands.{name}: [{low:g}, {high:g}] must run from low to high")
            if low > (self.filter.high or low) or high < (self.filter.low or high):
                raise ValueError(
                    f"bands.{name}: the filter removes all of {low:g}–{high:g} Hz. "
                    "Change the band or filter"
                )
            if self.resample and high > self.resample / 2:
                raise ValueError(
                    f"bands.{name}: {high:g} Hz is above the Nyquist frequency after resampling "
                    f"({self.resample / 2:g} Hz). Lower the band or raise resample"
                )
        return self

    @model_validator(mode="after")
    def _models_fit_the_data(self) -> Self:
        for name in self.classifiers:
            model = self.models.get(name)
            needs_signal = model.input != "features" if model else name in ("riemann", "cnn")
            if needs_signal and self.dataset.kind == "table":
                raise ValueError(f"classifiers: '{name}' needs recordings, which a table lacks")
            for protocol in (model and model.predictions) or {}:
                if protocol not in self.protocols.chosen():
                    raise ValueError(
                        f"models.{name}.predictions: add '{protocol}' to protocols, "
                        "or remove its file"
                    )
        return self

    @model_validator(mode="after")
    def _signal_settings_need_a_signal(self) -> Self:
        signal_keys = [*Cleaning.model_fields, "channels", "bad_channels", "bands", "features"]
        changed = [
            key
            for key in signal_keys
            if getattr(self, key)
            != Settings.model_fields[key].get_default(call_default_factory=True)
        ] + (["window"] if self.window not in (None, Window()) else [])
        if changed and self.dataset.kind == "table":
            raise ValueError(
                f"{', '.join(changed)}: applies to recordings, not to a table of features. "
                "Remove it; dataset.ignore leaves columns out"
            )
        return self
