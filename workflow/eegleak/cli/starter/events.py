"""Open a few recordings as a run would, and offer their events."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

import mne

from eegleak.cli.starter.draft import Draft, quoted
from eegleak.config.reading import Reading
from eegleak.core.errors import InputError, listing
from eegleak.signal.event_files import UNNAMED
from eegleak.signal.events import Event
from eegleak.signal.formats.eeglab import NOT_LOCKED
from eegleak.signal.reading import open_recording
from eegleak.signal.triggers import PASSING
from eegleak.sources.recording import Recording

FILES_OPENED = 6
MOST_OFFERED = 30
NO_OFFER = (NOT_LOCKED.format(""), PASSING.format(""))
T = TypeVar("T")


def some(items: Sequence[T]) -> list[T]:
    """A few, from both ends, since files of one kind often follow each other."""
    half = FILES_OPENED // 2
    return list(items) if len(items) <= FILES_OPENED else [*items[:half], *items[-half:]]


def read_events(draft: Draft, recordings: list[Recording], reading: Reading) -> list[Event]:
    """The events of these recordings. Why one cannot be opened is added to the draft."""
    events, failures = [], []
    for recording in recordings:
        try:
            with mne.use_log_level("error"):
                events += open_recording(
                    recording.model_copy(update={"label": None}), reading
                ).events
        except InputError as error:
            if "dataset.encoding" in str(error) and reading.encoding == "utf-8":
                draft.lines.append(
                    "encoding: latin-1   # since some text is not UTF-8; check the names"
                )
                return read_events(
                    draft, recordings, reading.model_copy(update={"encoding": "latin-1"})
                )
            failures.append(str(error))
    draft.to_do += [f"A run would stop at {failure}" for failure in failures[:1]]
    return events


def offer_events(draft: Draft, events: Iterable[Event]) -> None:
    usable = [
        e for e in events if not (e.is_mark or e.name == UNNAMED or e.name.endswith(NO_OFFER))
    ]
    counts = Counter(event.name for event in usable)
    if not counts:
        return
    offered = sorted(name for name, _ in counts.most_common(MOST_OFFERED))
    draft.lines += [
        "# In place of one label a recording, these events can give the labels:",
        f"# events: {{{', '.join(f'{quoted(name)}: a label' for name in offered)}}}",
        "# epoch: {start: 0, stop: 2}   # seconds from each event, for markers without a duration",
        "# unlabelled: a label   # for the time between events",
    ]
    counted = listing((f"{quoted(name)} ({n})" for name, n in counts.most_common()), MOST_OFFERED)
    draft.to_do.append(
        f"dataset.events can label by these events, counted in up to {FILES_OPENED} files: "
        f"{counted}"
    )
