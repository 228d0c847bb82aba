"""Mean amplitudes in time bins, the usual input for decoding event-related potentials."""

from itertools import pairwise

import numpy as np

from eegleak.core.errors import InputError
from eegleak.features.batch import Batch, Columns, Options


def compute(batch: Batch, options: Options) -> Columns:
    """Each channel's mean in µV over bins of `erp_bin` seconds. The last ends with the window.

    A column is named by the start of its bin, in milliseconds from the start of the window.
    """
    if options.erp_bin * batch.sfreq < 1 - 1e-9:
        raise InputError(
            f"erp_bin: {options.erp_bin:g} s is less than one sample at {batch.sfreq:g} Hz. "
            "Raise it."
        )
    starts = np.arange(max(1, round(batch.seconds / options.erp_bin))) * options.erp_bin
    length = batch.windows.shape[-1]
    firsts = np.minimum(np.ceil(starts * batch.sfreq - 1e-6).astype(int), length - 1)
    means = [batch.windows[..., a:b].mean(axis=-1) for a, b in pairwise([*firsts, length])]
    for index, channel in enumerate(batch.channels):
        for start, values in zip(starts, means, strict=True):
            yield f"{channel}_erp_{1000 * start:g}ms", values[:, index]
