"""The type of cohort.json, most of which goes on into summary.json."""

from typing import Literal

from eegleak.core.findings import Finding, Link
from eegleak.core.record import Record

Copy = tuple[tuple[str, str], tuple[str, str]]
"""Two recordings that hold the same data, each as its subject and its name."""


class Dropped(Record):
    reason: str
    label: str
    windows: int


class LabelAccount(Record):
    """An event is kept if one of its windows is. `dropped` counts the others by reason."""

    label: str
    found: int
    kept: int
    dropped: dict[str, int]
    windows_kept: int
    windows_dropped: int


class Events(Record):
    """What became of each label's events, and how many of each other name there are."""

    labels: list[LabelAccount]
    unmatched: dict[str, int]


class CohortData(Record):
    """What was analysed. `classes` counts windows. A table has no channels or sampling rate."""

    subjects: int
    recordings: int
    windows: int
    features: int
    classes: dict[str, int]
    subjects_by_class: dict[str, int]
    dropped: list[Dropped]
    channels: list[str] | None
    window_seconds: float | None
    sampling_rates: list[float] | None
    is_published_eegmat: bool
    events: Events | None = None
    label: dict[str, float] | None = None


class StudyDesign(Record):
    """What has one label, and how far apart in time training and test windows are kept.

    `units` counts people, with those who must share a fold as one.
    """

    label_level: Literal["subject", "recording", "window"]
    time_order: bool
    time_gap: float | None
    time_unit: Literal["s", "rows"]
    covariates: list[str]
    label_type: Literal["class", "number"] = "class"
    families: int | None = None
    stimuli: int | None = None
    units: int | None = None


class Timing(Record):
    """The arguments of `Design.of`: what the window table's own columns do not say."""

    has_time: bool
    gap_seconds: float
    gap_windows: int
    copies: list[Copy]
    together: list[list[str]] = []


class Description(Record):
    data: CohortData
    design: StudyDesign
    timing: Timing
    findings: list[Finding]
    links: list[Link] = []
