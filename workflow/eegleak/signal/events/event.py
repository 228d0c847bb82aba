"""Something that happens in a recording, and the label that the config gives it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import mne

BREAK = re.compile(
    r"edge|((bad|edge)[ _])?boundary|bad_acq_skip|new segment(/.*)?|discontinuity|-99(\.0*)?",
    re.IGNORECASE,
)
SURELY_BAD = ("bad_", "bad ")  # a bare "bad" may be a class, as in good and bad


@dataclass
class Event:
    """Times are seconds from the first sample. The config may use the `name` or an alias.

    `row` is its place in a table, and it `lacks_end` if that row leaves its end empty. `key` is its
    name in the config, and `label` what it then is.
    """

    name: str
    onset: float
    duration: float = 0.0
    aliases: tuple[str, ...] = ()
    stimulus: str | None = None
    trial: str | None = None
    row: int | None = None
    key: str | None = None
    label: str | None = None
    lacks_end: bool = False

    @property
    def end(self) -> float:
        return self.onset + self.duration

    @property
    def is_break(self) -> bool:
        return not self.label and bool(BREAK.fullmatch(self.name))

    @property
    def is_bad(self) -> bool:
        return not self.label and self.name.lower().startswith("bad")

    @property
    def is_mark(self) -> bool:
        """Whether it describes the signal, and not what the person did."""
        return self.is_break or self.is_bad


def from_annotations(annotations: mne.Annotations, shift: float = 0.0) -> list[Event]:
    columns = zip(annotations.description, annotations.onset, annotations.duration, strict=True)
    return [
        Event(str(name).strip(), float(onset + shift), float(duration) if duration > 0 else 0.0)
        for name, onset, duration in columns
    ]


def shifted(events: Iterable[Event], seconds: float) -> list[Event]:
    return [replace(event, onset=event.onset + seconds) for event in events]


def give_labels(
    events: Iterable[Event], labels: Mapping[str, str], scopes: Sequence[str] = ()
) -> None:
    """Set each event's `key` and `label`. A name in the config may start with one of `scopes`.

    Such a name goes before one without, and an exact name before one that reads the same.
    """
    loosely = {("", _plain(key)): key for key in labels}
    for key in labels:
        for slash in re.finditer("/", key):
            scope = re.sub(r"(?<!\d)0+(?=\d)", "", key[: slash.start()].lower())
            loosely[scope, _plain(key[slash.end() :])] = key
    for event in events if labels else ():
        names = (*event.aliases, event.name)
        keys = [loosely.get((scope, _plain(n))) for scope in scopes for n in names]
        keys += [n for n in names if n in labels] + [loosely.get(("", _plain(n))) for n in names]
        if found := next(filter(None, keys), None):
            event.key, event.label = found, labels[found]


def _plain(name: str) -> str:
    """1.0 is 1, and BrainVision's `S  1` is `S 1`."""
    return re.sub(r"^(-?\d+)\.0*$", r"\1", " ".join(name.split()))
