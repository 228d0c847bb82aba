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
    """How many people."""
    label_level: Literal["recording", "subject", "window"] = "recording"
    """Or `subject` (one label a person), or `window` (episodes of 12 s)."""
    effect: NonNegativeFloat = 2.0
    """The effect that everyone shares. This and the next three are in about SDs of a band's power
    between windows."""
    effect_spread: NonNegativeFloat = 1.0
    """How the effect differs by person."""
    identity: NonNegativeFloat = 1.0
    """Each person's fingerprint."""
    drift: NonNegativeFloat = 0.3
    """Slow drift."""
    seconds: Annotated[int, Field(ge=8)] = 60
    """The length of a recording."""
    channels: Annotated[int, Field(ge=1, le=19)] = 8
    """How many, up to 19."""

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
    """A folder with the EDF files. Without it they are downloaded once, to `downloads/eegmat`."""
    url: Annotated[str, Field(pattern="^https?://")] = "https://physionet.org/files/eegmat/1.0.0/"
    """Where to download from."""
    covariates: Names = []
    """Columns of its `subject-info.csv`, such as `[age, gender]`."""


class OwnData(Source):
    path: Text
    """For `recordings`, a sheet with `subject`, `path`, `label` and perhaps [more
    columns](../docs/own-data.md#a-folder-of-recordings). For `bids`, the root. For `table`, a CSV,
    TSV, xlsx or Parquet file, whose rows are windows or, with `sampling_rate`, samples."""
    covariates: Names = []
    """Columns such as age and sex. They are scored alone, allowed for, and give the subgroups."""
    distinct_ids: bool = False
    """Declares that ids are meant as written: `01` and `1`, or `12` and `12A`, are different
    people, and `NA` is a name. Without it they are an error."""
    label_type: Literal["class", "number"] = "class"  # type: ignore[assignment]
    """Or `number`, for a quantity such as an age or a rating."""
    subject_pattern: Text | None = None
    """A regular expression whose first group is the id. In BIDS it is matched without `sub-`."""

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
    """Columns of the sheet that are not to be used, whatever they are called."""
    reads: Names = []
    """Files or folders that the `reader` opens [unseen](../docs/models.md#your-own-estimator), so
    that a change in them reruns it."""


class Bids(Reading, OwnData):
    module = "bids"
    kind: Literal["bids"]
    label: Text | None = None
    """`task`, `session`, or a column of `participants.tsv`."""
    subject: Text | None = None
    """The column of `participants.tsv` that names the person, where one has several ids."""
    site: Text | None = None
    """Its column of sites."""
    family: Text | None = None
    """Its column of families."""
    tasks: SomeNames | None = None
    """The tasks to use. By default all are."""
    sessions: SomeNames | None = None
    """The same for sessions."""
    acquisitions: SomeNames | None = None
    """The same for acquisitions."""
    reads: Names = []
    """Files or folders that the `reader` opens [unseen](../docs/models.md#your-own-estimator), so
    that a change in them reruns it."""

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
    """The column of ids. `row` says that each row is another person."""
    label: Text = "label"
    """The column of labels."""
    recording: Text | None = None
    """The column of recordings. This and the next five are optional, and one column may serve two
    keys."""
    session: Text | None = None
    """The column of sessions."""
    site: Text | None = None
    """The column of sites."""
    family: Text | None = None
    """The column of families, whose members stay in one fold."""
    time: Text | None = None
    """The column of onsets, in seconds. `row` says that the rows are in time order."""
    duration: Text | None = None
    """The column of the windows' lengths, in seconds."""
    ignore: Names = []
    """Columns that are no features or channels."""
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
