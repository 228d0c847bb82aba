"""Clean a recording block by block, so that memory does not grow with its length.

Each block is read with a margin as wide as the filters reach. Its windows therefore equal those
cut from the recording filtered whole.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache, partial
from typing import NamedTuple

import mne
import numpy as np
import pandas as pd
from scipy import signal as dsp

from eegleak.config.cleaning import Cleaning
from eegleak.signal import channels
from eegleak.signal.recorded import Signal

NEAR_MISSING = "near missing samples"
BLOCK_VALUES = 4_000_000
EXCERPT_VALUES = 512
NOTCH_SECONDS = 6.6  # MNE's default notch has transition bands of 0.5 Hz
RESAMPLE_HALF_TAPS = 10  # of scipy's resample_poly, in samples at the lower rate


class Cut(NamedTuple):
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


def reference_channels(cleaning: Cleaning) -> list[str]:
    names = cleaning.reference or []
    return [channels.canonical(name) for name in names if name.lower() != "average"]


def cleaned_windows(
    signal: Signal,
    windows: pd.DataFrame,
    names: list[str],
    lacking: list[str],
    cleaning: Cleaning,
    sfreq: float,
) -> Iterator[Cut]:
    """Each window, with its samples at `sfreq`."""
    if windows.empty:
        return
    cut = partial(_cut, signal, names=names, lacking=lacking, cleaning=cleaning)
    levels: dict[int, np.ndarray | None] = {}
    if baseline := cleaning.baseline:
        before = windows.assign(start=windows["baseline"], duration=baseline.stop - baseline.start)
        levels = {
            index: None if reason == NEAR_MISSING else samples.mean(axis=1, keepdims=True)
            for index, reason, samples, _ in cut(before, sfreq=signal.sfreq)
        }
    for index, reason, samples, excerpt in cut(windows, sfreq=sfreq):
        level = levels.get(index, 0.0)
        if level is None:
            reason = NEAR_MISSING
        elif (
            not reason
            and cleaning.reject_uv
            and np.ptp(samples, axis=1).max() * 1e6 > cleaning.reject_uv
        ):
            reason = "above reject_uv"
        elif baseline:
            samples = samples - level
        yield Cut(index, reason, samples, excerpt)


def _cut(
    signal: Signal,
    windows: pd.DataFrame,
    names: list[str],
    lacking: list[str],
    cleaning: Cleaning,
    sfreq: float,
) -> Iterator[Cut]:
    seconds = windows["duration"].iloc[0]
    length, new_length = round(seconds * signal.sfreq), round(seconds * sfreq)
    up, down = Fraction(sfreq / signal.sfreq).limit_denominator(10_000).as_integer_ratio()
    reach = int(filter_seconds(cleaning, signal.sfreq) * signal.sfreq / 2)
    margin = 2 * reach + RESAMPLE_HALF_TAPS * (down // up + 1) + down
    present = [name for name in names if name not in lacking]
    extra = [name for name in reference_channels(cleaning) if name not in names]
    segments = signal.segments()

    blocks = windows["start"] // (BLOCK_VALUES // len(names))
    for (segment, _), block in windows.groupby(["segment", blocks]):
        first, last = segments[segment]
        begin = first + max(0, block["start"].min() - margin - first) // down * down
        end = min(last, block["start"].max() + length + margin)
        stored = signal.read(present + extra, begin, end)
        missing = ~np.isfinite(stored)
        data = np.where(missing, 0, stored) if missing.any() else stored
        missing = missing.any(axis=0)
        if lacking:
            data = np.vstack(
                [
                    _interpolated(data[: len(present)], present, names, signal.cap),
                    data[len(present) :],
                ]
            )
        data = _filtered(_referenced(data, names, extra, cleaning), signal.sfreq, cleaning)
        if up != down:
            data = dsp.resample_poly(data, up, down, axis=1, padtype="edge")
            data = np.pad(data, [(0, 0), (0, 1)], mode="edge")  # rounding can ask for one more

        for index, start in (block["start"] - begin).items():
            samples = data[:, round(start * up / down) :][:, :new_length]
            if missing[max(0, start - reach) : start + length + reach].any():
                reason = NEAR_MISSING
            elif not np.ptp(stored[: len(present), start : start + length], axis=1).all():
                reason = "flat"
            else:
                reason = ""
            excerpt = stored[:, start : start + length : 1 + length * len(stored) // EXCERPT_VALUES]
            yield Cut(index, reason, samples, excerpt.tobytes())


def _interpolated(
    data: np.ndarray, present: list[str], names: list[str], cap: str | None
) -> np.ndarray:
    """Spherical splines from the channels that have a position on the cap."""
    montage = channels.montage(cap)
    full = np.zeros((len(names), data.shape[1]))
    full[[names.index(name) for name in present]] = data
    placed = [index for index, name in enumerate(names) if name in montage.ch_names]
    raw = mne.io.RawArray(full[placed], mne.create_info([names[i] for i in placed], 1, "eeg"))
    raw.set_montage(montage).info["bads"] = [n for n in names if n not in present]
    full[placed] = raw.interpolate_bads(origin=(0, 0, 0.04)).get_data()
    return full


def _referenced(
    data: np.ndarray, names: list[str], extra: list[str], cleaning: Cleaning
) -> np.ndarray:
    if not cleaning.reference:
        return data
    rows = [(names + extra).index(name) for name in reference_channels(cleaning) or names]
    return data[: len(names)] - data[rows].mean(axis=0)


def _filtered(data: np.ndarray, sfreq: float, cleaning: Cleaning) -> np.ndarray:
    if cleaning.filter.low or cleaning.filter.high:
        data = mne.filter.filter_data(data, sfreq, cleaning.filter.low, cleaning.filter.high)
    if cleaning.notch:
        data = mne.filter.notch_filter(data, sfreq, cleaning.notch)
    return data
