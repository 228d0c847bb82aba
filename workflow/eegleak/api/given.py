"""Turn what `eegleak.run` is given into windows and one table that describes them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mne
import numpy as np
import pandas as pd

from eegleak.core.errors import InputError, listing
from eegleak.signal.epoched import epoching_of
from eegleak.signal.formats.samples import VOLTS
from eegleak.sources.table_rows import as_one_persons
from eegleak.tables.spreadsheets import Sheet

LAYOUT_KEYS = ("sampling_rate", "unit", "channel_names", "tmin")
# Each key, and the columns of the metadata that stand for it unless the user names another.
COLUMN_KEYS = {
    "subject": ["subject"],
    "label": ["label"],
    "session": ["session"],
    "recording": ["recording", "run"],
    "site": ["site"],
    "family": ["family"],
    "stimulus": ["stimulus"],
    "trial": ["trial"],
    "time": ["onset"],
}
HERE = "eegleak.run"


@dataclass
class Windows:
    """`rows` has the keys above that are known, as text but for `time`, and the `covariates`.

    It describes the rows of `features`, or the epochs of all `parts` in turn.
    """

    rows: pd.DataFrame
    covariates: list[str]
    features: pd.DataFrame | None
    parts: list[mne.BaseEpochs]


def windows_of(
    data: Any,
    labels: Any,
    metadata: Any,
    columns: dict[str, str],
    covariates: Any,
    may_lack_subject: bool = False,
    **layout: Any,
) -> Windows:
    """`columns` names the metadata's column for some of the keys above."""
    epochs = _epochs_in(data)
    parts, features = epochs, None
    if not epochs and (values := _array(data)).ndim == 3:
        parts = [_as_epochs(values, **layout)]
    elif layout:
        raise refused(f"{listing(layout)} applies only to an array of samples. Remove it.")
    elif not epochs:
        names = data if isinstance(data, pd.DataFrame) else (f"x{i}" for i in range(len(values.T)))
        features = pd.DataFrame(values, columns=list(map(str, names)))

    count = sum(map(len, parts)) if features is None else len(features)
    sheet = _metadata(metadata, epochs, count)
    if may_lack_subject and "subject" not in columns and not sheet.find("subject"):
        sheet = as_one_persons(sheet, columns.values())
    if sheet.cells.columns.empty:
        raise refused(
            "nothing says whose windows these are. Give metadata, a table with one row a window "
            'and a column subject. If all are one person\'s, pass claim="same_session".'
        )
    if isinstance(labels, str):
        columns, labels = columns | {"label": labels}, None
    if labels is None and "label" not in columns and epochs:
        events = [name for part in epochs for name in _event_names(part)]
        # Epochs that were made without events have one name, and may have a column of labels.
        if len(set(events)) > 1 or not sheet.find("label"):
            labels = events
    if labels is not None:
        if (shape := np.shape(labels)) != (count,):
            raise refused(
                f"there are {count} windows, and labels has the shape {shape}. Give one a window."
            )
        sheet.cells["labels given"] = pd.Series(labels).to_numpy()
        columns = columns | {"label": "labels given"}
    covariates = [covariates] if isinstance(covariates, str) else list(covariates)
    rows = _rows(sheet, columns, covariates)
    if epochs:
        onsets = np.concatenate([epoching_of(part).onsets for part in epochs])
        if not np.isnan(onsets).any() and not {"time", "row"} & set(rows):
            rows["time"] = onsets
        rows["part"] = np.repeat(np.arange(len(epochs)), list(map(len, epochs)))
    return Windows(rows, covariates, features, parts)


def external_of(cohort: Any, training: Windows, columns: dict[str, str], **layout: Any) -> Windows:
    """The external cohort, read as the training one was."""
    if not isinstance(cohort, tuple | list) or len(cohort) != 3:
        raise refused("give external as (data, labels, metadata), or as the keys of a config.")
    data, labels, metadata = cohort
    if np.ndim(metadata) == 1:
        metadata, columns = {"subject": list(metadata)}, {}
    try:
        other = windows_of(data, labels, metadata, columns, [], **layout)
    except InputError as error:
        raise InputError(f"external: {error}") from None
    if other.features is not None and training.features is not None:
        widths = len(other.features.columns), len(training.features.columns)
        if widths[0] != widths[1] and not isinstance(data, pd.DataFrame):
            raise refused(
                f"external has {widths[0]} features, and the training cohort {widths[1]}. "
                "Give both the same, in the same order."
            )
    return other


def refused(cause: str) -> InputError:
    return InputError(f"{HERE}: {cause}")


def _epochs_in(data: Any) -> list[mne.BaseEpochs]:
    """With bad epochs dropped and projectors applied. There are none if `data` is an array."""
    parts = list(data) if isinstance(data, list | tuple) else [data]
    if not any(isinstance(part, mne.io.BaseRaw | mne.BaseEpochs) for part in parts):
        return []
    if not all(isinstance(part, mne.BaseEpochs) for part in parts):
        raise refused("give Epochs only. mne.make_fixed_length_epochs cuts a Raw into some.")
    parts = [part if part.preload else part.copy().drop_bad() for part in parts]
    return [p.copy().apply_proj() if p.info["projs"] and not p.proj else p for p in parts]


def _array(data: Any) -> np.ndarray:
    try:
        values = np.asarray(data, float)
    except (TypeError, ValueError) as error:
        raise refused(f"the data must be Epochs or an array of numbers ({error}).") from None
    if values.ndim not in (2, 3) or not values.size:
        raise refused(
            f"the data has the shape {values.shape}. Give (windows, features), or "
            "(windows, channels, samples)."
        )
    return values


def _as_epochs(
    values: np.ndarray,
    sampling_rate: float | None = None,
    unit: str = "uV",
    channel_names: Any = None,
    tmin: float = 0.0,
) -> mne.BaseEpochs:
    if not sampling_rate or sampling_rate <= 0:
        raise refused("an array of (windows, channels, samples) needs sampling_rate, in Hz.")
    if unit not in VOLTS:
        raise refused(f"the unit '{unit}' is unknown. Choose from: V, mV, uV, nV.")
    width = values.shape[1]
    numbered = (f"EEG {i + 1:03}" for i in range(width))
    names = list(map(str, numbered if channel_names is None else channel_names))
    if len(names) != width or len(set(names)) != width:
        raise refused(f"channel_names needs {width} different names, one for each channel.")
    info = mne.create_info(names, sampling_rate, "eeg")
    return mne.EpochsArray(values * VOLTS[unit], info, tmin=tmin, verbose="error")


def _event_names(epochs: mne.BaseEpochs) -> list[str]:
    by_code = {code: name for name, code in epochs.event_id.items()}
    return [by_code[code] for code in epochs.events[:, 2]]


def _metadata(metadata: Any, parts: list[mne.BaseEpochs], count: int) -> Sheet:
    """The Epochs' own columns, and over them those that were given."""
    # As objects, so that one part's 3 does not become 3.0 beside another's 3.5.
    own = [pd.DataFrame(part.metadata, dtype=object).reset_index(drop=True) for part in parts]
    own = [table.reindex(range(len(part))) for table, part in zip(own, parts, strict=True)]
    cells = pd.concat(own, ignore_index=True) if own else pd.DataFrame(index=range(count))
    if metadata is not None:
        try:
            table = pd.DataFrame(metadata).reset_index(drop=True)
        except (TypeError, ValueError) as error:
            raise refused(f"metadata must be a table with one row a window ({error}).") from None
        if len(table) != count:
            raise refused(
                f"there are {count} windows, and metadata has {len(table)} rows. Give one a window."
            )
        cells = cells.drop(columns=table.columns, errors="ignore").join(table)
    return Sheet(Path(f"{HERE}'s metadata"), cells.rename(columns=str).infer_objects())


def _rows(sheet: Sheet, columns: dict[str, str], covariates: list[str]) -> pd.DataFrame:
    rows = pd.DataFrame(index=sheet.cells.index)
    for key, usual in COLUMN_KEYS.items():
        # As a covariate, `onset` is that of an illness.
        usual = [name for name in usual if key != "time" or name not in covariates]
        found = next((name for name in usual if sheet.filled(name).notna().any()), None)
        name = columns.get(key) or found or (key if key in ("subject", "label") else None)
        if name and key == "time":
            is_order = name == "row"
            rows["row" if is_order else key] = 0 if is_order else sheet.numbers([name])[name]
        elif name:
            rows[key] = sheet.text(name, required=key != "family")
    for name in covariates:
        rows[name] = sheet.text(name, required=False)
    return rows
