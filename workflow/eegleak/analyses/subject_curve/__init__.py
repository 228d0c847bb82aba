"""The score on new people against the number of people in training."""

from eegleak.analyses.declaration import Analysis
from eegleak.core.record import Record
from eegleak.core.results import Estimate, Sections


class CurvePoint(Estimate):
    subjects: int


class SubjectCurve(Record):
    """`gain` is that of the last point over the one with `gain_from` people."""

    classifier: str
    points: list[CurvePoint]
    gain_from: int
    gain: Estimate


class Results(Sections):
    subject_curve: list[SubjectCurve] = []


ANALYSIS = Analysis("subject_curve", Results)
