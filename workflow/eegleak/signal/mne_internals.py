"""The only use of MNE's private parts. pyproject.toml caps its version, and a test checks each."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import mne
import numpy as np
from mne.io import _read_raw
from mne.io.edf.edf import RawBDF, RawEDF

# The public readers open a file under another suffix only by loading all of it.
EDF_READERS = {".edf": RawEDF, ".bdf": RawBDF}


def readers_for(path: Path) -> list[Callable[..., mne.io.BaseRaw]]:
    """The readers that `mne.io.read_raw` would try. Where it has several, it hides their errors."""
    return list(_read_raw._get_supported().get(_read_raw.split_name_ext(path)[1], {}).values())


def event_rate(epochs: mne.BaseEpochs) -> float:
    """The rate at which `epochs.events` counts samples: that before any resampling."""
    return float(np.ravel(epochs._raw_sfreq)[0])


class Spool(mne.io.BaseRaw):
    """A file of float32 frames, which MNE then reads only as needed."""

    def __init__(self, path: Path, info: mne.Info, samples: int) -> None:
        super().__init__(info, last_samps=[samples - 1], filenames=[path], orig_format="single")

    def _read_segment_file(
        self, data: np.ndarray, idx: Any, fi: int, start: int, stop: int, *_: Any
    ) -> None:
        width = len(data)
        frames = np.fromfile(
            self.filenames[fi], "float32", (stop - start) * width, offset=start * width * 4
        )
        data[:] = frames.reshape(-1, width).T
