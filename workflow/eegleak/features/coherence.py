"""Coherence between every two channels."""

from itertools import combinations

import numpy as np

from eegleak.core.errors import InputError
from eegleak.features.batch import Batch, Columns, Options
from eegleak.features.spectra import bins, segment_spectra

SEGMENT_SECONDS = 1.0
FEWEST_SEGMENTS = 3  # from one segment, coherence is 1 whatever the signals


def compute(batch: Batch, options: Options) -> Columns:
    """|Sxy|² / (Sxx Syy) from Welch's cross-spectra S, averaged over each band.

    SciPy's `coherence` takes one pair, and so transforms each channel once for every other.
    """
    channels = batch.channels
    if len(channels) < 2:
        raise InputError("features: connectivity needs two channels. Add some, or remove it.")
    segment = min(SEGMENT_SECONDS, 2 * batch.seconds / (FEWEST_SEGMENTS + 1))
    spectra = segment_spectra(batch, segment, "complex")
    for name, band in options.bands.items():
        inside = np.moveaxis(spectra[:, :, bins(name, band, segment)], 2, 0)
        inside = inside / np.linalg.norm(inside, axis=-1, keepdims=True)
        coherence = np.zeros((len(batch.windows), len(channels), len(channels)))
        for at_bin in inside:
            coherence += np.abs(at_bin @ at_bin.conj().mT) ** 2 / len(inside)
        for a, b in combinations(range(len(channels)), 2):
            yield f"{channels[a]}~{channels[b]}_{name}_coh", coherence[:, a, b]
