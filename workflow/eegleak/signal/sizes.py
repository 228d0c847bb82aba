"""Refuse a run that is too large, from the recordings' headers and before a window is written."""

from collections import Counter
from pathlib import Path

from pydantic import BaseModel

from eegleak.core import limits
from eegleak.files.disk import check_room

SAMPLE_BYTES = 4
FEWER = "use less overlap, fewer channels or a lower rate (resample)"


class FeatureCount(BaseModel):
    """How many features a window has for each channel, each pair, and each channel and second."""

    a_channel: int = 0
    a_pair: int = 0
    a_second: float = 0

    def total(self, channels: int, seconds: float) -> int:
        each = self.a_channel + round(self.a_second * seconds)
        return channels * each + channels * (channels - 1) // 2 * self.a_pair


def check_size(
    windows: Counter[str],
    rates: dict[str, float],
    channels: int,
    seconds: float,
    features: FeatureCount,
    folder: Path,
) -> None:
    """`windows` and `rates` are by person. Each person's windows go to a file in `folder`."""
    limits.check_table_size("The recordings", windows.total(), features.total(channels, seconds))
    sizes = [n * channels * seconds * rates[who] * SAMPLE_BYTES for who, n in windows.items()]
    # A person's windows are on the disk twice while they are saved.
    check_room(
        folder, f"The {windows.total():,} windows", sum(sizes) + max(sizes, default=0), FEWER
    )
