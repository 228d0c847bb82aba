"""The job that measures the artefacts in each window that one person has in the run."""

import traceback
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.analyses.artefacts.channels import Channels, good_types, other_channels
from eegleak.analyses.artefacts.measures import (
    MEASURES,
    NEAR_THE_EYES,
    Samples,
    Windows,
    described,
)
from eegleak.config.cleaning import Cleaning, Window
from eegleak.config.reading import Reading
from eegleak.core.window_table import KEY
from eegleak.signal.channels import canonical
from eegleak.signal.reading import open_recording
from eegleak.signal.recorded import Signal
from eegleak.signal.saved_windows import BATCH_VALUES, StoredWindows
from eegleak.signal.windows import lay_out
from eegleak.sources.recording import Recording

UNREAD = "the recordings could not be read for it, and the logs in logs/artefacts say why"
CHANNELS_UNREAD = "its channels could not be read, and the logs in logs/artefacts say why"


def run(
    recordings: list[Recording],
    reading: Reading,
    renamed: dict[str, str],
    window: Window | None,
    chosen: list[str] | None,
    epochs: Path,
    measures: Path,
) -> None:
    """`epochs` says which windows the run kept."""
    stored, cleaning = StoredWindows(epochs), Cleaning(rename_channels=renamed)
    tables: list[pd.DataFrame] = []
    for recording in recordings:
        kept = stored.table.loc[stored.table["recording"] == recording.name, KEY]
        if kept.empty:
            continue
        try:
            signal = open_recording(recording, reading, chosen or stored.channels, cleaning)
            laid_out = kept.merge(lay_out(signal, window), on="window", validate="1:1")
            tables += _in_blocks(signal, laid_out.sort_values("start"))
        except Exception:  # the scores do not rest on this, so it must not stop the run
            traceback.print_exc()
            tables.append(kept.assign(**{measure.why: UNREAD for measure in MEASURES}))
    table = pd.concat(tables) if tables else stored.table[KEY]
    table.to_parquet(measures, index=False)


def _in_blocks(signal: Signal, windows: pd.DataFrame) -> Iterator[pd.DataFrame]:
    try:
        others, unread = other_channels(signal), {}
    except Exception:  # the EEG may still show something
        traceback.print_exc()
        others, unread = {}, {m.why: CHANNELS_UNREAD for m in MEASURES if m.has_channel}
    eeg = _eeg(signal, {name for own in others.values() for name in own.stored})
    seconds = windows["duration"].iloc[0]
    # A block is bounded in the time that it spans, and in its windows, which may overlap.
    span = max(1, BATCH_VALUES // len(eeg))
    most = max(1, span // round(seconds * signal.sfreq))
    for _, nearby in windows.groupby(windows["start"] // span):
        for first in range(0, len(nearby), most):
            block = nearby.iloc[first : first + most].reset_index(drop=True)
            onsets = block["start"].to_numpy() / signal.sfreq
            cut = Windows(
                _cut(Channels(signal, list(eeg.values())), onsets, seconds),
                list(eeg),
                {kind: _cut(own, onsets, seconds) for kind, own in others.items()},
            )
            yield block[KEY].join(described(cut)).assign(**unread)


def _eeg(signal: Signal, not_eeg: set[str]) -> dict[str, str]:
    """The stored names of the run's good channels, and of any others near the eyes."""
    channels = signal.channels
    near = {canonical(s): s for s in good_types(signal)}
    every = {name: s for name, s in near.items() if name.split("-")[0] in NEAR_THE_EYES}
    every |= {name: channels.stored[name] for name in channels.eeg}
    return {n: s for n, s in every.items() if n not in channels.faults and s not in not_eeg}


def _cut(channels: Channels, onsets: np.ndarray, seconds: float) -> Samples:
    signal = channels.signal
    length = max(1, round(seconds * signal.sfreq))
    # At another rate than the EEG's, rounding can put the last window a sample too late.
    starts = np.minimum(np.round(onsets * signal.sfreq).astype(int), signal.samples - length)
    block = signal.read_stored(channels.stored, starts[0], starts[-1] + length) * 1e6
    block[np.isinf(block)] = np.nan
    cut = [block[:, start : start + length] for start in starts - starts[0]]
    return Samples(np.stack(cut), signal.sfreq)
