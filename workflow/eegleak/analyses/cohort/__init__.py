from eegleak.analyses.declaration import Analysis
from eegleak.core.record import Record
from eegleak.core.results import Sections


class Results(Sections):
    cohort: list[Record] = []


ANALYSIS = Analysis("cohort", Results)
