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
    """The channels to use. The default is [the scalp
    EEG](../docs/reading.md#which-channels-are-eeg)."""
    bad_channels: ChannelPolicy = "error"
    """For a channel that is missing, flat or bad in some files. Or `common`, `interpolate` or
    `skip_file`. Under these three, one changed file preprocesses everyone again, since it can
    change everyone's channels."""
    window: Window | None = None
    """`overlap` is a fraction. Epochs give one window each unless this is set."""
    bands: Annotated[Bands, Field(min_length=1)] = {
        "theta": (4.0, 8.0),
        "alpha": (8.0, 13.0),
        "beta": (13.0, 30.0),
        "gamma": (30.0, 40.0),
    }
    """In Hz. Yours replace these whole."""
    features: Annotated[Features, EachOnce] = ["relative_power"]
    """[Also](../docs/method.md#features) `log_power`, `covariance`, `connectivity`, `erp`, and your
    own as `file.py:function`."""
    feature_reads: Names = []
    """Files or folders that your feature functions open unseen."""
    erp_bin: PositiveFloat = 0.05
    """The length of a bin of `erp`, in seconds."""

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
