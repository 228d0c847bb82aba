"""Save windows as files that the workflow reads like any others."""

import hashlib
import tempfile
from collections import Counter
from pathlib import Path

import mne
import numpy as np
import pandas as pd

from eegleak.api.given import COLUMN_KEYS, Windows, refused
from eegleak.core.errors import listing
from eegleak.core.window_table import OPTIONAL_COLUMNS, WINDOW_COLUMNS
from eegleak.runner.ownership import ResultsFolder

INPUT = "input"


def save(windows: Windows, results: ResultsFolder, within: str = "") -> dict[str, str]:
    """Write the data into `input/`, and return the settings under `dataset` that read it."""
    folder = results.path / INPUT / within
    if windows.features is None:
        return _save_epochs(windows, results, folder)
    rows = windows.rows.drop(columns="row", errors="ignore")
    if taken := [c for c in windows.features if c in (*rows, *WINDOW_COLUMNS, *OPTIONAL_COLUMNS)]:
        raise refused(f"{listing(taken)} is among the features. Move it to the metadata.")
    path = folder / "features.parquet"
    results.write(path, rows.join(windows.features).to_parquet(index=False))
    named = {key: key for key in COLUMN_KEYS if key in rows}
    if "row" in windows.rows:
        named["time"] = "row"
    return {"kind": "table", "path": path.as_posix(), **named}


def _save_epochs(windows: Windows, results: ResultsFolder, folder: Path) -> dict[str, str]:
    """One file for each recording, and a sheet that lists them."""
    rows = windows.rows.assign(part=windows.rows.get("part", 0))
    rows["place"] = rows.groupby("part").cumcount()
    keys = [key for key in ("subject", "session", "recording", "site", "part") if key in rows]
    listed, counts = [], Counter[str]()
    for _, own in rows.groupby(keys, sort=False):
        first = own.iloc[0]
        constant = own.filter(["subject", "session", "site", "family", *windows.covariates])
        if varying := [name for name in constant if constant[name].nunique() > 1]:
            raise refused(
                f"{listing(varying)} changes within a recording of {first['subject']}. "
                "Give it one value."
            )
        counts[first["subject"]] += 1
        name = f"recording{counts[first['subject']]:03}"
        path = _write(windows.parts[first["part"]], own, results, folder, name).relative_to(folder)
        # The sheet names a recording by its run, and numbers in such names give their order.
        run = first.get("recording", first.get("session"))
        listed.append({**constant.bfill().iloc[0], "path": path.as_posix(), "run": run})
    sheet = folder / "recordings.csv"
    results.write(sheet, pd.DataFrame(listed).to_csv(index=False).encode())
    current = {(folder / entry["path"]).parent for entry in listed}
    for old in {file.parent for file in folder.glob("*/recording*-epo*.fif")} - current:
        results.remove(old)
    named = {key: key for key in ("stimulus", "trial") if key in rows}
    return {"kind": "recordings", "path": sheet.as_posix(), "event_column": "label", **named}


def _write(
    epochs: mne.BaseEpochs, rows: pd.DataFrame, results: ResultsFolder, folder: Path, name: str
) -> Path:
    """The file's folder is named by its content, so that unchanged data is not processed again."""
    values = epochs.get_data(item=rows["place"].to_numpy(), verbose="error")
    sfreq, samples = epochs.info["sfreq"], np.arange(len(rows))
    if "time" in rows:
        samples = np.round((rows["time"].to_numpy() - epochs.tmin) * sfreq)
    elif "row" in rows:
        samples = samples * len(epochs.times)
    if np.isnan(samples).any() or len(set(samples)) < len(samples) or np.ptp(samples) >= 2**31:
        raise refused(
            f"the onsets of {rows['subject'].iloc[0]} must be seconds, and differ within "
            "a recording. Give the metadata a column session or run that tells recordings apart."
        )
    if samples.min() < 0 or samples.max() >= 2**31:
        samples = samples - samples.min()
    events = np.column_stack([samples, np.zeros(len(rows)), np.ones(len(rows))]).astype(int)
    info = mne.create_info(epochs.ch_names, sfreq, epochs.get_channel_types())
    info["bads"] = list(epochs.info["bads"])
    metadata = rows.filter(["label", "stimulus", "trial"]).reset_index(drop=True)

    described = [rows["subject"].iloc[0], name, sfreq, epochs.tmin, epochs.ch_names, info["bads"]]
    described += [epochs.get_channel_types(), events.tolist(), metadata.to_dict("list")]
    digest = hashlib.sha256(repr(described).encode() + values.tobytes()).hexdigest()[:16]
    path = folder / digest / f"{name}-epo.fif"
    if not results.is_own(path):
        saved = mne.EpochsArray(
            values, info, events, epochs.tmin, metadata=metadata, verbose="error"
        )
        results.path.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=results.path, prefix=".partial-") as partial:
            # MNE writes a long file in parts. The one that names the others comes last.
            parts = saved.save(Path(partial, path.name), fmt="double", verbose="error")
            for part in reversed(parts):
                results.write(path.with_name(part.name), part.read_bytes())
    return path
