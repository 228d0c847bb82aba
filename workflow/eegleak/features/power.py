"""Band power, relative and absolute."""

import numpy as np

from eegleak.features.batch import Batch, Columns, Options
from eegleak.features.spectra import bins, segment_spectra

SEGMENT_SECONDS = 2.0


def compute(batch: Batch, options: Options) -> Columns:
    """A band's power P is the sum of Welch's density over it.

    `relative_power` is P over the power in the whole range of the filter and the bands.
    `log_power` is log10 of P in µV².
    """
    segment = min(SEGMENT_SECONDS, batch.seconds)
    density = segment_spectra(batch, segment, "psd").mean(axis=-1)
    power = {
        name: density[..., bins(name, band, segment)].sum(axis=-1)
        for name, band in options.bands.items()
    }
    edges = [options.passband.low, options.passband.high, *np.ravel(list(options.bands.values()))]
    known = [edge for edge in edges if edge is not None]
    total = density[..., bins("all", (min(known), max(known)), segment)].sum(axis=-1)
    for index, channel in enumerate(batch.channels):
        for name, values in power.items():
            if "relative_power" in options.kinds:
                yield f"{channel}_{name}", values[:, index] / total[:, index]
            if "log_power" in options.kinds:
                yield f"{channel}_{name}_log", np.log10(values[:, index] / segment)
