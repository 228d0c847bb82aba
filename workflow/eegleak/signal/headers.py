"""What the survey keeps of one recording."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eegleak.config.cleaning import Cleaning
from eegleak.core.errors import listing
from eegleak.signal.cleaning import BLOCK_VALUES
from eegleak.signal.recorded import Signal
from eegleak.sources.recording import Recording


@dataclass
class EventCounts:
    """`found` is by label, `unmatched` by name, and `longest` by the name in the config."""

    found: Counter[str]
    unmatched: Counter[str]
    longest: dict[str, float]
    stimuli: set[str | None]
    outside: int
    elsewhere: dict[str, str]


@dataclass
class Header:
    recording: Recording
    eeg: list[str]
    unsure: list[str]
    readable: list[str]
    faults: dict[str, str]
    left_out: dict[str, str]
    renamed: list[str]
    cap: str | None
    sfreq: float
    seconds: float
    started: float | None
    epoch_seconds: float | None
    epoch_zero: float
    events: EventCounts
    notes: list[tuple[str, str]]

    def lacks(self, names: list[str]) -> list[str]:
        return [name for name in names if name not in self.readable or name in self.faults]

    def describe(self, names: list[str]) -> str:
        faults = (f"{name} is {self.faults.get(name, 'missing')}" for name in self.lacks(names))
        return f"{self.recording.path} ({listing(faults)})"


def header_of(recording: Recording, signal: Signal) -> Header:
    names = list(signal.stored_names)
    if names:
        signal.read(names, signal.samples - 1, signal.samples)  # fails on a file cut short
    return Header(
        recording=recording,
        eeg=signal.eeg,
        unsure=signal.unsure,
        faults=dict.fromkeys(_flat(signal, names), "flat")
        | dict.fromkeys(signal.marked_bad, "marked bad"),
        readable=names,
        left_out=signal.left_out,
        renamed=signal.renamed,
        cap=signal.cap,
        sfreq=signal.sfreq,
        seconds=signal.samples / signal.sfreq,
        started=signal.started,
        epoch_seconds=signal.epoch_seconds,
        epoch_zero=float(np.nan_to_num(signal.epoching.zero)) if signal.epoching else 0.0,
        events=_count(signal, recording),
        notes=signal.notes,
    )


def rate_problems(
    headers: list[Header], cleaning: Cleaning, highest_band: float | None
) -> Iterator[str]:
    if slow := [h for h in headers if (highest_band or 0) > h.sfreq / 2]:
        yield (
            f"bands reach {highest_band:g} Hz, above the Nyquist frequency ({slow[0].sfreq / 2:g} "
            f"Hz) of {listing((h.recording.path for h in slow), 3)}. Lower the band."
        )
    highest = {"filter.high": cleaning.filter.high or 0, "filter.low": cleaning.filter.low or 0}
    highest["notch"] = max(cleaning.notch or [-1]) + 1  # with its transition band
    for key, frequency in highest.items():
        if slow := [h for h in headers if frequency >= h.sfreq / 2]:
            yield (
                f"{key} is not below the Nyquist frequency ({slow[0].sfreq / 2:g} Hz) of "
                f"{listing((h.recording.path for h in slow), 3)}. Lower it, and the bands with it."
            )


def _count(signal: Signal, recording: Recording) -> EventCounts:
    events = [event for event in signal.events if not event.is_mark]
    matched = [event for event in events if event.label]
    longest: dict[str, float] = defaultdict(float)
    for event in matched:
        longest[str(event.key)] = max(longest[str(event.key)], event.duration)
    return EventCounts(
        found=Counter(str(event.label) for event in matched),
        unmatched=Counter(e.name for e in events if not e.label and not recording.label),
        longest=dict(longest),
        stimuli={event.stimulus for event in (events if recording.label else matched)},
        outside=sum(event.onset * signal.sfreq > signal.samples for event in matched),
        elsewhere=signal.elsewhere,
    )


def _flat(signal: Signal, names: list[str]) -> list[str]:
    """Channels that never change. The first seconds clear most, so little is read."""
    start, size = 0, round(2 * signal.sfreq) + 2
    while names and start < signal.samples:
        data = signal.read(names, max(0, start - 1), min(start + size, signal.samples))
        steps = np.abs(np.diff(data))
        names = [name for name, own in zip(names, steps, strict=True) if not (own > 0).any()]
        start, size = start + size, BLOCK_VALUES // len(signal.stored_names)
    return names
