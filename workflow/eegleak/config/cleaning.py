"""The settings that turn recordings into clean windows."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from eegleak.config.reading import Epoch
from eegleak.config.section import OneOrMore, Section, SomeNames, Text

ChannelPolicy = Literal["error", "common", "interpolate", "skip_file"]
Bands = dict[str, tuple[NonNegativeFloat, PositiveFloat]]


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
    """What is done to the signal on its way into windows."""

    rename_channels: dict[Text, Text] = {}
    """A map from a channel's name in the files to its site, as in `{EXG Channel 0: Fp1}`."""
    filter: Filter = Field(default_factory=Filter)
    """In Hz. Either may be `null`."""
    notch: Annotated[list[PositiveFloat], OneOrMore] | None = None
    """Frequencies in Hz."""
    reference: SomeNames | None = None
    """`average`, or a list of channels. By default it stays as recorded."""
    resample: PositiveFloat | None = None
    """A new rate in Hz."""
    baseline: Epoch | None = None
    """`{start, stop}` in seconds from the event. Each channel's mean there is subtracted."""
    reject_uv: PositiveFloat | None = None
    """Drop windows above this peak-to-peak amplitude."""
