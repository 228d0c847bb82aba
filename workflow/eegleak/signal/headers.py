"""What the survey keeps of one recording, once its samples and events are let go."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from eegleak.config.cleaning import Cleaning
from eegleak.core.errors import listing
from eegleak.signal.cleaning import BLOCK_VALUES
from eegleak.signal.recorded import Signal


class Header:
    """`labels` counts its events by label, and `unmatched` those without one by name.

    `longest` has the longest event for each name in the config.
    """

    def __init__(self, signal: Signal) -> None:
        self.recording, self.path = signal.recording, signal.recording.path
        self.sfreq, self.seconds, self.started = signal.sfreq, signal.seconds, signal.started
        self.epoch_seconds, self.epoch_zero = signal.epoch_seconds, signal.epoch_zero
        self.notes, self.elsewhere = signal.notes, signal.elsewhere
        faults = dict.fromkeys(_flat(signal), "flat") | signal.channels.faults
        self.channels = replace(signal.channels, faults=faults)

        events, is_whole = [e for e in signal.events if not e.is_mark], self.recording.label
        labelled = [event for event in events if event.label]
        self.labels = Counter(str(event.label) for event in labelled)
        self.unmatched = Counter(e.name for e in events if not e.label and not is_whole)
        self.stimuli = {event.stimulus for event in (events if is_whole else labelled)}
        self.has_late_events = any(e.onset * signal.sfreq > signal.samples for e in labelled)
        self.longest: dict[str, float] = {}
        for event in labelled:
            self.longest[str(event.key)] = max(self.longest.get(str(event.key), 0), event.duration)

    def lacks(self, names: list[str]) -> list[str]:
        return [n for n in names if n not in self.channels.stored or n in self.channels.faults]

    def describe(self, names: list[str]) -> str:
        faults = (f"{n} is {self.channels.faults.get(n, 'missing')}" for n in self.lacks(names))
        return f"{self.path} ({listing(faults)})"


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
