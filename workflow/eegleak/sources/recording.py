"""One recording of one person, as a source lists it and the jobs receive it."""

from pathlib import Path

from pydantic import BaseModel

from eegleak.config.reading import Unit
from eegleak.sources.parts import data_files


class Stretch(BaseModel):
    """Seconds from the first sample. Without a duration it runs to the end of the file.

    With a label it is an event of that name. Without one it bounds the file's own events.
    """

    onset: float
    duration: float | None = None
    label: str | None = None
    stimulus: str | None = None


class Sidecars(BaseModel):
    """The BIDS files that describe a recording. `descriptions` run from general to particular."""

    channels: str | None = None
    events: str | None = None
    descriptions: list[str] = []
    scans: str | None = None


class RecordingCovariates(BaseModel):
    subject: str
    recording: str
    values: dict[str, str | None]


class Recording(BaseModel):
    subject: str
    name: str
    path: str
    label: str | None = None
    """None where stretches or events give the labels."""
    session: str | None = None
    run: str | None = None
    sampling_rate: float | None = None
    unit: Unit | None = None
    """These two take the place of the config's."""
    site: str | None = None
    family: str | None = None
    stimulus: str | None = None
    covariates: dict[str, str | None] = {}
    stretches: list[Stretch] = []
    breaks: list[float] = []
    """Seconds at which the samples do not run on."""
    annotations: str | None = None
    sidecars: Sidecars | None = None
    epochs_with: dict[str, str] = {}
    """In a file of several people's epochs, the metadata of those that are this recording."""
    problems: list[str] = []
    """Why it cannot be used. They stop the run only if it is kept."""

    def files(self) -> list[Path]:
        """Everything that is read for it. Some may be absent, and a folder stands for its files."""
        beside = self.sidecars or Sidecars()
        others = [self.annotations, beside.channels, beside.events, beside.scans]
        named = [*filter(None, others), *beside.descriptions]
        return [Path(self.path), *data_files(Path(self.path)), *map(Path, named)]
