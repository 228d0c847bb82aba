"""The job that computes one person's features. Each comes from one window alone."""

from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import fft
from scipy.signal import get_window

from eegleak.config.signal import Bands, FeatureName, Filter
from eegleak.core import limits
from eegleak.core.errors import InputError
from eegleak.core.window_table import in_order
from eegleak.features.covariances import shrunk_covariances
from eegleak.signal.saved_windows import StoredWindows

SEGMENT_SECONDS = 2.0
FEWEST_COHERENCE_SEGMENTS = 3


def run(
    epochs: Path, kinds: list[FeatureName], bands: Bands, passband: Filter, features: Path
) -> None:
    stored = StoredWindows(epochs)
    table = stored.table
    if len(table):
        seconds = table["duration"].iloc[0]
        batches = []
        for windows in stored.batches():
            columns = dict(
                compute(windows, stored.channels, stored.sfreq, seconds, kinds, bands, passband)
            )
            limits.check_table_size("features", len(table), len(columns))
            batches.append(np.column_stack(list(columns.values())))
        table = pd.concat([table, pd.DataFrame(np.vstack(batches), columns=list(columns))], axis=1)
    in_order(table).to_parquet(features, index=False)


def compute(
    windows: np.ndarray,
    channels: list[str],
    sfreq: float,
    seconds: float,
    kinds: list[FeatureName],
    bands: Bands,
    passband: Filter,
) -> Iterator[tuple[str, np.ndarray]]:
    """Yield each feature's name and values, from microvolts as (windows, channels, samples)."""
    if {"relative_power", "log_power"} & set(kinds):
        segment = min(SEGMENT_SECONDS, seconds)
        spectra = _segment_spectra(windows, sfreq, segment)
        density = (spectra.real**2 + spectra.imag**2).mean(axis=2)
        power = {
            name: density[..., _bins(name, band, segment)].sum(axis=-1)
            for name, band in bands.items()
        }
        edges = [
            e
            for e in (passband.low, passband.high, *np.ravel(list(bands.values())))
            if e is not None
        ]
        total = density[..., _bins("all", (min(edges), max(edges)), segment)].sum(axis=-1)
        for index, channel in enumerate(channels):
            for name, values in power.items():
                if "relative_power" in kinds:
                    yield f"{channel}_{name}", values[:, index] / total[:, index]
                if "log_power" in kinds:
                    yield f"{channel}_{name}_log", np.log10(values[:, index] / segment)
    if "covariance" in kinds:
        values, vectors = np.linalg.eigh(shrunk_covariances(windows))
        logarithm = (vectors * np.log(values)[:, None]) @ vectors.mT
        for a, b in combinations_with_replacement(range(len(channels)), 2):
            yield f"{channels[a]}~{channels[b]}_logcov", logarithm[:, a, b]
    if "connectivity" in kinds:
        yield from _coherence(windows, channels, sfreq, seconds, bands)


def _coherence(
    windows: np.ndarray, channels: list[str], sfreq: float, seconds: float, bands: Bands
) -> Iterator[tuple[str, np.ndarray]]:
    """Magnitude-squared coherence, averaged over each band."""
    if len(channels) < 2:
        raise InputError("features: connectivity needs two channels. Add some, or remove it.")
    # From one segment, coherence is 1 whatever the signals.
    segment = min(SEGMENT_SECONDS / 2, 2 * seconds / (FEWEST_COHERENCE_SEGMENTS + 1))
    spectra = _segment_spectra(windows, sfreq, segment)
    for name, band in bands.items():
        inside = np.moveaxis(spectra[..., _bins(name, band, segment)], -1, 0)
        inside = inside / np.linalg.norm(inside, axis=-1, keepdims=True)
        coherence = np.zeros((len(windows), len(channels), len(channels)))
        for at_bin in inside:
            coherence += np.abs(at_bin @ at_bin.conj().mT) ** 2 / len(inside)
        for a, b in combinations(range(len(channels)), 2):
            yield f"{channels[a]}~{channels[b]}_{name}_coh", coherence[:, a, b]


def _segment_spectra(windows: np.ndarray, sfreq: float, seconds: float) -> np.ndarray:
    """Welch's half-overlapping Hann segments, scaled so that their squares are densities."""
    length = min(round(seconds * sfreq), windows.shape[-1])
    segments = np.lib.stride_tricks.sliding_window_view(windows, length, axis=-1)
    segments = segments[..., :: length - length // 2, :]
    taper = get_window("hann", length)
    taper *= np.sqrt(2 / (sfreq * (taper**2).sum()))
    spectra = fft.rfft((segments - segments.mean(axis=-1, keepdims=True)) * taper)
    spectra[..., 0] /= np.sqrt(2)
    return spectra


def _bins(name: str, band: tuple[float, float], seconds: float) -> slice:
    """The bins in [low, high). Bin k stands for k / seconds Hz, at any sampling rate."""
    first, stop = (int(np.ceil(edge * seconds - 1e-9)) for edge in band)
    if first >= stop:
        raise InputError(
            f"bands.{name}: segments of {seconds:g} s have a frequency every {1 / seconds:g} Hz, "
            f"and none in {band[0]:g}–{band[1]:g} Hz. Widen the band or lengthen window.seconds."
        )
    return slice(first, stop)
