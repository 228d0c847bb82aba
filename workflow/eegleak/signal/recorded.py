"""Any recording, continuous or in epochs, as one run of samples that is read in pieces."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import mne
import numpy as np

from eegleak.config.reading import Reading
from eegleak.signal.events.event import Event
from eegleak.signal.file_errors import as_input_error
from eegleak.signal.opened import Note, RawOrEpochs
from eegleak.sources.recording import Recording

# MNE keeps times to the microsecond, so half a sample can come back as slightly less.
HALF_A_SAMPLE = 0.52


@dataclass
class Epoching:
    """`zero` is an event's time after its epoch's start. It and `onsets` are NaN where unknown."""

    samples: int
    zero: float
    onsets: np.ndarray


@dataclass
class FileChannels:
    """One file's channels, by their canonical names."""

    stored: dict[str, str]  # the file's own name for each one that can be read
    eeg: list[str]
    unsure: list[str]  # used, though no name shows them to be EEG
    faults: dict[str, str]
    left_out: dict[str, str]  # the reason, by the file's own name
    renamed: list[str]  # the keys of `rename_channels` that apply
    cap: str | None  # MNE's montage for them


@dataclass
class Signal:
    """Times are seconds from the first sample. Epochs lie end to end, with a cut between each.

    `bounds` are the sheet's stretches without a label: if there are any, windows lie within them.
    `elsewhere` gives the column of events that has a name which the column in use lacks.
    """

    recording: Recording
    reading: Reading
    data: RawOrEpochs
    epoching: Epoching | None = None
    started: float | None = None
    notes: list[Note] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    bounds: list[Event] = field(default_factory=list)
    elsewhere: dict[str, str] = field(default_factory=dict)
    channels: FileChannels = field(init=False)

    def __post_init__(self) -> None:
        self.sfreq = float(self.data.info["sfreq"])
        is_cut = isinstance(self.data, mne.BaseEpochs)
        self.samples = len(self.data) * (len(self.data.times) if is_cut else 1)
        self.seconds = self.samples / self.sfreq
        self.epoch_seconds = self.epoching.samples / self.sfreq if self.epoching else None

    @property
    def epoch_zero(self) -> float:
        """Seconds from an epoch's start to its event. It is 0 where there is no such thing."""
        return float(np.nan_to_num(self.epoching.zero)) if self.epoching else 0.0

    def segments(self) -> list[tuple[int, int]]:
        """The runs of samples that were recorded without a break."""
        if self.epoching:
            return list(pairwise(range(0, self.samples + 1, self.epoching.samples)))
        breaks = [e for e in self.events if e.is_break and np.isfinite(e.onset)]
        # The duration of EEGLAB's boundary is what was cut out, and no part of the file.
        ends = [e.end for e in breaks if e.name.lower() == "bad_acq_skip"]
        # That boundary lies between two samples, and the later one starts the next run.
        cuts = {int(time * self.sfreq + HALF_A_SAMPLE) for time in [e.onset for e in breaks] + ends}
        return list(pairwise([0, *sorted(c for c in cuts if 1 < c < self.samples), self.samples]))

    def read(self, names: Sequence[str], start: int, stop: int) -> np.ndarray:
        """Volts, as (channels, samples)."""
        return self.read_stored([self.channels.stored[name] for name in names], start, stop)

    def read_stored(self, stored: Sequence[str], start: int, stop: int) -> np.ndarray:
        """The same, by the file's own names. `stop` may lie past the end."""
        picks = [self.data.ch_names.index(name) for name in stored]
        with as_input_error(self.recording.path):
            if not isinstance(self.data, mne.BaseEpochs):
                return self.data.get_data(picks, start, min(stop, self.samples))
            length = len(self.data.times)
            epochs = self.data.get_data(picks, item=slice(start // length, -(-stop // length)))
        return np.hstack(epochs)[:, start % length :][:, : stop - start]
