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
    """Or `number`, for a quantity such as an age or a rating."""
    events: Annotated[dict[Text, Text], Field(min_length=1)] | None = None
    """A map from [event](../docs/reading.md#events) to label, in place of `label`. A name may start
    with its run or session, as in `4/T1`."""
    event_column: Text | None = None
    """The column or channel that has the events. Without `events`, its values are the labels."""
    epoch: Epoch | None = None
    """`{start, stop}` in seconds from each event, in place of its duration."""
    unlabelled: Text | None = None
    """The class of the time between events, which is otherwise not used."""
    stimulus: Text | None = None
    """The column that says what was shown: of a `table`, of the table of events, or of the Epochs'
    metadata."""
    trial: Text | None = None
    """The column that names the trials, in the same places."""


class TextSamples(Section):
    """How text is read, and what its numbers mean if they are samples."""

    encoding: Text = "utf-8"
    """Of EDF annotations, and of tables of features, samples or events. It is never guessed. A
    sheet of recordings is always UTF-8."""
    decimal: Literal[".", ","] | None = None
    """`.` or `,`, where the cells leave it open."""
    sampling_rate: PositiveFloat | None = None
    """In Hz, for [samples in text](../docs/reading.md#samples-in-text)."""
    unit: Unit = "uV"
    """Of samples in text, and of FieldTrip files that name none. Or `V`, `mV` or `nV`."""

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
    """`file.py:function`, which opens a path as MNE's Raw or Epochs."""
    columns: SomeNames | None = None
    """The names of all columns, for samples in text that have no header."""
    stage_seconds: PositiveFloat | None = None
    """The length of one line, for annotations that are one stage a line."""
