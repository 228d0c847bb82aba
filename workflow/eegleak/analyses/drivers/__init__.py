"""What the score on new people loses without each band, region, channel or feature."""

from typing import Literal

from eegleak.analyses.declaration import Analysis
from eegleak.core.record import Record
from eegleak.core.results import Estimate, Sections

Kind = Literal["bands", "regions", "channels", "features"]
KINDS: tuple[Kind, ...] = ("bands", "regions", "channels", "features")
# By the letters of a site's name in the 10-05 system. The ears belong to none.
REGIONS = {
    "frontal": "Fp AFp AF AFF F FFC",
    "central": "FC FCC C CCP CP",
    "temporal": "FFT FT FTT T TTP TP TPP",
    "parietal": "CPP P PPO",
    "occipital": "PO POO O OI I",
}
# What takes the place of a part that is removed.
StandIn = Literal["other_features", "training_means", "other_people"]


class Loss(Record):
    """`change` is positive for a loss. Its interval holds for all of a model's rows at once.

    `is_driver` says whether that lies above 0, and is null without an interval.
    """

    name: str
    change: Estimate
    is_driver: bool | None


class Losses(Record):
    """Each list has its largest loss first.

    `score` is what they are losses from, on the same test `windows`. `positions` has each
    channel's x and y on the scalp.
    """

    score: float
    windows: int
    stand_in: StandIn
    bands: list[Loss]
    regions: list[Loss]
    channels: list[Loss]
    features: list[Loss]
    positions: dict[str, list[float]] | None

    @property
    def rows(self) -> list[Loss]:
        return [row for kind in KINDS for row in self[kind]]

    @property
    def shown(self) -> list[Loss]:
        """The drivers, with the largest loss first."""
        return sorted((row for row in self.rows if row.is_driver), key=lambda r: -r.change.value)


class Drivers(Losses):
    classifier: str


class Results(Sections):
    """`identity_drivers` are losses in the share of windows whose person the probe names."""

    drivers: list[Drivers] = []
    identity_drivers: Losses | None = None


ANALYSIS = Analysis("drivers", Results)
