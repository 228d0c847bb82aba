from eegleak.analyses.declaration import Analysis
from eegleak.core.record import Record
from eegleak.core.results import Sections


class Results(Sections):
    drivers: list[Record] = []


ANALYSIS = Analysis("drivers", Results)
