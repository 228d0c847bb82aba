"""Where a recording's windows lie, and which label each has. Every labelled event gets a row."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from eegleak.config.cleaning import Window
from eegleak.config.reading import Epoch, Labelling
from eegleak.signal.recorded import Signal
from eegleak.sources.recording import Recording

REPEATED = "within another event of its label"
UNTIMED = "without a time"
OUTSIDE = "outside the recording"


class Span(NamedTuple):
    """Seconds. `event` is its place in the signal's events, and `zero` when that event occurs."""

    start: float
    stop: float
    label: str
    event: int = -1
    zero: float = 0.0


def window_seconds(window: Window | None, labelling: Labelling, epoch: float | None) -> float:
    """Without a `window` setting, an epoch is one window."""
    if window is None and labelling.epoch:
        return labelling.epoch.stop - labelling.epoch.start
    return (window is None and epoch) or (window or Window()).seconds


def count_windows(
    signal: Signal,
    recording: Recording,
    labelling: Labelling,
    window: Window | None,
    classes: list[str] | None,
) -> int:
    """The windows of the kept classes that lie within the recording, without laying them out."""
    seconds = window_seconds(window, labelling, signal.epoch_seconds)
    step, half = seconds * (1 - (window.overlap if window else 0)), 0.5 / signal.sfreq
    end = signal.samples / signal.sfreq
    bounds = [(b.onset, min(end, b.onset + b.duration)) for b in signal.bounds] or [(0, end)]
    return sum(
        max(0, int((min(span.stop, stop) - max(span.start, start) - seconds + half) // step) + 1)
        for span in _spans(signal, recording, labelling)[0]
        for start, stop in bounds
        if not classes or span.label in classes
    )


def lay_out(
    signal: Signal,
    recording: Recording,
    labelling: Labelling,
    window: Window | None,
    baseline: Epoch | None = None,
) -> pd.DataFrame:
    """Every window, with its `start` sample, its `event`, and a `reason` if it is dropped unread.

    Dropped windows keep their numbers, so that a key means one stretch of time in any run.
    """
    seconds = window_seconds(window, labelling, signal.epoch_seconds)
    step = seconds * (1 - (window.overlap if window else 0))
    sfreq, sample, length = signal.sfreq, 1 / signal.sfreq, round(seconds * signal.sfreq)
    spans, unplaced = _spans(signal, recording, labelling)
    rows = []
    for trial, span in enumerate(spans):
        count = int((span.stop - span.start - seconds + sample / 2) // step) + 1
        reason = "" if count > 0 else "shorter than a window"
        # However far a span runs past the end, one window there stands for the rest.
        count = min(count, int((signal.samples * sample - span.start) // step) + 2)
        rows += [
            (
                round((span.start + i * step) * sfreq),
                span.label,
                trial,
                span.event,
                span.zero,
                reason,
            )
            for i in range(max(count, 1))
        ]
    windows = pd.DataFrame(rows, columns=["start", "label", "trial", "event", "zero", "reason"])
    windows = windows.astype({"start": "int64", "trial": "Int64", "event": "int64", "zero": float})
    start = windows["start"].to_numpy()
    cuts = np.array([first for first, _ in signal.segments()])
    windows["segment"] = np.searchsorted(cuts, start, side="right") - 1

    def drop(unusable: np.ndarray | pd.Series, reason: str) -> None:
        windows.loc[unusable & (windows["reason"] == ""), "reason"] = reason

    def drop_unreadable(first: np.ndarray, stop: np.ndarray) -> None:
        drop((first < 0) | (stop > signal.samples), OUTSIDE)
        around = np.searchsorted(cuts, first, side="right"), np.searchsorted(cuts, stop)
        drop((windows["segment"] != around[0] - 1) | (around[0] != around[1]), "across a break")
        is_bad = np.zeros(len(first), bool)
        for mark in signal.events:
            if mark.is_bad:
                is_bad |= _touching(
                    first, stop, mark.onset * sfreq, (mark.onset + mark.duration) * sfreq
                )
        drop(is_bad, "marked bad")

    drop_unreadable(start, start + length)
    if baseline:
        zero = np.round(windows["zero"].to_numpy() * sfreq).astype(int)
        windows["baseline"] = zero + round(baseline.start * sfreq)
        first = windows["baseline"].to_numpy()
        drop_unreadable(first, first + round((baseline.stop - baseline.start) * sfreq))
    if labelling.epoch or signal.epoching:
        drop(windows.groupby("start")["label"].transform("nunique") > 1, "under two labels")
    elif not recording.label:
        labels, is_shared = pd.factorize(windows["label"])[0], np.zeros(len(windows), bool)
        codes = dict(zip(windows["label"], labels, strict=True))
        for span in spans:
            inside = _touching(start, start + length, span.start * sfreq + 1, span.stop * sfreq - 1)
            is_shared |= inside & (labels != codes[span.label])
        drop(is_shared, "under two labels")

    _describe(windows, signal, recording, labelling)
    if signal.bounds:
        is_inside = np.zeros(len(windows), bool)
        for stretch in signal.bounds:
            stop = stretch.onset + stretch.duration
            inside = (start > stretch.onset * sfreq - 0.5) & (start + length < stop * sfreq + 0.5)
            if stretch.stimulus:
                windows.loc[inside, "stimulus"] = stretch.stimulus
            is_inside |= inside
        drop(~is_inside, "outside the listed stretches")

    windows["onset"] = start * sample
    if signal.epoching:
        windows["onset"] += (signal.epoching.onsets - cuts * sample)[windows["segment"]]
    order = windows["onset"] if windows["onset"].notna().all() else windows["start"]
    windows["window"] = order.rank(method="first").astype(int) - 1
    windows = windows.assign(duration=seconds).sort_values("start", kind="stable")
    lost = pd.DataFrame(unplaced, columns=["label", "event", "reason"]).reindex(
        columns=windows.columns
    )
    lost = lost.fillna({"start": 0, "segment": 0, "window": -1, "baseline": 0}).astype(
        windows.dtypes
    )
    return pd.concat([windows, lost], ignore_index=True)


def _touching(
    first: np.ndarray, stop: np.ndarray, other_first: float, other_stop: float
) -> np.ndarray:
    return (first < other_stop - 0.5) & (stop - 0.5 > other_first)


def _describe(
    windows: pd.DataFrame, signal: Signal, recording: Recording, labelling: Labelling
) -> None:
    """Give each window the stimulus and the trial of its event, or of its epoch."""
    events = [signal.events[index] if index >= 0 else None for index in windows["event"]]
    if recording.label:
        windows["trial"] = pd.Series(pd.NA, windows.index, "Int64")
        seconds = signal.epoch_seconds
        by_epoch = {
            round(e.onset / seconds): e for e in signal.events if seconds and e.duration == seconds
        }
        events = [by_epoch.get(segment) for segment in windows["segment"]]
    stimuli = [(event and event.stimulus) or recording.stimulus for event in events]
    windows["stimulus"] = pd.Series(stimuli, windows.index, "str")
    if labelling.trial and all(event and event.trial for event in events):
        trials = pd.factorize(pd.Series([event and event.trial for event in events]))[0]
        windows["trial"] = pd.Series(trials, windows.index, "Int64")


def _spans(
    signal: Signal, recording: Recording, labelling: Labelling
) -> tuple[list[Span], list[tuple[str, int, str]]]:
    """The labelled spans in time order, and the label, place and reason of events without one."""
    sfreq, end = signal.sfreq, signal.samples / signal.sfreq
    lead = np.nan_to_num(signal.epoching.zero) if signal.epoching else 0.0
    if recording.label:
        return [
            Span(first / sfreq, stop / sfreq, recording.label, zero=first / sfreq + lead)
            for first, stop in signal.segments()
        ], []
    marked, unplaced = [], []
    for index, event in enumerate(signal.events):
        if event.label and not np.isfinite(event.onset):
            unplaced.append((event.label, index, UNTIMED))
        elif event.label:
            zero, start, stop = event.onset + lead, event.onset, event.onset + event.duration
            if epoch := labelling.epoch:
                start = (round(zero * sfreq) + round(epoch.start * sfreq)) / sfreq
                stop = start + epoch.stop - epoch.start
            marked.append(Span(start, stop, event.label, index, zero))

    # Overlapping spans of one label would give the same window twice. Trials may overlap.
    spans: list[Span] = []
    latest: dict[str, int] = {}
    for span in sorted(marked):
        earlier = spans[latest[span.label]] if span.label in latest else None
        overlaps = earlier and not labelling.epoch and span.start < earlier.stop - 1 / sfreq
        if earlier and (overlaps or span[:2] == earlier[:2]):
            spans[latest[span.label]] = earlier._replace(stop=max(earlier.stop, span.stop))
            unplaced.append((span.label, span.event, REPEATED))
        else:
            latest[span.label] = len(spans)
            spans.append(span)
    if labelling.unlabelled:
        covered = np.maximum.accumulate([0.0, *(span.stop for span in spans)])
        gaps = zip(covered, np.minimum([*(span.start for span in spans), end], end), strict=True)
        spans += [Span(a, b, labelling.unlabelled) for a, b in gaps if b - a > 1 / sfreq]
    return sorted(spans), unplaced
