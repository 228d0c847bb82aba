from eegleak.analyses.declaration import Analysis
from eegleak.core.record import Record
from eegleak.core.results import Sections


class Results(Sections):
    artefacts: list[Record] = []


ANALYSIS = Analysis("artefacts", Results)
