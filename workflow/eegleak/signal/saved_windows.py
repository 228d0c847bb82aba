"""Read a person's saved windows back, a few at a time."""

from collections.abc import Iterator
from pathlib import Path

import mne
import numpy as np
import pandas as pd

from eegleak.core.window_table import WINDOW_COLUMNS, describing_columns, typed

BATCH_VALUES = 2_000_000


class StoredWindows:
    def __init__(self, path: Path) -> None:
        self.epochs = mne.read_epochs(path, proj=False, preload=False)
        self.channels: list[str] = self.epochs.ch_names
        self.sfreq: float = self.epochs.info["sfreq"]
        self.samples = len(self.epochs.times)
        listed = self.epochs.metadata if len(self.epochs) else pd.DataFrame(columns=WINDOW_COLUMNS)
        self.table = typed(listed[describing_columns(listed.columns)]).reset_index(drop=True)

    def batches(self) -> Iterator[np.ndarray]:
        """Microvolts, as (windows, channels, samples)."""
        size = max(1, BATCH_VALUES // (len(self.channels) * self.samples))
        for start in range(0, len(self.epochs), size):
            yield self.epochs.get_data(item=slice(start, start + size)) * 1e6
