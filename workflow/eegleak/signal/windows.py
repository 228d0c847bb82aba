"""Where a recording's windows lie, and which label each has. Every labelled event gets a row."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from eegleak.config.cleaning import Window
from eegleak.config.reading import Epoch, Labelling
from eegleak.signal.recorded import Signal


class Span(NamedTuple):
    """Seconds. `event` is its place in the signal's events, and `zero` when that event occurs."""

    start: float
    stop: float
    label: str
    event: int = -1
    zero: float = 0.0


def window_seconds(window: Window | None, labelling: Labelling, epoch: float | None) -> float:
    """Without a `window` setting, an epoch is one window."""
    if window:
        return window.seconds
    if labelling.epoch:
        return labelling.epoch.stop - labelling.epoch.start
    return epoch or Window().seconds


class Grid:
    """Windows of `seconds` that start every `step` seconds."""

    def __init__(self, signal: Signal, window: Window | None) -> None:
        self.seconds = window_seconds(window, signal.reading, signal.epoch_seconds)
        self.step = self.seconds * (1 - (window.overlap if window else 0))
        self.half_a_sample = 0.5 / signal.sfreq

    def count(self, start: float, stop: float) -> int:
        return max(0, int((stop - start - self.seconds + self.half_a_sample) // self.step) + 1)


def count_windows(signal: Signal, window: Window | None, classes: list[str] | None) -> int:
    """The windows of the kept classes that lie within the recording, without laying them out."""
    grid = Grid(signal, window)
    bounds = [(b.onset, b.end) for b in signal.bounds] or [(0, signal.seconds)]
    return sum(
        grid.count(max(span.start, start), min(span.stop, stop, signal.seconds))
        for span in _spans(signal)[0]
        for start, stop in bounds
        if not classes or span.label in classes
    )


def lay_out(signal: Signal, window: Window | None, baseline: Epoch | None = None) -> pd.DataFrame:
    """Every window, with its `start` sample, its `event`, and a `reason` if it is dropped unread.

    Dropped windows keep their numbers, so that a key means one stretch of time in any run.
    """
    grid, sfreq, sample = Grid(signal, window), signal.sfreq, 1 / signal.sfreq
    spans, unplaced = _spans(signal)
    rows = []
    for trial, span in enumerate(spans):
        count = grid.count(span.start, span.stop)
        reason = "" if count else "shorter than a window"
        # However far a span runs past the end, one window there stands for the rest.
        count = min(count, int((signal.samples * sample - span.start) // grid.step) + 2)
        for index in range(max(count, 1)):
            first = round((span.start + index * grid.step) * sfreq)
            rows.append((first, span.label, trial, span.event, span.zero, reason))
    windows = pd.DataFrame(rows, columns=["start", "label", "trial", "event", "zero", "reason"])
    windows = windows.astype({"start": "int64", "trial": "Int64", "event": "int64", "zero": float})
    start = windows["start"].to_numpy()
    stop = start + round(grid.seconds * sfreq)
    cuts = np.array([first for first, _ in signal.segments()])
    windows["segment"] = np.searchsorted(cuts, start, side="right") - 1

    _drop_unreadable(windows, signal, start, stop)
    if baseline:
        first = np.round(windows["zero"].to_numpy() * sfreq).astype(int)
        windows["baseline"] = first = first + round(baseline.start * sfreq)
        length = round((baseline.stop - baseline.start) * sfreq)
        _drop_unreadable(windows, signal, first, first + length)
    _drop(windows, _under_two_labels(windows, signal, spans, stop), "under two labels")
    _describe(windows, signal)
    if signal.bounds:
        is_inside = np.zeros(len(windows), bool)
        for stretch in signal.bounds:
            inside = (start > stretch.onset * sfreq - 0.5) & (stop < stretch.end * sfreq + 0.5)
            if stretch.stimulus:
                windows.loc[inside, "stimulus"] = stretch.stimulus
            is_inside |= inside
        _drop(windows, ~is_inside, "outside the listed stretches")

    windows["onset"] = start * sample
    if signal.epoching:
        windows["onset"] += (signal.epoching.onsets - cuts * sample)[windows["segment"]]
    order = windows["onset"] if windows["onset"].notna().all() else windows["start"]
    windows["window"] = order.rank(method="first").astype(int) - 1
    windows = windows.assign(duration=grid.seconds).sort_values("start", kind="stable")
    if unplaced:
        lost = pd.DataFrame(unplaced, columns=["label", "event", "reason"])
        windows = pd.concat([windows, lost.assign(start=0, segment=0, window=-1, baseline=0)])
    return windows.reset_index(drop=True)


def _drop(windows: pd.DataFrame, is_unusable: np.ndarray, reason: str) -> None:
    """The first reason stands."""
    windows.loc[is_unusable & (windows["reason"] == ""), "reason"] = reason


def _drop_unreadable(
    windows: pd.DataFrame, signal: Signal, first: np.ndarray, stop: np.ndarray
) -> None:
    """Drop the windows that need these samples, and cannot have them."""
    _drop(windows, (first < 0) | (stop > signal.samples), "outside the recording")
    cuts = [start for start, _ in signal.segments()]
    begins, ends = np.searchsorted(cuts, first, side="right"), np.searchsorted(cuts, stop)
    _drop(windows, (windows["segment"] != begins - 1) | (begins != ends), "across a break")
    is_bad = np.zeros(len(first), bool)
    for mark in filter(lambda event: event.is_bad, signal.events):
        is_bad |= _touching(first, stop, mark.onset * signal.sfreq, mark.end * signal.sfreq)
    _drop(windows, is_bad, "marked bad")


def _under_two_labels(
    windows: pd.DataFrame, signal: Signal, spans: list[Span], stop: np.ndarray
) -> np.ndarray:
    if signal.reading.epoch or signal.epoching:  # trials may overlap, but not coincide
        return windows.groupby("start")["label"].transform("nunique").to_numpy() > 1
    codes, labels = pd.factorize(windows["label"])
    start, is_shared = windows["start"].to_numpy(), np.zeros(len(windows), bool)
    for span in spans:
        inside = _touching(start, stop, span.start * signal.sfreq + 1, span.stop * signal.sfreq - 1)
        is_shared |= inside & (codes != labels.get_loc(span.label))
    return is_shared


def _touching(first: np.ndarray, stop: np.ndarray, begin: float, end: float) -> np.ndarray:
    return (first < end - 0.5) & (stop - 0.5 > begin)


def _describe(windows: pd.DataFrame, signal: Signal) -> None:
    """Give each window the stimulus and the trial of its event, or of its epoch."""
    events = [signal.events[index] if index >= 0 else None for index in windows["event"]]
    if signal.recording.label:
        windows["trial"] = pd.Series(pd.NA, windows.index, "Int64")
        seconds = signal.epoch_seconds
        epochs = {round(e.onset / e.duration): e for e in signal.events if e.duration == seconds}
        events = [epochs.get(segment) for segment in windows["segment"]]
    stimuli = [(event and event.stimulus) or signal.recording.stimulus for event in events]
    windows["stimulus"] = pd.Series(stimuli, windows.index, object)
    trials = [event and event.trial for event in events]
    if signal.reading.trial and all(trials):
        windows["trial"] = pd.Series(pd.Series(trials).factorize()[0], windows.index, "Int64")


def _spans(signal: Signal) -> tuple[list[Span], list[tuple[str, int, str]]]:
    """The labelled spans in time order, and the label, place and reason of events without one."""
    sfreq, lead, epoch = signal.sfreq, signal.epoch_zero, signal.reading.epoch
    if label := signal.recording.label:
        seconds = [(first / sfreq, stop / sfreq) for first, stop in signal.segments()]
        return [Span(start, stop, label, zero=start + lead) for start, stop in seconds], []
    marked, unplaced = [], []
    for index, event in enumerate(signal.events):
        if event.label and not np.isfinite(event.onset):
            unplaced.append((event.label, index, "without a time"))
        elif event.label:
            zero, start, stop = event.onset + lead, event.onset, event.end
            if epoch:
                start = (round(zero * sfreq) + round(epoch.start * sfreq)) / sfreq
                stop = start + epoch.stop - epoch.start
            marked.append(Span(start, stop, event.label, index, zero))

    # Overlapping spans of one label would give the same window twice. Trials may overlap.
    spans: list[Span] = []
    latest: dict[str, int] = {}
    for span in sorted(marked):
        earlier = spans[latest[span.label]] if span.label in latest else None
        overlaps = earlier and not epoch and span.start < earlier.stop - 1 / sfreq
        if earlier and (overlaps or span[:2] == earlier[:2]):
            spans[latest[span.label]] = earlier._replace(stop=max(earlier.stop, span.stop))
            unplaced.append((span.label, span.event, "within another event of its label"))
        else:
            latest[span.label] = len(spans)
            spans.append(span)
    if label := signal.reading.unlabelled:
        covered = np.maximum.accumulate([0.0, *(span.stop for span in spans)])
        starts = np.minimum([*(span.start for span in spans), np.inf], signal.seconds)
        gaps = zip(covered, starts, strict=True)
        spans += [Span(start, stop, label) for start, stop in gaps if stop - start > 1 / sfreq]
    return sorted(spans), unplaced
