"""Does the classifier use identity? Erase it within each fold, beside a random control."""

from eegleak.analyses.declaration import Analysis
from eegleak.core.record import Record
from eegleak.core.results import Estimate, Sections


class Erasure(Record):
    """The score with nothing erased, with identity erased, and with as much erased at random."""

    classifier: str
    protocol: str
    plain: float
    erased: float
    random: float
    beyond_random: Estimate


class ErasureCheck(Record):
    """How often two probes name the person in each version. `rank` dimensions are erased."""

    rank: int
    dimensions: int
    chance: float
    linear: dict[str, float]
    nonlinear: dict[str, float]


class Results(Sections):
    erasure: list[Erasure] = []
    erasure_check: ErasureCheck | None = None


ANALYSIS = Analysis("erasure", Results)
