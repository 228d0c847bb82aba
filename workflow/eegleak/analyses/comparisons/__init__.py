"""Is one model better than another on new people?"""

from eegleak.analyses.declaration import Analysis
from eegleak.core.record import Record
from eegleak.core.results import Estimate, Sections


class Comparison(Record):
    """`difference` is a's score on new people less b's. `better` is null unless shown.

    `draws` is the smaller of their numbers of draws.
    """

    a: str
    b: str
    difference: Estimate
    better: str | None
    draws: int


class Results(Sections):
    comparisons: list[Comparison] = []


ANALYSIS = Analysis(
    "comparisons",
    Results,
    needs=("verdict",),
    is_implied=lambda settings: "verdict" in settings.analyses,
)
