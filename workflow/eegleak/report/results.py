"""The type of summary.json: what every run has, and what each registered analysis adds."""

from typing import Any, Literal

from pydantic import create_model

from eegleak.analyses.registry import ANALYSES
from eegleak.core.findings import Check, Finding, Link
from eegleak.core.record import Record
from eegleak.core.results import Skipped
from eegleak.evaluation.results import Evaluated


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


class Data(Record):
    """What was analysed. `classes` counts windows. A table has no channels or sampling rate."""

    simulated: bool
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
    label: dict[str, float] | None = None
    events: Events | None = None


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


class EveryRun(Evaluated):
    format: Literal[1]
    data: Data
    design: StudyDesign
    findings: list[Finding]
    skipped: list[Skipped]
    links: list[Link] = []
    checklist: list[Check] = []
    published: dict[str, Any] | None = None
    settings: dict[str, Any]
    versions: dict[str, str]


def _with_every_analysis() -> type[EveryRun]:
    bases: tuple[Any, ...] = (EveryRun, *(analysis.results for analysis in ANALYSES.values()))
    about = "Every number of a run. An analysis that did not run has no key."
    return create_model("Summary", __doc__=about, __base__=bases)


Summary = _with_every_analysis()
