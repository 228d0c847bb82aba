"""The identity probe: how well the same features tell who a window is from."""

from eegleak.analyses.declaration import Analysis
from eegleak.core.record import Record
from eegleak.core.results import Sections


class Probe(Record):
    """`confusion` lists (true person, predicted person, windows), by place in `subjects`."""

    subset: str
    accuracy: float
    top3: float | None
    chance: float
    largest_share: float
    splits: int
    subjects: list[str]
    confusion: list[list[int]]


class Results(Sections):
    identity: list[Probe] = []


ANALYSIS = Analysis("identity", Results, part="study")
