"""Where identity lives: the probe on each band and channel alone, and across recordings."""

from eegleak.analyses.declaration import Analysis
from eegleak.core.record import Record
from eegleak.core.results import Sections


class IdentityMap(Record):
    """The share of windows whose person is named. `positions` has each channel's x and y."""

    time_blocked: bool
    chance: float
    accuracy: float
    bands: dict[str, float]
    channels: dict[str, float]
    positions: dict[str, list[float]] | None
    across_recordings: float | None


class Results(Sections):
    identity_map: IdentityMap | None = None


ANALYSIS = Analysis("identity_map", Results)
