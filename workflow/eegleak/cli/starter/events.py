"""Open a few recordings as a run would, and offer their events."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import mne

from eegleak.cli.starter.draft import Draft, quoted
from eegleak.config.reading import Reading
from eegleak.core.errors import InputError, listing
from eegleak.signal.events.event import Event
from eegleak.signal.events.event_files import UNNAMED
from eegleak.signal.events.triggers import PASSING
from eegleak.signal.formats.eeglab import NOT_LOCKED
from eegleak.signal.reading import open_recording
from eegleak.sources.recording import Recording

FILES_OPENED = 6
MOST_OFFERED = 30
NO_OFFER = (NOT_LOCKED.format(""), PASSING.format(""))


def some(files: list[Path]) -> list[Path]:
    """A few, from both ends, since files of one kind often follow each other."""
    half = FILES_OPENED // 2
    return list(dict.fromkeys(files[:half] + files[-half:]))


def read_events(draft: Draft, recordings: list[Recording], reading: Reading) -> list[Event]:
    """The events of these recordings. Why one cannot be opened is added to the draft."""
    events, failures = [], []
    for recording in recordings:
        try:
            with mne.use_log_level("error"):
                events += open_recording(recording, reading).events
        except InputError as error:
            failures.append(f"A run would stop at {error}")
    draft.to_do += failures[:1]
    return events


def offer_events(draft: Draft, events: Iterable[Event]) -> None:
    named = (event.name for event in events if not event.is_mark)
    counts = Counter(name for name in named if name != UNNAMED and not name.endswith(NO_OFFER))
    if not counts:
        return
    offered = sorted(name for name, _ in counts.most_common(MOST_OFFERED))
    counted = listing((f"{quoted(name)} ({n})" for name, n in counts.most_common()), MOST_OFFERED)
    draft.offer(
        "In place of one label a recording, these events can give the labels:",
        f"events: {{{', '.join(f'{quoted(name)}: a label' for name in offered)}}}",
        "epoch: {start: 0, stop: 2}   # seconds from each event, for markers without a duration",
        "unlabelled: a label   # for the time between events",
        advice=f"dataset.events can label by these events, counted in up to {FILES_OPENED} files: "
        f"{counted}",
    )
