"""Save windows as files that the workflow reads like any others."""

import hashlib
import tempfile
from pathlib import Path

import mne
import numpy as np
import pandas as pd

from eegleak.core.errors import InputError, listing
from eegleak.core.files import Json
from eegleak.core.window_table import OPTIONAL_COLUMNS, WINDOW_COLUMNS
from eegleak.notebook.given import COLUMN_KEYS, HERE, Windows
from eegleak.runner.ownership import ResultsFolder

INPUT = "input"


def save(windows: Windows, results: ResultsFolder) -> Json:
    """Write the data into `input/`, and return the settings under `dataset` that read it."""
    dataset = (
        _save_epochs(windows, results)
        if windows.features is None
        else _save_table(windows, windows.features, results)
    )
    return dataset | {"covariates": windows.covariates}


def _save_table(windows: Windows, features: pd.DataFrame, results: ResultsFolder) -> Json:
    rows = windows.rows.drop(columns="row", errors="ignore")
    if taken := [name for name in features if name in (*rows, *WINDOW_COLUMNS, *OPTIONAL_COLUMNS)]:
        raise InputError(
            f"{HERE}: {listing(taken)} is among the features. Move it to the metadata."
        )
    path = results.path / INPUT / "features.parquet"
    results.write(path, rows.join(features).to_parquet(index=False))
    named = {key: key for key in COLUMN_KEYS if key in rows}
    return {"kind": "table", "path": path.as_posix(), **named} | (
        {"time": "row"} if "row" in windows.rows else {}
    )


def _save_epochs(windows: Windows, results: ResultsFolder) -> Json:
    """One file for each recording, and a sheet that lists them."""
    folder = results.path / INPUT
    rows = windows.rows.assign(part=windows.rows.get("part", 0))
    rows["place"] = rows.groupby("part").cumcount()
    keys = [key for key in ("subject", "session", "recording", "site", "part") if key in rows]
    of_a_recording = [key for key in ("subject", "session", "site", "family") if key in rows]
    listed: list[Json] = []
    for _, own in rows.groupby(keys, sort=False):
        constant = own[[*of_a_recording, *windows.covariates]]
        if varying := [name for name in constant if constant[name].nunique() > 1]:
            raise InputError(
                f"{HERE}: {listing(varying)} changes within a recording of "
                f"{own['subject'].iloc[0]}. Give it one value."
            )
        earlier = sum(entry["subject"] == own["subject"].iloc[0] for entry in listed)
        path = _write(
            windows.parts[own["part"].iloc[0]], own, results, f"recording{earlier + 1:03}"
        )
        listed.append({**constant.bfill().iloc[0], "path": path.relative_to(folder).as_posix()})
        # The sheet names a recording by its run, and numbers in such names give their order.
        listed[-1]["run"] = own.iloc[0].get("recording", own.iloc[0].get("session"))
    sheet = folder / "recordings.csv"
    results.write(sheet, pd.DataFrame(listed).to_csv(index=False).encode())
    current = {(folder / entry["path"]).parent for entry in listed}
    for old in {file.parent for file in folder.glob("*/recording*-epo*.fif")} - current:
        results.remove(old)
    named = {key: key for key in ("stimulus", "trial") if key in rows}
    return {"kind": "recordings", "path": sheet.as_posix(), "event_column": "label", **named}


def _write(epochs: mne.BaseEpochs, rows: pd.DataFrame, results: ResultsFolder, name: str) -> Path:
    """The file's folder is named by its content, so that unchanged data is not processed again."""
    values = epochs.get_data(item=rows["place"].to_numpy(), verbose="error")
    sfreq, samples = epochs.info["sfreq"], np.arange(len(rows))
    if "time" in rows:
        samples = np.round((rows["time"].to_numpy() - epochs.tmin) * sfreq)
    elif "row" in rows:
        samples = samples * len(epochs.times)
    if np.isnan(samples).any() or len(set(samples)) < len(samples) or np.ptp(samples) >= 2**31:
        raise InputError(
            f"{HERE}: the onsets of {rows['subject'].iloc[0]} must be seconds, and differ within "
            "a recording. Give the metadata a column session or run that tells recordings apart."
        )
    samples = samples - (samples.min() if not 0 <= samples.min() <= samples.max() < 2**31 else 0)
    events = np.column_stack([samples, np.zeros(len(rows)), np.ones(len(rows))]).astype(int)
    info = mne.create_info(epochs.ch_names, sfreq, epochs.get_channel_types())
    info["bads"] = list(epochs.info["bads"])
    metadata = rows.filter(["label", "stimulus", "trial"]).reset_index(drop=True)

    described = [rows["subject"].iloc[0], name, sfreq, epochs.tmin, epochs.ch_names, info["bads"]]
    described += [epochs.get_channel_types(), events.tolist(), metadata.to_dict("list")]
    digest = hashlib.sha256(repr(described).encode() + values.tobytes()).hexdigest()[:16]
    path = results.path / INPUT / digest / f"{name}-epo.fif"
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
