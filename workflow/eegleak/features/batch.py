"""What a feature is computed from."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eegleak.config.cleaning import Bands, Filter
from eegleak.config.section import Section

Columns = Iterator[tuple[str, np.ndarray]]
"""Each feature's name, with its value for every window."""


@dataclass
class Batch:
    """Some of one person's windows, in microvolts, as (windows, channels, samples)."""

    windows: np.ndarray
    channels: list[str]
    sfreq: float
    seconds: float


class Options(Section):
    kinds: list[str]
    bands: Bands
    passband: Filter
    erp_bin: float
