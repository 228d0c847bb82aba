"""The study's control: the comparison again, with as many windows of each person and class."""

from eegleak.analyses.declaration import Analysis
from eegleak.core.record import Record
from eegleak.core.results import Sections
from eegleak.scoring.results import Scores


class Subset(Record):
    """The balanced subset's size, and the people who are not in it."""

    subjects: int
    windows: int
    windows_each: int
    left_out: list[str]


class Results(Sections):
    scores: list[Scores] = []
    balanced: Subset | None = None


ANALYSIS = Analysis("balanced", Results, part="study")
