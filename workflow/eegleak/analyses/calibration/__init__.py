"""What a little of a new person's own data would add."""

from eegleak.analyses.declaration import Analysis
from eegleak.core.record import Record
from eegleak.core.results import Estimate, Sections


class Calibrated(Estimate):
    """The score after calibration, and its `gain` over none."""

    gain: Estimate


class Labelled(Calibrated):
    windows: int


class Calibration(Record):
    """With some labelled windows of each class, and with each person standardised by their own."""

    classifier: str
    labelled: list[Labelled]
    standardised: Calibrated | None


class Results(Sections):
    calibration: list[Calibration] = []


ANALYSIS = Analysis("calibration", Results)
