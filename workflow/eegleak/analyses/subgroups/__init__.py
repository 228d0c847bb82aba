"""The score on new people at each level of each covariate, and at each site."""

from typing import Literal

from eegleak.analyses.declaration import Analysis
from eegleak.core.record import Record
from eegleak.core.results import Estimate, Sections


class Subgroup(Record):
    """One model at one `level` of a `column`. Without a score, `reason` says why.

    `differs` is set only where the model did worse or better here than for the rest, by a test
    that is corrected for all the `comparisons` of the run. Null does not mean equal. Numeric labels
    are compared by `mae`, since a level's R² also depends on how far its labels spread.
    """

    classifier: str
    column: str
    level: str
    people: int
    new_subjects: Estimate | None
    reason: str | None = None
    mae: Estimate | None = None
    differs: Literal["worse", "better"] | None = None
    comparisons: int = 0


class Results(Sections):
    subgroups: list[Subgroup] = []


ANALYSIS = Analysis("subgroups", Results, needs=("verdict",))
