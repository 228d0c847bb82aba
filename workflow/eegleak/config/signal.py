"""The settings that turn recordings into windows and features."""

from typing import Annotated, Self

from pydantic import Field, PositiveFloat, model_validator

from eegleak.config.cleaning import Bands, ChannelPolicy, Cleaning, Window
from eegleak.config.features import FEATURES, FeatureName
from eegleak.config.section import EachOnce, Names, OneOrMore, SomeNames

Features = Annotated[list[FeatureName], Field(min_length=1), OneOrMore]


class SignalSettings(Cleaning):
    """The top-level keys that apply to recordings alone."""

    channels: Annotated[SomeNames | None, EachOnce] = None
    bad_channels: ChannelPolicy = "error"
    window: Window | None = None
    bands: Annotated[Bands, Field(min_length=1)] = {
        "theta": (4.0, 8.0),
        "alpha": (8.0, 13.0),
        "beta": (13.0, 30.0),
        "gamma": (30.0, 40.0),
    }
    features: Annotated[Features, EachOnce] = ["relative_power"]
    feature_reads: Names = []
    erp_bin: PositiveFloat = 0.05

    @property
    def used_bands(self) -> Bands:
        """None of them, unless a feature is computed in bands."""
        uses = any(FEATURES[name].uses_bands for name in self.features if name in FEATURES)
        return self.bands if uses else {}

    @model_validator(mode="after")
    def _bands_are_possible(self) -> Self:
        for name, (low, high) in self.bands.items():
            if low >= high:
                raise ValueError(f"bands.{name}: [{low:g}, {high:g}] must run from low to high")
        for name, (low, high) in self.used_bands.items():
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
