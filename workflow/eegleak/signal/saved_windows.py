"""A person's windows in MNE's format for epochs, written and read a few at a time."""

from collections.abc import Iterator
from pathlib import Path

import mne
import numpy as np
import pandas as pd

from eegleak.core.window_table import WINDOW_COLUMNS, describing_columns, typed
from eegleak.signal.channels import montage

BATCH_VALUES = 2_000_000
PART_BYTES = 200 * 2**20  # MNE holds one part of an epochs file in memory while it writes it
MOST_PARTS = 90


def as_frames(volts: np.ndarray) -> bytes:
    """A window as BrainVision stores samples, which is the plainest form that MNE reads lazily."""
    return volts.T.astype("<f4").tobytes()


def save_windows(
    frames: Path, table: pd.DataFrame, names: list[str], sfreq: float, cap: str | None, path: Path
) -> None:
    """Save the windows that lie end to end in the file `frames`, with `table` as their metadata."""
    if table.empty:
        info = mne.create_info(names, sfreq, "eeg")
        mne.EpochsArray(np.zeros((1, len(names), 1)), info).drop([0]).save(path)
        return
    header = frames.with_suffix(".vhdr")
    header.write_bytes(b"Brain Vision Data Exchange Header File Version 1.0\n[Channel Infos]\n")
    layout = {
        "data_fname": frames.name,
        "data_format": "BINARY",
        "binary_format": "IEEE_FLOAT_32",
        "data_orientation": "MULTIPLEXED",
        "units_fallback": "V",
        "n_channels": len(names),
        "ch_names": names,
        "sfreq": sfreq,
    }
    raw = mne.io.read_raw_brainvision(header, eog=(), overrides=layout)
    if cap and set(names) <= set(montage(cap).ch_names):
        raw.set_montage(montage(cap))
    length = raw.n_times // len(table)
    events = np.array([[index * length, 0, 1] for index in range(len(table))])
    epochs = mne.Epochs(raw, events, None, 0, (length - 1) / sfreq, baseline=None, metadata=table)
    epochs.save(path, split_size=max(PART_BYTES, frames.stat().st_size // MOST_PARTS))


class StoredWindows:
    def __init__(self, path: Path) -> None:
        self.epochs = mne.read_epochs(path, proj=False, preload=False)
        self.channels: list[str] = self.epochs.ch_names
        self.sfreq: float = self.epochs.info["sfreq"]
        listed = self.epochs.metadata if len(self.epochs) else pd.DataFrame(columns=WINDOW_COLUMNS)
        self.table = typed(listed[describing_columns(listed.columns)]).reset_index(drop=True)

    def batches(self) -> Iterator[np.ndarray]:
        """Microvolts, as (windows, channels, samples)."""
        size = max(1, BATCH_VALUES // (len(self.channels) * len(self.epochs.times)))
        for start in range(0, len(self.epochs), size):
            yield self.epochs.get_data(item=slice(start, start + size)) * 1e6
