"""Any recording, continuous or in epochs, as one run of samples that is read in pieces."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import mne
import numpy as np

from eegleak.signal.events import Event
from eegleak.signal.opened import as_input_error

# MNE keeps times to the microsecond, so half a sample can come back as slightly less.
HALF_A_SAMPLE = 0.52


@dataclass
class Epoching:
    """`zero` is an event's time after its epoch's start. `onsets` are NaN where unknown."""

    samples: int
    zero: float
    onsets: np.ndarray


@dataclass
class Signal:
    """Times are seconds from the first sample. Epochs lie end to end, with a cut between each.

    `stored_names` gives the file's name for each canonical one, and `cap` MNE's montage for them.
    `elsewhere` gives the column of events that has a name which the column in use lacks.
    `bounds` are the sheet's stretches without a label: if there are any, windows lie within them.
    `renamed` are the keys of `rename_channels` that apply to it.
    """

    path: Path
    data: mne.io.BaseRaw | mne.BaseEpochs
    stored_names: dict[str, str]
    eeg: list[str]
    unsure: list[str]
    marked_bad: list[str]
    left_out: dict[str, str]
    cap: str | None
    started: float | None
    notes: list[tuple[str, str]]
    epoching: Epoching | None = None
    events: list[Event] = field(default_factory=list)
    elsewhere: dict[str, str] = field(default_factory=dict)
    renamed: list[str] = field(default_factory=list)
    bounds: list[Event] = field(default_factory=list)

    @property
    def sfreq(self) -> float:
        return float(self.data.info["sfreq"])

    @property
    def samples(self) -> int:
        if isinstance(self.data, mne.BaseEpochs):
            return len(self.data.times) * len(self.data)
        return int(self.data.n_times)

    @property
    def epoch_seconds(self) -> float | None:
        return self.epoching.samples / self.sfreq if self.epoching else None

    def segments(self) -> list[tuple[int, int]]:
        """The runs of samples that were recorded without a break."""
        if self.epoching:
            cuts = set(range(0, self.samples, self.epoching.samples))
        else:
            breaks = [e for e in self.events if e.is_break and np.isfinite(e.onset)]
            # The duration of EEGLAB's boundary is what was cut out, and no part of the file.
            ends = [e.onset + e.duration for e in breaks if e.name.lower() == "bad_acq_skip"]
            # That boundary lies between two samples, and the later one starts the next run.
            times = [e.onset for e in breaks] + ends
            cuts = {int(time * self.sfreq + HALF_A_SAMPLE) for time in times}
            cuts -= {1}
        edges = sorted({0, self.samples} | {cut for cut in cuts if 0 < cut < self.samples})
        return list(pairwise(edges))

    def read(self, names: Sequence[str], start: int, stop: int) -> np.ndarray:
        """Volts, as (channels, samples)."""
        picks = [self.data.ch_names.index(self.stored_names[name]) for name in names]
        return read_samples(self.path, self.data, picks, start, stop)


def read_samples(
    path: Path, data: mne.io.BaseRaw | mne.BaseEpochs, picks: list[int], start: int, stop: int
) -> np.ndarray:
    with as_input_error(path):
        if not isinstance(data, mne.BaseEpochs):
            return data.get_data(picks, start, stop)
        length = len(data.times)
        epochs = data.get_data(picks, item=slice(start // length, -(-stop // length)))
    return np.hstack(epochs)[:, start % length :][:, : stop - start]
