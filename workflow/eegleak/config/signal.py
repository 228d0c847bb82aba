"""The settings that turn recordings into windows and features."""

from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    model_validator,
)

from eegleak.config.section import OneOrMore, Section, SomeNames

FeatureName = Literal["relative_power", "log_power", "covariance", "connectivity"]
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
    """What is done to the signal before it is cut."""

    filter: Filter = Field(default_factory=Filter)
    notch: Annotated[list[PositiveFloat], OneOrMore] | None = None
    reference: SomeNames | None = None
    resample: PositiveFloat | None = None
    reject_uv: PositiveFloat | None = None


class SignalSettings(Cleaning):
    """The top-level keys that apply to recordings alone."""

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
