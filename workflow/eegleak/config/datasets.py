"""The settings under `dataset` and `keep`.

A kind of data set names the module in `sources` whose `manifest` lists its recordings.
"""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, NonNegativeFloat, field_validator, model_validator
from pydantic.json_schema import SkipJsonSchema

from eegleak.config.reading import Labelling, Reading, TextSamples
from eegleak.config.section import Names, Section, SomeNames, Text, groups_in


class Source(Section):
    module: ClassVar[str]
    label_type: Literal["class"] = "class"

    @property
    def has_signal(self) -> bool:
        """False for features that were computed elsewhere."""
        return True

    def may_be_one_person(self, is_claimed: bool) -> None:
        """Tell it whether the claim is one within a person. Only a table needs to know."""

    def reading(self) -> Reading:
        """The settings that the jobs need to open and label its recordings."""
        return Reading(**self.model_dump(include=set(Reading.model_fields)))


class Simulated(Source):
    module = "simulated"
    kind: Literal["simulated"]
    subjects: Annotated[int, Field(ge=2)] = 16
    label_level: Literal["recording", "subject", "window"] = "recording"
    effect: NonNegativeFloat = 2.0
    effect_spread: NonNegativeFloat = 1.0
    identity: NonNegativeFloat = 1.0
    drift: NonNegativeFloat = 0.3
    seconds: Annotated[int, Field(ge=8)] = 60
    channels: Annotated[int, Field(ge=1, le=19)] = 8

    @property
    def events(self) -> dict[str, str] | None:
        has_episodes = self.label_level == "window"
        return {"background": "background", "episode": "episode"} if has_episodes else None

    def reading(self) -> Reading:
        return Reading(events=self.events)


class Eegmat(Source):
    module = "eegmat"
    kind: Literal["eegmat"]
    path: Text | None = None
    url: Annotated[str, Field(pattern="^https?://")] = "https://physionet.org/files/eegmat/1.0.0/"
    covariates: Names = []


class OwnData(Source):
    path: Text
    covariates: Names = []
    distinct_ids: bool = False
    label_type: Literal["class", "number"] = "class"  # type: ignore[assignment]
    subject_pattern: Text | None = None

    @field_validator("subject_pattern")
    @classmethod
    def _has_a_group(cls, pattern: str | None) -> str | None:
        if pattern and not groups_in(pattern):
            raise ValueError("needs a group in parentheses around the id, as in '_(S\\d+)_'")
        return pattern


class Recordings(Reading, OwnData):
    module = "sheet"
    kind: Literal["recordings"]
    ignore: Names = []
    reads: Names = []


class Bids(Reading, OwnData):
    module = "bids"
    kind: Literal["bids"]
    label: Text | None = None
    subject: Text | None = None
    site: Text | None = None
    family: Text | None = None
    tasks: SomeNames | None = None
    sessions: SomeNames | None = None
    acquisitions: SomeNames | None = None
    reads: Names = []

    @model_validator(mode="after")
    def _one_source_of_labels(self) -> Self:
        if bool(self.label) == bool(self.events or self.event_column):
            raise ValueError(
                "give either label (task, session, or a column of participants.tsv) or events "
                "(or event_column alone, whose values are then the labels), not both"
            )
        return self


class Table(Labelling, TextSamples, OwnData):
    """A row is a window of features or, with `sampling_rate`, a sample."""

    module = "table"
    kind: Literal["table"]
    subject: Text = "subject"
    label: Text = "label"
    recording: Text | None = None
    session: Text | None = None
    site: Text | None = None
    family: Text | None = None
    time: Text | None = None
    duration: Text | None = None
    ignore: Names = []
    may_lack_subject: SkipJsonSchema[bool] = False  # no setting: it follows from `claim`

    @property
    def has_signal(self) -> bool:
        return self.sampling_rate is not None

    def may_be_one_person(self, is_claimed: bool) -> None:
        self.may_lack_subject = (
            is_claimed and self.subject == "subject" and not self.subject_pattern
        )

    def reading(self) -> Reading:
        # These two columns reach the jobs as stretches.
        return super().reading().model_copy(update={"stimulus": None, "trial": None})

    @model_validator(mode="after")
    def _keys_fit_the_rows(self) -> Self:
        for key in ("events", "event_column", "epoch", "unlabelled"):
            if getattr(self, key) and not self.has_signal:
                raise ValueError(f"{key} applies to samples. Set sampling_rate, or remove it")
        if self.subject == "row" and (self.has_signal or self.subject_pattern):
            raise ValueError(
                "subject: row makes each row of features a person. Name the column of ids, or "
                "remove sampling_rate and subject_pattern"
            )
        if self.duration and self.has_signal:
            raise ValueError("duration applies to a table of features, not of samples. Remove it")
        return self


Dataset = Simulated | Eegmat | Recordings | Bids | Table


class Keep(Section):
    subjects: SomeNames | None = None
    classes: SomeNames | None = None
