"""Where a recording's windows lie, and which label each has."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from eegleak.config.datasets import Labelling
from eegleak.config.signal import Window
from eegleak.signal.reading import Signal


class Stretch(NamedTuple):
    start: float
    stop: float
    label: str
    trial: int | None = None


def window_seconds(window: Window | None, labelling: Labelling, epoch: float | None) -> float:
    """Without a `window` setting, an epoch is one window."""
    if window is None and labelling.epoch and not epoch:
        return labelling.epoch.stop - labelling.epoch.start
    return (window is None and epoch) or (window or Window()).seconds


def stretches(signal: Signal, label: str | None, labelling: Labelling) -> list[Stretch]:
    """The labelled stretches of a recording, in time order."""
    end = signal.samples / signal.sfreq
    if not labelling.events:
        assert label is not None
        return [Stretch(a / signal.sfreq, b / signal.sfreq, label) for a, b in signal.segments()]
    epoch = None if signal.is_epochs else labelling.epoch
    marked = sorted(
        {
            Stretch(a.onset + epoch.start, a.onset + epoch.stop, labelling.events[a.name])
            if epoch
            else Stretch(a.onset, a.onset + a.duration, labelling.events[a.name])
            for a in signal.annotations
            if a.name in labelling.events
        }
    )
    if not epoch:
        marked = _merged(marked, 1 / signal.sfreq)
    if labelling.unlabelled:
        covered = np.maximum.accumulate([0.0, *(stretch.stop for stretch in marked)])
        gaps = zip(covered, [*(stretch.start for stretch in marked), end], strict=True)
        marked += [Stretch(a, b, labelling.unlabelled) for a, b in gaps if b - a > 1 / signal.sfreq]
    return [stretch._replace(trial=trial) for trial, stretch in enumerate(sorted(marked))]


def _merged(marked: list[Stretch], sample: float) -> list[Stretch]:
    """Join overlapping stretches of one label, which would give the same window twice."""
    merged: list[Stretch] = []
    latest: dict[str, int] = {}
    for stretch in marked:
        index = latest.get(stretch.label)
        if index is not None and stretch.start < merged[index].stop - sample:
            merged[index] = merged[index]._replace(stop=max(merged[index].stop, stretch.stop))
        else:
            latest[stretch.label] = len(merged)
            merged.append(stretch)
    return merged


def lay_out(
    signal: Signal, label: str | None, labelling: Labelling, window: Window | None
) -> pd.DataFrame:
    """Every window, with its `start` sample and a `reason` where it is dropped unread."""
    seconds = window_seconds(window, labelling, signal.epoch_seconds)
    step = seconds * (1 - (window.overlap if window else 0))
    sample, length = 1 / signal.sfreq, round(seconds * signal.sfreq)
    labelled = stretches(signal, label, labelling)
    rows = []
    for stretch in labelled:
        count = int((stretch.stop - stretch.start - seconds + sample / 2) // step) + 1
        reason = "" if count > 0 else "shorter than a window"
        rows += [
            (round((stretch.start + i * step) * signal.sfreq), stretch.label, stretch.trial, reason)
            for i in range(max(count, 1))
        ]
    windows = pd.DataFrame(rows, columns=["start", "label", "trial", "reason"])
    windows = windows.astype({"start": "int64", "trial": "Int64"})
    start = windows["start"].to_numpy()

    def drop(unusable: np.ndarray | pd.Series, reason: str) -> None:
        windows.loc[unusable & (windows["reason"] == ""), "reason"] = reason

    def touching(onset: float, stop: float) -> np.ndarray:
        return (start * sample < stop - sample / 2) & ((start + length - 0.5) * sample > onset)

    cuts = np.array([first for first, _ in signal.segments()])
    windows["segment"] = np.searchsorted(cuts, start, side="right") - 1
    drop((start < 0) | (start + length > signal.samples), "outside the recording")
    drop(windows["segment"] != np.searchsorted(cuts, start + length) - 1, "across a break")
    for a in signal.annotations:
        if a.name.lower().startswith("bad") and a.name not in (labelling.events or {}):
            drop(touching(a.onset, a.onset + a.duration), "marked bad")
    if labelling.epoch:
        drop(windows.groupby("start")["label"].transform("nunique") > 1, "under two labels")
    elif labelling.events and not signal.is_epochs:
        for stretch in labelled:
            inside = touching(stretch.start + sample, stretch.stop - sample)
            drop(inside & (windows["label"] != stretch.label), "under two labels")

    windows["onset"] = start * sample
    if signal.epoch_onsets is not None:
        windows["onset"] += (signal.epoch_onsets - cuts * sample)[windows["segment"]]
    return windows.assign(duration=seconds).sort_values("start", kind="stable", ignore_index=True)
