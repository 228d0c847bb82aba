"""The settings under `protocols`."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator
from typing_extensions import TypedDict  # pydantic cannot read the one of Python 3.11

from eegleak.config.section import Section, Text

ProtocolName = Literal[
    "random_window",
    "subject_held_out",
    "leave_one_subject_out",
    "session_held_out",
    "site_held_out",
    "stimulus_held_out",
    "own",
]
FoldCount = Annotated[int, Field(ge=2, le=1000)]


class Options(TypedDict, total=False):
    """What a job is told of one protocol's settings."""

    folds: int
    splits: int
    test_size: float


class RandomWindow(Section):
    splits: Annotated[int, Field(ge=1, le=1000)] = 10
    test_size: Annotated[float, Field(gt=0, lt=1)] = 0.2
    folds: FoldCount | None = None

    @model_validator(mode="after")
    def _one_kind_of_split(self) -> Self:
        if self.folds and self.model_fields_set & {"splits", "test_size"}:
            raise ValueError("give either folds, or splits and test_size")
        return self


class HeldOut(Section):
    folds: FoldCount = 6


class CrossedHeldOut(Section):
    """Every fold of people meets every fold of stimuli, so 4 folds are 16 fits."""

    folds: Annotated[int, Field(ge=2, le=30)] = 4


class LeaveOneOut(Section):
    pass


class OwnSplit(Section):
    path: Text


class Protocols(Section):
    random_window: RandomWindow = Field(default_factory=RandomWindow)
    """Or `{folds: k}`. At most 1,000 of either."""
    subject_held_out: HeldOut = Field(default_factory=HeldOut)
    """Folds of whole people. The verdict draws as many."""
    leave_one_subject_out: LeaveOneOut | None = None
    """Takes no settings."""
    session_held_out: HeldOut | None = None
    """At most that many folds."""
    site_held_out: HeldOut | None = None
    """At most that many folds. It runs whenever the recordings have several sites, or a table has
    `dataset.site`."""
    stimulus_held_out: CrossedHeldOut | None = None
    """Runs whenever there is a `stimulus`. Every fold of people meets every fold of stimuli, so 4
    folds are 16 fits."""
    own: OwnSplit | None = None
    """`{path: file}`, [your own split](../docs/models.md#a-split-made-elsewhere)."""

    @model_validator(mode="before")
    @classmethod
    def _a_bare_key_takes_the_defaults(cls, given: object) -> object:
        if isinstance(given, dict):
            return {name: {} if value is None else value for name, value in given.items()}
        return given

    def chosen(self) -> dict[str, Section]:
        return {name: section for name, section in self if section is not None}
