"""The files that the survey and preprocessing leave for later jobs."""

from collections import Counter

from pydantic import BaseModel

from eegleak.core.findings import Finding
from eegleak.sources.recording import Recording


class ChannelPlan(BaseModel):
    """The cohort's channels, and those that some recordings lack, by subject and recording.

    Such recordings are left out, unless the plan `interpolates`.
    """

    channels: list[str]
    lacking: dict[str, dict[str, list[str]]]
    interpolates: bool

    def lacking_in(self, recording: Recording) -> list[str]:
        return self.lacking.get(recording.subject, {}).get(recording.name, [])

    def uses(self, recording: Recording) -> bool:
        return self.interpolates or not self.lacking_in(recording)


class SurveyedRecording(BaseModel):
    """`started` is a Unix time, and `interpolated` a share of the channels."""

    subject: str
    name: str
    sfreq: float
    seconds: float
    started: float | None
    interpolated: float


class SurveyedEvents(BaseModel):
    """How many the files have: by label or, for those that have none, by name."""

    found: Counter[str]
    in_skipped_files: Counter[str]
    unmatched: Counter[str]


class Survey(BaseModel):
    """There are no `events` where every recording is labelled as a whole."""

    recordings: list[SurveyedRecording]
    channels: list[str]
    window_seconds: float
    filter_seconds: float
    is_published_eegmat: bool
    events: SurveyedEvents | None
    findings: list[Finding]


class LostWindows(BaseModel):
    subject: str
    label: str
    reason: str
    windows: int


class WindowNotes(BaseModel):
    """What became of one person's windows, or of a table's rows.

    `laid_out` counts windows by label. `events` counts events by label and by why they were
    dropped, which is empty for those that were kept. `amplitude_uv` is by recording.
    """

    findings: list[Finding] = []
    dropped: list[LostWindows] = []
    subject: str | None = None
    laid_out: dict[str, int] = {}
    events: dict[str, dict[str, int]] = {}
    amplitude_uv: dict[str, float] = {}
