"""Is it only age, sex or site? The score with the classes balanced on those."""

from eegleak.analyses.declaration import Analysis
from eegleak.core.record import Record
from eegleak.core.results import Estimate, Sections


class Adjusted(Record):
    """`people` have every value of `balanced_on`, and count as `effective_people` once weighted.

    The score is null where the classes overlap too little.
    """

    classifier: str
    new_subjects: Estimate | None
    above_chance: bool | None
    effective_people: float
    balanced_on: list[str]
    people: int


class Results(Sections):
    adjusted: list[Adjusted] = []


ANALYSIS = Analysis(
    "adjusted",
    Results,
    needs=("verdict",),
    is_implied=lambda settings: "verdict" in settings.analyses,
)
