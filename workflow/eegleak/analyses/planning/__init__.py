"""How many people next time? The interval that a larger cohort would give."""

from eegleak.analyses.declaration import Analysis
from eegleak.core.record import Record
from eegleak.core.results import Sections


class Planned(Record):
    """Half the width of the interval with so many people like these, at the same score."""

    classifier: str
    people: int
    half_width: float


class Results(Sections):
    planning: list[Planned] = []


ANALYSIS = Analysis(
    "planning",
    Results,
    needs=("verdict",),
    is_implied=lambda settings: "verdict" in settings.analyses,
)
