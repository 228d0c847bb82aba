"""The job that turns one person's recordings into clean windows."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import numpy as np
import pandas as pd

from eegleak.config.cleaning import Cleaning, Window
from eegleak.config.reading import Reading
from eegleak.core.errors import raise_problems
from eegleak.core.findings import finding
from eegleak.core.window_table import WINDOW_COLUMNS, typed
from eegleak.files.writing import write_json
from eegleak.signal.agreement import UNUSABLE, Agreement
from eegleak.signal.cleaning import TOO_LARGE, Cleaner
from eegleak.signal.headers import Header, rate_problems
from eegleak.signal.reading import open_recording
from eegleak.signal.recorded import Signal
from eegleak.signal.results import ChannelPlan, LostWindows, WindowNotes
from eegleak.signal.saved_windows import as_frames, save_windows
from eegleak.signal.windows import lay_out
from eegleak.sources.recording import Recording


def run(
    recordings: list[Recording],
    reading: Reading,
    cleaning: Cleaning,
    window: Window | None,
    classes: list[str] | None,
    chosen: list[str] | None,
    optional_columns: list[str],
    epochs: Path,
    notes: Path,
    plan: Path | None = None,
) -> None:
    if plan:
        agreed = ChannelPlan.model_validate_json(plan.read_bytes())
        used = filter(agreed.uses, recordings)
        signals = [open_recording(r, reading, chosen or agreed.channels, cleaning) for r in used]
    else:
        signals = [open_recording(r, reading, chosen, cleaning) for r in recordings]
        agreed = _own_plan(signals, cleaning, chosen)
    sfreq = cleaning.resample or min((signal.sfreq for signal in signals), default=1)

    columns = [*WINDOW_COLUMNS, *optional_columns]
    tables, noted = [], WindowNotes(subject=recordings[0].subject)
    with TemporaryDirectory(dir=epochs.parent) as folder:
        frames = Path(folder, "windows.eeg")
        with frames.open("wb") as file:
            for signal in signals:
                windows = lay_out(signal, window, cleaning.baseline)
                if classes:
                    windows.loc[~windows["label"].isin(classes), "reason"] = "keep"
                lacking = agreed.lacking_in(signal.recording)
                cleaner = Cleaner(signal, agreed.channels, lacking, cleaning)
                tables.append(_write_windows(cleaner, windows, sfreq, file, noted))
        table = pd.concat(tables or [pd.DataFrame()], ignore_index=True)
        table = table.reindex(columns=[*columns, "event", "reason"])
        kept = typed(table.loc[table["reason"] == "", columns])
        cap = signals[0].channels.cap if signals else None
        save_windows(frames, kept, agreed.channels, sfreq, cap, epochs)
    _count(table, noted)
    write_json(notes, noted)


def _own_plan(signals: list[Signal], cleaning: Cleaning, chosen: list[str] | None) -> ChannelPlan:
    """One person's good channels, which are the cohort's if the survey has no complaint."""
    headers = list(map(Header, signals))
    # Another person's files may have the channels that the map renames.
    agreement = Agreement(headers, "error", cleaning.model_copy(update={"rename_channels": {}}))
    raise_problems([*agreement.problems(chosen), *rate_problems(headers, cleaning, None)], UNUSABLE)
    return agreement.plan()


def _write_windows(
    cleaner: Cleaner, windows: pd.DataFrame, sfreq: float, file: BinaryIO, notes: WindowNotes
) -> pd.DataFrame:
    """Append a recording's usable windows to `file`. Return them all, with why any is dropped."""
    recording, reasons = cleaner.signal.recording, windows["reason"].tolist()
    spreads, excerpts = [], Counter[int]()
    for row, reason, samples, excerpt in cleaner.windows(windows[windows["reason"] == ""], sfreq):
        reasons[row] = reason
        if reason in ("", TOO_LARGE):
            spreads.append(np.median(samples.std(axis=1)))
        if not reason:
            file.write(as_frames(samples))
            excerpts[hash(excerpt)] += 1
    # Epochs are filtered one by one, so equal ones are found by their equal features.
    if (copies := excerpts.total() - len(excerpts)) and not cleaner.signal.epoching:
        message = (
            f"Windows with the same samples as another in '{recording.name}' of "
            f"{recording.subject}: {copies:,}. A window split can put one and its copy on both "
            "sides."
        )
        notes.findings.append(finding("duplicate_rows", message, [recording.subject]))
    if spreads:
        notes.amplitude_uv[recording.name] = float(np.median(spreads)) * 1e6
    where = recording.model_dump(include={"subject", "session", "site", "family"})
    return windows.assign(reason=reasons, recording=recording.name, **where)


def _count(table: pd.DataFrame, notes: WindowNotes) -> None:
    """An event is kept if one of its windows is. Otherwise its first window gives the reason."""
    notes.laid_out = table.groupby("label").size().to_dict()
    lost = table[table["reason"] != ""].groupby(["subject", "label", "reason"]).size()
    notes.dropped = [
        LostWindows(subject=subject, label=label, reason=reason, windows=count)
        for (subject, label, reason), count in lost.items()
    ]
    kept_first = table[table["event"] >= 0].sort_values(
        "reason", key=lambda r: r != "", kind="stable"
    )
    events = kept_first.drop_duplicates(["recording", "event"])
    for (label, reason), count in events.groupby(["label", "reason"]).size().items():
        notes.events.setdefault(label, {})[reason] = count
