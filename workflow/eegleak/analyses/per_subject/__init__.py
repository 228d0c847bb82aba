"""Each person's score while they were held out."""

from eegleak.analyses.declaration import Analysis
from eegleak.core.record import Record
from eegleak.core.results import Interval, Sections


class PersonScores(Record):
    """`values` has each person's score. `ci` is the study's bootstrap, which is too narrow."""

    classifier: str
    metric: str
    subjects: int
    mean: float
    median: float
    min: float
    max: float
    sd: float
    below_chance: int
    ci: Interval
    values: dict[str, float]


class Results(Sections):
    per_subject: list[PersonScores] = []


ANALYSIS = Analysis("per_subject", Results, part="study")
