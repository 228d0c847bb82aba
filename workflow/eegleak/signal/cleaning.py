"""Clean a recording block by block, so that memory does not grow with its length.

Each block is read with a margin as wide as the filters reach. Its windows therefore equal those
cut from the recording filtered whole.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import mne
import numpy as np
import pandas as pd
from scipy import signal as dsp

from eegleak.config.cleaning import Cleaning
from eegleak.signal import channels
from eegleak.signal.recorded import Signal

NEAR_MISSING = "near missing samples"
TOO_LARGE = "above reject_uv"
BLOCK_VALUES = 4_000_000
EXCERPT_VALUES = 512
NOTCH_SECONDS = 6.6  # MNE's default notch has transition bands of 0.5 Hz
RESAMPLE_HALF_TAPS = 10  # of scipy's resample_poly, in samples at the lower rate


class CleanWindow(NamedTuple):
    """`reason` says why it is dropped, if it is. `excerpt` is a part of its samples as stored."""

    row: int
    reason: str
    samples: np.ndarray
    excerpt: bytes


def filter_seconds(cleaning: Cleaning, sfreq: float) -> float:
    """The length of the filters together: samples further apart share nothing through them."""
    taps = _taps(sfreq, cleaning.filter.low, cleaning.filter.high)
    return taps / sfreq + (NOTCH_SECONDS if cleaning.notch else 0)


@cache
def _taps(sfreq: float, low: float | None, high: float | None) -> int:
    return len(mne.filter.create_filter(None, sfreq, low, high)) if low or high else 0


class Cleaner:
    """Gives a signal's windows in the channels `names`, of which the `lacking` are interpolated."""

    def __init__(self, signal: Signal, names: list[str], lacking: list[str], cleaning: Cleaning):
        self.signal, self.names, self.lacking, self.cleaning = signal, names, lacking, cleaning
        self.present = [name for name in names if name not in lacking]
        self.reference = channels.reference_channels(cleaning)
        self.extra = [name for name in self.reference if name not in names]

    def windows(self, laid_out: pd.DataFrame, sfreq: float) -> Iterator[CleanWindow]:
        """Each window, with its samples at `sfreq`."""
        if laid_out.empty:
            return
        limit, levels = self.cleaning.reject_uv, {}
        if baseline := self.cleaning.baseline:
            seconds = baseline.stop - baseline.start
            before = laid_out.assign(start=laid_out["baseline"], duration=seconds)
            for row, reason, samples, _ in self._cut(before, self.signal.sfreq):
                if reason != NEAR_MISSING:
                    levels[row] = samples.mean(axis=1, keepdims=True)
        for row, reason, samples, excerpt in self._cut(laid_out, sfreq):
            if baseline and row not in levels:
                reason = NEAR_MISSING
            elif not reason and limit and np.ptp(samples, axis=1).max() * 1e6 > limit:
                reason = TOO_LARGE
            elif baseline:
                samples = samples - levels[row]
            yield CleanWindow(row, reason, samples, excerpt)

    def _cut(self, windows: pd.DataFrame, sfreq: float) -> Iterator[CleanWindow]:
        signal, seconds, segments = self.signal, windows["duration"].iloc[0], self.signal.segments()
        length, new_length = round(seconds * signal.sfreq), round(seconds * sfreq)
        up, down = Fraction(sfreq / signal.sfreq).limit_denominator(10_000).as_integer_ratio()
        reach = int(filter_seconds(self.cleaning, signal.sfreq) * signal.sfreq / 2)
        margin = 2 * reach + RESAMPLE_HALF_TAPS * (down // up + 1) + down

        blocks = windows["start"] // (BLOCK_VALUES // len(self.names))
        for (segment, _), block in windows.groupby(["segment", blocks]):
            first, last = segments[segment]
            begin = first + max(0, block["start"].min() - margin - first) // down * down
            end = min(last, block["start"].max() + length + margin)
            stored = signal.read(self.present + self.extra, begin, end)
            is_missing = ~np.isfinite(stored).all(axis=0)
            data = np.nan_to_num(stored, posinf=0, neginf=0) if is_missing.any() else stored
            data = self._cleaned(data)
            if up != down:
                data = dsp.resample_poly(data, up, down, axis=1, padtype="edge")
                data = np.pad(data, [(0, 0), (0, 1)], mode="edge")  # rounding can ask for one more

            for row, start in (block["start"] - begin).items():
                own, reason = stored[:, start : start + length], ""
                if is_missing[max(0, start - reach) : start + length + reach].any():
                    reason = NEAR_MISSING
                elif not np.ptp(own[: len(self.present)], axis=1).all():
                    reason = "flat"
                samples = data[:, round(start * up / down) :][:, :new_length]
                excerpt = own[:, :: 1 + length * len(own) // EXCERPT_VALUES]
                yield CleanWindow(row, reason, samples, excerpt.tobytes())

    def _cleaned(self, data: np.ndarray) -> np.ndarray:
        cleaning, sfreq = self.cleaning, self.signal.sfreq
        if self.lacking:
            present, extra = np.split(data, [len(self.present)])
            data = np.vstack([self._interpolated(present), extra])
        if cleaning.reference:
            rows = [(self.names + self.extra).index(name) for name in self.reference or self.names]
            data = data[: len(self.names)] - data[rows].mean(axis=0)
        if cleaning.filter.low or cleaning.filter.high:
            data = mne.filter.filter_data(data, sfreq, cleaning.filter.low, cleaning.filter.high)
        if cleaning.notch:
            data = mne.filter.notch_filter(data, sfreq, cleaning.notch)
        return data

    def _interpolated(self, data: np.ndarray) -> np.ndarray:
        """Spherical splines from the channels that have a position on the cap."""
        names, montage = self.names, channels.montage(self.signal.channels.cap)
        full = np.zeros((len(names), data.shape[1]))
        full[[names.index(name) for name in self.present]] = data
        placed = [index for index, name in enumerate(names) if name in montage.ch_names]
        raw = mne.io.RawArray(full[placed], mne.create_info([names[i] for i in placed], 1, "eeg"))
        raw.set_montage(montage).info["bads"] = self.lacking
        full[placed] = raw.interpolate_bads(origin=(0, 0, 0.04)).get_data()
        return full
