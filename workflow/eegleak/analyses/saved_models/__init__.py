from eegleak.analyses.declaration import Analysis
from eegleak.core.record import Record
from eegleak.core.results import Sections


class Results(Sections):
    saved_models: list[Record] = []


ANALYSIS = Analysis("saved_models", Results, is_implied=lambda settings: settings.save_models)
