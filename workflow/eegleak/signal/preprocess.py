"""The job that turns one person's recordings into clean windows."""

from pathlib import Path
from typing import Any

import mne
import numpy as np
import pandas as pd

from eegleak.config.datasets import Labelling
from eegleak.config.signal import Cleaning, Window
from eegleak.core.files import Json, read_json, write_json
from eegleak.core.window_table import WINDOW_COLUMNS, typed
from eegleak.signal import channels
from eegleak.signal.cleaning import cleaned_windows, reference_channels
from eegleak.signal.reading import open_recording
from eegleak.signal.survey import open_alone
from eegleak.signal.windows import lay_out
from eegleak.sources.manifest import Recording

PART_BYTES = 200 * 2**20  # MNE holds one part of an epochs file in memory while it writes it
MOST_PARTS = 90


def run(
    recordings: list[Recording],
    labelling: Labelling,
    encoding: str,
    cleaning: Cleaning,
    window: Window | None,
    classes: list[str] | None,
    chosen: list[str] | None,
    optional_columns: list[str],
    epochs: Path,
    notes: Path,
    plan: Path | None = None,
) -> None:
    subject = recordings[0].subject
    if plan:
        agreed = read_json(plan)
        names, lacking = agreed["channels"], agreed["lacking"].get(subject, {})
        used = [r for r in recordings if r.name not in agreed["skipped"].get(subject, [])]
        signals = [open_recording(r, encoding, names, reference_channels(cleaning)) for r in used]
    else:
        used, lacking = recordings, {}
        signals, names = open_alone(recordings, encoding, cleaning, chosen)
    sfreq = cleaning.resample or min((signal.sfreq for signal in signals), default=1)

    columns = [*WINDOW_COLUMNS, *optional_columns]
    tables = [pd.DataFrame(columns=[*columns, "reason"])]
    amplitudes: Json = {}
    spool = epochs.with_name("windows.tmp")
    with spool.open("wb") as file:
        for recording, signal in zip(used, signals, strict=True):
            windows = lay_out(signal, recording.label, labelling, window)
            if classes:
                windows.loc[~windows["label"].isin(classes), "reason"] = "keep"
            spreads, reasons = [], windows["reason"].tolist()
            wanted, absent = windows[windows["reason"] == ""], lacking.get(recording.name, [])
            for index, reason, samples in cleaned_windows(
                signal, wanted, names, absent, cleaning, sfreq
            ):
                reasons[index] = reason
                if reason in ("", "above reject_uv"):
                    spreads.append(np.median(samples.std(axis=1)))
                if not reason:
                    file.write(samples.T.astype("float32").tobytes())
            if spreads:
                amplitudes[recording.name] = np.median(spreads) * 1e6
            where = recording.model_dump(include={"subject", "session", "site", *optional_columns})
            # Dropped windows keep their numbers, so a key means one stretch of time in any run.
            number = windows["onset"].rank(method="first").astype(int) - 1
            tables.append(
                windows.assign(reason=reasons, recording=recording.name, window=number, **where)
            )

    table = pd.concat(tables, ignore_index=True)
    kept = typed(table.loc[table["reason"] == "", columns])
    _save(spool, kept, names, sfreq, epochs)
    spool.unlink()
    lost = table[table["reason"] != ""].groupby(["label", "reason"]).size()
    dropped = [
        {"subject": subject, "label": label, "reason": reason, "windows": count}
        for (label, reason), count in lost.items()
    ]
    write_json(notes, {"subject": subject, "dropped": dropped, "amplitude_uv": amplitudes})


class _Spool(mne.io.BaseRaw):
    """Windows end to end in a file of float32 frames, which MNE then reads only as needed."""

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


def _save(spool: Path, windows: pd.DataFrame, names: list[str], sfreq: float, path: Path) -> None:
    info = mne.create_info(names, sfreq, "eeg")
    if all(map(channels.has_position, names)):
        info.set_montage(channels.montage())
    if windows.empty:
        mne.EpochsArray(np.zeros((1, len(names), 1)), info).drop([0]).save(path)
        return
    length = round(windows["duration"].iloc[0] * sfreq)
    events = np.ones((len(windows), 3), int) * [length, 0, 1]
    events[:, 0] *= np.arange(len(windows))
    mne.Epochs(
        _Spool(spool, info, length * len(windows)),
        events,
        tmin=0,
        tmax=(length - 1) / sfreq,
        baseline=None,
        metadata=windows,
        proj=False,
    ).save(path, split_size=max(PART_BYTES, spool.stat().st_size // MOST_PARTS))
