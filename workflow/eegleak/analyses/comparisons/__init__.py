"""Is one model better than another on new people?"""

from eegleak.analyses.declaration import Analysis
from eegleak.core.record import Record
from eegleak.core.results import Estimate, Sections


class Comparison(Record):
    """`difference` is a less b, on the `draws` that both have. `better` is null unless shown.

    It is the difference of the two verdicts only where `is_of_verdicts`. Otherwise one of them
    rests on further draws, or on other folds.
    """

    a: str
    b: str
    difference: Estimate
    better: str | None
    draws: int
    is_of_verdicts: bool


class Results(Sections):
    comparisons: list[Comparison] = []


ANALYSIS = Analysis(
    "comparisons",
    Results,
    needs=("verdict",),
    is_implied=lambda settings: "verdict" in settings.analyses,
)
