"""Is it the brain? What eyes, muscle, heart, mains and drift score alone on new people.

`channels.py` finds the channels of eyes, muscle and heart, `measures.py` describes a window,
`describe.py` is the job that does so for one person, and `compute.py` scores each source.
"""

from typing import Literal, get_args

from eegleak.analyses.declaration import Analysis
from eegleak.core.record import Record
from eegleak.core.results import Estimate, Sections

Source = Literal["eyes", "muscle", "heart", "mains", "drift"]
SOURCES: tuple[Source, ...] = get_args(Source)


class AllowedFor(Record):
    """One model beside a source that is above chance.

    `lead` is the model's score less the source's. `remaining` is its score once the source is
    allowed for, and null where too few people are alike in the source but differ in their label.
    It `is_threat` unless the lead is above 0 and what remains is above chance.
    """

    classifier: str
    lead: Estimate
    remaining: Estimate | None
    is_threat: bool


class Artefact(Record):
    """`above_chance`, `p` and the interval are corrected for the number of sources measured.

    Where `above_chance` is null, `why` gives the reason, and the source has not been ruled out.
    `measured_from` is null if it could not be measured at all. `people` had it measured.
    """

    source: Source
    new_subjects: Estimate | None
    above_chance: bool | None
    p: float | None = None
    measured_from: str | None = None
    people: int | None = None
    why: str | None = None
    models: list[AllowedFor] = []


class Results(Sections):
    artefacts: list[Artefact] = []


ANALYSIS = Analysis("artefacts", Results, needs=("verdict",))
