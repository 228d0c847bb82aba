"""What an unfiltered window shows of eyes, muscle, heart, mains and drift.

A measure has a size, and a prominence if the brain can reach it. The size is no ratio, so a brain
rhythm cannot move it through a denominator. The prominence says how far the artefact stands out
from the EEG around it. More of an artefact raises both, and more brain activity does not.
Powers and their ratios are given as log10.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import signal as dsp

from eegleak.analyses.artefacts import Source
from eegleak.core.errors import NotApplicable

# In each, the first set that a recording has is used.
ABOVE_THE_EYES = (("Fp1", "Fp2", "Fpz"), ("AF7", "AF8"), ("AF3", "AF4"))
BESIDE_THE_EYES = (("F7", "F8"), ("AF7", "AF8"))
NEAR_THE_EYES = {site for sites in (*ABOVE_THE_EYES, *BESIDE_THE_EYES) for site in sites}
EYES_BELOW_HZ = 4  # where theta begins
MAINS_HZ = (50, 60)
MAINS_REACH_BINS = 3
USABLE_OF_RATE = 0.45  # nearer to half the rate, the amplifier's own filter cuts in
SHORTEST_SECONDS = 0.5
DRIFT_SECONDS = 2  # in a shorter window, a slow evoked response looks like drift
SHORTEST_BEAT_SECONDS = 0.3


@dataclass
class Samples:
    """Microvolts, as (windows, channels, samples)."""

    values: np.ndarray
    sfreq: float

    @property
    def seconds(self) -> float:
        return self.values.shape[-1] / self.sfreq

    @cached_property
    def spectrum(self) -> tuple[np.ndarray, np.ndarray]:
        """Frequencies, and Welch's density over segments of up to a second."""
        length = min(round(self.sfreq), self.values.shape[-1])
        values = self.values.astype(np.float32)
        freqs, _, density = dsp.spectrogram(values, self.sfreq, "hann", length, length // 2)
        return freqs, density.mean(axis=-1)

    def density(self, low: float, high: float) -> np.ndarray:
        """The mean over a band, away from the mains, as (windows, channels)."""
        self.need(low)
        freqs, density = self.spectrum
        inside = (freqs >= low) & (freqs <= min(high, USABLE_OF_RATE * self.sfreq))
        for mains in MAINS_HZ:
            inside &= np.abs(freqs - mains) > (MAINS_REACH_BINS - 0.1) * freqs[1]
        if not inside.any():
            raise NotApplicable("the windows are too short to tell it from the mains")
        return density[..., inside].mean(axis=-1)

    def slow(self) -> np.ndarray:
        """What lies below theta, less any straight drift."""
        self.need(EYES_BELOW_HZ)
        step = max(1, int(self.sfreq // (8 * EYES_BELOW_HZ)))
        # Means of a few samples keep all that is needed, and are far fewer to filter.
        whole = self.values[..., : self.values.shape[-1] // step * step]
        fewer = whole.reshape(*whole.shape[:-1], -1, step).mean(axis=-1)
        sos = dsp.butter(4, EYES_BELOW_HZ, fs=self.sfreq / step, output="sos")
        fewer = np.where(np.isfinite(fewer), dsp.detrend(np.nan_to_num(fewer)), np.nan)
        return dsp.sosfiltfilt(sos, fewer, padtype="even", padlen=fewer.shape[-1] // 2)

    def need(
        self, hz: float, seconds: float = SHORTEST_SECONDS, of_rate: float = USABLE_OF_RATE
    ) -> None:
        if hz >= of_rate * self.sfreq:
            raise NotApplicable(f"a sampling rate of {self.sfreq:g} Hz is too low to show it")
        if self.seconds < 0.99 * seconds:
            raise NotApplicable(f"windows of less than {seconds:g} s are too short to show it")


@dataclass
class Windows:
    """The same stretches of time in the `eeg`, whose channels have these `names`, and `others`."""

    eeg: Samples
    names: list[str]
    others: dict[str, Samples] = field(default_factory=dict)

    def other(self, kind: str) -> Samples:
        if kind not in self.others:
            raise NotApplicable(f"there is no {kind} channel")
        return self.others[kind]

    def at(self, sites: tuple[str, ...]) -> list[int]:
        """A bipolar pair counts as its first site."""
        return [row for row, name in enumerate(self.names) if name.split("-")[0] in sites]


class Measured(NamedTuple):
    size: np.ndarray
    prominence: np.ndarray | None = None


def eog(windows: Windows) -> Measured:
    """EOG channels also hear the front of the brain, but less well than the EEG does."""
    power = _log(windows.other("EOG").slow().var(axis=-1).mean(axis=1))
    return Measured(power, power - _log(windows.eeg.slow().var(axis=-1).mean(axis=1)))


def blinks(windows: Windows) -> Measured:
    for rows in filter(None, map(windows.at, ABOVE_THE_EYES)):
        above = windows.eeg.values[:, rows].mean(axis=1)
        return _pulses(Samples(above, windows.eeg.sfreq).slow())
    raise NotApplicable("no EEG channel lies just above the eyes")


def glances(windows: Windows) -> Measured:
    """A glance is a step, so its slope is a pulse."""
    for left, right in BESIDE_THE_EYES:
        if len(rows := windows.at((left,))[:1] + windows.at((right,))[:1]) == 2:
            across = np.diff(windows.eeg.values[:, rows], axis=1)[:, 0]
            slow = Samples(across, windows.eeg.sfreq).slow()
            return _pulses(np.diff(slow) * slow.shape[-1] / windows.eeg.seconds)
    raise NotApplicable("there is no EEG channel beside each eye")


def _pulses(slow: np.ndarray) -> Measured:
    """A pulse raises the mean square far more than the median. A rhythm raises both alike."""
    squares = (slow - np.median(slow, axis=-1, keepdims=True)) ** 2
    power = _log(squares.mean(axis=-1))
    return Measured(power, power - _log(np.median(squares, axis=-1)))


def emg(windows: Windows) -> Measured:
    return Measured(_log(windows.other("EMG").density(20, 95).mean(axis=1)))


def fast_power(low: float, high: float, windows: Windows) -> Measured:
    power = _log(windows.eeg.density(low, high).mean(axis=1))
    return Measured(power, power - _log(windows.eeg.density(13, 30).mean(axis=1)))


def heart_rate(windows: Windows) -> Measured:
    """Beats a minute."""
    ecg = windows.other("ECG")
    ecg.need(20, seconds=2)
    sos = dsp.butter(2, (8, 20), "bandpass", fs=ecg.sfreq, output="sos")
    rates = np.full(len(ecg.values), np.nan)
    for row, sharp in enumerate((dsp.sosfiltfilt(sos, ecg.values) ** 2).sum(axis=1)):
        apart = SHORTEST_BEAT_SECONDS * ecg.sfreq
        beats, _ = dsp.find_peaks(sharp, height=sharp.max() / 4, distance=apart)
        if len(beats) > 1 and np.ptp(ecg.values[row], axis=-1).any():
            rates[row] = 60 * ecg.sfreq / np.median(np.diff(beats))
    return Measured(rates)


def heart_power(windows: Windows) -> Measured:
    return Measured(_log(windows.other("ECG").density(5, 30).mean(axis=1)))


def mains(hz: float, windows: Windows) -> Measured:
    """Against the higher of its two sides, so that the edge of a filter is no line."""
    windows.eeg.need(hz + 1, of_rate=0.5)  # a line shows even where the amplifier damps it
    freqs, density = windows.eeg.spectrum
    density, at = density.mean(axis=1), round(hz / freqs[1])
    near, far = MAINS_REACH_BINS, MAINS_REACH_BINS + 2
    sides = density[:, at - far : at - near + 1], density[:, at + near : at + far + 1]
    beside = np.max([side.mean(axis=1) for side in sides if side.size], axis=0)
    power = _log(density[:, at])
    return Measured(power, power - _log(beside))


def drift(degree: int, windows: Windows) -> Measured:
    """The density of a window's level (degree 0) or slope (1), in the median channel."""
    eeg = windows.eeg
    eeg.need(4, DRIFT_SECONDS)
    length = eeg.values.shape[-1]
    taper = dsp.windows.hann(length) * np.linspace(-1, 1, length) ** degree
    density = 2 * (eeg.values @ taper) ** 2 / (eeg.sfreq * taper @ taper)
    power = _log(np.median(density, axis=1))
    return Measured(power, power - _log(np.median(eeg.density(2, 4), axis=1)))


def _log(power: np.ndarray) -> np.ndarray:
    """A flat channel has no value. Rounding leaves it a power far below that of any noise."""
    return np.log10(np.where(power > 1e-20, power, np.nan))


class Measure(NamedTuple):
    """One that `has_channel` of its own is used in place of those from the EEG.

    With a prominence below `faintest`, a recording does not show the artefact at all.
    """

    name: str
    source: Source
    compute: Callable[[Windows], Measured]
    text: str
    has_channel: bool = False
    faintest: float | None = None

    @property
    def prominence(self) -> str:
        return f"{self.name}_prominence"

    @property
    def why(self) -> str:
        return f"{self.name}_why"


MEASURES = (
    Measure("eog", "eyes", eog, "slow power in the EOG", True),
    Measure("blinks", "eyes", blinks, "slow power in the EEG above the eyes"),
    Measure("glances", "eyes", glances, "slow changes in the EEG across the eyes"),
    Measure("emg", "muscle", emg, "power above 20 Hz in the EMG", True),
    Measure("fast", "muscle", partial(fast_power, 53, 57), "EEG power at 53–57 Hz", faintest=-2),
    Measure("faster", "muscle", partial(fast_power, 63, 95), "EEG power above 63 Hz", faintest=-2),
    Measure("heart_rate", "heart", heart_rate, "the heart rate in the ECG", True),
    Measure("heart_power", "heart", heart_power, "the power of the ECG", True),
    Measure("mains_50", "mains", partial(mains, 50), "EEG power at 50 Hz", faintest=0.2),
    Measure("mains_60", "mains", partial(mains, 60), "EEG power at 60 Hz", faintest=0.2),
    Measure("level", "drift", partial(drift, 0), "the level of the unfiltered EEG", faintest=0),
    Measure("slope", "drift", partial(drift, 1), "the slope of the unfiltered EEG", faintest=0),
)


def described(windows: Windows) -> pd.DataFrame:
    """A row for each window, with each measure's size and prominence, or else `why` it has none."""
    columns: dict[str, np.ndarray | str] = {}
    for measure in MEASURES:
        try:
            columns[measure.name], prominence = measure.compute(windows)
        except NotApplicable as reason:
            columns[measure.why] = str(reason)
        else:
            if prominence is not None:
                columns[measure.prominence] = prominence
    return pd.DataFrame(columns, index=range(len(windows.eeg.values)))
