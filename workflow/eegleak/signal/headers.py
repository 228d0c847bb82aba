"""What the survey keeps of one recording, once its samples and events are let go."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from eegleak.config.cleaning import Cleaning
from eegleak.core.errors import listing
from eegleak.signal.cleaning import BLOCK_VALUES
from eegleak.signal.opened import Note
from eegleak.signal.recorded import FileChannels, Signal


class Header:
    def __init__(self, signal: Signal) -> None:
        self.recording, self.path = signal.recording, signal.recording.path
        self.sfreq, self.seconds, self.started = signal.sfreq, signal.seconds, signal.started
        self.epoch_seconds, self.epoch_zero = signal.epoch_seconds, signal.epoch_zero
        self.notes: list[Note] = signal.notes
        self.events = _count_events(signal)
        faults = dict.fromkeys(_flat(signal), "flat") | signal.channels.faults
        self.channels: FileChannels = replace(signal.channels, faults=faults)

    def lacks(self, names: list[str]) -> list[str]:
        return [n for n in names if n not in self.channels.stored or n in self.channels.faults]

    def describe(self, names: list[str]) -> str:
        faults = (f"{n} is {self.channels.faults.get(n, 'missing')}" for n in self.lacks(names))
        return f"{self.path} ({listing(faults)})"


@dataclass
class EventCounts:
    """`found` is by label, `unmatched` by name, and `longest` by the name in the config."""

    found: Counter[str]
    unmatched: Counter[str]
    longest: dict[str, float]
    stimuli: set[str | None]
    are_past_the_end: bool
    elsewhere: dict[str, str]


def _count_events(signal: Signal) -> EventCounts:
    events = [event for event in signal.events if not event.is_mark]
    matched, is_whole = [event for event in events if event.label], signal.recording.label
    longest: dict[str, float] = {}
    for event in matched:
        longest[str(event.key)] = max(longest.get(str(event.key), 0), event.duration)
    return EventCounts(
        found=Counter(str(event.label) for event in matched),
        unmatched=Counter(event.name for event in events if not event.label and not is_whole),
        longest=longest,
        stimuli={event.stimulus for event in (events if is_whole else matched)},
        are_past_the_end=any(event.onset * signal.sfreq > signal.samples for event in matched),
        elsewhere=signal.elsewhere,
    )


def _flat(signal: Signal) -> list[str]:
    """Channels that never change. The first seconds clear most, so little is read."""
    names, start, size = list(signal.channels.stored), 0, round(2 * signal.sfreq) + 2
    if names:
        signal.read(names, signal.samples - 1, signal.samples)  # fails on a file cut short
    while names and start < signal.samples:
        steps = np.abs(np.diff(signal.read(names, max(0, start - 1), start + size)))
        names = [name for name, own in zip(names, steps, strict=True) if not (own > 0).any()]
        start, size = start + size, BLOCK_VALUES // len(signal.channels.stored)
    return names


def rate_problems(
    headers: list[Header], cleaning: Cleaning, highest_band: float | None
) -> Iterator[str]:
    if slow := [h for h in headers if (highest_band or 0) > h.sfreq / 2]:
        yield (
            f"bands reach {highest_band:g} Hz, above the Nyquist frequency ({slow[0].sfreq / 2:g} "
            f"Hz) of {listing((h.path for h in slow), 3)}. Lower the band."
        )
    highest = {"filter.high": cleaning.filter.high or 0, "filter.low": cleaning.filter.low or 0}
    highest["notch"] = max(cleaning.notch or [-1]) + 1  # with its transition band
    for key, frequency in highest.items():
        if slow := [h for h in headers if frequency >= h.sfreq / 2]:
            yield (
                f"{key} is not below the Nyquist frequency ({slow[0].sfreq / 2:g} Hz) of "
                f"{listing((h.path for h in slow), 3)}. Lower it, and the bands with it."
            )
