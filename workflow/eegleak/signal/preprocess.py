"""The job that turns one person's recordings into clean windows."""

from collections import Counter
from pathlib import Path

import mne
import numpy as np
import pandas as pd

from eegleak.config.cleaning import Cleaning, Window
from eegleak.config.reading import Reading
from eegleak.core.errors import raise_problems
from eegleak.core.files import Json, read_json, write_json
from eegleak.core.findings import Finding, finding
from eegleak.core.window_table import WINDOW_COLUMNS, typed
from eegleak.signal import channels
from eegleak.signal.agreement import UNUSABLE, agree_on_channels
from eegleak.signal.cleaning import cleaned_windows
from eegleak.signal.headers import header_of, rate_problems
from eegleak.signal.mne_internals import Spool
from eegleak.signal.reading import open_recording
from eegleak.signal.recorded import Signal
from eegleak.signal.windows import lay_out
from eegleak.sources.recording import Recording

PART_BYTES = 200 * 2**20  # MNE holds one part of an epochs file in memory while it writes it
MOST_PARTS = 90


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
    subject = recordings[0].subject
    if plan:
        agreed = read_json(plan)
        names, lacking = agreed["channels"], agreed["lacking"].get(subject, {})
        used = [r for r in recordings if r.name not in agreed["skipped"].get(subject, [])]
        signals = [open_recording(r, reading, chosen or names, cleaning) for r in used]
    else:
        used, lacking = recordings, {}
        signals, names = _open_alone(recordings, reading, cleaning, chosen)
    sfreq = cleaning.resample or min((signal.sfreq for signal in signals), default=1)

    columns = [*WINDOW_COLUMNS, *optional_columns]
    tables = [pd.DataFrame(columns=[*columns, "event", "reason"])]
    amplitudes: Json = {}
    findings: list[Finding] = []
    spool = epochs.with_name("windows.tmp")
    with spool.open("wb") as file:
        for recording, signal in zip(used, signals, strict=True):
            windows = lay_out(signal, recording, reading, window, cleaning.baseline)
            if classes:
                windows.loc[~windows["label"].isin(classes), "reason"] = "keep"
            excerpts: Counter[int] = Counter()
            spreads, reasons = [], windows["reason"].tolist()
            wanted, absent = windows[windows["reason"] == ""], lacking.get(recording.name, [])
            for index, reason, samples, excerpt in cleaned_windows(
                signal, wanted, names, absent, cleaning, sfreq
            ):
                reasons[index] = reason
                if reason in ("", "above reject_uv"):
                    spreads.append(np.median(samples.std(axis=1)))
                if not reason:
                    file.write(samples.T.astype("float32").tobytes())
                    excerpts[hash(excerpt)] += 1
            # Epochs are filtered one by one, so equal ones are found by their equal features.
            if (copies := excerpts.total() - len(excerpts)) and not signal.epoching:
                message = (
                    f"Windows with the same samples as another in '{recording.name}' of {subject}: "
                    f"{copies:,}. A window split can put one and its copy on both sides."
                )
                findings.append(finding("duplicate_rows", message, [subject]))
            if spreads:
                amplitudes[recording.name] = np.median(spreads) * 1e6
            where = recording.model_dump(include={"subject", "session", "site", "family"})
            tables.append(windows.assign(reason=reasons, recording=recording.name, **where))

    table = pd.concat(tables, ignore_index=True)
    kept = typed(table.loc[table["reason"] == "", columns])
    _save(spool, kept, names, sfreq, signals[0].cap if signals else None, epochs)
    spool.unlink()
    lost = table[table["reason"] != ""].groupby(["label", "reason"]).size()
    dropped = [
        {"subject": subject, "label": label, "reason": reason, "windows": count}
        for (label, reason), count in lost.items()
    ]
    noted = {"subject": subject, "dropped": dropped, "amplitude_uv": amplitudes}
    laid_out = table.groupby("label").size().to_dict()
    write_json(notes, noted | {"events": _fates(table), "laid_out": laid_out, "findings": findings})


def _open_alone(
    recordings: list[Recording], reading: Reading, cleaning: Cleaning, chosen: list[str] | None
) -> tuple[list[Signal], list[str]]:
    """One person's recordings and good channels: the cohort's, if the survey has no complaint."""
    signals = [open_recording(r, reading, chosen, cleaning) for r in recordings]
    headers = [header_of(r, signal) for r, signal in zip(recordings, signals, strict=True)]
    # Another person's files may have the channels that the map renames.
    alone = cleaning.model_copy(update={"rename_channels": {}})
    agreed, _, problems = agree_on_channels(headers, chosen, "error", alone)
    raise_problems([*problems, *rate_problems(headers, cleaning, None)], UNUSABLE)
    return signals, agreed["channels"]


def _fates(table: pd.DataFrame) -> list[Json]:
    """How many events of each label kept a window (no reason), and why the others did not."""
    of_events = table[table["event"] >= 0].sort_values(
        "reason", key=lambda r: r != "", kind="stable"
    )
    counts = of_events.drop_duplicates(["recording", "event"]).groupby(["label", "reason"]).size()
    return [{"label": label, "reason": why, "events": n} for (label, why), n in counts.items()]


def _save(
    spool: Path, windows: pd.DataFrame, names: list[str], sfreq: float, cap: str | None, path: Path
) -> None:
    info = mne.create_info(names, sfreq, "eeg")
    if cap and set(names) <= set(channels.montage(cap).ch_names):
        info.set_montage(channels.montage(cap))
    if windows.empty:
        mne.EpochsArray(np.zeros((1, len(names), 1)), info).drop([0]).save(path)
        return
    length = round(windows["duration"].iloc[0] * sfreq)
    events = np.ones((len(windows), 3), int) * [length, 0, 1]
    events[:, 0] *= np.arange(len(windows))
    mne.Epochs(
        Spool(spool, info, length * len(windows)),
        events,
        tmin=0,
        tmax=(length - 1) / sfreq,
        baseline=None,
        metadata=windows,
        proj=False,
    ).save(path, split_size=max(PART_BYTES, spool.stat().st_size // MOST_PARTS))
