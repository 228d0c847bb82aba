"""The settings under `dataset` and `keep`."""

import re
from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    field_validator,
    model_validator,
)

from eegleak.config.section import Names, Section, SomeNames, Text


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
    distinct_ids: bool = False
    covariates: Names = []
    encoding: Text = "utf-8"


class Bids(Labelling):
    kind: Literal["bids"]
    path: Text
    label: Text | None = None
    tasks: SomeNames | None = None
    sessions: SomeNames | None = None
    site: Text | None = None
    family: Text | None = None
    distinct_ids: bool = False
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
    family: Text | None = None
    stimulus: Text | None = None
    distinct_ids: bool = False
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
