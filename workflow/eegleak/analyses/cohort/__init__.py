"""Who was analysed, and who was lost on the way: a paper's first table and its flow diagram."""

from collections.abc import Iterator

from eegleak.analyses.declaration import Analysis
from eegleak.core.record import Record
from eegleak.core.results import Sections
from eegleak.core.wording import amount, counted


class Counts(Record):
    """`windows` is null where it takes in recordings that were never cut into windows."""

    people: int
    recordings: int
    windows: int | None

    def in_words(self) -> list[str]:
        """Without what is 0 or unknown."""
        names = ("person", "people"), ("recording",), ("window",)
        counts = zip((self.people, self.recordings, self.windows), names, strict=True)
        return [counted(count, *name) for count, name in counts if count]


class Step(Record):
    """`reason` is as in `data.dropped`, and `why` says it in a paper's words."""

    reason: str
    why: str
    lost: Counts
    left: Counts


class Spread(Record):
    """Of people's own means."""

    mean: float
    sd: float | None
    median: float
    min: float
    max: float


class Characteristic(Record):
    """A number has a `spread`, and a category the people at each of its `levels`.

    `missing` counts the people who have no value at all.
    """

    name: str
    spread: Spread | None
    levels: dict[str, int] | None
    missing: int

    def cells(self, people: int, with_missing: bool) -> Iterator[tuple[str, str]]:
        """The title of each of its rows in the table, and what stands there."""

        def share(count: int) -> str:
            return f"{count:,} ({count / people:.0%})"

        if spread := self.spread:
            yield f"{self.name}, mean (SD)", f"{amount(spread.mean)} ({amount(spread.sd)})"
            ends = f"{amount(spread.min)} to {amount(spread.max)}"
            yield f"{self.name}, median (range)", f"{amount(spread.median)} ({ends})"
        for level, count in (self.levels or {}).items():
            yield f"{self.name}: {level}, n (%)", share(count)
        if with_missing:
            yield f"{self.name} missing, n (%)", share(self.missing)


class Group(Counts):
    """The windows of one class, or all of them where `label` is null."""

    label: str | None
    covariates: list[Characteristic]


class Participants(Record):
    """The `flow` starts with what was listed, and ends with what was analysed.

    `notes` say what it does not count.
    """

    by_class: list[Group]
    overall: Group
    flow: list[Step]
    notes: list[str]

    def as_rows(self) -> list[list[str]]:
        """The table of participants, for its file and for the page. The first is the header."""
        groups = [*self.by_class, self.overall]
        rows = [["Characteristic", *(group.label or "All" for group in groups)]]
        for key in ("people", "recordings", "windows"):
            rows.append([f"{key.capitalize()}, n", *(f"{group[key]:,}" for group in groups)])
        for place, overall in enumerate(self.overall.covariates):
            cells = [dict(g.covariates[place].cells(g.people, overall.missing > 0)) for g in groups]
            rows += [[title, *(own.get(title, "–") for own in cells)] for title in cells[-1]]
        return rows


class Results(Sections):
    cohort: Participants | None = None


ANALYSIS = Analysis("cohort", Results)
