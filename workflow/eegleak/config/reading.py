"""The settings under `dataset` that say how a recording is opened and labelled."""

import codecs
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, field_validator, model_validator

from eegleak.config.section import Section, SomeNames, Text
from eegleak.files.user_code import FUNCTION_PATTERN

Unit = Literal["V", "mV", "uV", "µV", "μV", "nV"]


class Epoch(Section):
    """Seconds from an event."""

    start: float
    stop: float

    @model_validator(mode="after")
    def _starts_before_it_stops(self) -> Self:
        if self.start >= self.stop:
            raise ValueError("start must come before stop")
        return self


class Labelling(Section):
    """How events become labels."""

    label_type: Literal["class", "number"] = "class"
    events: Annotated[dict[Text, Text], Field(min_length=1)] | None = None
    event_column: Text | None = None
    epoch: Epoch | None = None
    unlabelled: Text | None = None
    stimulus: Text | None = None
    trial: Text | None = None


class TextSamples(Section):
    """How text is read, and what its numbers mean if they are samples."""

    encoding: Text = "utf-8"
    decimal: Literal[".", ","] | None = None
    sampling_rate: PositiveFloat | None = None
    unit: Unit = "uV"

    @field_validator("encoding")
    @classmethod
    def _is_a_codec(cls, encoding: str) -> str:
        try:
            codecs.lookup(encoding)
        except LookupError:
            raise ValueError(f"'{encoding}' is unknown. Try latin-1, cp1252 or utf-16") from None
        return encoding


class Reading(Labelling, TextSamples):
    reader: Annotated[str, Field(pattern=FUNCTION_PATTERN)] | None = None
    columns: SomeNames | None = None
    stage_seconds: PositiveFloat | None = None
